"""The provider for a program that the user describes in a file, whose patterns read its screen."""

import os
from collections.abc import Mapping

from tauwatch.common.errors import Failure
from tauwatch.config.definition import Definition
from tauwatch.runtime.providers.assistant import as_task
from tauwatch.runtime.providers.base import LaunchPlan, Receipt
from tauwatch.runtime.providers.command import AnyCommand
from tauwatch.runtime.providers.evidence import Activity, ComposerSeen, ComposerState, Reported
from tauwatch.runtime.providers.mentions import without_attachments
from tauwatch.runtime.providers.observer import Observer, ObserverContext, Taken
from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.providers.typed_line import TypedLine
from tauwatch.runtime.providers.user_patterns import is_found
from tauwatch.runtime.terminal.keys import PASTE_START
from tauwatch.runtime.terminal.pane import Pane

SOURCE = "screen"
_TOO_SLOW = "takes too long on this text; simplify its nested repeats"


def texts_for(definition: Definition, pane: Pane) -> tuple[str, ...]:
    """What the definition's patterns are matched against."""
    emulator = pane.emulator
    if definition.look_at == "screen":
        return (pane.text(scrollback=False),)
    line = emulator.text(emulator.cursor.y, 0, emulator.cursor.x)
    return line, line.rstrip()


class PatternObserver(Observer):
    """Matches the definition's `ready`, `busy` and `dialog` patterns against the screen.

    The prompt that a line was entered at still shows for a moment, so it must be seen to go first.
    """

    def __init__(self, context: ObserverContext, definition: Definition) -> None:
        super().__init__(context)
        self._definition = definition
        self.submit_key = definition.submit_key.encode()
        self._line = TypedLine(self.pane, self._update)
        self._pause = Pause(self._update)  # in which a program that has a busy pattern may yet show it
        self._is_entered = False  # a line was, and the prompt has not come back
        self._has_moved_on = True
        self._pending_submit: Taken | None = None
        self._emitted: tuple[Activity | None, ComposerState] = (None, ComposerState.ABSENT)
        self._slow_pattern = ""  # the name of the last one that ran out of time
        self._has_untried_output = False
        self._backoff = Pause(self._retry_patterns)  # after that, or each read would cost the time limit

    def _match(self) -> str | None:
        """The name of the first pattern that matches, or `_TOO_SLOW`."""
        if self._backoff.is_on:
            return _TOO_SLOW
        texts = texts_for(self._definition, self.pane)
        for name in ("dialog", "busy", "ready"):
            pattern = getattr(self._definition, name)
            try:
                if pattern and any(is_found(pattern, text) for text in texts):
                    return name
            except TimeoutError:
                self._slow_pattern = name
                self._backoff.start()
                return _TOO_SLOW
        return None

    def _retry_patterns(self) -> None:
        """Match again, but only if there is untried output, so a quiet or ended agent costs nothing."""
        if self._has_untried_output:
            self._has_untried_output = False
            self.output(b"")

    def output(self, data: bytes) -> None:
        self._has_untried_output |= bool(data) and self._backoff.is_on
        if data and self._line.is_draft:
            self._line.echoed()
        if self._pending_submit:
            if not self.pane.emulator.in_frame and self._match() not in ("dialog", _TOO_SLOW):
                taken = self._pending_submit
                self._pending_submit = None
                self._line.feed(b"\r")
                self._enter()
                self.pane.writer.write(self.submit_key, taken)
        elif b"\n" in data or (data and self._definition.look_at == "screen"):
            self._has_moved_on |= not self.pane.writer.unwritten
        self._update()

    def _update(self) -> None:
        if self.pane.emulator.in_frame:
            return
        match = self._match()
        if match == _TOO_SLOW:
            self._emit_state(None)
            return
        self._has_moved_on |= match != "ready" and not self.pane.writer.unwritten
        if match == "ready" and self._has_moved_on and not (self._pause.is_on or self._pending_submit):
            self._is_entered = False
        if match == "dialog":
            self._emit_state(Activity.BLOCKED)
        elif match == "busy" or self._is_entered:
            self._emit_state(Activity.WORKING)
        elif self._line.is_draft:
            self._emit_state(Activity.IDLE, ComposerState.DRAFT)
        elif match:
            self._emit_state(Activity.IDLE, ComposerState.EMPTY)
        else:
            self._emit_state(None)

    def _emit_state(self, activity: Activity | None, composer: ComposerState = ComposerState.ABSENT) -> None:
        before = self._emitted
        self._emitted = (activity, composer)
        if activity is not before[0]:
            self.emit(Reported(activity, SOURCE, "shows a dialog" if activity is Activity.BLOCKED else ""))
        self.emit(ComposerSeen(composer))

    def _enter(self) -> None:
        self._is_entered = True
        self._has_moved_on = False
        if self._definition.busy:
            self._pause.start()
        self._emit_state(Activity.WORKING)

    def text_left(self) -> None:
        self._line.doubt()

    def keys(self, keys: bytes) -> None:
        if self._emitted[0] is Activity.BLOCKED:
            return  # they answer the dialog
        if self._line.feed(keys + b"\r" * keys.endswith(self.submit_key)):
            self._enter()
        self._update()

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._enter()
        if self._definition.look_at == "screen" or self.pasted(prompt).startswith(PASTE_START):
            # Full-screen programs and line editors often take a key that comes with a paste for a part of it.
            self._line.feed(self.pasted(prompt))  # a draft, if its submit key never goes
            self.pane.writer.write(self.pasted(prompt), lambda: self._await_echo(taken))
        else:
            super().submit(prompt, as_command, taken)

    def _await_echo(self, taken: Taken) -> None:
        self._pending_submit = taken

    def give_up(self) -> None:
        if self._pending_submit:
            self._pending_submit = None
            self._is_entered = False
            self._update()

    def findings(self) -> dict[str, str]:
        line = (
            {"line": repr(texts_for(self._definition, self.pane)[0])}
            if self._definition.look_at == "line"
            else {}
        )
        if (match := self._match()) == _TOO_SLOW:
            match = f"{self._slow_pattern} {_TOO_SLOW}"
        return {"pattern": match or "none matches", **line}


