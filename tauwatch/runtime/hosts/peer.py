"""One host: keeps a link to it, remembers its news, and runs commands there."""

import asyncio
import contextlib
import os
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.config import hosts
from tauwatch.protocol import framing
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.agents import InputState
from tauwatch.protocol.results.machines import HostView
from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.hosts import naming
from tauwatch.runtime.hosts.link import Channel, SshLink
from tauwatch.runtime.hosts.news import AT_LEAST_EVERY, News
from tauwatch.runtime.hosts.queries import Query, WatchQuery
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services

T = TypeVar("T")
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60.0
_AFTER_A_REFUSAL = 600.0  # a server may ban an address whose logins keep failing
_STEADY = 10.0  # seconds up, after which the pauses start over
_FRESH_TRY = 1.0
_NEWS_WITHIN = 5.0


class HostChanged(Struct, frozen=True):
    """A host has come or gone, or its agents or items have changed."""

    new_items: list[Item] = []


class Peer:
    """A session on another host, as it is known here. It reconnects by itself."""

    def __init__(
        self, name: str, host: hosts.Host, services: Services, variables: Callable[[], Mapping[str, str]]
    ) -> None:
        self.name = name
        self.host = host
        self._services = services
        self._variables = variables
        self.link: SshLink | None = None  # while it is up
        self.agents: dict[str, AgentSummary] = {}  # these two as they are named here
        self.items: dict[str, Item] = {}
        self.is_removed = False
        self._fault: Failure | None = None
        self._process: str | None = None  # of its session, as in the news
        self.has_been_up = False
        self._try_now = asyncio.Event()
        self._task = services.tasks.keep_going(f"following the host {name}", self._keep_following)

    @property
    def view(self) -> HostView:
        state: Literal["up", "down", "connecting"] = (
            "up" if self.link else "down" if self._fault else "connecting"
        )
        return HostView(
            self.name,
            self.host.destination,
            self.host.session,
            state,
            str(self._fault) if self._fault else None,
        )

    def try_now(self) -> None:
        self._try_now.set()

    def remove(self) -> None:
        self.is_removed = True
        self._task.cancel()

    async def _keep_following(self) -> None:
        loop = asyncio.get_running_loop()
        pause = _FIRST_PAUSE
        while True:
            began = loop.time()
            try:
                await self._follow()
            except Failure as failure:
                pause = _FIRST_PAUSE if self.link and loop.time() - began > _STEADY else pause
                self._went_down(failure)
                is_refused = failure.code == "unauthorized"
            self._try_now.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._try_now.wait(), _AFTER_A_REFUSAL if is_refused else pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def _follow(self) -> None:
        """Connect, and take in news until the connection ends. Then raise the reason."""
        link = await SshLink.start(self.name, self.host, {**os.environ, **self._variables()})
        carrying = asyncio.create_task(link.run())
        try:
            await self._listen(link, link.open(framing.FOLLOW))
            if not link.channels:  # so it was not the session that went
                raise await carrying
            raise Failure("host_down", f"{self.name} is down: its session has ended.")
        finally:
            carrying.cancel()
            link.close()

    async def _listen(self, link: SshLink, channel: Channel) -> None:
        try:
            async with asyncio.timeout(4 * AT_LEAST_EVERY) as silence:
                async for kind, payload in channel:
                    silence.reschedule(asyncio.get_running_loop().time() + 3 * AT_LEAST_EVERY)
                    if kind == framing.FOLLOW:
                        self._take(link, msgspec.json.decode(payload, type=News))
                    else:
                        framing.unpack(payload)
        except TimeoutError:
            raise Failure("host_down", f"{self.name} is down: its session does not answer.") from None
        except (Failure, ValueError, msgspec.DecodeError) as error:
            if not isinstance(error, Failure) or error.code in ("bad_frame", "version_mismatch"):
                raise self._mismatch("another") from None
            start = f"tauwatch --host {self.name} session start"
            hint = f"Start it with `{start}`." if error.code == "no_session" else ""
            raise Failure("host_down", f"{self.name} is down. {error.message}", hint) from None

    def _mismatch(self, which: str) -> Failure:
        hint = f"Install this one there, and run `tauwatch --host {self.name} session restart`."
        return Failure("version_mismatch", f"{self.name} runs {which} version of tauwatch.", hint)

    def _take(self, link: SshLink, news: News) -> None:
        items = [naming.item(each, self.name) for each in news.items]
        new = [each for each in items if each.id not in self.items and self.has_been_up]
        if self.link is None:
            self.link = link
            self._fault = None
            self._process = news.process
            self.has_been_up = True
            self.items = {}
        known = self.agents | {
            each.view.id: each for each in (naming.summary(each, self.name) for each in news.agents)
        }
        self.agents = {key: known[key] for key in (f"{each}@{self.name}" for each in news.order)}
        self.items |= {each.id: each for each in items}
        for item_id in news.closed:
            self.items.pop(f"{item_id}@{self.name}", None)
        self._services.bus.publish(HostChanged(new))

    def _went_down(self, failure: Failure) -> None:
        self.link = None
        self._fault = failure
        for key, agent in self.agents.items():
            unknown = replace(agent.view.input, state=InputState.UNKNOWN, ready_evidence=None)
            self.agents[key] = replace(agent, view=replace(agent.view, input=unknown), is_cut_off=True)
        self._services.bus.publish(HostChanged())

    async def reached(self) -> SshLink:
        """Return the link, or raise if the host is down. Only the first try at connecting is waited for."""
        await self._services.bus.until(lambda: bool(self.link or self._fault or self.is_removed), None, "")
        if self.link is None or self.is_removed:
            fault = self._fault or Failure("host_down", f"{self.name} has been removed.")
            raise Failure("host_down", fault.message, f"Nothing was sent. {fault.hint}".strip())
        return self.link

    async def try_again(self) -> None:
        """If it is down, try at once, and wait a moment for that."""
        if self._fault:
            self.try_now()
            with contextlib.suppress(Failure):
                await self.link_after(None, _FRESH_TRY)

    async def call(self, command: Command, caller: Caller) -> Any:
        """Run a command on the host. One that is cut off is repeated, if that cannot double it."""
        if not command.only_looks:
            await self.try_again()
        link = await self.reached()
        body = {
            "command": msgspec.to_builtins(command),
            "key": caller.key or secrets.token_hex(),
            "for_device": caller.device,
            "takes_notes": caller.note is not None,
        }
        only_to = None  # the session process that may have run it, and alone knows its key
        while True:
            is_untouched = False
            process = self._process
            with link.open(framing.REQUEST, **body) as channel:
                async for kind, payload in channel:
                    if kind == framing.NOTE and caller.note:
                        caller.note(f"On {self.name}: {payload.decode(errors='replace')}")
                        continue
                    try:
                        return framing.unpack(payload)
                    except Failure as failure:
                        if not (is_untouched := failure.code == "restarting"):
                            raise
            if not (is_untouched or command.is_repeatable):
                if not (command.starts_agents and process):
                    raise hosts.cut_off(self.name)
                only_to = process
            link = await self.link_after(link, hosts.REPEATS_FOR)
            if only_to not in (None, self._process):
                raise hosts.cut_off(self.name)

    async def hear_of(self, agent_ids: list[str]) -> None:
        """Wait a moment for the news of agents that have just started, which follows the answer."""
        with contextlib.suppress(Failure):
            await self._services.bus.until(
                lambda: not self.link or all(each in self.agents for each in agent_ids), _NEWS_WITHIN, ""
            )

    def _open_query(self, link: SshLink, query: Query) -> Channel:
        if self._process is None:
            raise self._mismatch("an older")
        return link.open(framing.QUERY, query=msgspec.to_builtins(query))

    def _answer(self, response: bytes, kind: type[T]) -> T:
        try:
            return msgspec.convert(framing.unpack(response), kind)
        except msgspec.ValidationError:
            raise self._mismatch("another") from None
        except Failure as failure:
            raise self._mismatch("another") if failure.code == "bad_frame" else failure from None

    async def ask(self, query: Query, kind: type[T]) -> T:
        with self._open_query(await self.reached(), query) as channel:
            async for _, payload in channel:
                return self._answer(payload, kind)
        raise Failure("host_down", f"{self.name} did not answer.", "Try again.")

    async def watch(self, query: WatchQuery, changed: Callable[[int], Awaitable[object]]) -> None:
        """Call `changed` with each change, until cancelled.

        The watch there ends with its link. The next link gets a new one, which begins with a change.
        """
        link = None
        while True:
            try:
                link = await self.link_after(link, None)
            except Failure:
                raise Failure("host_down", f"{self.name} has been removed.") from None
            with self._open_query(link, query) as channel:
                async for kind, payload in channel:
                    if kind == framing.QUERY:
                        await changed(int(payload))
                        channel.send(framing.frame(framing.TAKEN, b""))
                    else:
                        self._answer(payload, type(None))

    async def link_after(self, cut: SshLink | None, patience: float | None) -> SshLink:
        """Wait for a link other than the one that was `cut`."""
        with contextlib.suppress(Failure):
            await self._services.bus.until(
                lambda: self.link not in (None, cut) or self.is_removed, patience, ""
            )
        if self.link is None or self.link is cut:
            raise hosts.cut_off(self.name)
        return self.link
