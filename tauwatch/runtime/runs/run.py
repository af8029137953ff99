"""One run: its record, its events, and the one way in which it ends."""

import asyncio
import contextlib
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.runs import RunState, RunView
from tauwatch.runtime.core.detached import Detached
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.runs.folder import Folder
from tauwatch.runtime.services import Services


class RunChanged(Struct, frozen=True):
    """Some run has changed."""


class RunRecord(Struct, frozen=True):
    """A run's state.

    Stored in the journal: a new field needs a default.
    """

    view: RunView
    token: str  # marks its processes and their commands
    writes_back: bool
    is_deleted: bool = False
    agent_id: str = ""  # the one that it was started for
    tells_agent: bool = False
    project: str = ""  # its name
    usage_gaps: dict[str, int] = {}  # what could not be counted, by reason
    timeout: float = 0
    deadline: float = 0
    is_supervised: bool = False  # until its processes are gone, which is after its end
    output_read: int = 0  # the offset in its program's output up to which the events are recorded
    asking: tuple[str, ...] = ()  # the Inbox items whose decision is not yet among its events
    own_call: str = ""  # the latest call of `commit` or `finish`, which a caller repeats after a restart

    @property
    def row(self) -> TableRow:
        is_open = self.is_supervised or self.view.state is RunState.RUNNING
        return TableRow("runs", self.view.run_id, "", is_open, self)


class Run:
    """One run, going or ended, and the changes to its record."""

    def __init__(self, record: RunRecord, services: Services, inbox: Inbox) -> None:
        self.record = record
        self._services = services
        self._inbox = inbox
        self.id = record.view.run_id
        self.folder = Folder(record.view)
        self.process = Detached(self.folder.holder, record.token)
        self.is_adopted = False
        self.deciding = asyncio.Lock()  # held by whatever may end it

    @property
    def view(self) -> RunView:
        return self.record.view

    @property
    def is_running(self) -> bool:
        return self.view.state is RunState.RUNNING

    @property
    def title(self) -> str:
        return f"run {self.view.profile}"

    def note(self, **changes: Any) -> None:
        """Change fields of its record, which are stored with the next event."""
        self.record = replace(self.record, **changes)

    def store(self, **changes: Any) -> None:
        """Change fields of its record, with no event."""
        self.note(**changes)
        self._services.journal.put(self.record.row)
        self._services.bus.publish(RunChanged())

    def emit(self, kind: str, data: dict[str, Any], **changes: object) -> None:
        """Record an event of the run, and change its view. Nothing follows the event that ends it."""
        if self.is_running:
            self.record = replace(self.record, view=replace(self.view, **changes))
            self._services.journal.record(self.id, kind, data, self.record.row)
            self._services.bus.publish(RunChanged())

    def conclude(self, state: RunState, error: str | None = None) -> None:
        """Mark the run as ended, close its questions, and report a failure in the Inbox."""
        if not self.is_running:
            return
        ended_at = iso_time(self._services.now())
        self.emit(
            f"run_{state}", {"error": error} if error else {}, state=state, error=error, ended_at=ended_at
        )
        for item in self._inbox.items_of(""):
            if item.subject.startswith(f"{self.id} asks"):
                self._inbox.close("", item.subject)
        if state is RunState.FAILED:
            body = f"{error}\n\nNothing was written back. The files of {self.id} are kept."
            self._inbox.post(
                "",
                f"{self.id} failed",
                ItemKind.PROBLEM,
                f"{self.title} failed: {error}",
                body,
                "run",
                self.id,
            )

    async def stop(self, state: RunState, error: str | None = None) -> None:
        """End its processes, and unless it has ended already, the run."""
        async with self.deciding:
            await self.process.end()
            with contextlib.suppress(OSError):  # the last session may have ended during its `finish`
                if (
                    self.is_adopted
                    and self.is_running
                    and await asyncio.to_thread(self.folder.was_written_back)
                ):
                    self.conclude(RunState.COMPLETED)
            self.conclude(state, error)