class Patterned(AnyCommand):
    """The provider that one `Definition` describes."""

    receipt = Receipt.NONE  # a screen shows that something runs, not what for
    expects_evidence = True
    takes_program = False
    holds_keys = True

    def __init__(self, name: str, definition: Definition) -> None:
        self.name = name
        self.takes_tasks = definition.assistant
        self.definition: Definition = definition
        self.interrupt_keys = (definition.interrupt_key.encode(),)
        self.observer = lambda context: PatternObserver(context, definition)

    def program(self, args: tuple[str, ...], environment: Mapping[str, str]) -> str:
        return os.path.expanduser(self.definition.program)

    def locate(self, args: tuple[str, ...], environment: Mapping[str, str], cwd: str) -> str:
        try:
            return super().locate(args, environment, cwd)
        except Failure as failure:
            hint = f"{failure.hint} It is the `program` of {self.name}.toml."
            raise Failure(failure.code, failure.message, hint) from None

    async def arguments(self, program: str, plan: LaunchPlan) -> list[str]:
        return [*self.definition.args, *(self.definition.resume_args if plan.resumes else ()), *plan.args]

    def can_take(self, prompt: str, pane: Pane) -> bool:
        # Without paste marks, a second line could answer a dialog, and a tab could complete a word.
        acts_as_keys = "\n" in prompt or ("\t" in prompt and not pane.in_line_mode)
        return (pane.emulator.input_modes.bracketed_paste or not acts_as_keys) and super().can_take(
            prompt, pane
        )

    def without_attachments(self, prompt: str, directory: str) -> str:
        return without_attachments(prompt, directory)

    def prompt(self, text: str, as_command: bool) -> str:
        prompt = super().prompt(text, as_command)
        return as_task(prompt, as_command) if self.takes_tasks else prompt
