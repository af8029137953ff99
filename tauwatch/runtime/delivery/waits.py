"""Keeps track of commands that wait for agents, to refuse deadlocks and to tell of usage limits."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from tauwatch.common.dates import clock_time, iso_time
from tauwatch.common.errors import Failure
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged, TurnFinished
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.caller import Caller

Awaited = Callable[[], Iterable[str]]


class Waits:
    """Knows which agent is waiting for which."""

    def __init__(self, roster: Roster, bus: Bus) -> None:
        self._roster = roster
        self._bus = bus
        self._waits: list[tuple[str, Awaited]] = []
        bus.subscribe(TurnFinished, self._turn_finished)

    def _turn_finished(self, event: TurnFinished) -> None:
        """Forget the agent's waits. A call that is still open does not keep it from its next prompt."""
        self._waits = [entry for entry in self._waits if entry[0] != event.agent.id]

    def _path(self, start: str, goal: str) -> list[str] | None:
        paths = {start: [start]}
        reached = [start]
        for agent_id in reached:
            for target in (
                each for waiter, awaited in self._waits if waiter == agent_id for each in awaited()
            ):
                if target not in paths:
                    paths[target] = [*paths[agent_id], target]
                    reached.append(target)
        return paths.get(goal)

    @contextlib.contextmanager
    def during(self, caller: Caller, targets: Sequence[Agent], awaited: Awaited) -> Iterator[None]:
        """Note the caller's wait while the body runs, and refuse one that could never end.

        `awaited` gives the targets that have yet to act.
        """
        entry = (caller.agent_id or "", awaited)
        if caller.agent_id and targets:
            self._refuse_deadlock(caller.agent_id, targets)
            self._waits.append(entry)
        said: dict[str, str] = {}

        def note_limit(agent: Agent) -> None:
            if caller.note and agent.limit and agent in targets:
                until = clock_time(iso_time(agent.limit.until))
                words = f"@{agent.name} is limited until {until}. Waiting for that."
                if said.get(agent.id) != words:
                    said[agent.id] = words
                    caller.note(words)

        for target in targets:
            note_limit(target)
        unsubscribe = self._bus.subscribe(AgentChanged, lambda event: note_limit(event.agent))
        try:
            yield
        finally:
            unsubscribe()
            self._waits = [each for each in self._waits if each is not entry]

    def _refuse_deadlock(self, waiter_id: str, targets: Sequence[Agent]) -> None:
        for target in targets:
            if path := self._path(target.id, waiter_id):
                chain = " waits on ".join(f"@{self._roster.name_of(each)}" for each in (waiter_id, *path))
                hint = "Reply to what you were asked first, or do not wait."
                raise Failure("deadlock", f"That would deadlock: {chain}.", hint)
