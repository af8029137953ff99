"""The record of how far a launch's output and hooks have been acted on, from which a restart goes on."""

from typing import Any

from msgspec import Struct

from tauwatch.runtime.agents.readiness import Readiness
from tauwatch.runtime.agents.turns import Turn
from tauwatch.runtime.journal.journal import TableRow


class Progress(Struct, frozen=True, kw_only=True):
    """A launch's state, with its place in the output and the hooks.

    It commits together with what that evidence caused. It is stored in the journal, as are its parts: a new
    field needs a default.
    """

    agent_id: str
    pid: int
    readiness: Readiness
    turn: Turn | None
    offset: int  # in the ring
    hooks: tuple[str, ...]  # those in the spool that have been applied
    memory: dict[str, Any]  # its observer's
    first_turn_at: float | None = None

    @property
    def row(self) -> TableRow:
        return TableRow("progress", self.agent_id, self.agent_id, self.readiness.running, self)
