"""Copies what the agent CLIs write in their transcripts into the journal, while they run."""

import asyncio
import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.folder_watch import changes_in
from tauwatch.runtime.providers.evidence import Entry, SubagentSeen, Transcribed
from tauwatch.runtime.services import Services
from tauwatch.runtime.usage.audit import Audit
from tauwatch.runtime.usage.gauges import Gauges
from tauwatch.runtime.usage.meter import Meter
from tauwatch.runtime.usage.subagent_follower import SubagentFollower
from tauwatch.runtime.usage.transcripts import TranscriptPosition, read_on

_LAGS = (0.3, 3.0)  # seconds; a file, or its folder, may come to be after the hook that names it


class Capture:
    """Watches each agent's transcripts, and hands what is new to the meter, gauges and subagents."""

    def __init__(self, services: Services, roster: Roster, meter: Meter, gauges: Gauges) -> None:
        self._gauges = gauges
        self._subagents = SubagentFollower(services)
        self._services = services
        self._roster = roster
        self._meter = meter
        self._followed: defaultdict[str, dict[str, TranscriptPosition | None]] = defaultdict(
            dict
        )  # by agent and path
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)  # by a plugin
        self._audit = Audit(services)
        self._due: set[str] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._one_at_a_time = asyncio.Lock()
        self._folders: set[str] = set()
        self._watcher: asyncio.Task[None] | None = None
        bus = services.bus
        bus.subscribe(events.Observed, self._observed)
        bus.subscribe(events.TurnFinished, lambda event: self._look(event.agent.id, _LAGS))
        bus.subscribe(events.ProcessEnded, lambda event: self._look(event.agent.id))

    async def load(self) -> None:
        for each in await self._services.journal.load("transcripts", TranscriptPosition, only_open=True):
            self._followed[each.agent_id][each.path] = each

    def catch_up(self) -> None:
        for agent_id in list(self._followed):
            self._look(agent_id)

    def _observed(self, event: events.Observed) -> None:
        agent = event.agent
        evidence = event.evidence
        if isinstance(evidence, Transcribed) and agent.provider.records and "\0" not in evidence.path:
            if (path := os.path.realpath(evidence.path)) not in self._followed[agent.id]:
                self._follow(TranscriptPosition(agent.id, path))
            self._look(agent.id, _LAGS)
        elif isinstance(evidence, SubagentSeen):
            self._subagents.take(agent, [evidence])
        elif isinstance(evidence, Entry):
            self._subagents.take(agent, [evidence])
            self._entries[agent.id].append(evidence)
            self._look(agent.id)

    def _follow(self, new: TranscriptPosition) -> None:
        self._followed[new.agent_id][new.path] = None
        self._services.journal.reopen(new.row(True))  # now, since a crash would take the hook that named it

    def _look(self, agent_id: str, again_after: tuple[float, ...] = ()) -> None:
        if not (self._followed.get(agent_id) or self._entries.get(agent_id)):
            return
        if agent_id not in self._due and (agent := self._roster.get(agent_id)):
            self._due.add(agent_id)
            self._services.tasks.start(self._drain(agent))
        if again_after:
            if timer := self._timers.pop(agent_id, None):
                timer.cancel()
            later = asyncio.get_running_loop().call_later
            self._timers[agent_id] = later(again_after[0], self._look, agent_id, again_after[1:])

    async def finish(self, agents: Iterable[Agent]) -> None:
        """Read these agents' transcripts to their end now, unless the disk is full."""
        for agent in agents:
            if not self._services.journal.fault:
                await self._drain(agent)

    async def _drain(self, agent: Agent) -> None:
        """Take in all that it has recorded so far."""
        async with self._one_at_a_time:
            await self._services.journal.stored()  # only what is stored can be told from a repeat
            self._due.discard(agent.id)
            if entries := self._entries.pop(agent.id, None):
                await self._meter.take(agent, entries)
            followed = self._followed.get(agent.id, {})
            has_ended = agent.launch is None
            paths = list(followed)
            for path in paths:
                paths += await self._read(agent, path, has_ended)
            if has_ended and agent.launch is None:
                self._audit.settle(agent.id)
                for each in filter(None, self._followed.pop(agent.id, {}).values()):
                    self._services.journal.put(each.row(False))
            self._watch_folders()

    async def _read(self, agent: Agent, path: str, is_last_look: bool) -> list[str]:
        """Returns the new transcripts that it leads to."""
        journal = self._services.journal
        followed = self._followed[agent.id]
        branches = []
        assert agent.provider.records
        before = (
            followed[path]
            or (await journal.load("transcripts", TranscriptPosition, id=f"{agent.id} {path}"))[0]
        )
        followed[path] = before
        has_more = True
        while has_more and not journal.fault:
            try:
                added = await asyncio.to_thread(read_on, before, agent.provider.records)
            except OSError as error:
                if is_last_look and not isinstance(error, FileNotFoundError):
                    journal.record(agent.id, "rows_skipped", {"count": 1, "path": path})
                break
            await self._meter.take(agent, added.entries)
            self._subagents.take(agent, added.findings)
            for reading in added.readings:
                self._gauges.take(agent, reading)
            if skipped := added.skipped + (is_last_look and added.is_cut):
                journal.record(agent.id, "rows_skipped", {"count": skipped, "path": path})
            for branch in map(os.path.realpath, added.branches):
                if branch not in followed:
                    self._follow(TranscriptPosition(agent.id, branch))
                    branches.append(branch)
            if added.after != before:
                journal.put(added.after.row(True))
            followed[path] = before = added.after
            has_more = added.has_more
        return branches

    def _watch_folders(self) -> None:
        folders = {os.path.dirname(path) for paths in self._followed.values() for path in paths}
        if (folders := set(filter(os.path.isdir, folders))) != self._folders:
            if self._watcher:
                self._watcher.cancel()
            self._folders = folders
            watch = partial(self._watch, folders)
            self._watcher = (
                self._services.tasks.keep_going("watching transcripts", watch) if folders else None
            )

    async def _watch(self, folders: set[str]) -> None:
        async with contextlib.aclosing(changes_in(folders, step=200)) as changes:
            async for changed in changes:
                for agent_id, paths in list(self._followed.items()):
                    if changed is None or changed & paths.keys():
                        self._look(agent_id)
