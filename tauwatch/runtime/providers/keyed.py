"""The observer for an agent CLI whose dialogs are read off its screen, and answered with keys."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import msgspec

from tauwatch.runtime.providers.dialog_text import ScreenDialog
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answer,
    Cause,
    PermissionAsked,
    QuestionAsked,
    Stalled,
    Topic,
    TurnError,
)
from tauwatch.runtime.providers.forms import DialogLost, Form, Keyboard
from tauwatch.runtime.providers.menu import lines_of
from tauwatch.runtime.providers.observer import ObserverContext
from tauwatch.runtime.providers.permissions import Permissions
from tauwatch.runtime.providers.question_text import Question, questions_in
from tauwatch.runtime.providers.recorded import RecordedObserver
from tauwatch.runtime.terminal.emulator import Emulator

_STATUS_ROWS = 8
_MOST_QUESTIONS = 20
# Arrows, the mouse and focus: they change no answer.
_SEQUENCE = re.compile(rb"\x1b(?:\[[<?\d;:]*[A-Za-t]|O.)")
_TICKING = re.compile(r"[\d\W]")  # spinners, countdowns and the pointer


class KeyedObserver(RecordedObserver):
    """An observer that also emits what a dialog asks, types its answer, and notices the CLI's retries."""

    retry_notice: ClassVar[re.Pattern[str]]  # a row that says that it retries by itself, with its words

    def __init__(self, context: ObserverContext) -> None:
        self.cwd = context.cwd
        self.permissions = Permissions(
            context.pane, self._emit_request, self.read_dialog, self.read_screen_soon, context.is_adopted
        )
        self._stall = context.stall
        self._emitted_question: QuestionAsked | None = None  # of the dialog that is open
        self._touched_question: QuestionAsked | None = None  # a person has typed in it
        super().__init__(context)

    @abstractmethod
    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        """A dialog whose first choice allows once, if one shows."""

    @abstractmethod
    def read_form(self) -> Form | None:
        """A question, a plan or a trust dialog, if one shows."""

    def dialog_rows(self) -> Sequence[str]:
        """The rows whose last block is the dialog that shows."""
        return self.pane.emulator.display

    def note_questions(self, tool_input: object) -> None:
        """Remember a tool call's questions, which its dialog shows one at a time.

        The newest come first, as they are the likeliest.
        """
        asked = [*questions_in(tool_input), *self.questions][:_MOST_QUESTIONS]
        self.memory["questions"] = msgspec.to_builtins(asked)

    @property
    def questions(self) -> list[Question]:
        return msgspec.convert(self.memory.get("questions", []), list[Question])

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        self.permissions.reported(activity is Activity.BLOCKED)
        if activity in AT_REST:
            self.permissions.turn_ended()
            self.memory.pop("questions", None)
            self._stall = None
        if activity is not Activity.BLOCKED:
            self._touched_question = None
        self._emitted_question = None
        super().announce(activity, detail, error)

    def output(self, data: bytes) -> None:
        self.permissions.look()
        self.read_screen_soon()
        super().output(data)

    def keys(self, keys: bytes) -> None:
        self.permissions.keys_typed()
        if self._emitted_question and _SEQUENCE.sub(b"", keys):
            self._touched_question = self._emitted_question
        super().keys(keys)

    def read_screen(self) -> None:
        super().read_screen()
        if self.activity is Activity.BLOCKED:
            self.permissions.look()
            self._emit_dialog()
        if self.activity in (Activity.WORKING, Activity.BLOCKED):
            self.emit_stall(self.read_stall())

    def read_stall(self) -> TurnError | None:
        """The error for which the screen says that the CLI is retrying, if it does."""
        emulator = self.pane.emulator
        rows = map(emulator.text, range(max(emulator.cursor.y - _STATUS_ROWS, 0), emulator.cursor.y))
        found = next(filter(None, map(self.retry_notice.match, rows)), None)
        return TurnError(Cause.PASSING, found[1].strip()) if found else None

    def emit_stall(self, stall: TurnError | None) -> None:
        """Emit a stall only if its cause has changed, since its words count down."""
        if (stall and stall.cause) != (self._stall and self._stall.cause):
            self._stall = stall
            self.emit(Stalled(stall))

    def _emit_request(self, request: PermissionAsked) -> None:
        """Emit a request, unless it is only waiting its turn and would displace the question that shows."""
        if request.key or not (self._emitted_question and self._emitted_question.topic is not Topic.OTHER):
            self._emitted_question = None
            self.emit(request)

    def _emit_dialog(self) -> None:
        if form := self.read_form():
            asked = form.question
            if self._touched_question and self._touched_question.body == asked.body:
                # Its ticks and its text field are no longer as they were, and may be out of sight.
                choices = () if asked.takes_several else asked.choices
                asked = msgspec.structs.replace(asked, choices=choices, takes_text=False)
        elif self.permissions.is_asking:
            return
        else:
            asked = QuestionAsked(Topic.OTHER, "", lines_of(self.dialog_rows()))
            before = self._emitted_question
            if before and _TICKING.sub("", before.body) == _TICKING.sub("", asked.body):
                return
        if asked != self._emitted_question and asked.body:
            self._emitted_question = asked
            self.permissions.note_change()
            self.emit(asked)

    @property
    def decision_delay(self) -> float:
        return self.permissions.delay

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        return self.permissions.decide(request, allow)

    def _form_for(self, question: QuestionAsked) -> Form | None:
        form = self.read_form() if self.activity is Activity.BLOCKED else None
        is_same = form and (form.question.title, form.question.body) == (question.title, question.body)
        return form if is_same else None

    async def answer(self, question: QuestionAsked, answer: Answer) -> bool:
        async with self.answering:
            try:
                form = self._form_for(question)
                if form is None or not set(answer.choices) <= set(form.question.choices):
                    return False
                self.was_touched = True
                await self._fill(form, answer)
                if (review := self.read_form()) and review.is_confirmation and not form.is_confirmation:
                    await self._fill(review, Answer(review.question.choices))
            except DialogLost:
                self._touched_question = question
                return False
            finally:
                self._emitted_question = None
                self.read_screen_soon()
            return True

    async def _fill(self, form: Form, answer: Answer) -> None:
        typed_at = self.permissions.typed_at

        def is_shown() -> bool:
            return self._form_for(form.question) is not None and self.permissions.typed_at == typed_at

        await form.fill(Keyboard(self.pane, is_shown), answer)
