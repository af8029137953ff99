"""An agent CLI's prompt box, read off its screen. Screen text can only hold a message back."""

from abc import ABC, abstractmethod

from tauwatch.runtime.providers.base import Scene, Taken
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Composer,
    ComposerSeen,
    RanWithoutTurn,
    TurnError,
)
from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.providers.program_status import StatusObserver
from tauwatch.runtime.terminal.keys import REPORT, TOKEN, decode


class ComposerObserver(StatusObserver, ABC):
    """Menus leave the reported state at idle, so an empty prompt box must be seen too."""

    enters_apart = False  # it takes an Enter that comes with a paste for a new line

    def __init__(self, scene: Scene) -> None:
        self.pause = Pause(lambda: self.output(b""))
        self.was_touched = False  # by a person, since the last message
        self._awaits_echo = False
        self._unentered: Taken | None = None  # a message is pasted, and waits for its Enter
        self._command: Composer | None = None  # the box, as last seen since a command was typed
        super().__init__(scene)

    @abstractmethod
    def read(self) -> Composer:
        """The prompt box, between frames."""

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self.was_touched = False
        self._command = Composer.DRAFT if as_command else None
        if as_command or self.enters_apart:
            # A command has no receipt. Its text, seen to come and go, shows that it was taken.
            self.pane.writer.write(self.pasted(prompt), lambda: self._await_text(taken))
        else:
            super().submit(prompt, as_command, taken)

    def _await_text(self, taken: Taken) -> None:
        self._unentered = taken

    def enter(self, taken: Taken) -> None:
        """The pasted text is in the box, and no dialog is open."""
        self.pane.writer.write(self.submit_key, taken)

    def give_up(self) -> None:
        self._unentered = self._command = None

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        if activity not in AT_REST and not self._unentered:
            self._command = None
        super().report(activity, detail, error)

    def output(self, data: bytes) -> None:
        if data:
            self._awaits_echo = False
        if self.activity not in AT_REST or self.pane.emulator.in_frame:
            return
        composer = self.read()
        if self._unentered:
            if composer is Composer.DRAFT:
                taken, self._unentered = self._unentered, None
                self.enter(taken)
        elif self._command is Composer.DRAFT and composer is not Composer.DRAFT:
            if not self.pane.writer.unwritten:
                self._command = composer
                self.pause.start()  # in which a command that has work to do says so
        elif self._command not in (None, Composer.DRAFT) and not self.pause.is_on:
            self._command = None
            self.tell(ComposerSeen(composer))
            self.tell(RanWithoutTurn())
        if composer is Composer.EMPTY and (self.pause.is_on or self._awaits_echo):
            composer = Composer.DRAFT
        self.tell(ComposerSeen(composer))

    def keys(self, keys: bytes) -> None:
        pressed = [decode(token) for token in TOKEN.findall(REPORT.sub(b"", keys[:256]))]
        if any(key.pressed for key in pressed):
            self._awaits_echo |= any(key.is_text for key in pressed)
            self.was_touched, self._unentered = True, None
            if not self.pause.is_on:
                self.pause.start()
                self.output(b"")
                if self.activity in AT_REST and self.pane.emulator.in_frame:
                    self.tell(ComposerSeen(Composer.DRAFT))
            self.pause.start()
