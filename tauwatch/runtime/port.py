"""All that the UI may ask of the runtime: run a command, hear of changes, and read views."""

import asyncio
import contextvars
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.durations import brief_duration
from tauwatch.common.errors import Failure
from tauwatch.config.provider_files import provider_names
from tauwatch.config.settings import Settings
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.graph import GraphTalk
from tauwatch.protocol.commands.inbox import InboxRead
from tauwatch.protocol.commands.messages import MessageList
from tauwatch.protocol.results.agents import UsageView
from tauwatch.protocol.results.graph import TalkView, WatchRows
from tauwatch.protocol.results.inbox import ItemKind, ItemView
from tauwatch.protocol.results.library import ClassView
from tauwatch.protocol.results.machines import HostView
from tauwatch.protocol.results.messages import DeliveryView
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.protocol.results.watchlists import WatchlistView
from tauwatch.runtime import changes
from tauwatch.runtime.agents.events import Observed
from tauwatch.runtime.agents.load import Load as Load
from tauwatch.runtime.agents.load import LoadMeter as LoadMeter
from tauwatch.runtime.dispatch import Caller
from tauwatch.runtime.hosts import naming
from tauwatch.runtime.inbox.alerts import Onlooker
from tauwatch.runtime.inbox.item import Item as Item
from tauwatch.runtime.inbox.item import urgency
from tauwatch.runtime.library.classes import class_views
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.summaries import AgentSummary as AgentSummary
from tauwatch.runtime.summaries import summarise
from tauwatch.runtime.terminal.display import Display
from tauwatch.runtime.terminal.emulator import Palette

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
_COALESCE = 0.02
_LEAST_INTERVAL = 0.2  # in a busy session, something is always changing


class ProviderOffer(Struct, frozen=True):
    name: str
    takes_program: bool


