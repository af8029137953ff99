"""Follows pi by the notes of tauwatch's extension, and by OSC 7501 for the dialogs that those miss."""

import asyncio
import json

import msgspec
from msgspec.structs import replace

from tauwatch.runtime.providers import keybindings, question_text
from tauwatch.runtime.providers.composer import ComposerObserver
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answer,
    Answered,
    Cause,
    ComposerState,
    ConversationChanged,
    DirectoryChanged,
    ModelChanged,
    PermissionAsked,
    PromptTaken,
    QuestionAsked,
    Stalled,
    ToolChanged,
    Topic,
    Transcribed,
)
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.menu import lines_of
from tauwatch.runtime.providers.observer import ObserverContext
from tauwatch.runtime.providers.pi import screen
from tauwatch.runtime.providers.pi.dialog import ANSWERS, Dialog
from tauwatch.runtime.providers.pi.notes import (
    AnswerNote,
    ModelNote,
    Note,
    PromptNote,
    StallNote,
    StateNote,
    ToolNote,
)
from tauwatch.runtime.terminal.emulator import ProgramStatus

_DROPPED = (
    "it started no turn; it may have no model or key, or an extension of yours may have taken the prompt"
)
_SILENT = "has not reported; pi may still be starting, or a wrapper may keep it from reaching tauwatch"
_LOOK_EVERY = 0.05
_LOOKS = 100  # while the pointer is moved to an option


class PiObserver(ComposerObserver):
    """Turns the extension's notes into evidence, and answers dialogs through files that it reads."""

    source = "extension"

    def __init__(self, context: ObserverContext) -> None:
        self._state = msgspec.convert(context.memory.get("state", {}), StateNote)
        self._answers = context.folder / ANSWERS
        self._cwd = context.cwd
        self._own_dialog: QuestionAsked | None = None  # one that only OSC 7501 tells of
        super().__init__(context)
        if context.is_adopted:
            self._report_state()

    # The extension's notes.

    def hook(self, payload: bytes) -> None:
        for note in msgspec.json.decode(payload, type=list[Note]):
            match note:
                case StateNote():
                    self._apply_state(note)
                case PromptNote(text):
                    self.memory["is_unanswered"] = False  # it never puts a prompt back in its box
                    self.pane.has_draft = False
                    self.emit(PromptTaken(text))
                case AnswerNote(text, is_revised):
                    self.emit(Answered(text, is_revised))
                case ToolNote(name):
                    self.emit(ToolChanged(name))
                case StallNote(failure):
                    # Its own retries are brief, and a limit that outlasts them ends the turn.
                    self.emit(Stalled(replace(failure.error, cause=Cause.PASSING) if failure else None))
                case ModelNote(name):
                    self.emit(ModelChanged(name))
        self.output(b"")

    def _apply_state(self, state: StateNote) -> None:
        before = self._state
        self._state = state
        self.memory["state"] = msgspec.to_builtins(state)
        if state.activity and state.conversation != self.memory.get("conversation"):
            self.memory["conversation"] = state.conversation
            self.emit(ConversationChanged(state.conversation))
        if state.directory and state.directory != before.directory:
            self.emit(DirectoryChanged(state.directory))
        if state.transcript and state.transcript != before.transcript:
            self.emit(Transcribed(state.transcript))
        if state.gauges and state.gauges != before.gauges:
            self.emit(state.gauges)
        if (state.activity, state.dialog) != (before.activity, before.dialog):
            self._own_dialog = None
            self._report_state()

    def _report_state(self) -> None:
        state = self._state
        if state.dialog:
            asked = state.dialog.asked
            self.report(Activity.BLOCKED, asked.title if isinstance(asked, QuestionAsked) else asked.summary)
            self.emit(asked)
        elif state.failure:
            error = state.failure.error
            self.report(state.activity, error.words, error)
        else:
            self.report(state.activity, _DROPPED if state.is_dropped else "")

    # Its screen and its own reports.

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        """Leave the report for the next look at the screen, which has yet to show what it is about."""
        self.read_screen_soon()

    def read_screen(self) -> None:
        super().read_screen()
        root = self.pane.emulator.statuses.get("")
        if root and root.state == Activity.BLOCKED and not self._state.dialog:
            if self._own_dialog is None:
                self.report(Activity.BLOCKED, root.message or "needs you")
            self._show_own_dialog(root.message)
        elif self._own_dialog:
            self._own_dialog = None
            self._report_state()
            self.output(b"")

    def _show_own_dialog(self, title: str) -> None:
        display = self.pane.emulator.display
        lines = lines_of([row.replace("→", " ") for row in display])  # so that a move makes no new item
        asked = QuestionAsked(Topic.OTHER, "", lines)
        if title == screen.TRUST_TITLE and screen.pointer_to(display, screen.TRUST):
            # Later on it asks about the folder of another conversation, which only its lines name.
            asked = asked if self._state.directory else question_text.trust(self._cwd, lines)
        if asked != self._own_dialog:
            self._own_dialog = asked
            self.emit(asked)

    def read(self) -> ComposerState:
        root = self.pane.emulator.statuses.get("")
        if self.pane.in_line_mode or (root and root.state not in AT_REST):  # a note may be on its way
            return ComposerState.ABSENT
        return screen.prompt_box(self.pane.emulator)

    @property
    def shows_dialog(self) -> bool:
        has_pointer = any(row.lstrip().startswith("→ ") for row in self.pane.emulator.display)
        return has_pointer and self.read() is ComposerState.ABSENT

    def bindings(self) -> Keys:
        usual = Keys()
        submit = keybindings.choose(self._state.submit_keys, usual.submit)
        return Keys(submit, keybindings.choose(self._state.interrupt_keys, usual.interrupt))

    # Answers.

    def _open_dialog(self, key: str) -> Dialog | None:
        dialog = self._state.dialog
        return dialog if dialog and dialog.id == key else None

    def _close(self, dialog: Dialog, result: dict[str, object]) -> None:
        (self._answers / dialog.id).write_text(json.dumps(result))

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        if dialog := self._open_dialog(request.key):
            self._close(dialog, {"value": allow})
        return dialog is not None

    async def answer(self, question: QuestionAsked, answer: Answer) -> bool:
        if question.topic is Topic.TRUST:
            is_trusted = answer.choices == (question_text.YES,)
            return await self._choose(question, screen.TRUST if is_trusted else screen.DISTRUST)
        if dialog := self._open_dialog(question.key):
            self._close(dialog, dialog.result(answer))
        return dialog is not None

    async def _choose(self, question: QuestionAsked, label: str) -> bool:
        """Move the pointer to an option, a key for each redraw, and select it once it is seen there."""
        moved_from = None
        for _ in range(_LOOKS):
            display = self.pane.emulator.display
            if not self.pane.emulator.in_frame and display != moved_from:
                pointer = screen.pointer_to(display, label)
                if pointer is None or question != self._own_dialog:
                    return False
                self.pane.writer.write(b"\n" if pointer.is_on_it else pointer.key)
                if pointer.is_on_it:
                    return True
                moved_from = display
            await asyncio.sleep(_LOOK_EVERY)
        return False

    def findings(self) -> dict[str, str]:
        return {
            "hooks": "tauwatch's extension reports" if "state" in self.memory else f"the extension {_SILENT}"
        }
