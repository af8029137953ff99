"""Finds the folders in which Copilot CLI keeps its conversations, one for each."""

import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path

TRANSCRIPT = "events.jsonl"  # it is written from the first prompt on
_RESUMED = "resumed"


def conversations_folder(environment: Mapping[str, str]) -> Path:
    home = environment.get("COPILOT_HOME") or Path(environment.get("HOME", ""), ".copilot")
    return Path(home, "session-state").absolute()


def save_resumed(folder: Path, conversation_id: str | None) -> None:
    """Keep, in the agent's folder, the id of the conversation that a launch is told to resume."""
    (folder / _RESUMED).write_text(conversation_id or "")


def read_resumed(folder: Path) -> str:
    try:
        return (folder / _RESUMED).read_text()
    except OSError:
        return ""


def newest_lock(conversations: Path, pids: Iterable[int]) -> Path | None:
    """The lock on the conversation that was opened last, by the first of these processes that has any."""
    with contextlib.suppress(OSError):
        locks = list(conversations.glob("*/inuse.*.lock"))
        for pid in pids:
            if own := [each for each in locks if each.name == f"inuse.{pid}.lock"]:
                return max(own, key=lambda each: each.stat().st_mtime)
    return None