class Port:
    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self._runtime, self.caller = runtime, caller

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
        """A message that is sent again with the same `key` is not doubled."""
        return await self._runtime.executor.execute(command, replace(self.caller, key=key))

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        """For what must finish even if this client goes."""
        self._runtime.services.tasks.start(work)

    def subscribe(self, changed: Callable[[], object]) -> Callable[[], None]:
        """Call `changed`, in the subscriber's own context, once for each burst of changes."""
        loop, context = asyncio.get_running_loop(), contextvars.copy_context()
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

    def agents(self) -> list[AgentSummary]:
        """In sidebar order: each project's agents together."""
        runtime, projects = self._runtime, dict[str, list[AgentSummary]]()
        if self.caller.inbox_only:
            return []
        for summary in (*(summarise(runtime, agent) for agent in runtime.roster), *runtime.hosts.agents):
            projects.setdefault(summary.root, []).append(summary)
        return [summary for project in projects.values() for summary in project]

    def hosts(self) -> list[HostView]:
        return [peer.view for peer in self._runtime.hosts]

    def may_appear(self, agent_id: str) -> bool:
        """Whether it is of a host that has yet to say which agents it has."""
        return any(
            peer.name == naming.split(agent_id)[1] and not peer.has_been_up for peer in self._runtime.hosts
        )

    def find(self, reference: str) -> str:
        """The id of the agent with this name, @name or id."""
        remote = self._runtime.hosts.agent(reference)
        return remote.view.id if remote else self._runtime.roster.find(reference).id

    def pane(self, agent_id: str) -> Display | None:
        if self.caller.inbox_only:
            return None
        agent = self._runtime.roster.get(agent_id)
        return agent.pane if agent else self._runtime.hosts.mirror(agent_id)

    def name_of(self, agent_id: str) -> str | None:
        return (
            self._runtime.hosts.name_of(agent_id)
            if "@" in agent_id
            else self._runtime.roster.name_of(agent_id)
        )

    def watch_rows(self, agent_id: str | None) -> WatchRows:
        agent = self._runtime.roster.get(agent_id or "")
        return self._runtime.graph.rows(agent) if agent else WatchRows([], 0, 0)

    def watchlists(self) -> dict[str, WatchlistView]:
        return {each.name: self._runtime.watchlists.view(each) for each in self._runtime.watchlists}

    def team_names(self) -> list[str]:
        return [team.name for team in self._runtime.teams]

    def teams_by_agent(self) -> defaultdict[str, list[str]]:
        names = defaultdict(list)
        for team in self._runtime.teams:
            for agent_id in team.member_ids:
                names[agent_id].append(team.name)
        return names

    def neighbours(self, agent_id: str) -> tuple[str, ...]:
        agent = self._runtime.roster.get(agent_id)
        return self._runtime.teams.neighbours_view(agent).neighbours if agent else ()

    async def talk(self) -> list[TalkView]:
        return cast(list[TalkView], await self.execute(GraphTalk()))

    async def loads(self, meter: LoadMeter) -> dict[str, Load]:
        pids = {agent.id: agent.launch.pid for agent in self._runtime.roster if agent.launch}
        return await asyncio.to_thread(meter.sample, pids)

    # The journal.

    @property
    def usage(self) -> UsageView:
        return self._runtime.meter.total

    def now(self) -> float:
        return self._runtime.services.now()

    async def read_journal(self, read: Callable[[Path], T]) -> T:
        """`read` is given the session's directory, in a thread."""
        return await asyncio.to_thread(read, self._runtime.services.directory)

    # Files.

    async def in_worker(self, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
        return await self._runtime.services.workers.run(function, *arguments)

    async def follow_directories(self, agent_id: str, refresh: Callable[[], Awaitable[object]]) -> None:
        """Runs until it is cancelled."""
        if (agent := self._runtime.roster.get(agent_id)) is None:
            raise Failure("failed", "Another host's files are not watched.")
        await changes.follow(agent.record.roots, lambda _: refresh(), pause=0.3)

    def follow_file(self, path: str, changed: Callable[[int], object]) -> Callable[[], None]:
        """`changed` is given each new revision. Returns the function that stops it."""
        return self._runtime.documents.follow(path, changed)

    # The Inbox.

    def inbox(self) -> list[Item]:
        here, elsewhere = self._runtime.inbox.open_items(), self._runtime.hosts.items
        return sorted(here + elsewhere, key=urgency) if elsewhere else here

    @property
    def news(self) -> Mapping[ItemKind, int]:
        """How many items of each kind call for attention."""
        return self._runtime.inbox.news + Counter(
            item.kind for item in self._runtime.hosts.items if item.is_news
        )

    def view(self, item: Item) -> ItemView:
        return self._runtime.hosts.view(item)

    def is_open(self, item: Item) -> bool:
        return bool(self._runtime.inbox.current(item) or self._runtime.hosts.current(item.id))

    def timing(self, item: Item) -> str:
        now = self._runtime.services.now()
        if item.expires_at is None:
            return brief_duration(now - item.created_at)
        return f"{brief_duration(item.expires_at - now).replace('now', '<1m')} left"

    def mark_seen(self, agent_ids: Collection[str]) -> None:
        inbox, hosts = self._runtime.inbox, self._runtime.hosts
        for item in (each for agent_id in agent_ids for each in inbox.items_of(agent_id)):
            if item.shows_in_terminal:
                inbox.change(item, "inbox_marked", is_read=True)
        for item in hosts.items:
            if item.agent_id in agent_ids and item.shows_in_terminal and not item.is_read:
                hosts.foresee(item.id, item.status, is_read=True)
                self._runtime.services.tasks.start(self.execute(InboxRead(item.id)))

    def hear_alerts(self, onlooker: Onlooker) -> Callable[[], None]:
        """Returns the function that stops them."""
        self._runtime.alerts.onlookers.append(onlooker)
        return lambda: self._runtime.alerts.onlookers.remove(onlooker)

    # Starting agents and writing to them.

    async def recent_messages(self, agent_id: str, most: int) -> list[DeliveryView]:
        """The `most` latest that have left the queue, then the queue in its order."""
        listed = cast(list[DeliveryView], await self.execute(MessageList(agent_id, latest=most)))
        return sorted(listed, key=lambda each: each.queue_position or 0)

    def classes(self) -> list[ClassView]:
        return class_views(self._runtime.library.shelf)

    def providers(self) -> list[ProviderOffer]:
        """Those whose program is on this client's PATH, the default one first."""
        offers, config = [], self._runtime.services.settings.directory
        for name in provider_names(config):
            try:
                provider = find_provider(name, config)
                if not provider.takes_program:
                    provider.locate((), self.caller.environment, self.caller.cwd)
                offers.append(ProviderOffer(name, provider.takes_program))
            except Failure as failure:
                if failure.code != "not_found":  # choosing it shows what is wrong with its file
                    offers.append(ProviderOffer(name, False))
        return sorted(offers, key=lambda each: each.name != self.settings.agents.default_provider)

    def offer_colours(self, colours: Palette) -> None:
        """Programs that ask for the terminal's colours are told these from now on."""
        if self.caller.inbox_only:
            return
        self._runtime.launcher.colours.remember(colours)
        for agent in self._runtime.roster:
            if agent.pane:
                agent.pane.colours = colours
