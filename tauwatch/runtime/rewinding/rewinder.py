"""Shows and takes back an agent's turns, and tells the agent of that with its next message."""

import asyncio
from collections.abc import Collection

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import some_of
from tauwatch.protocol.commands.git import GitDiff
from tauwatch.protocol.results.git import FileDiff, Rewound
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.rewinding import changes
from tauwatch.runtime.rewinding.recorder import Recorder, directory_of, store_of
from tauwatch.runtime.rewinding.records import History, Rewind, TurnRecord, write_history
from tauwatch.runtime.services import Services

_FILES_NAMED = 20


def _chosen(history: History, first: str | None) -> list[TurnRecord]:
    """The turns to take back, the latest first."""
    number = history.find(first or "last").number
    left = [each for each in reversed(history.turns) if not each.is_rewound]
    if not (chosen := [each for each in left if each.number >= number] if first else left[:1]):
        raise Failure("conflict", "That has been taken back already.", "--undo brings it back.")
    return chosen


def _mark(history: History, numbers: Collection[int], is_rewound: bool) -> None:
    history.turns = [
        replace(each, is_rewound=is_rewound) if each.number in numbers else each for each in history.turns
    ]


def _notice(turns: list[TurnRecord], paths: list[str]) -> str:
    which = "turn" if len(turns) == 1 else f"{len(turns)} turns, beginning with the one"
    return (
        f"[from tauwatch] The user has taken back the changes of your {which} for “{turns[-1].prompt[:80]}”. "
        f"That changed {some_of(paths, _FILES_NAMED)}, so read those again before you rely on them."
    )


class Rewinder:
    def __init__(self, services: Services, roster: Roster, recorder: Recorder) -> None:
        self._services = services
        self._roster = roster
        self._recorder = recorder

    def _git(self, agent: Agent, caller: Caller) -> Git:
        return Git.at(directory_of(agent), caller.environment, self._services.settings.current)

    async def diff(self, agent: Agent, caller: Caller, command: GitDiff) -> list[FileDiff]:
        """What a turn has changed, or has so far."""
        async with self._recorder.history(agent) as history:
            turn = history.find(command.turn or "last")
        turn = await self._with_end(agent, history, turn)
        if turn.doubt and caller.note:
            caller.note(turn.doubt)
        return await self._services.workers.run(
            changes.diff,
            self._git(agent, caller),
            store_of(agent),
            turn.recorded(),
            command.paths,
            command.names,
        )

    async def _with_end(self, agent: Agent, history: History, turn: TurnRecord) -> TurnRecord:
        """A turn that is under way, or that a reboot cut off, lasts until the next one or until now."""
        if turn.ended_at or turn.fault:
            return turn
        turn = replace(turn, has_late_end=agent.turn is None or turn.number < history.turns[-1].number)
        if later := [each for each in history.turns if each.number > turn.number]:
            return replace(turn, end=later[0].start, fault=later[0].fault)
        return replace(turn, end=await self._recorder.record_now(agent))

    def _check_may_change(self, agent: Agent) -> None:
        if agent.turn or agent.readiness.state.is_running:
            raise Failure("conflict", f"@{agent.name} is in the middle of a turn.", "Wait, or interrupt it.")
        if agent.stage:
            raise Failure("conflict", f"@{agent.name}'s work is {agent.stage.words}.", "Wait for that.")

    async def rewind(self, agent: Agent, caller: Caller, first: str | None, is_confirmed: bool) -> Rewound:
        git = self._git(agent, caller)
        store = store_of(agent)
        async with self._recorder.history(agent, to_rewind=True) as history:
            self._check_may_change(agent)
            turns = [await self._with_end(agent, history, each) for each in _chosen(history, first)]
            spans = [each.recorded() for each in turns]
            before, after, paths, left_out = await self._services.workers.run(changes.plan, git, store, spans)
            numbers = tuple(each.number for each in reversed(turns))
            if not paths:
                large = f" It leaves out {some_of(left_out)}." if left_out else ""
                message = f"Taking back turn {numbers[0]} would change no file.{large}"
                raise Failure("conflict", message, "See `git turns`, and name an earlier one with --to.")
            if not is_confirmed and (doubt := self._doubt(agent, turns, before.root)):
                raise Failure("unconfirmed", f"{doubt} This changes {some_of(paths)}.")
            rewind = Rewind(numbers, before, after, _notice(turns, paths))
            done = replace(history, rewinds=[*history.rewinds, rewind])
            _mark(done, numbers, True)
            await asyncio.to_thread(write_history, store, done)  # first, so that a crash leaves it undoable
            try:
                await self._services.workers.run_long(changes.apply, git, store, before, after)
            except Failure as failure:
                if failure.code != "failed":  # which is a worker's death, perhaps half way
                    await asyncio.to_thread(write_history, store, history)
                raise
            untold = (*agent.record.untold, rewind.notice)
            self._roster.update(agent, "turns_rewound", untold=untold, lines=done.lines)
        return Rewound(agent.name, numbers, paths, left_out, undone=False)

    def _doubt(self, agent: Agent, turns: list[TurnRecord], root: str) -> str | None:
        others = some_of([f"@{name}" for name in self._recorder.others_in(root, agent)])
        doubts = [*(each.doubt for each in turns), others and f"The checkout is shared with {others}."]
        return next(filter(None, doubts), None)

    async def undo(self, agent: Agent, caller: Caller) -> Rewound:
        """Bring back what the last rewind took."""
        git = self._git(agent, caller)
        store = store_of(agent)
        workers = self._services.workers
        async with self._recorder.history(agent, to_rewind=True) as history:
            self._check_may_change(agent)
            if not history.rewinds:
                raise Failure("not_found", f"@{agent.name} has no rewind to undo.")
            rewind = history.rewinds.pop()
            before, after, paths, _ = await workers.run(
                changes.plan, git, store, [(rewind.before, rewind.after)]
            )
            await workers.run_long(changes.apply, git, store, before, after)
            _mark(history, rewind.turns, False)
            await asyncio.to_thread(write_history, store, history)
            untold = tuple(each for each in agent.record.untold if each != rewind.notice)
            if paths and untold == agent.record.untold:
                files = some_of(paths, _FILES_NAMED)
                untold += (f"[from tauwatch] The user has restored your changes to {files}.",)
            self._roster.update(agent, "rewind_undone", untold=untold, lines=history.lines)
        return Rewound(agent.name, rewind.turns, paths, [], undone=True)
