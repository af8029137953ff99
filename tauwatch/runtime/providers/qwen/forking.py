"""Forks a conversation into another directory, since Qwen Code finds only those of its own."""

import contextlib
import json
import os
import uuid
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.archive import rows_with
from tauwatch.runtime.providers.base import LaunchPlan
from tauwatch.runtime.providers.qwen.files import Files


def _copy(source: Path, target: Path, directory: str) -> None:
    """Copy a transcript, and mark its rows as Qwen Code marks those of a fork."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.touch(0o600)
    with target.open("w", encoding="utf-8") as file:
        for row in rows_with(str(source), b'"uuid"'):
            origin = {"sessionId": source.stem, "messageUuid": row.get("uuid")}
            row |= {"sessionId": target.stem, "cwd": directory, "forkedFrom": origin}
            file.write(json.dumps(row, separators=(",", ":")) + "\n")


def fork_arguments(plan: LaunchPlan) -> list[str]:
    """The arguments that start a copy of the conversation that the plan forks. It blocks."""
    assert plan.forks
    files = Files(plan.environment)
    directory = os.path.realpath(plan.cwd)
    if files.transcript(directory, plan.forks).exists():
        return [f"--resume={plan.forks}", "--fork-session"]
    source = next(files.projects.glob(f"*/chats/{plan.forks}.jsonl"), None)
    if source is None:
        raise Failure("not_found", f"Qwen Code no longer has the conversation {plan.forks}.")
    target = files.transcript(directory, str(uuid.uuid4()))
    try:
        _copy(source, target, directory)
    except OSError as error:
        with contextlib.suppress(OSError):
            target.unlink()
        raise Failure("failed", f"Cannot copy Qwen Code's conversation: {error}.") from None
    return [f"--resume={target.stem}"]
