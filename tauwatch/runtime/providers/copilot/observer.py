"""Follows Copilot CLI, which reports no status: its screen shows what it does, and its transcript why."""

import contextlib
import os
import time
from typing import Any

import msgspec

from tauwatch.runtime.providers.copilot import forms, requests
from tauwatch.runtime.providers.copilot.files import TRANSCRIPT, conversations_folder, newest_lock, read_resumed
from tauwatch.runtime.providers.copilot.modes import Mode
from tauwatch.runtime.providers.copilot.screen import AT_PROMPT, Shown, read_composer, read_shown
from tauwatch.runtime.providers.copilot.switches import switches_since
from tauwatch.runtime.providers.copilot.transcript import last_turn
from tauwatch.runtime.providers.copilot.waiting import Waiting, read_waiting
from tauwatch.runtime.providers.dialog_text import ScreenDialog
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    BackgroundJobs,
    Cause,
    ComposerState,
    ConversationChanged,
    DirectoryChanged,
    ModeChanged,
    ModelChanged,
    ToolChanged,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.keyed import KeyedObserver
from tauwatch.runtime.providers.launch_choices import LaunchChoices
from tauwatch.runtime.providers.observer import ObserverContext
from tauwatch.runtime.providers.processes import with_descendants
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, Ending, LastTurn, read_last_turn
from tauwatch.runtime.terminal.emulator import Emulator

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

    def __init__(self, context: ObserverContext) -> None:
        self._conversations = conversations_folder(context.environment)
        self._conversation_id = context.conversation_id
        self._rests_since: float | None = None  # in a turn whose end is yet to be recorded
        self._is_look_due = False
        self._retrying = context.stall
        self._waiting = Waiting({}, {})
        self._waiting_read: tuple[str, int] | None = None  # the transcript, and its size then
        self._switches_read: tuple[str, int] | None = None
        self._folder_changed_at = 0.0
        self._has_inherited = context.is_adopted  # an earlier session process received the open requests
        super().__init__(context)
        self.began_at = self.memory.get("began_at", 0.0)
        if resumed := read_resumed(context.folder):  # it takes no lock on that one at first
            self.memory.setdefault("session", resumed)
        self.memory.setdefault("mode", LaunchChoices.read(context.folder).mode)
        self.read_screen_soon()

    # Its conversation.

    @property
    def _transcript(self) -> str:
        return str(self._conversations / self.memory.get("session", "") / TRANSCRIPT)

    def _transcript_state(self) -> tuple[str, int] | None:
        with contextlib.suppress(OSError):
            return self._transcript, os.path.getsize(self._transcript)
        return None

    def _follow_lock(self) -> None:
        """Find its conversation by the lock that it holds, since hooks name it only at a prompt."""
        with contextlib.suppress(OSError):
            changed_at = self._conversations.stat().st_mtime
            known = self.memory.get("lock", "")
            if changed_at != self._folder_changed_at or not os.path.exists(known):
                pids = [each.pid for each in with_descendants(self.pid)]
                lock = newest_lock(self._conversations, pids)
                if lock and str(lock) != known:
                    self._follow_switches()
                    self.memory["lock"] = str(lock)
                    self.memory["session"] = lock.parent.name
                self._folder_changed_at = changed_at
        self._report_conversation()

    def _report_conversation(self) -> None:
        """Report a change of conversation. One that has had no prompt cannot be resumed."""
        if not (session := self.memory.get("session")):
            return
        if os.path.exists(self._transcript):
            self.memory["has_had_transcript"] = True
            self.emit(Transcribed(self._transcript))
        elif self.memory.get("has_had_transcript"):
            session = None
        else:
            return  # if a resume has failed, the next may work
        if session != self._conversation_id:
            self._conversation_id = session
            self.emit(ConversationChanged(session))

    def _follow_switches(self) -> None:
        if "ready_at" not in self.memory or (state := self._transcript_state()) == self._switches_read:
            return
        self._switches_read = state
        switched = switches_since(self._transcript, self.memory["ready_at"])
        if switched.model and switched.model != self.memory.get("model"):
            self.memory["model"] = switched.model
            self.emit(ModelChanged(switched.model))
        before = Mode.named(self.memory.get("mode"))
        mode = Mode(switched.execution or before.execution, switched.permissions or before.permissions)
        if mode != before:
            self.memory["mode"] = mode.name
            self.emit(ModeChanged(mode.name))
        if switched.directory:
            self._move_to(switched.directory)

    def _move_to(self, directory: str) -> None:
        if directory and os.path.realpath(self.cwd) != os.path.realpath(directory):
            self.emit(DirectoryChanged(directory))
        self.cwd = directory or self.cwd

    @property
    def has_record(self) -> bool:
        return False  # `_end_turn` has waited for it already

    def last_turn(self) -> LastTurn | None:
        return read_last_turn(self._transcript, last_turn)

    def ending(self) -> Ending | None:
        ending = super().ending()
        return ending if ending and ending.at > self.memory.get("ended_at", 0) else None

    # Hooks.

    def hook(self, payload: bytes) -> None:
        hook = msgspec.json.decode(payload, type=_Hook)
        given = hook.input
        is_known = given.session_id == self.memory.get("session")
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
        self._report_conversation()
        self.output(b"")

    def _hook_began_turn(self, given: _Input) -> None:
        at = given.timestamp / 1000
        if self._in_a_turn and (earlier := self.ending()) and earlier.at < at:
            self._take_answer(earlier)  # this prompt was queued behind it
        self.memory["session"] = given.session_id
        self._move_to(given.cwd)
        if self.activity is not Activity.WORKING:
            self.begin_turn()
        self.began_at = self.memory["began_at"] = at
        self._rests_since = None
        self.memory["awaits_ending"] = True
        if not given.prompt.startswith(_NOTIFICATION):
            self.hook_took_prompt(_as_typed(given.prompt))

    def took_prompt(self, text: str) -> None:
        self.memory["awaits_ending"] = True
        self._report_conversation()
        super().took_prompt(text)

    # Activity.

    def output(self, data: bytes) -> None:
        if not self.pane.emulator.in_frame and not self.answering.locked():
            self._follow_screen()
        super().output(data)

    def read_screen(self) -> None:
        self._follow_screen()
        if self.activity in AT_REST or "session" not in self.memory:
            self._follow_lock()
        elif self._conversation_id != self.memory["session"]:
            self._report_conversation()
        if self.activity in AT_REST or self.was_touched:
            self._follow_switches()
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
            self.memory.setdefault("ready_at", time.time())
            self.report(Activity.IDLE, "")

    def _is_own_dialog(self) -> bool:
        """Whether the dialog that shows between turns has come up without a person's asking for it."""
        return not self.was_touched or bool(self._read_waiting().requests or self.read_form())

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
        self.memory.setdefault("ready_at", time.time())
        self._report_conversation()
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

    def _read_waiting(self) -> Waiting:
        if (state := self._transcript_state()) != self._waiting_read:
            self._waiting_read = state
            self._waiting = read_waiting(self._transcript)
        return self._waiting

    def _note_requests(self) -> None:
        """Take in the permission requests that are new in its transcript."""
        waiting = self._read_waiting()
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
        request, recognises = requests.described(waiting.requests[request_id], waiting.calls, self.cwd)

        def fits(dialog: ScreenDialog) -> bool:
            return request_id in self._read_waiting().requests and bool(recognises and recognises(dialog))

        self.permissions.asked(request, fits if recognises else None)

    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        return requests.read_dialog(emulator.display)

    def read_form(self) -> Form | None:
        return forms.read_form(lambda: self.pane.emulator.display, self._read_waiting(), self.cwd)
