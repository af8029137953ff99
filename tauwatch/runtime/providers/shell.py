"""The user's shell: ready while it is its pty's foreground process, at a prompt, with nothing typed."""

from collections.abc import Mapping

from tauwatch.runtime.providers.base import Observer, Plan, Provider, Receipt, Tell
from tauwatch.runtime.providers.evidence import Activity, Composer, ComposerSeen, Reported
from tauwatch.runtime.providers.typed_line import TypedLine
from tauwatch.runtime.terminal.pane import Pane

SOURCE = "foreground"
_PASTE_ON = b"\x1b[?2004h"


class ShellObserver(Observer):
    """Between Enter and the fork a shell is still in the foreground, so a new prompt must show too.

    Line editors turn bracketed paste on at each prompt. Without one, a prompt is text on a new line.
    """

    def __init__(self, pane: Pane, pid: int, tell: Tell) -> None:
        super().__init__(pane, pid, tell)
        self._line = TypedLine()
        self._has_editor = pane.emulator.input_modes.bracketed_paste
        self._awaited: bytes | None = None  # what must be printed before the next prompt can be
        self._tail = b""
        self._at_prompt = False

    def output(self, data: bytes) -> None:
        if self._awaited:
            data = self._tail + data
            self._tail = data[-len(_PASTE_ON) :]
            if self._awaited not in data:
                return
            self._awaited = None
        emulator = self.pane.emulator
        if self.pane.foreground() != self.pid:
            self._leave_prompt()
        elif not self._at_prompt:
            editing = emulator.input_modes.bracketed_paste
            self._has_editor |= editing
            self._at_prompt = editing if self._has_editor else emulator.cursor.x > 0
            self._show_line()

    def keys(self, keys: bytes) -> None:
        if self.pane.foreground() != self.pid and not self.pane.in_line_mode:
            return  # a full-screen program reads them; anything else leaves them for the prompt
        if self._line.feed(keys) and self._at_prompt:
            self.submitting()
        self._show_line()

    def submitting(self) -> None:
        self._awaited, self._tail = (_PASTE_ON if self._has_editor else b"\n"), b""
        self._leave_prompt()

    def _leave_prompt(self) -> None:
        if self._at_prompt:
            self._at_prompt = False
            self.tell(Reported(Activity.WORKING, SOURCE))

    def _show_line(self) -> None:
        if self._at_prompt:
            draft = self._line.is_draft
            self.tell(Reported(None if draft else Activity.IDLE, SOURCE))
            self.tell(ComposerSeen(Composer.DRAFT if draft else Composer.EMPTY))


class Shell(Provider):
    name = "shell"
    receipt = Receipt.NONE
    observer = ShellObserver
    is_personal = True

    def program(self, args: tuple[str, ...], environment: Mapping[str, str]) -> str:
        return environment.get("SHELL") or "/bin/sh"

    async def arguments(self, program: str, plan: Plan) -> list[str]:
        return list(plan.args)

    def prompt(self, text: str, as_command: bool) -> str:
        return super().prompt(text, as_command).rstrip("\n")
