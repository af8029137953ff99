"""Reads an agent CLI's prompt box, its composer, off the screen, and types messages into it.

Text on the screen can only hold a message back.
"""

import asyncio
import contextlib
import os
import re
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

from tauwatch.runtime.providers.busy_pause import BusyPause
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    ComposerSeen,
    ComposerState,
    ModeChanged,
    ModelChanged,
    RanWithoutTurn,
    TurnError,
)
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.providers.program_status import StatusObserver
from tauwatch.runtime.terminal.keys import REPORT, TOKEN, Key, Modifier, decode

_READ_SCREEN_EVERY = 0.3
_PASTED_WITHIN = 0.5
_TURN_BEGINS_WITHIN = 8
_TEXT_SHOWS_WITHIN = 5
_COMMAND_ROW = re.compile(r"\W*?[/!]")
_MOST_INTERRUPTS = 3
_INTERRUPTED_WITHIN = 10
_BETWEEN_INTERRUPTS = 0.6  # two Escapes in a row would open its history


def _is_enter(key: Key) -> bool:
    """With any modifier, since a person may have bound one of those to submit."""
    return key.pressed and key.character == "\r"


class ComposerObserver(StatusObserver, ABC):
    """An observer that also follows the prompt box.

    Menus leave the reported state at idle, so an empty prompt box must be seen too.
    """

    needs_separate_enter = False  # it takes an Enter that comes with a paste for a new line
    shows_work_late = False  # its box is empty for a while before it shows that it has taken a prompt

    def __init__(self, context: ObserverContext) -> None:
        self.pause = Pause(lambda: self.output(b""))
        self.was_touched = False  # by a person, since the last message
        self.answering = asyncio.Lock()  # held while an answer is being typed into a dialog
        self._is_read_due = False
        self._is_suspending = False
        self._launch_mode: str | None = None
        self._is_blind = False
        self._awaits_echo = False
        self._box = ComposerState.ABSENT  # as last read while it has been at rest
        self._has_unseen_text = False  # a person has typed into its empty box, which has yet to show that
        self._text_may_show = Pause(lambda: self.output(b""), _TEXT_SHOWS_WITHIN)
        self._after_command = BusyPause(context.pid, lambda: self.output(b""))
        self._entered: object | None = None  # stands for a person's prompt whose turn is yet to show
        self._attaching: tuple[int, Callable[[], object]] | None = (
            None  # a picture's number, and what follows
        )
        self._pending_submit: Taken | None = None  # a message is pasted, and waits for its Enter
        self._command: ComposerState | None = None  # the box, as last seen since a command was typed
        super().__init__(context)

    @abstractmethod
    def read(self) -> ComposerState:
        """The state of the prompt box. It is read between frames."""

    def attach(self, files: Sequence[Path], then: Callable[[], object]) -> None:
        """Paste each picture's path alone, and wait until the CLI has put its mark in the prompt box."""
        self.memory["is_unanswered"] = True

        def paste(count: int) -> None:
            if count == len(files):
                then()
            else:
                self._attaching = count + 1, lambda: paste(count + 1)
                self.pane.writer.write(self.pasted(str(files[count])))

        paste(0)

    def _look_for_picture(self) -> None:
        assert self._attaching
        number, go_on = self._attaching
        emulator = self.pane.emulator
        before_cursor = emulator.text(emulator.cursor.y, 0, emulator.cursor.x)
        # Where the line has just wrapped, the mark may end the row above.
        rows = f"{emulator.text(max(emulator.cursor.y - 1, 0))} {before_cursor}"
        if re.search(rf"\b{number}\]\W*$", rows):
            self._attaching = None
            go_on()

    def submit_blindly(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._is_blind = True
        self.submit(prompt, as_command, taken)
        self._is_blind = False

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        def enter_blindly() -> None:
            if self.activity is not Activity.BLOCKED and not self.shows_dialog:
                self.pane.writer.write(self.submit_key, taken)

        self.was_touched = False
        self.submit_key = self.bindings().submit
        self.memory["is_unanswered"] = True
        self._command = ComposerState.DRAFT if as_command else None
        if self._is_blind:
            self.pane.writer.write(self.pasted(prompt), lambda: self.later(_PASTED_WITHIN, enter_blindly))
        elif as_command or self.needs_separate_enter:
            # A command has no receipt. Its text, seen to come and go, shows that it was taken.
            self.pane.writer.write(self.pasted(prompt), lambda: self._await_text(taken))
        else:
            super().submit(prompt, as_command, taken)

    def _await_text(self, taken: Taken) -> None:
        self._pending_submit = taken

    def enter(self, taken: Taken) -> None:
        """Press the submit key. The pasted text is in the box, and no dialog is open."""
        self.pane.writer.write(self.submit_key, taken)

    def give_up(self) -> None:
        self._attaching = None
        self._pending_submit = None
        self._command = None

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        if activity not in (*AT_REST, None):
            if not self._pending_submit:
                self._command = None
            self._entered = None
            self._box = ComposerState.ABSENT
            self._has_unseen_text = False
        super().announce(activity, detail, error)
        self.read_screen_soon()

    def read_screen_soon(self) -> None:
        if not self._is_read_due:
            self._is_read_due = True
            self.later(_READ_SCREEN_EVERY, self._read_screen)

    def _read_screen(self) -> None:
        self._is_read_due = False
        if self.pane.emulator.in_frame or self.answering.locked():
            self.read_screen_soon()
        else:
            self.read_screen()

    def read_screen(self) -> None:
        """Read what is too slow to read at every frame. It follows soon after any output."""
        if self._is_suspending and self.pane.in_line_mode and (group := self.pane.foreground()):
            # It has given the terminal back, and no shell is there to say `fg`.
            self._is_suspending = False
            with contextlib.suppress(OSError):
                os.killpg(group, signal.SIGCONT)

    def output(self, data: bytes) -> None:
        if data:
            self._awaits_echo = False
            self.read_screen_soon()
        if self.activity not in AT_REST or self.pane.emulator.in_frame:
            return
        if "mode" not in self.memory:
            self._launch_mode = self.mode_shown() or self._launch_mode
        composer = self._box = self.read()
        self._has_unseen_text &= composer is not ComposerState.DRAFT and self._text_may_show.is_on
        if self._attaching:
            if composer is ComposerState.DRAFT:
                self._look_for_picture()
        elif self._pending_submit:
            if composer is ComposerState.DRAFT:
                taken = self._pending_submit
                self._pending_submit = None
                self.enter(taken)
        elif self._command is ComposerState.DRAFT and composer is not ComposerState.DRAFT:
            if not self.pane.writer.unwritten:
                self._command = composer
                self._after_command.start()  # in which a command that has work to do says so
        elif self._command not in (None, ComposerState.DRAFT) and not self._after_command.is_on:
            self._command = None
            self.emit(ComposerSeen(composer))
            self.emit(RanWithoutTurn())
        may_be_behind = self.pause.is_on or self._awaits_echo or self._has_unseen_text or self._entered
        if composer is ComposerState.EMPTY and may_be_behind:
            composer = ComposerState.DRAFT
        elif composer is ComposerState.EMPTY:
            self.pane.has_draft = False
        self.emit(ComposerSeen(composer))

    @property
    def has_leftover(self) -> bool:
        is_alone = not (self.pane.has_draft or self.pause.is_on or self._pending_submit or self._attaching)
        is_ours = self.memory.get("is_unanswered")
        return bool(is_ours and is_alone and self.activity in AT_REST and self.read() is ComposerState.DRAFT)

    def clear_leftover(self) -> None:
        self.pane.writer.write(b"\x03")  # which would begin to quit if the box were empty

    def text_left(self) -> None:
        self.memory["is_unanswered"] = True

    def enter_left_text(self, taken: Taken) -> bool:
        def go_on() -> None:
            self.was_touched = False
            self.submit_key = self.bindings().submit
            self._await_text(taken)
            self.output(b"")

        if self.needs_separate_enter:
            self.later(0, go_on)  # once its screen is up to date
        return self.needs_separate_enter

    @property
    def is_inserting(self) -> bool:
        """Whether its prompt box is in vim's insert mode, which takes the first Escape for itself."""
        emulator = self.pane.emulator
        return any("INSERT" in emulator.text(y) for y in range(emulator.cursor.y + 1, emulator.lines))

    async def interrupt(self, keys: tuple[bytes, ...], is_running: Callable[[], bool]) -> bool:
        """End the turn. The key is pressed again only if it is seen to have done something else."""
        for _ in range(_MOST_INTERRUPTS):
            before = self.activity, self.is_inserting
            await super().interrupt(self.interrupt_keys(keys), is_running)
            for _ in range(round(_INTERRUPTED_WITHIN / _READ_SCREEN_EVERY)):
                await asyncio.sleep(_READ_SCREEN_EVERY)
                if not is_running() or self.is_turn_ending:
                    return True
                if (self.activity, self.is_inserting) != before:
                    await asyncio.sleep(_BETWEEN_INTERRUPTS)
                    break
            else:
                break
        return not is_running()

    @property
    def is_turn_ending(self) -> bool:
        """Whether it has reported rest, which is about to be announced."""
        return False

    def interrupt_keys(self, usual: tuple[bytes, ...]) -> tuple[bytes, ...]:
        key = self.bindings().interrupt
        return usual if key == Keys().interrupt else (key,) * len(usual)

    def mode_shown(self) -> str | None:
        """The permission mode that its screen names, if it names one."""
        return None

    def note_mode(self, mode: str | None) -> None:
        """Report a switch of permission mode. The first that it shows is the one of its launch."""
        if mode and self.memory.setdefault("mode", mode) != mode:
            self.memory["mode"] = mode
            self.emit(ModeChanged(mode))

    def note_model(self, model: str | None) -> None:
        """Report a switch of the selected model. The first that it shows is no switch."""
        if model and self.memory.setdefault("model", model) != model:
            self.memory["model"] = model
            self.emit(ModelChanged(model))

    def bindings(self) -> Keys:
        """The CLI's keys, as the user has set them now."""
        return Keys()

    def _expect_turn(self, keys: bytes) -> None:
        """Hold messages back if these keys submit a person's prompt, which they would be mixed into."""
        emulator = self.pane.emulator
        row = emulator.text(emulator.cursor.y) + keys.decode(errors="replace")
        has_text = self._awaits_echo or self._has_unseen_text or self.read() is ComposerState.DRAFT
        if not has_text or _COMMAND_ROW.match(row):
            return
        self._entered = entered = object()

        def give_up() -> None:
            if self._entered is entered:
                self._entered = None
                self.output(b"")

        self.later(_TURN_BEGINS_WITHIN, give_up)

    def _await_echo(self, pressed: list[Key]) -> None:
        """A busy CLI may draw its empty box again and again before it gets to a person's text."""
        if any(key.is_text for key in pressed):
            self._awaits_echo = True
            if self._box is ComposerState.EMPTY:
                self._has_unseen_text = True
                self._text_may_show.start()

    def keys(self, keys: bytes) -> None:
        pressed = [decode(token) for token in TOKEN.findall(REPORT.sub(b"", keys[:256]))]
        if any(key.pressed for key in pressed):
            if "mode" not in self.memory:  # these keys may switch it before the screen is next read
                self.note_mode(self._launch_mode)
            self._await_echo(pressed)
            if self.shows_work_late and self.activity in AT_REST and any(map(_is_enter, pressed)):
                self._expect_turn(keys)
            self._is_suspending = Key("z", Modifier.CTRL) in pressed
            if self.activity is not Activity.BLOCKED and any(key.character != "\x1b" for key in pressed):
                self.pane.has_draft = True  # until its box is seen empty, or it takes a prompt
            self.was_touched = True
            self._pending_submit = None
            if not self.pause.is_on:
                self.pause.start()
                self.output(b"")
                if self.activity in AT_REST and self.pane.emulator.in_frame:
                    self.emit(ComposerSeen(ComposerState.DRAFT))
            self.pause.start()
