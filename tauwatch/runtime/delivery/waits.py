"""Which agents are blocked in a command until which others act."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import TurnEnded
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.bus import Bus
from tauwatch.runtime.dispatch import Caller

Awaited = Callable[[], Iterable[str]]


class Waits:
    def __init__(self, roster: Roster, bus: Bus) -> None:
        self._roster = roster
        self._waits: list[tuple[str, Awaited]] = []
        bus.subscribe(TurnEnded, self._turn_ended)

    def _turn_ended(self, event: TurnEnded) -> None:
        """A call that is still open does not keep the agent from its next prompt."""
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
        """Refuses a wait that could never end. `awaited` gives the targets that have yet to act."""
        if caller.agent_id is None or not targets:
            yield
            return
        for target in targets:
            if path := self._path(target.id, caller.agent_id):
                chain = " waits on ".join(
                    f"@{self._roster.name_of(each)}" for each in (caller.agent_id, *path)
                )
                hint = "Reply to what you were asked first, or do not wait."
                raise Failure("deadlock", f"That would deadlock: {chain}.", hint)
        self._waits.append(entry := (caller.agent_id, awaited))
        try:
            yield
        finally:
            self._waits = [each for each in self._waits if each is not entry]
