"""Reads an agent CLI's prompt box off its screen. Screen text can only hold a message back."""

from abc import ABC, abstractmethod
from typing import ClassVar

from tauwatch.runtime.providers.base import Tell
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answered,
    Composer,
    ComposerSeen,
    Evidence,
    PromptTaken,
)
from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.providers.program_status import StatusObserver
from tauwatch.runtime.terminal.emulator import Emulator
from tauwatch.runtime.terminal.keys import REPORT, TOKEN, decode
from tauwatch.runtime.terminal.pane import Pane

TEXT_COLUMN = 2
_UNANSWERED = "it gave no answer; a hook of yours may have blocked the prompt"


def has_typed_text(emulator: Emulator, y: int) -> bool:
    """Placeholders are dim, and Codex animates braille dots: neither is a draft."""
    return any(
        not style.dim and not character.isspace() and not "\u2800" <= character <= "\u28ff"
        for text, style in emulator.runs(y, TEXT_COLUMN)
        for character in text
    )


class ComposerObserver(StatusObserver, ABC):
    """Menus leave the reported state at idle, so the cursor must be seen in an empty prompt box."""

    marker: ClassVar[str]

    def __init__(self, pane: Pane, pid: int, tell: Tell) -> None:
        self._pause = Pause(lambda: self.output(b""))
        self._awaits_echo = self._awaits_turn = self._is_unanswered = self._was_touched = False
        super().__init__(pane, pid, tell)

    def hooked(self, evidence: Evidence) -> None:
        if isinstance(evidence, PromptTaken | Answered):
            self._awaits_turn, self._is_unanswered = False, isinstance(evidence, PromptTaken)

    def submitting(self, turn_expected: bool) -> None:
        self._awaits_turn, self._is_unanswered, self._was_touched = turn_expected, False, False

    def report(self, activity: Activity | None, detail: str) -> None:
        if activity is Activity.WORKING and self._awaits_turn:
            # A hook that blocks the prompt can end the turn before ours has reported the prompt.
            self._awaits_turn, self._is_unanswered = False, True
        elif activity in AT_REST and self._is_unanswered:
            self._is_unanswered = False
            self._pause.start()  # Claude Code may yet put the prompt back in its box
            if activity is not Activity.ERROR and not self._was_touched:  # so nobody interrupted it
                activity, detail = Activity.ERROR, _UNANSWERED
        super().report(activity, detail)

    @abstractmethod
    def is_one_line(self, y: int) -> bool:
        """Whether the box that starts on row `y` also ends there."""

    def read(self) -> Composer:
        emulator = self.pane.emulator
        x, y = emulator.cursor.x, emulator.cursor.y
        top = y
        while top > 0 and emulator.text(top, 0, TEXT_COLUMN).isspace():
            top -= 1
        if x < TEXT_COLUMN or emulator.text(top, 0, 1) != self.marker:
            return Composer.ABSENT
        empty = (x, y) == (TEXT_COLUMN, top) and not has_typed_text(emulator, y) and self.is_one_line(y)
        return Composer.EMPTY if empty else Composer.DRAFT

    def output(self, data: bytes) -> None:
        if data:
            self._awaits_echo = False
        if self.activity in AT_REST and not self.pane.emulator.in_frame:
            composer = self.read()
            if composer is Composer.EMPTY and (self._pause.is_on or self._awaits_echo):
                composer = Composer.DRAFT
            self.tell(ComposerSeen(composer))

    def keys(self, keys: bytes) -> None:
        pressed = [decode(token) for token in TOKEN.findall(REPORT.sub(b"", keys[:256]))]
        if any(key.pressed for key in pressed):
            self._awaits_echo |= any(key.is_text for key in pressed)
            self._was_touched = True
            if not self._pause.is_on:
                self._pause.start()
                self.output(b"")
                if self.activity in AT_REST and self.pane.emulator.in_frame:
                    self.tell(ComposerSeen(Composer.DRAFT))
            self._pause.start()
