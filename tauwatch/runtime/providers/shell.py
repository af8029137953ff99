"""The user's shell: ready while it is its pty's foreground process, at a prompt, with nothing typed."""

import contextlib
import re
from collections.abc import Mapping

import psutil

from tauwatch.runtime.providers.base import Observer, Plan, Provider, Receipt, Scene, Taken
from tauwatch.runtime.providers.evidence import Activity, Composer, ComposerSeen, Reported
from tauwatch.runtime.providers.typed_line import TypedLine

SOURCE = "foreground"
_PASTE_ON = b"\x1b[?2004h"
# How a continuation prompt ends, and a question that the shell itself reads the answer to.
_QUESTION = re.compile(r"(?:[>?:]|y(?:es)?/no?\W*)\Z", re.IGNORECASE)
_TYPE_AHEAD = re.compile(rb"[ -~]*\Z")


class ShellObserver(Observer):
    """Between Enter and the fork a shell is still in the foreground, so a new prompt must show too.

    Line editors turn bracketed paste on at each prompt. Without one, a prompt is text on a new line.
    """

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._line = TypedLine(self.pane, self._show_line)
        self._has_editor = self.memory.get("has_editor", self.pane.emulator.input_modes.bracketed_paste)
        self._program = self.memory.get("program", "")
        self._awaited: bytes | None = None  # what must be printed before the next prompt can be
        self._tail = self._ahead = b""
        self._at_prompt = False
        self._usual_ending = self.memory.get("usual_ending", "")  # of the first prompt
        self._may_be_asking = scene.is_adopted  # so what shows is no first prompt
        self._told: tuple[Activity | None, Composer] | None = None

    def output(self, data: bytes) -> None:
        if self._at_prompt and self._line.is_draft:
            return self._line.echoed()
        if self._awaited:
            data = self._tail + data
            self._tail = data[-len(_PASTE_ON) :]
            if self._awaited in data:
                self._awaited = None
        if self.pane.foreground() != self.pid:
            return self._leave_prompt()
        if not self._at_prompt:
            self._follow_exec()
            emulator = self.pane.emulator
            editing = emulator.input_modes.bracketed_paste
            self._has_editor |= editing
            self._at_prompt = not self._awaited and (editing if self._has_editor else emulator.cursor.x > 0)
        return self._show_line()

    def _follow_exec(self) -> None:
        """Another shell may have taken over the process, with other habits."""
        with contextlib.suppress(psutil.Error):
            if (program := psutil.Process(self.pid).exe()) != self._program:
                if self._program:
                    self._has_editor, self._awaited, self._usual_ending = False, None, ""
                self._program = program

    def text_left(self) -> None:
        self._line.doubt()

    def keys(self, keys: bytes) -> None:
        if not self._at_prompt and self.pane.foreground() != self.pid and not self.pane.in_line_mode:
            # A full-screen program reads them. If it does not, they will show after the next prompt.
            found = _TYPE_AHEAD.search((self._ahead + keys)[-20:])
            self._ahead = found[0] if found else b""
            return
        if self._line.feed(keys) and self._at_prompt:
            self._enter()
        self._show_line()

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._enter()
        super().submit(prompt, as_command, taken)

    def _enter(self) -> None:
        self._awaited, self._tail, self._ahead = (_PASTE_ON if self._has_editor else b"\n"), b"", b""
        self._may_be_asking = False
        self._leave_prompt()

    def _leave_prompt(self) -> None:
        if self._at_prompt:
            self._at_prompt, self._told = False, None
            self.tell(Reported(Activity.WORKING, SOURCE))

    def _show_line(self) -> None:
        if not self._at_prompt:
            return
        composer = Composer.DRAFT if self._line.is_draft else self._read_prompt()
        activity = Activity.IDLE if composer is Composer.EMPTY else None
        if (activity, composer) != self._told:
            self._told = activity, composer
            self.memory = {
                "has_editor": self._has_editor,
                "program": self._program,
                "usual_ending": self._usual_ending,
            }
            self.tell(Reported(activity, SOURCE))
            self.tell(ComposerSeen(composer))

    def _read_prompt(self) -> Composer:
        emulator = self.pane.emulator
        prompt = emulator.text(emulator.cursor.y, 0, emulator.cursor.x)
        if self._ahead and prompt.endswith(self._ahead.decode()):
            self._line.feed(self._ahead)
            self._ahead = b""
            return Composer.DRAFT
        prompt = prompt.rstrip()
        if not (self._usual_ending or (self._may_be_asking and _QUESTION.search(prompt))):
            self._usual_ending = prompt[-1:]
        is_question = prompt[-1:] != self._usual_ending and _QUESTION.search(prompt)
        return Composer.ABSENT if is_question else Composer.EMPTY


class Shell(Provider):
    name = "shell"
    receipt = Receipt.NONE
    observer = ShellObserver
    is_personal = True
    takes_tasks = False

    def program(self, args: tuple[str, ...], environment: Mapping[str, str]) -> str:
        return environment.get("SHELL") or "/bin/sh"

    async def arguments(self, program: str, plan: Plan) -> list[str]:
        return list(plan.args)

    def prompt(self, text: str, as_command: bool) -> str:
        return super().prompt(text, as_command).rstrip("\n")
