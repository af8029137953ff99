"""The Python API for driving a session.

The names in `__all__` are tauwatch's only public Python surface; see docs/sdk.md.
"""

import asyncio
import contextlib
import socket
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Any, Literal, Self, TypeVar

import msgspec

from tauwatch.clients import connection, execution
from tauwatch.clients.following import advance
from tauwatch.common import paths
from tauwatch.common.errors import Failure as TauwatchError
from tauwatch.protocol.commands import TABLE, agents, messages, requests, runs, sessions
from tauwatch.protocol.commands.base import Command, Place
from tauwatch.protocol.commands.reports import Report, SessionStats
from tauwatch.protocol.parsing import HelpWanted, parse
from tauwatch.protocol.results.agents import AgentView as Agent
from tauwatch.protocol.results.messages import DeliveryView as Delivery
from tauwatch.protocol.results.requests import RequestView as Request
from tauwatch.protocol.results.runs import Event
from tauwatch.protocol.results.runs import RunView as Run

__all__ = ["Agent", "Delivery", "Event", "Request", "Run", "Session", "TauwatchError", "connect"]
_T = TypeVar("_T")


async def connect(session: str | None = None, *, start: bool = False) -> "Session":
    """Reach a session: by default $TAUWATCH_SESSION, or main. With `start`, start it if need be."""
    found = Session(session or paths.default_session())
    await found._call(sessions.SessionStart() if start else agents.AgentList())
    return found


class Session:
    """A handle on a running session. `connect` returns one.

    Each call is a connection of its own, so calls may run side by side and outlast a restart.
    """

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """There is nothing to close."""

    async def _call(self, command: Command) -> Any:
        """Run a command in a thread of its own, since a few long waits would use up the loop's pool."""
        outcome = Future[Any]()
        sockets = list[socket.socket]()

        def connected(each: socket.socket) -> socket.socket:
            sockets.append(each)
            if outcome.cancelled():
                each.close()
                raise TauwatchError("failed", "The call was cancelled.")
            return each

        def wait() -> None:
            with contextlib.suppress(InvalidStateError):
                try:
                    outcome.set_result(execution.execute(command, self.session_id, connected=connected))
                except Exception as error:
                    outcome.set_exception(error)

        threading.Thread(target=wait, daemon=True).start()
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            outcome.cancel()
            for each in sockets:
                with contextlib.suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)  # which ends a wait in the session

    async def _get(self, command: Command, kind: type[_T]) -> _T:
        return msgspec.convert(await self._call(command), kind)

    async def _follow(self, command: Command | None) -> AsyncIterator[Event]:
        while command:
            events, command = advance(command, await self._call(command))
            for event in events:
                yield msgspec.convert(event, Event)

    async def execute(self, *words: str) -> Any:
        """Run any command, given as its words in a shell. Returns what `--json` would print."""
        table = {name: each for name, each in TABLE.items() if each.place is not Place.SCREEN}
        try:
            command = parse(words or [""], table, cwd=connection.working_directory(), program="tauwatch ")
        except HelpWanted as wanted:
            return str(wanted)
        if getattr(command, "follow", False):
            raise TauwatchError(
                "bad_usage", "`execute` returns one value.", "Use `subscribe` or `follow_run`."
            )
        result = await self._call(command.as_json() if isinstance(command, Report) else command)
        return msgspec.json.decode(result) if isinstance(command, SessionStats) else result

    async def spawn(
        self,
        name: str,
        provider: str | None = None,
        *,
        prompt: str | None = None,
        cwd: str | None = None,
        model: str | None = None,
        agent_class: str | None = None,
        worktree: bool = False,
        env: Mapping[str, str] | None = None,
        args: Sequence[str] = (),
    ) -> Agent:
        variables = tuple(f"{key}={value}" for key, value in (env or {}).items())
        command = agents.AgentSpawn(
            name,
            provider,
            cwd,
            model=model,
            class_=agent_class,
            worktree=worktree,
            env=variables,
            prompt=prompt,
            args=tuple(args),
        )
        return await self._get(command, Agent)

    async def agents(self) -> list[Agent]:
        return await self._get(agents.AgentList(), list[Agent])

    async def send(
        self,
        to: str,
        text: str,
        *,
        wait: Literal["accepted", "answered"] | None = None,
        timeout: float | None = None,
    ) -> list[Delivery]:
        return await self._get(messages.Send(to, text, wait=wait, timeout=timeout), list[Delivery])

    async def ask(self, to: str, text: str, *, timeout: float | None = None) -> list[Request]:
        return await self._get(requests.Ask(to, text, timeout=timeout), list[Request])

    async def subscribe(self, after: int | None = None) -> AsyncIterator[Event]:
        """The session's events from the moment this returns, or from after a `seq`."""
        last = (await self._call(runs.Events()))["last"] if after is None else after
        return self._follow(runs.Events(last, follow=True))

    async def start_run(
        self, profile: str, prompt: str | None = None, *, scope: str | None = None, agent: str | None = None
    ) -> Run:
        return await self._get(runs.RunStart(profile, prompt, scope, agent), Run)

    async def get_run(self, run_id: str) -> Run:
        return await self._get(runs.RunShow(run_id), Run)

    def follow_run(self, run_id: str, after: int = 0) -> AsyncIterator[Event]:
        """A run's events, up to and including the one that ends it."""
        return self._follow(runs.RunEvents(run_id, after, follow=True))

    async def read_run(self, run_id: str, path: str) -> str:
        return await self._get(runs.RunRead(run_id, path), str)

    async def cancel_run(self, run_id: str) -> Run:
        return await self._get(runs.RunCancel(run_id), Run)
