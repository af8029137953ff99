"""Gets a message from Gemini CLI's prompt box into a turn.

Its key handler trails its screen by one frame, and drops an Enter for a box that it believes empty. It may
take an Enter within 40 ms of other input for a new line. Two that it reads together submit twice. So a new
line goes first, and each Enter waits until the key before it is seen to have made a new line.
"""

import re

from tauwatch.runtime.providers.dialog_text import ScreenDialog
from tauwatch.runtime.providers.evidence import AT_REST, ComposerState
from tauwatch.runtime.providers.gemini import requests, screen
from tauwatch.runtime.providers.keyed import KeyedObserver
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.processes import command_lines, with_descendants
from tauwatch.runtime.terminal.emulator import Emulator

_CATCHES_UP_WITHIN = 0.6
_EDITED_FILE = "/gemini-edit-"


def _has_editor(pid: int) -> bool:
    """Whether it has opened the draft in the user's editor."""
    lines = command_lines(with_descendants(pid)[1:])
    return any(_EDITED_FILE in word for line in lines for word in line)


class GeminiComposer(KeyedObserver):
    """The half of Gemini CLI's observer that reads its prompt box and presses Enter in it."""

    needs_separate_enter = True
    retry_notice = re.compile(
        r"\s*[\u2800-\u28ff] "
        r"(This is taking a bit longer.*?\.|Trying to reach .*?\)|Rate limit reached.*?\ds)"
    )

    def __init__(self, context: ObserverContext) -> None:
        self._blank_rows: int | None = None  # below the message, when the last key for it was sent
        self._taken: Taken | None = None
        self._is_editing = False
        context.pane.keeps_focus = True  # or it takes its cursor, which shows where keys go, out of the box
        super().__init__(context)

    def read(self) -> ComposerState:
        """The state of the prompt box.

        Its empty box stays on the screen while a person writes in an editor with a window of its own.
        """
        composer = screen.prompt_box(self.pane.emulator)
        if composer is ComposerState.EMPTY and self.pane.has_draft and not self.pause.is_on:
            was_editing = self._is_editing
            self._is_editing = _has_editor(self.pid)
            if self._is_editing or was_editing:  # the text shows only after the editor has gone
                self.pause.start()
                return ComposerState.DRAFT
        return composer

    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        return requests.read_dialog(emulator.display)

    def enter(self, taken: Taken) -> None:
        def enter_late() -> None:
            if self.activity in AT_REST and self.read() is ComposerState.DRAFT and not self.was_touched:
                self.pane.writer.write(self.submit_key, taken)

        if screen.box_for_a_screen_reader(self.pane.emulator):
            self.later(_CATCHES_UP_WITHIN, enter_late)
            return
        self._blank_rows = screen.blank_rows(self.pane.emulator)
        self._taken = taken
        self.pane.writer.write(self.bindings().newline)

    def output(self, data: bytes) -> None:
        emulator = self.pane.emulator
        if self._blank_rows is not None and not emulator.in_frame:
            box = self.read()  # absent also in the middle of a redraw
            if self.activity not in AT_REST or box is ComposerState.EMPTY:
                self._blank_rows = None
            elif box is ComposerState.DRAFT and (rows := screen.blank_rows(emulator)) > self._blank_rows:
                self._blank_rows = rows
                taken = self._taken
                self._taken = None
                self.pane.writer.write(self.submit_key, taken)
        super().output(data)

    def keys(self, keys: bytes) -> None:
        super().keys(keys)
        if self.was_touched:
            self._blank_rows = None

    def give_up(self) -> None:
        self._blank_rows = None
        super().give_up()
