"""Follows the subagents that an agent CLI starts by itself, from what its transcripts say. Pure.

Each transcript is read on its own, so what is found may come out of order, or twice.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.texts import one_line
from tauwatch.runtime.providers.evidence import Finding, SubagentSeen, ToolEnded, ToolStarted

_LONGEST_TASK = 200
_MOST_ENDED = 50  # that are remembered, so that a late word of one does not bring it back


class Subagent(Struct, frozen=True):
    """One subagent. Stored in the journal: a new field needs a default."""

    task: str = ""
    is_running: bool = False
    is_background: bool = False
    seen_at: float = 0  # when it was last said to run, or to have ended
    calls: dict[str, str | None] = {}  # by id: the tool, until that has given its result

    @property
    def tool(self) -> str | None:
        """The tool that it is using."""
        return next(filter(None, reversed(self.calls.values())), None)


def _after_word(subagent: Subagent, word: SubagentSeen) -> Subagent:
    subagent = replace(
        subagent,
        task=subagent.task or one_line(word.task, _LONGEST_TASK),
        is_background=subagent.is_background or word.is_background,
    )
    if word.is_running is None or word.at < subagent.seen_at:
        return subagent
    calls = subagent.calls if word.is_running else {}
    return replace(subagent, is_running=word.is_running, seen_at=word.at, calls=calls)


def _after_call(subagent: Subagent, call: ToolStarted | ToolEnded) -> Subagent:
    if not subagent.is_running:
        return subagent
    if isinstance(call, ToolEnded):
        return replace(subagent, calls=subagent.calls | {call.id: None})
    return (
        subagent
        if call.id in subagent.calls
        else replace(subagent, calls=subagent.calls | {call.id: call.name})
    )


class Subagents(Struct, frozen=True):
    """Those of one launch, by their threads. Stored in the journal: a new field needs a default."""

    generation: int = 0
    known: dict[str, Subagent] = {}
    turn_ended_at: float = 0

    def after(self, findings: Iterable[Finding], since: float) -> "Subagents":
        """What is known with these findings too. Those from before `since` are of an earlier launch."""
        known = dict(self.known)
        for each in findings:
            if isinstance(each, SubagentSeen) and each.at >= since:
                known[each.thread] = _after_word(known.get(each.thread, Subagent()), each)
            elif isinstance(each, ToolStarted | ToolEnded) and each.thread in known:
                known[each.thread] = _after_call(known[each.thread], each)
        ended = [thread for thread, each in known.items() if not self._runs(each, is_in_turn=True)]
        for thread in ended[:-_MOST_ENDED]:
            del known[thread]
        return replace(self, known=known)

    def _runs(self, subagent: Subagent, is_in_turn: bool) -> bool:
        """One that its agent waits for ends with the turn, though an interrupt may leave no word of that."""
        is_of_this_turn = is_in_turn and subagent.seen_at > self.turn_ended_at
        return subagent.is_running and (subagent.is_background or is_of_this_turn)

    def running(self, is_in_turn: bool) -> dict[str, Subagent]:
        return {thread: each for thread, each in self.known.items() if self._runs(each, is_in_turn)}
