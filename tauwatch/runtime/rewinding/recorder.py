"""Records the files as each turn begins and ends."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.paths import checkout_around
from tauwatch.common.texts import one_line, printable
from tauwatch.protocol.results.messages import Phase
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.providers.evidence import PromptTaken, ToolChanged
from tauwatch.runtime.rewinding import store
from tauwatch.runtime.rewinding.records import Files, History, TurnRecord, read_history, write_history
from tauwatch.runtime.services import Services

_MESSAGE_WAITS = 0.04  # seconds; a slower recording goes on while the model thinks
_TIME_LIMIT = 5.0  # for each run of git
_GIVES_WAY_FOR = 600.0
_PRUNE_EVERY = 20  # turns


class _Recording(NamedTuple):
    """The files, or else why they could not be recorded."""

    files: Files | None
    fault: str | None = None
    done_at: float = 0.0


class _OpenTurn:
    """A turn under way."""

    def __init__(self, prompt: str) -> None:
        self.prompt = prompt
        self.has_late_end = False
        self.acted_at = math.inf  # when it may first have changed a file


class _Track:
    """What is under way for one agent."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()  # for its history, which is changed in the order of events
        self.recording: asyncio.Task[_Recording] | None = None
        self.for_message: tuple[str, asyncio.Task[_Recording]] | None = None
        self.prompt = ""  # the latest that no turn has yet
        self.turn: _OpenTurn | None = None
        self.is_adopted = False
        self.is_rewinding = False
        self.checkout: tuple[str, Checkout] | None = None  # with the directory that it was found from
        self.gives_way_until = 0.0


def store_of(agent: Agent) -> Path:
    return agent.folder / "turns"


def directory_of(agent: Agent) -> str:
    return agent.record.last_directory or agent.record.cwd


