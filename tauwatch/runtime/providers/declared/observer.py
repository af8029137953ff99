"""The observer for a program that reports by OSC 7501 or by events, as its definition declares."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from tauwatch.config.definition import Definition, Event
from tauwatch.runtime.providers.declared.events import comparable, event_of, text_at
from tauwatch.runtime.providers.declared.launching import FOLDER
from tauwatch.runtime.providers.declared.log import Log
from tauwatch.runtime.providers.declared.reaction import Reaction
from tauwatch.runtime.providers.declared.requests import Recogniser, dialog_text, request_in
from tauwatch.runtime.providers.dialog_text import ScreenDialog
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    ComposerState,
    ConversationChanged,
    LineEntered,
    TurnError,
)
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.keyed import KeyedObserver
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.patterned import texts_for
from tauwatch.runtime.providers.typed_line import TypedLine
from tauwatch.runtime.providers.user_patterns import Match, search
from tauwatch.runtime.terminal.emulator import Emulator, ProgramStatus

_ID = re.compile(r"\w[\w.:-]{0,199}", re.ASCII)  # it becomes an argument, and a part of a path
_READ_LOG_EVERY = 0.1


class DeclaredObserver(KeyedObserver):
    """Takes prompts, answers and requests from hooks and the log, and the prompt box from the patterns."""

    retry_notice = re.compile(r"(?!)")
    has_record = False

    def __init__(self, context: ObserverContext, definition: Definition) -> None:
        self._definition = definition
        self.source = "osc7501" if definition.osc7501 else "events"
        self._state = Activity.WORKING if context.in_turn else None  # as reported, whatever dialog shows
        self._is_covered = False  # by a dialog that only the pattern tells of
        self._requests = 0  # since the last dialog went
        self._slow_pattern = ""
        self._log: Log | None = None
        self._is_log_read_due = False
        self._typed: list[str] | None = None  # the words of the last message
        self._line = TypedLine(context.pane, lambda: self.output(b""))
        self._reaction = Reaction(context.later, lambda: self.output(b""))
        super().__init__(context)
        if definition.allow_key and definition.deny_key:
            self.permissions.allow_key = definition.allow_key.encode()
            self.permissions.deny_key = definition.deny_key.encode()
        self._conversation = context.conversation_id
        if definition.log:
            home = context.environment.get("HOME", "")
            self._log = Log(definition.log, context.folder / FOLDER, home, self.memory)
            self._log.follow(self._conversation or "")
            if "log_offset" not in self.memory:
                self._log.skip_to_end()
        self.later(0, self._read_screen)  # an adopted program may show a dialog that is about to be answered

    # Events.

    def hook(self, payload: bytes) -> None:
        self._read_log()
        self._apply(msgspec.json.decode(payload))
        self._read_log()

    def opens_turn(self, payload: bytes) -> bool:
        try:
            event = event_of(msgspec.json.decode(payload), self._definition.events)
        except (msgspec.DecodeError, UnicodeError):
            return False
        return bool(event and event.prompt)

    def _read_log(self) -> None:
        if self._log:
            for data in self._log.lines():
                self._apply(data, is_logged=True)
            self._keep_reading_log()

    def _keep_reading_log(self) -> None:
        if self._log and (self._awaits_prompt or self._in_a_turn) and not self._is_log_read_due:
            self._is_log_read_due = True
            self.later(_READ_LOG_EVERY, self._read_log_again)

    def _read_log_again(self) -> None:
        self._is_log_read_due = False
        self._read_log()

    def _apply(self, data: Any, is_logged: bool = False) -> None:
        if (event := event_of(data, self._definition.events)) is None:
            return
        conversation = text_at(data, event.conversation)
        if conversation and conversation != self._conversation and _ID.fullmatch(conversation):
            if self._conversation and self._has_prompt_hook:
                return  # in the middle of a turn, it is a copy of the program that the agent has started
            self._conversation = conversation
            self.emit(ConversationChanged(conversation))
            if self._log and self._log.is_per_conversation and not is_logged:
                self._turn_to(self._log, conversation)
        if (prompt := text_at(data, event.prompt)) is not None:
            if not self._definition.osc7501:
                self._set_state(Activity.WORKING)
            self.memory.pop("answer", None)
            self.hook_took_prompt(prompt)
        if event.tool:
            self._requests += 1
            fits = Recogniser(data, event.shows, lambda: self._requests == 1) if event.shows else None
            self.permissions.asked(request_in(data, event, self.cwd), fits)
            self.read_screen_soon()
        self._apply_outcome(event, text_at(data, event.answer))

    def _apply_outcome(self, event: Event, answer: str | None) -> None:
        """An answer is kept until the turn is done, since a turn that is cut short has none."""
        if event.state == "error":
            self._set_state(Activity.ERROR, answer or "")
            return
        if answer is not None:
            if self._definition.osc7501:
                self.gave_answer(answer, is_revised="answer" in self.memory)
            self.memory["answer"] = "" if self._definition.osc7501 else answer
        if event.state == "done" and self._in_a_turn:
            self.gave_answer(self.memory.pop("answer", None))
        if event.state:
            self._set_state(Activity(event.state))

    def _turn_to(self, log: Log, conversation: str) -> None:
        """Follow another conversation's log, from its end, or from its start if it has just begun."""
        log.follow(conversation)
        if log.is_long:
            log.skip_to_end()
            return
        log.rewind()
        found = ((data, event_of(data, self._definition.events)) for data in log.lines())
        prompts = [text_at(data, event.prompt) or "" for data, event in found if event and event.prompt]
        if len(prompts) == 1:
            is_awaited = self._awaits_prompt and comparable(prompts[0]) == self._typed
            if is_awaited or self._is_replaying:
                log.rewind()

    # Activity.

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        if self._definition.osc7501:
            super().status(record_id, status)

    def recall(self, status: ProgramStatus) -> None:
        if self._definition.osc7501:
            self.report(Activity(status.state), status.message)

    def _set_state(self, state: Activity, detail: str = "") -> None:
        if state is not self._state or state in AT_REST:
            self.report(state, detail)
            self.output(b"")

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        if activity in AT_REST and self._definition.osc7501:
            self._read_log()
        self._state = activity
        self._is_covered = False
        self._reaction.cancel()
        super().report(activity, detail, error)

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        if activity in AT_REST or (self.activity is Activity.BLOCKED and activity is not Activity.BLOCKED):
            self._requests = 0
        super().announce(activity, detail, error)

    def _follow_dialog(self) -> None:
        """Report a dialog that the pattern finds, its end, and the first sight of the prompt."""
        if self._state is Activity.BLOCKED:
            return
        if self._find("dialog"):
            if not self._is_covered:
                self._is_covered = True
                self.announce(Activity.BLOCKED, "shows a dialog", None)
        elif self._is_covered or (self.activity is None and self._state):
            # Rest is reported as idle, since the turn that it ended has been told of.
            self.report(Activity.IDLE if self._state in AT_REST else self._state, "")
            self.output(b"")
        elif self._state is None and not self._definition.osc7501 and self.read() is not ComposerState.ABSENT:
            self.report(Activity.IDLE, "")
            self.output(b"")

    def read_screen(self) -> None:
        self._read_log()
        self._follow_dialog()
        super().read_screen()

    def last_turn(self) -> None:
        """Its log is followed line by line, so there is no record to look back on."""

    # The screen.

    def _find(self, name: str) -> Match | None:
        pattern = getattr(self._definition, name)
        if not pattern or self._slow_pattern:
            return None
        try:
            texts = texts_for(self._definition, self.pane)
            return next(filter(None, (search(pattern, text) for text in texts)), None)
        except TimeoutError:
            self._slow_pattern = name
            self.later(1, self._retry_patterns)
            return None

    def _retry_patterns(self) -> None:
        self._slow_pattern = ""
        self.output(b"")

    def read(self) -> ComposerState:
        if self._find("dialog") or self._find("busy") or self._slow_pattern:
            return ComposerState.ABSENT
        if not self._definition.draft and (self._line.is_draft or self._pending_submit):
            return ComposerState.DRAFT
        if not self._definition.ready:
            return ComposerState.EMPTY
        if found := self._find("ready"):
            is_pending = self._reaction.is_due(found.string[: found.start()])
            return ComposerState.DRAFT if is_pending else ComposerState.EMPTY
        return ComposerState.DRAFT if self._find("draft") else ComposerState.ABSENT

    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        found = self._find("dialog")
        if not (found and found.groupdict().get("request")):
            return None
        is_cut = self._definition.look_at == "screen" and found.start("request") == 0  # at the top row
        return ScreenDialog("", dialog_text(found["request"]), is_cut)

    def dialog_rows(self) -> Sequence[str]:
        found = self._find("dialog")
        request = found and found.groupdict().get("request")
        return request.splitlines() if request else super().dialog_rows()

    def read_form(self) -> None:
        """Any dialog but a permission request is answered in the terminal."""

    @property
    def shows_dialog(self) -> bool:
        return bool(self._find("dialog")) or super().shows_dialog

    @property
    def has_leftover(self) -> bool:
        return False  # no key is known to empty its prompt box

    def output(self, data: bytes) -> None:
        if data and self._line.is_draft and not self._definition.draft:
            self._line.echoed()
        super().output(data)

    def keys(self, keys: bytes) -> None:
        if self._definition.draft:
            if self.activity in AT_REST and self.bindings().submit in keys:
                self._reaction.expect()
        elif self.activity is not Activity.BLOCKED:
            is_entered = self._line.feed(keys + b"\r" * keys.endswith(self.bindings().submit))
            if is_entered and not self._definition.has_event("prompt"):
                self.emit(LineEntered())
        super().keys(keys)

    def enter(self, taken: Taken) -> None:
        if self._definition.draft and not self._awaits_prompt:
            self._reaction.expect()
        super().enter(taken)

    def text_left(self) -> None:
        if not self._definition.draft:
            self._line.doubt()

    def give_up(self) -> None:
        if self._pending_submit:
            self.text_left()
        super().give_up()

    def bindings(self) -> Keys:
        definition = self._definition
        return Keys(submit=definition.submit_key.encode(), interrupt=definition.interrupt_key.encode())

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        # Full-screen programs and line editors often take a key that comes with a paste for a part of it.
        takes_pastes = self.pane.emulator.input_modes.bracketed_paste
        self.needs_separate_enter = takes_pastes or self._definition.look_at == "screen"
        self._read_log()  # not after typing: what is reported within this call is never the message's receipt
        self._typed = comparable(prompt)
        super().submit(prompt, as_command, taken)
        self._awaits_prompt &= self._definition.has_event("prompt")
        self._keep_reading_log()

    def findings(self) -> dict[str, str]:
        names = [name for name in ("dialog", "busy", "ready", "draft") if self._find(name)]
        slow = self._slow_pattern and f"{self._slow_pattern} takes too long on this text"
        log = {"log": self._log.path or "not found"} if self._log else {}
        return {"pattern": slow or (names[0] if names else "none matches"), **log}
