"""Follows the user's shell, which is ready while it has its terminal, at its own empty prompt."""

import asyncio
import re
from enum import Enum

from msgspec import Struct

from tauwatch.runtime.providers.evidence import Activity, ComposerSeen, ComposerState, Reported
from tauwatch.runtime.providers.observer import Observer, ObserverContext, Taken
from tauwatch.runtime.providers.shell import process
from tauwatch.runtime.providers.shell.prompts import Clues, Prompts
from tauwatch.runtime.providers.typed_line import TypedLine
from tauwatch.runtime.terminal.keys import REPORT

SOURCE = "foreground"
_PASTE_MODE = b"\x1b[?2004"
_PASTE_ON = _PASTE_MODE + b"h"
_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()O].|.)")
_ENTER = re.compile(r"\r\n?|\n")
_QUIET = 0.15  # seconds without output or keys, after which a prompt is taken to be drawn in full
_LOOK_AGAIN = 1.0  # while a child has the terminal, since it may end without a sign
_MOST_DRAWN = 8192
_MOST_ENTERED = 200


class ShellPosition(Enum):
    """Where the shell is, in the words of `agent explain`."""

    PROMPT = "at its own prompt"
    DRAFT = "at its own prompt, with something typed"
    COMMAND = "running a command, which may be another shell"
    QUESTION = "reading a line, but not at a prompt known to be its own; press Ctrl-c there"
    REPLACED = "replaced by another program; pause and resume it for a new shell"


_EVIDENCE = {
    ShellPosition.PROMPT: (Activity.IDLE, ComposerState.EMPTY),
    ShellPosition.DRAFT: (None, ComposerState.DRAFT),
    ShellPosition.COMMAND: (Activity.WORKING, ComposerState.ABSENT),
    ShellPosition.QUESTION: (None, ComposerState.ABSENT),
    ShellPosition.REPLACED: (None, ComposerState.ABSENT),
}


class CursorView(Struct, frozen=True):
    """The screen around the cursor, without a right prompt, which may change by itself."""

    before: str
    after: str
    below: frozenset[str]  # where zsh and fish put searches, menus and questions


