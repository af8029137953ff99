"""Follows Copilot CLI, which reports no status: its screen shows what it does, and its transcript why."""

import contextlib
import time
from typing import Any

import msgspec

from tauwatch.runtime.providers.copilot import forms, requests
from tauwatch.runtime.providers.copilot.conversation import OpenConversation
from tauwatch.runtime.providers.copilot.screen import (
    AT_PROMPT,
    Shown,
    is_in_vim_normal_mode,
    read_composer,
    read_shown,
)
from tauwatch.runtime.providers.copilot.transcript import last_turn
from tauwatch.runtime.providers.copilot.waiting import Waiting
from tauwatch.runtime.providers.dialog_text import ScreenDialog
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    BackgroundJobs,
    Cause,
    ComposerState,
    ToolChanged,
    TurnError,
)
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.keyed import KeyedObserver
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, Ending, LastTurn, read_last_turn
from tauwatch.runtime.terminal.emulator import Emulator, ProgramStatus

_RECORDED_WITHIN = 10  # seconds at rest, after which a turn is over although its transcript has no end
_LOOK_AGAIN = 0.05
_PLAN_PREFACE = "[[PLAN]] I want to create an implementation plan."
_NOTIFICATION = "<system_notification>"  # of the end of a job
NOT_AS_TYPED = (_PLAN_PREFACE, _NOTIFICATION)  # how the prompts start that the CLI has worded


class _Input(msgspec.Struct, frozen=True, rename="camel"):
    session_id: str
    timestamp: float  # in milliseconds
    cwd: str = ""
    agent_id: str | None = None  # a subagent's
    prompt: str = ""
    tool_name: str = "a tool"
    error: dict[str, Any] = {}


class _Hook(msgspec.Struct, frozen=True):
    event: str
    input: _Input


def _as_typed(prompt: str) -> str:
    """A hook's prompt, without the words that plan mode puts before it."""
    return prompt.partition("\n\nMy request: ")[2] if prompt.startswith(_PLAN_PREFACE) else prompt


