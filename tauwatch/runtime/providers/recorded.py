"""The observer that reads a CLI's own record of its conversation, as a second source of prompts and answers.

Hooks come first. The record, a transcript or a database, serves where they are off or late, and it alone has
the cause of an error.
"""

import time
from abc import abstractmethod
from typing import NamedTuple

from tauwatch.runtime.providers.composer import ComposerObserver
from tauwatch.runtime.providers.evidence import AT_REST, Activity, Answered, PromptTaken, TurnError
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.transcript import Ending, LastTurn

_HOOK_WITHIN = 1.5  # seconds after a message, before the record is asked
# For a record that trails the report of a turn's end.
_LOOK_EVERY = 0.1
_LOOKS = 30
_CLOCK_SLACK = 0.05


class _TurnEnd(NamedTuple):
    activity: Activity
    detail: str
    error: TurnError | None


class RecordedObserver(ComposerObserver):
    """An observer that holds back the end of a turn until the record has added what no hook has reported."""

    def __init__(self, context: ObserverContext) -> None:
        self._in_a_turn = context.in_turn
        self._held_end: _TurnEnd | None = None
        self._awaits_prompt = False  # a message was typed, and nothing has reported its prompt yet
        self._has_prompt_hook = context.in_turn and "recorded_prompt" not in context.memory  # in this turn
        self._recorded_prompt: str | None = None  # this turn's, if the record told of it first
        # What an earlier session missed is replayed at once, so the clock says nothing of when it was.
        self._is_replaying = context.is_adopted
        self.began_at = 0.0  # of this turn
        super().__init__(context)
        self.memory.setdefault("rested_at", time.time())
        self.later(0, self._end_replay)

    def _end_replay(self) -> None:
        self._is_replaying = False

    @abstractmethod
    def last_turn(self) -> LastTurn | None:
        """The latest turn in the CLI's record. None if it has no record that can be read."""

    def ending(self) -> Ending | None:
        """How the present turn has ended, if the record says that it has."""
        turn = self.last_turn()
        is_this_turns = turn and turn.ending and turn.ending.at >= self.began_at - _CLOCK_SLACK
        return turn.ending if turn and is_this_turns else None

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._awaits_prompt = not as_command
        self.began_at = time.time()
        super().submit(prompt, as_command, taken)

    def hook_took_prompt(self, text: str) -> None:
        """Take a prompt from a hook, unless the record has already given it."""
        if self._recorded_prompt is None or self._recorded_prompt.strip() != text.strip():
            self.took_prompt(text)
        self._recorded_prompt = None
        self._has_prompt_hook = True
        self.memory.pop("recorded_prompt", None)

    def took_prompt(self, text: str) -> None:
        self._awaits_prompt = False
        self.pane.has_draft = False
        self.emit(PromptTaken(text))

    def gave_answer(self, text: str | None, is_revised: bool = False) -> None:
        self.memory["is_unanswered"] = False
        self.emit(Answered(text, is_revised))

    def begin_turn(self) -> None:
        """Begin a turn for a prompt that was taken, although no report says that the CLI is at work."""
        self.report(Activity.WORKING, "")

    def _look_for_prompt(self) -> None:
        prompt = turn.prompt if (turn := self.last_turn()) else None
        if prompt is None or prompt.id == self.memory.get("recorded_prompt"):
            return
        if prompt.at >= self.memory["rested_at"] - _CLOCK_SLACK:
            self.memory["recorded_prompt"] = prompt.id
            self._recorded_prompt = prompt.text
            if not self._in_a_turn:
                self.begin_turn()
                self.began_at = prompt.at
            self.took_prompt(prompt.text)

    def read_screen(self) -> None:
        super().read_screen()
        if not self._has_prompt_hook and self._held_end is None and (self._awaits_prompt or self._in_a_turn):
            if time.time() - self.began_at > _HOOK_WITHIN:
                self._look_for_prompt()
            if self._awaits_prompt:
                self.read_screen_soon()

    def give_up(self) -> None:
        if not self._in_a_turn:
            self._awaits_prompt = False
        super().give_up()

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        if self._held_end:
            if activity is Activity.BLOCKED or activity in AT_REST:
                return  # `caught_up` follows
            self._announce_end(looks_left=0)
        if activity in AT_REST and self._in_a_turn:
            self._held_end = _TurnEnd(activity, detail, error)
            self._announce_end(_LOOKS)
            return
        if activity is Activity.WORKING and not self._in_a_turn:
            self._in_a_turn = True
            if not (self._is_replaying or self._awaits_prompt):
                self.began_at = time.time()
        self.announce(activity, detail, error)

    @property
    def is_turn_ending(self) -> bool:
        return self._held_end is not None

    def _announce_end(self, looks_left: int) -> None:
        """Announce the end of a turn, once the record has added what no hook has reported."""
        if (rest := self._held_end) is None:
            return
        if not self._has_prompt_hook:
            self._look_for_prompt()
        lacks_cause = rest.activity is Activity.ERROR and rest.error is None
        has_prompt = self._awaits_prompt or bool(self.memory.get("recorded_prompt"))
        lacks_hooks = has_prompt and not self._has_prompt_hook
        ending = self.ending() if lacks_cause or lacks_hooks else None
        is_worth_waiting = (lacks_cause or lacks_hooks) and self.has_record
        if ending is None and is_worth_waiting and looks_left:
            self.later(
                _LOOK_EVERY, lambda: self._announce_end(looks_left - 1) if self._held_end is rest else None
            )
            return
        if ending and ending.error:
            rest = _TurnEnd(Activity.ERROR, ending.error.words, ending.error)
        elif ending and lacks_hooks:
            rest = _TurnEnd(ending.activity, "", None)
            if ending.activity is Activity.DONE:
                self.gave_answer(ending.answer)
        self._held_end = None
        self._recorded_prompt = None
        self._in_a_turn = False
        self._has_prompt_hook = False
        if not self._is_replaying:
            self.memory["rested_at"] = time.time()
        self.announce(*rest)
        if looks_left < _LOOKS:
            self.later(0, self.caught_up)

    @property
    @abstractmethod
    def has_record(self) -> bool:
        """Whether the record can be found, or soon will be."""

    def caught_up(self) -> None:
        """Look again, after a report was held back along with any that followed it."""
        self.output(b"")

    def findings(self) -> dict[str, str]:
        return (
            {"prompts_and_answers": "from its own record, since no hook tells of them"}
            if self.memory.get("recorded_prompt")
            else {}
        )
