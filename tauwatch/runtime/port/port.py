"""One client's access to the runtime."""

import asyncio
import contextvars
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from msgspec.structs import replace

from tauwatch.config.settings import Settings
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.agents.events import Observed
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.executor import Executor
from tauwatch.runtime.port.agents import AgentsView
from tauwatch.runtime.port.catalog import CatalogView
from tauwatch.runtime.port.files import FilesView
from tauwatch.runtime.port.groups import GroupsView
from tauwatch.runtime.port.history import HistoryView
from tauwatch.runtime.port.inbox import InboxView

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
_COALESCE = 0.02
_LEAST_INTERVAL = 0.2  # in a busy session, something is always changing


class Port:
    """Runs commands as one caller, tells of changes, and holds a view for each subject."""

    def __init__(self, executor: Executor, caller: Caller) -> None:
        runtime = executor.runtime
        self._executor = executor
        self._runtime = runtime
        self.caller = caller
        self.agents = AgentsView(runtime, caller, self.execute)
        self.groups = GroupsView(runtime, self.execute)
        self.inbox = InboxView(runtime, self.execute)
        self.files = FilesView(runtime)
        self.history = HistoryView(runtime, caller)
        self.catalog = CatalogView(runtime, caller)

    @property
    def session(self) -> SessionView:
        return self._runtime.services.session

    @property
    def settings(self) -> Settings:
        return self._runtime.services.settings.current

    @property
    def config_directory(self) -> Path:
        return self._runtime.services.settings.directory

    async def execute(self, command: Command, key: str | None = None) -> object:
        """Run a command. A message that is sent again with the same `key` is not doubled."""
        return await self._executor.execute(command, replace(self.caller, key=key))

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        """Start work that must finish even if this client goes."""
        self._runtime.services.tasks.start(work)

    def subscribe(self, changed: Callable[[], object]) -> Callable[[], None]:
        """Call `changed`, in the subscriber's own context, once for each burst of changes."""
        loop = asyncio.get_running_loop()
        context = contextvars.copy_context()
        pending: list[asyncio.TimerHandle] = []
        not_before = 0.0

        def deliver() -> None:
            nonlocal not_before
            pending.clear()
            not_before = loop.time() + _LEAST_INTERVAL
            changed()

        def heard(event: object) -> None:
            if not pending and not isinstance(event, Observed):
                pending.append(
                    loop.call_at(max(loop.time() + _COALESCE, not_before), deliver, context=context)
                )

        stop_hearing = self._runtime.services.bus.subscribe(object, heard)

        def unsubscribe() -> None:
            stop_hearing()
            for timer in pending:
                timer.cancel()

        return unsubscribe

    async def in_worker(self, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
        return await self._runtime.services.workers.run(function, *arguments)