class CopilotObserver(KeyedObserver):
    """Ends a turn once the screen is at rest and the transcript has its end. Hooks tell of prompts first."""

    source = "screen"
    shows_work_late = True

    def __init__(self, context: ObserverContext) -> None:
        self._rests_since: float | None = None  # in a turn whose end is yet to be recorded
        self._is_look_due = False
        self._retrying = context.stall
        self._has_inherited = context.is_adopted  # an earlier session process received the open requests
        super().__init__(context)
        self._conversation = OpenConversation(context, self.memory)
        self.began_at = self.memory.get("began_at", 0.0)
        self.read_screen_soon()

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        """It makes no such reports, so this one is not its own."""

    # Its transcript.

    @property
    def has_record(self) -> bool:
        return False  # `_end_turn` has waited for it already

    def last_turn(self) -> LastTurn | None:
        return read_last_turn(self._conversation.transcript, last_turn)

    def ending(self) -> Ending | None:
        ending = super().ending()
        return ending if ending and ending.at > self.memory.get("ended_at", 0) else None

    # Hooks.

    def hook(self, payload: bytes) -> None:
        hook = msgspec.json.decode(payload, type=_Hook)
        given = hook.input
        is_known = given.session_id == self._conversation.id
        if given.agent_id or not (is_known or hook.event == "userPromptSubmitted"):
            return
        self._retrying = None
        match hook.event:
            case "userPromptSubmitted":
                self._hook_began_turn(given)
            case "preToolUse":
                self.emit(ToolChanged(given.tool_name))
            case "postToolUse":
                self.emit(ToolChanged(None))
            case "agentStop" if self._in_a_turn:
                self.memory["awaits_ending"] = True
            case "errorOccurred":
                error = classify(str(given.error.get("message")))
                self._retrying = None if error.cause is Cause.LASTING else error
        self._conversation.report()
        self.output(b"")

    def _hook_began_turn(self, given: _Input) -> None:
        at = given.timestamp / 1000
        if self._in_a_turn and (earlier := self.ending()) and earlier.at < at:
            self._take_answer(earlier)  # this prompt was queued behind it
        self._conversation.note_prompt(given.session_id, given.cwd)
        if self.activity is not Activity.WORKING:
            self.begin_turn()
        self.began_at = self.memory["began_at"] = at
        self._rests_since = None
        self.memory["awaits_ending"] = True
        if not given.prompt.startswith(_NOTIFICATION):
            self.hook_took_prompt(_as_typed(given.prompt))

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        if is_in_vim_normal_mode(self.pane.emulator):  # where a paste is dropped
            self.pane.writer.write(b"i")
        super().submit(prompt, as_command, taken)

    def took_prompt(self, text: str) -> None:
        self.memory["awaits_ending"] = True
        self._conversation.report()
        super().took_prompt(text)

    # Activity.

    def output(self, data: bytes) -> None:
        if not self.pane.emulator.in_frame and not self.answering.locked():
            self._follow_screen()
        super().output(data)

    def read_screen(self) -> None:
        self.output(b"")  # which it may have missed while an answer was typed
        if self.activity in AT_REST or not self._conversation.id:
            self._conversation.follow_lock()
        elif not self._conversation.is_reported:
            self._conversation.report()
        if self.activity in AT_REST or self.was_touched:
            self._conversation.follow_switches()
        if self.activity is Activity.BLOCKED:
            self._note_requests()
        super().read_screen()
        if self.activity is Activity.BLOCKED and self._in_a_turn:
            self.read_screen_soon()  # its transcript may trail the dialog

    def _follow_screen(self) -> None:
        shown = read_shown(self.pane.emulator)
        if shown is not Shown.PROMPT:
            self._rests_since = None
        if shown in AT_PROMPT:
            self.emit(BackgroundJobs(int(shown is Shown.JOBS)))  # it does not say how many
        if shown is Shown.DIALOG and (self._in_a_turn or self._is_own_dialog()):
            self._change_to(Activity.BLOCKED)
        elif shown is Shown.WORK or (self._in_a_turn and shown is Shown.WAIT):
            self._change_to(Activity.WORKING)
        elif shown in AT_PROMPT and self._in_a_turn:
            self._end_turn()
        elif shown in AT_PROMPT and self.activity not in AT_REST:
            self._conversation.note_ready()
            self.report(Activity.IDLE, "")

    def _is_own_dialog(self) -> bool:
        """Whether the dialog that shows between turns has come up without a person's asking for it."""
        return not self.was_touched or bool(self._conversation.waiting.requests or self.read_form())

    def _change_to(self, activity: Activity) -> None:
        if activity is not self.activity:
            self.report(activity, "needs you" if activity is Activity.BLOCKED else "")

    def _take_answer(self, ending: Ending) -> None:
        self.memory["ended_at"] = ending.at
        if ending.activity is Activity.DONE:
            self.gave_answer(ending.answer)

    def _end_turn(self) -> None:
        """Report the end of the turn, once the transcript has it. The screen is at rest."""
        if not self._has_prompt_hook:
            self._look_for_prompt()
        ending = self.ending()
        if ending is None and (self._awaits_prompt or self.memory.get("awaits_ending")):
            self._rests_since = self._rests_since or time.monotonic()
            if time.monotonic() - self._rests_since < _RECORDED_WITHIN:
                self._change_to(Activity.WORKING)
                self._look_again()
                return
        self._rests_since = None
        self._retrying = None
        self.memory.pop("awaits_ending", None)
        self._conversation.note_ready()
        self._conversation.report()
        if ending:
            self._take_answer(ending)
            self.report(ending.activity, ending.error.words if ending.error else "", ending.error)
        else:
            self.report(Activity.IDLE, "")

    def _look_again(self) -> None:
        def look() -> None:
            self._is_look_due = False
            self.output(b"")

        if not self._is_look_due:
            self._is_look_due = True
            self.later(_LOOK_AGAIN, look)

    def read(self) -> ComposerState:
        return read_composer(self.pane.emulator)

    def read_stall(self) -> TurnError | None:
        return self._retrying

    # Dialogs.

    @property
    def shows_dialog(self) -> bool:
        return read_shown(self.pane.emulator) is Shown.DIALOG

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        if activity is not Activity.BLOCKED:
            self.memory.pop("requests", None)
            self._has_inherited = False
        super().announce(activity, detail, error)

    def _note_requests(self) -> None:
        """Take in the permission requests that are new in its transcript."""
        waiting = self._conversation.waiting
        known = self.memory.get("requests", [])
        if self._has_inherited and known != list(waiting.requests):
            self._has_inherited = False
            known = []
        self.memory["requests"] = list(waiting.requests)
        for request_id in reversed(waiting.requests):
            if request_id not in known:
                with contextlib.suppress(*UNKNOWN_FORM):
                    self._note_request(request_id, waiting)

    def _note_request(self, request_id: str, waiting: Waiting) -> None:
        request, recognises = requests.described(
            waiting.requests[request_id], waiting.calls, self._conversation.directory
        )

        def fits(dialog: ScreenDialog) -> bool:
            return request_id in self._conversation.waiting.requests and bool(
                recognises and recognises(dialog)
            )

        self.permissions.asked(request, fits if recognises else None)

    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        return requests.read_dialog(emulator.display)

    def read_form(self) -> Form | None:
        return forms.read_form(
            lambda: self.pane.emulator.display, self._conversation.waiting, self._conversation.directory
        )
