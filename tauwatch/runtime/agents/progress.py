"""How far a launch's evidence has been acted on. It commits together with what that evidence caused."""

from typing import Any

from msgspec import Struct

from tauwatch.runtime.agents.readiness import Readiness
from tauwatch.runtime.agents.turns import Turn
from tauwatch.runtime.journal.journal import TableRow


class Progress(Struct, frozen=True, kw_only=True):
    """Stored in the journal, as are its parts: a new field needs a default."""

    agent_id: str
    pid: int
    readiness: Readiness
    turn: Turn | None
    offset: int  # in the ring
    hooks: tuple[str, ...]  # those in the spool that have been applied
    memory: dict[str, Any]  # its observer's

    @property
    def row(self) -> TableRow:
        return TableRow("progress", self.agent_id, self.agent_id, self.readiness.running, self)
