"""What the `graph` commands return."""

from typing import Literal

from msgspec import Struct


class EdgeView(Struct, frozen=True):
    """One edge of the watch graph: `watcher` watches `target`."""

    watcher: str
    target: str
    quiet: bool


class WatchRow(Struct, frozen=True):
    """One line under an agent, for an agent that it watches directly or by way of another."""

    agent: str
    via: str | None  # None on a direct row
    watching: str | None


class SubagentRow(Struct, frozen=True):
    """One line under `agent`, for a subagent that its CLI has started."""

    agent: str
    id: str
    task: str
    tools: int
    state: Literal["thinking", "in_a_tool", "waiting"]
    tool: str | None


class WatchRows(Struct, frozen=True):
    rows: list[WatchRow]
    hidden: int
    active: int
    subagents: list[SubagentRow] = []


class TalkView(Struct, frozen=True):
    """How many messages one agent has sent to another."""

    sender: str
    recipient: str
    messages: int
    last_at: str