class Recorder:
    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self._tracks: dict[str, _Track] = {}
        self._is_replaying = True
        bus = services.bus
        bus.subscribe(DeliveryChanged, self._delivery_changed)
        bus.subscribe(events.Adopted, self._adopted)
        bus.subscribe(events.Observed, self._observed)
        bus.subscribe(events.TurnFinished, lambda event: self._turn_finished(event.agent))
        bus.subscribe(events.ProcessEnded, lambda event: self._turn_finished(event.agent))
        bus.subscribe(events.AgentDeleted, lambda event: self._tracks.pop(event.agent.id, None))

    def start(self) -> None:
        """Call it once the agents have been adopted."""
        self._is_replaying = False

    def _track(self, agent: Agent) -> _Track:
        return self._tracks.get(agent.id) or self._tracks.setdefault(agent.id, _Track())

    def _is_recorded(self, agent: Agent) -> bool:
        return agent.provider.takes_tasks and checkout_around(directory_of(agent)) is not None

    def others_in(self, root: str, agent: Agent) -> tuple[str, ...]:
        """The names of the other agents in a checkout. One that is not running now may have been."""
        return tuple(
            each.name
            for each in self._roster
            if each is not agent and each.record.generation and each.provider.takes_tasks
            if printable(each.workspace.root) == root
        )

    # Recording the files.

    def _record(self, agent: Agent) -> asyncio.Task[_Recording]:
        """Start a recording, unless one is under way."""
        track = self._track(agent)
        if track.recording is None or track.recording.done():
            track.recording = self._services.tasks.start(self._record_now(agent, track))
        return track.recording

    async def _record_now(self, agent: Agent, track: _Track) -> _Recording:
        directory = directory_of(agent)
        git = self._git(agent)

        def record() -> Files:
            if track.checkout is None or track.checkout[0] != directory:
                track.checkout = directory, Checkout(replace(git, timeout=_TIME_LIMIT))
            return store.record(store_of(agent), track.checkout[1])

        too_slow = _Recording(None, f"Git takes over {_TIME_LIMIT:g} s to list the checkout's changes.")
        if time.monotonic() < track.gives_way_until:
            return too_slow
        try:
            return _Recording(await asyncio.to_thread(record), done_at=time.monotonic())
        except (Failure, OSError) as error:
            track.checkout = None
            if isinstance(error, Failure) and error.code == "timed_out":
                track.gives_way_until = time.monotonic() + _GIVES_WAY_FOR
                return too_slow
            return _Recording(None, one_line(str(error), 300))

    async def record_now(self, agent: Agent) -> Files:
        recording = await self._record_now(agent, self._track(agent))
        if recording.files is None:
            raise Failure("failed", f"The files cannot be recorded. {recording.fault}")
        return recording.files

    # Following the turns.

    def _delivery_changed(self, event: DeliveryChanged) -> None:
        """Record the start ahead of a message, so that it is there before the agent can act."""
        delivery = event.delivery
        if (agent := self._roster.get(delivery.agent_id)) is None:
            return
        track = self._track(agent)
        if delivery.phase is Phase.WRITING and self._is_recorded(agent):
            track.prompt = delivery.text
            agent.preparing = self._services.tasks.start(self._prepare(agent, track, delivery.id))
        elif (
            delivery.phase in (Phase.MAILBOX, Phase.FINISHED)
            and (track.for_message or [""])[0] == delivery.id
        ):
            track.for_message = None

    async def _prepare(self, agent: Agent, track: _Track, message_id: str) -> None:
        if track.is_rewinding:
            async with track.lock:
                pass
        track.for_message = message_id, self._record(agent)
        await asyncio.wait([track.for_message[1]], timeout=_MESSAGE_WAITS)

    def _adopted(self, event: events.Adopted) -> None:
        track = self._track(event.agent)
        track.is_adopted = True
        if event.agent.turn and self._is_recorded(event.agent):
            track.turn = _OpenTurn("")  # whose start the last session process has stored

    def _observed(self, event: events.Observed) -> None:
        agent = event.agent
        track = self._track(agent)
        if agent.turn and not track.turn and (track.is_adopted or not self._is_replaying):
            self._turn_began(agent, track)
        match event.evidence:
            case PromptTaken(text) if track.turn:
                track.turn.prompt = track.turn.prompt or text
            case PromptTaken(text):
                track.prompt = track.prompt or text
            case ToolChanged() if track.turn:
                track.turn.acted_at = min(track.turn.acted_at, time.monotonic())

    def _turn_began(self, agent: Agent, track: _Track) -> None:
        if self._is_recorded(agent):
            start = track.for_message[1] if track.for_message else self._record(agent)
            track.turn = _OpenTurn(track.prompt)
            if self._is_replaying:
                track.turn.acted_at = 0
            track.for_message = None
            track.prompt = ""
            self._services.tasks.start(self._store_start(agent, track.turn, start, self._services.now()))

    def _turn_finished(self, agent: Agent) -> None:
        track = self._track(agent)
        if turn := track.turn:
            turn.acted_at = min(turn.acted_at, time.monotonic())
            turn.has_late_end = self._is_replaying
            track.turn = None
            track.recording = None  # one that is under way began too early
            self._services.tasks.start(
                self._store_end(agent, turn, self._record(agent), self._services.now())
            )
        if agent.turn:  # a prompt that a person had queued
            self._turn_began(agent, track)

    # The history.

    @contextlib.asynccontextmanager
    async def history(self, agent: Agent, *, to_rewind: bool = False) -> AsyncIterator[History]:
        """The agent's history, with all that has happened so far. With `to_rewind`, its messages wait."""
        track = self._track(agent)
        async with track.lock:
            track.is_rewinding = to_rewind
            try:
                yield await asyncio.to_thread(read_history, store_of(agent))
            finally:
                track.is_rewinding = False

    async def _store_start(
        self, agent: Agent, turn: _OpenTurn, start: asyncio.Task[_Recording], at: float
    ) -> None:
        with contextlib.suppress(OSError):  # the disk is full, or the agent has been deleted
            async with self.history(agent) as history:
                files, fault, done_at = await start
                record = TurnRecord(
                    number=history.turns[-1].number + 1 if history.turns else 1,
                    began_at=at,
                    prompt=one_line(turn.prompt),
                    start=files,
                    fault=fault,
                    is_late=turn.acted_at < done_at,
                    shared_with=self.others_in(files.root, agent) if files else (),
                )
                history.turns.append(record)
                await asyncio.to_thread(write_history, store_of(agent), history)

    async def _store_end(
        self, agent: Agent, turn: _OpenTurn, end: asyncio.Task[_Recording], at: float
    ) -> None:
        with contextlib.suppress(OSError):
            async with self.history(agent) as history:
                files, fault, _ = await end
                if not history.turns or (record := history.turns[-1]).ended_at:
                    return  # its start was lost
                if files and record.start and files.root != record.start.root:
                    files, fault = None, "The agent moved to another checkout meanwhile."
                others = self.others_in(files.root, agent) if files else ()
                added, removed = await self._count_lines(agent, record.start, files)
                history.turns[-1] = replace(
                    record,
                    ended_at=at,
                    prompt=record.prompt or one_line(turn.prompt),
                    end=files,
                    added=added,
                    removed=removed,
                    has_late_end=turn.has_late_end,
                    fault=record.fault or fault,
                    shared_with=tuple(dict.fromkeys((*record.shared_with, *others))),
                )
                history.forget_old(at)
                await asyncio.to_thread(write_history, store_of(agent), history)
                if history.lines != agent.record.lines and not agent.record.deleted:
                    self._roster.update(agent, "lines_counted", lines=history.lines)
                if record.number % _PRUNE_EVERY == 0:
                    await self._prune(agent, history)

    def _git(self, agent: Agent) -> Git:
        return Git.at(directory_of(agent), agent.secrets.environment, self._services.settings.current)

    async def _count_lines(self, agent: Agent, start: Files | None, end: Files | None) -> tuple[int, int]:
        if start and end and start.tree != end.tree:
            git = replace(self._git(agent), timeout=_TIME_LIMIT)
            with contextlib.suppress(Failure):
                return await asyncio.to_thread(store.count_lines, git, store_of(agent), start, end)
        return 0, 0

    async def _prune(self, agent: Agent, history: History) -> None:
        with contextlib.suppress(Failure):  # the user's repository has lost an object that they borrow
            await asyncio.to_thread(store.prune, self._git(agent), store_of(agent), history.trees)