class ShellObserver(Observer):
    """Follows the shell's process, the terminal's modes and the text before the cursor.

    A known prompt counts at once. Any other text, and any text after keys, counts once all is quiet.
    """

    def __init__(self, context: ObserverContext) -> None:
        super().__init__(context)
        self._line = TypedLine(self.pane, self._update, self._view)
        self._program = self.memory.get("program", "")
        self._has_editor = self.memory.get("has_editor", False)
        self._prompts = Prompts(self.memory.get("prompts", ()))
        self._entered: list[str] = []  # since its own prompt; never stored, as a password may be among it
        self._position = ShellPosition.QUESTION if context.is_adopted else None
        self._emitted_position: ShellPosition | None = None
        self._awaited: bytes | None = None  # what shows that it has taken the line that was entered
        self._drawn = b""  # since then, or since its line editor last started
        self._view_at_prompt: CursorView | None = None  # unless a line has been entered since
        self._is_untouched = False  # since it came to its own prompt
        self._is_at_first_prompt = not context.is_adopted
        self._has_restarted = False  # its line editor, since the last key
        self._needs_quiet = False
        self._was_cancelled = False
        self._changed_at = 0.0
        self._is_timed = False
        self._was_foreground = True
        self._keys_reach_prompt = True

    def findings(self) -> dict[str, str]:
        return {"shell": self._position.value} if self._position else {}

    def output(self, data: bytes) -> None:
        recent = self._drawn[-len(_PASTE_MODE) :] + data
        if self._awaited and self._awaited in recent:
            self._awaited = None
        if _PASTE_MODE in data:
            self._is_untouched = False
        if _PASTE_ON in recent:
            self._drawn = recent.rpartition(_PASTE_ON)[2][-_MOST_DRAWN:]
            self._has_restarted = True
        else:
            self._drawn = (self._drawn + data[-_MOST_DRAWN:])[-_MOST_DRAWN:]
        self._note_modes()
        if self._line.is_draft:
            self._line.echoed()
        self._changed()

    def _note_modes(self) -> None:
        self._was_foreground = self.pane.foreground() == self.pid
        if self.pane.in_line_mode:
            self._keys_reach_prompt = not self._has_editor  # an editor would show them anew
        else:
            self._keys_reach_prompt = self._was_foreground and self.pane.in_editor_mode

    def text_left(self) -> None:
        self._line.doubt()
        self._is_untouched = False
        self._update()

    def keys(self, keys: bytes) -> None:
        if REPORT.fullmatch(keys):
            return
        # The keys have been written, so the terminal's modes by now may be those of the command they ran.
        is_foreground = self._was_foreground
        self._is_untouched = False
        self._has_restarted = False
        self._needs_quiet = True
        self._awaited = None  # Enter in a completion menu is followed by nothing
        self._was_cancelled = False
        # Otherwise they are not for the prompt, and if nothing reads them they will show after it.
        if self._keys_reach_prompt:
            is_entered = self._line.feed(keys)
            *lines, _ = _ENTER.split(_SEQUENCE.sub("", keys.decode(errors="replace")))
            if is_foreground and (is_entered or lines) and not self._line.is_pasting:
                shown = self._prompts.without_prompt(self._view().before)
                self._note_entry(shown + "\n".join(lines))
            if is_foreground and is_entered:
                self._await_line_read()
        if not is_foreground and keys.endswith(b"\x04"):
            self._line.entered()  # Ctrl-D hands an unfinished line to the program
        if is_foreground and keys.endswith(b"\x03"):
            self._was_cancelled = True
            self._entered = []
        if self._position is ShellPosition.PROMPT and not self._line.is_draft:
            self.emit(ComposerSeen(ComposerState.ABSENT))  # the screen has yet to show what they did
            self._emitted_position = None
        self._changed()

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        # Without paste marks each line is a command, and a prompt shows between them.
        self._needs_quiet = "\n" in prompt and not self.pane.emulator.input_modes.bracketed_paste
        self._line.entered()
        self._note_entry(prompt)
        self._await_line_read()
        super().submit(prompt, as_command, taken)

    def _note_entry(self, text: str) -> None:
        self._entered = [*self._entered[-_MOST_ENTERED:], text]
        self._is_at_first_prompt = False
        self._view_at_prompt = None
        self._drawn = b""
        self._is_untouched = False

    def _await_line_read(self) -> None:
        """Until it has read the line, a shell is still in the foreground and shows its prompt."""
        self._awaited = _PASTE_MODE if self.pane.emulator.input_modes.bracketed_paste else b"\n"
        self._emit_position(ShellPosition.COMMAND)

    def _changed(self) -> None:
        self._changed_at = asyncio.get_running_loop().time()
        self._update()

    def _update_in(self, seconds: float) -> None:
        if not self._is_timed:
            self._is_timed = True
            self.later(seconds, self._time_is_up)

    def _time_is_up(self) -> None:
        self._is_timed = False
        self._note_modes()
        self._update()

    def _update(self) -> None:
        if self._awaited or self.pane.foreground() != self.pid:
            return self._emit_position(ShellPosition.COMMAND)
        if (
            (self._is_untouched or not self._line.is_draft)  # it may have run a program for its prompt
            and self._is_at_first_prompt
            and self._prompts.known == [""]
            and self._view().before
        ):
            # The empty row was no prompt: fish starts its line editor before it has worked the prompt out.
            self._prompts = Prompts()
            self._is_untouched = False
        if self._is_untouched:
            return None  # what a background job prints leaves it at its prompt
        view = self._view()
        left = self._changed_at + _QUIET - asyncio.get_running_loop().time()
        if left > 0:
            self._update_in(left)
        if self._line.is_draft:
            # Keys that a question took, such as `read -n 1`, are on no line.
            is_new_line = self._has_restarted and view.before in self._prompts.known and not view.after
            if left > 0 or not is_new_line:
                return self._emit_position(
                    ShellPosition.DRAFT
                    if self._position is not ShellPosition.COMMAND or left <= 0
                    else ShellPosition.COMMAND
                )
            self._line.entered()
        if left > 0 and (self._needs_quiet or not (view.before and view.before in self._prompts.known)):
            return None
        position = self._find_position(view)
        if position is ShellPosition.PROMPT:
            self._arrive_at_prompt(view)
        return self._emit_position(position) if position is ShellPosition.PROMPT or left <= 0 else None

    def _view(self) -> CursorView:
        emulator = self.pane.emulator
        x = emulator.cursor.x
        y = emulator.cursor.y
        below = (emulator.text(row).strip() for row in range(y + 1, emulator.lines))
        after = emulator.text(y, x).partition("  ")[0].strip()
        return CursorView(emulator.text(y, 0, x), after, frozenset(filter(None, below)))

    def _find_position(self, view: CursorView) -> ShellPosition:
        if (program := process.running_shell(self.pid)) is None:
            return ShellPosition.REPLACED
        if program != self._program:  # another shell has taken over the process, with other habits
            self._program = program
            self._has_editor = False
            self._prompts = Prompts()
        if process.has_lent_its_terminal(self.pid):
            self._update_in(_LOOK_AGAIN)
            return ShellPosition.COMMAND
        is_editing = self.pane.in_editor_mode
        if not is_editing:
            # The editor may have been turned off. More often a builtin runs, or reads a line or a key.
            may_be_prompt = not self._has_editor or (view.before and view.before in self._prompts.known)
            if not (may_be_prompt and self.pane.in_line_mode):
                return ShellPosition.COMMAND
        has_menu = self._view_at_prompt is not None and not view.below <= self._view_at_prompt.below
        # In vi's command mode bash takes a message for commands, even a pasted one.
        if has_menu or (is_editing and self._line.may_be_in_vi_commands):
            return ShellPosition.DRAFT
        if view == self._view_at_prompt:
            return ShellPosition.PROMPT
        directory = process.directory_name(self.pid)
        # A trap can keep Ctrl-C from ending a question. Then the editor does not start again.
        has_stayed = self.pane.emulator.input_modes.bracketed_paste and not self._has_restarted
        was_cancelled = self._was_cancelled and not has_stayed
        clues = Clues(tuple(self._entered), was_cancelled, directory, is_editing, process.has_editor(program))
        match self._prompts.judge(view.before, clues):
            case ComposerState.EMPTY if not view.after:
                self._prompts.learn(view.before)
                return ShellPosition.PROMPT
            case ComposerState.EMPTY:
                return ShellPosition.DRAFT
            case _ if self._is_overprinted(view):
                return ShellPosition.PROMPT
            case ComposerState.DRAFT:
                return ShellPosition.DRAFT
        return ShellPosition.QUESTION

    def _is_overprinted(self, view: CursorView) -> bool:
        """Whether a background job printed whole lines after the prompt, before that could be judged."""
        if view.before or view.after:
            return False
        is_marked = self.pane.emulator.input_modes.bracketed_paste
        drawn = _SEQUENCE.sub("", self._drawn.decode(errors="replace"))
        return self._prompts.begins_a_line_of(drawn) and bool(is_marked or process.children(self.pid))

    def _arrive_at_prompt(self, view: CursorView) -> None:
        self._view_at_prompt = view
        self._entered = []
        self._has_editor = self.pane.in_editor_mode
        self._keys_reach_prompt = True
        self._is_untouched = True
        self._needs_quiet = False
        self._was_cancelled = False

    def _emit_position(self, position: ShellPosition) -> None:
        if position is ShellPosition.COMMAND:
            self._is_untouched = False
            if self._position is None:
                return  # its start-up files run, so it is still booting
        self._position = position
        if position is not self._emitted_position:
            self._emitted_position = position
            self.memory = {
                "program": self._program,
                "has_editor": self._has_editor,
                "prompts": self._prompts.known,
            }
            activity, composer = _EVIDENCE[position]
            self.emit(Reported(activity, SOURCE))
            self.emit(ComposerSeen(composer))
