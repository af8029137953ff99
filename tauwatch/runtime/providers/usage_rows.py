"""The model calls in each CLI's transcript. They disagree on whether input counts cached tokens."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from tauwatch.runtime.providers.evidence import Used


class Records(NamedTuple):
    call_in: Callable[[Any], Used | None]  # may raise for a row of another shape
    others: Callable[[Path], list[Path]] = lambda transcript: []  # its subagents'


def _at(row: Any) -> float:
    return datetime.fromisoformat(row["timestamp"]).timestamp()


def _claude(row: Any) -> Used | None:
    message = row["message"]
    if row["type"] != "assistant" or message["model"] == "<synthetic>":
        return None
    usage = message["usage"]
    cached, written = (usage.get(f"cache_{way}_input_tokens") or 0 for way in ("read", "creation"))
    return Used(
        message["id"],
        message["model"],
        _at(row),
        usage["input_tokens"],
        cached,
        written,
        usage["output_tokens"],
    )


def _codex(row: Any) -> Used | None:
    if row["type"] != "token_usage_record":
        return None
    call, usage = row["payload"], row["payload"]["usage"]
    cached, written = usage["cached_input_tokens"], usage.get("cache_write_input_tokens", 0)
    uncached = usage["input_tokens"] - cached - written
    return Used(
        call["response_id"], call["model"], _at(row), uncached, cached, written, usage["output_tokens"]
    )


def _gemini(row: Any) -> Used:
    tokens = row["tokens"]
    uncached, output = (
        tokens["input"] + tokens["tool"] - tokens["cached"],
        tokens["output"] + tokens["thoughts"],
    )
    return Used(row["id"], row["model"], _at(row), uncached, tokens["cached"], 0, output)


CLAUDE = Records(_claude, lambda path: list(path.with_suffix("").glob("subagents/**/*.jsonl")))
CODEX = Records(_codex)
GEMINI = Records(_gemini, lambda path: list(path.parent.glob(f"{path.stem[-8:]}-*/*.jsonl")))
