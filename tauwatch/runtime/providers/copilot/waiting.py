"""Finds in Copilot CLI's transcript what it may be waiting for: permissions, and calls of its tools."""

import contextlib
from typing import Any, NamedTuple

from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, latest_rows


class Waiting(NamedTuple):
    """The rows of what has begun and not ended, each by its id, the latest first."""

    requests: dict[str, Any]
    calls: dict[str, Any]

    def arguments_of(self, tool: str) -> list[Any]:
        return [each.get("arguments") for each in self.calls.values() if each.get("toolName") == tool]


def read_waiting(path: str) -> Waiting:
    waiting = Waiting({}, {})
    ended_requests = set()
    ended_calls = set()
    for row in latest_rows(path):
        with contextlib.suppress(*UNKNOWN_FORM):
            data = row["data"]
            match row["type"]:
                case "permission.completed":
                    ended_requests.add(data["requestId"])
                case "tool.execution_complete":
                    ended_calls.add(data["toolCallId"])
                case "permission.requested" if data["requestId"] not in ended_requests:
                    waiting.requests[data["requestId"]] = data
                case "tool.execution_start" if data["toolCallId"] not in ended_calls:
                    waiting.calls[data["toolCallId"]] = data
                case "abort" | "session.resume" if not row.get("agentId"):
                    break
    return waiting
