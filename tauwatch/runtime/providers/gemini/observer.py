"""Follows Gemini CLI: its title says what it is doing, and its hooks say how a turn began and ended."""

import asyncio
import contextlib
import time
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answer,
    Cause,
    ComposerState,
    ConversationChanged,
    DirectoryChanged,
    ToolChanged,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.gemini import forms, mentions, screen
from tauwatch.runtime.providers.gemini.composer import GeminiComposer
from tauwatch.runtime.providers.gemini.home import Home
from tauwatch.runtime.providers.gemini.hooks import GeminiPayload, conversation_in, ending_in, plan_in
from tauwatch.runtime.providers.gemini.keys import read_keys
from tauwatch.runtime.providers.gemini.requests import Call, request_in
from tauwatch.runtime.providers.gemini.startup import Startup
from tauwatch.runtime.providers.gemini.transcript import TranscriptEnd, find_transcript, last_turn
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.menu import lines_of
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.providers.transcript import LastTurn, read_last_turn
from tauwatch.runtime.terminal.emulator import ProgramStatus

_DELEGATES = "invoke_agent"
_CLEARS = ("/clear", "/new")
_COMPRESSES = ("/compress", "/compact", "/summarize")
_UNANSWERED = (Activity.ERROR, "it gave no answer; a hook of yours may have blocked the prompt")
_HOOK_WITHIN = 8  # seconds after its prompt box shows
_NO_TITLE = "shows no state, so its screen serves; see ui.dynamicWindowTitle and ui.hideWindowTitle"
_NO_START = "not reported; Gemini may be starting, in a sandbox, or have hooks turned off"
_NO_TOOLS = "not started; the folder may be untrusted, or Gemini's settings may exclude the MCP server"

Report = tuple[Activity | None, str] | tuple[Activity, str, TurnError]


class GeminiObserver(GeminiComposer):
    """Works out Gemini CLI's activity from its title, its screen and its hooks, after each output."""

    source = "title"
    shows_work_late = True

    def __init__(self, context: ObserverContext) -> None:
        self._home = Home(context.folder)
        if not context.is_adopted:  # so the marks are an earlier launch's
            self._home.start_mark.unlink(missing_ok=True)
            self._home.server_mark.unlink(missing_ok=True)
        self._startup = Startup(context.pane.emulator, self._home.start_mark, lambda: self.output(b""))
        self._last_report: Report = (None, "")
        self._has_menu = False  # while its title says that it is working
        self._is_stopped_to_retry = False
        self._in_turn = context.in_turn
        self._is_concluded = context.is_answered
        self._is_compressing = False
        # How the last turn ended.
        self._rest_report: Report = (Activity.DONE if context.is_answered else Activity.IDLE, "")
        self._ready_pause = Pause(lambda: self.output(b""))
        self._has_started_ready_pause = False
        self._redraw = Pause(lambda: self.output(b""))
        self._last_dialog: str | None = None
        self._redrawn_dialog: str | None = None
        self._has_shown_work = context.in_turn
        self._on_screen: Activity | None = None
        self._shown_since: float | None = None  # its prompt box, with no word of its start
        self._calls: list[Call] = []
        self._subagents = 0
        self._will_clear = False  # we have typed the command, and no hook has told of it yet
        super().__init__(context)
        self.was_touched = context.in_turn  # nobody knows, and an interrupted turn is no error

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        """Ignore the report. Gemini CLI makes none, so this is the output of some command."""

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._will_clear = as_command and prompt.strip() in _CLEARS
        if not as_command:
            self.memory["typed"] = prompt.strip()
            prompt = mentions.disarmed(prompt, has_command=self._home.server_mark.exists())
        elif prompt.strip() in _COMPRESSES:
            self._has_prompt_hook = True  # its record will hold the summary as if it were a prompt
        super().submit(prompt, as_command, taken)

    def hook(self, payload: bytes) -> None:
        event = msgspec.json.decode(payload, type=GeminiPayload)
        if event.transcript_path:
            self.emit(Transcribed(event.transcript_path))
            self.memory["transcript"] = event.transcript_path
        match event.hook_event_name:
            case "SessionStart":
                self._startup.reported(resumes=event.source == "resume")
                if event.source != "startup":  # resuming one that has no prompt yet fails
                    self.emit(ConversationChanged(event.session_id if event.source == "resume" else None))
            case "SessionEnd":
                self._will_clear = False
                self._startup.exited()
                # No hook tells of a conversation that a person has gone back to, until it has a prompt.
                if (turn := read_last_turn(event.transcript_path, last_turn)) and (
                    turn.prompt or turn.ending
                ):
                    self.emit(ConversationChanged(conversation_in(event)))
            case "BeforeAgent":
                self._is_concluded = False
                self._subagents = 0
                self._calls = []
                self.emit(ConversationChanged(conversation_in(event)))
                if event.cwd:
                    self.emit(DirectoryChanged(event.cwd))
                if not screen.title_activity(self.pane.emulator):
                    self.begin_turn()
                self.hook_took_prompt(event.prompt)
            case "BeforeTool":
                self._calls.append(Call(event.tool_name, event.tool_input))
                self.memory.pop("prompt", None)  # from now on, a failure leaves it in the conversation
                if event.tool_name == "ask_user":
                    self.note_questions(event.tool_input)
                if not self._subagents:
                    self.emit(ToolChanged(event.tool_name))
                self._subagents += event.tool_name == _DELEGATES
            case "AfterTool":
                self._calls = [each for each in self._calls if each != (event.tool_name, event.tool_input)]
                self._subagents = max(self._subagents - (event.tool_name == _DELEGATES), 0)
                if not self._subagents:
                    self.emit(ToolChanged(None))
            case "Notification" if event.details.get("type") == "ask_user":
                pass
            case "Notification" if event.details.get("type") == "exit_plan_mode":
                self.memory["plan"] = plan_in(event, self._calls)
            case "Notification" if event.notification_type == "ToolPermission":
                self.permissions.asked(*request_in(event.details, event.cwd, self._calls))
            case "AfterAgent" if self._in_turn:
                self.emit(ConversationChanged(conversation_in(event)))
                self._conclude_by_hook(ending_in(event), event.stop_hook_active)
        self.output(b"")

    def took_prompt(self, text: str) -> None:
        self.memory["prompt"] = mentions.plain(text)
        super().took_prompt(text)

    def begin_turn(self) -> None:
        if not self._in_turn:
            self._in_turn = True
            self._is_concluded = False
            self._has_shown_work = False
            self._has_started_ready_pause = False
            self._report_if_changed((Activity.WORKING, ""))

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        super().announce(activity, detail, error and replace(error, lost_prompt=self.memory.get("prompt")))

    @property
    def has_record(self) -> bool:
        return self._startup.is_assumed or "transcript" in self.memory

    def last_turn(self) -> LastTurn | None:
        if "transcript" not in self.memory and self._home.session_mark.exists():
            with contextlib.suppress(OSError, ValueError, LookupError):
                self._find_transcript()
        return read_last_turn(self.memory.get("transcript"), last_turn)

    def _find_transcript(self) -> None:
        if found := find_transcript(self._home, self._is_ours):
            path, conversation = found
            self.memory["transcript"] = path
            self.emit(Transcribed(path))
            self.emit(ConversationChanged(conversation))

    def _is_ours(self, path: Path) -> bool:
        """Whether this transcript has just had our message."""
        prompt = turn.prompt if (turn := read_last_turn(str(path), last_turn)) else None
        if prompt is None or prompt.at < self.memory["rested_at"]:
            return False
        return bool(mentions.plain(prompt.text).strip() == self.memory.get("typed"))

    def bindings(self) -> Keys:
        return read_keys(self._home.config / "keybindings.json")

    def _conclude_by_hook(self, ending: TranscriptEnd, is_revised: bool) -> None:
        self._is_concluded = True
        if ending.answer is None:
            error = classify(ending.error or "the model gave no answer")
            if self._is_stopped_to_retry:
                error = replace(error, cause=Cause.LIMIT, is_stopped_to_retry=True)
            self._rest_report = (Activity.ERROR, error.words, error)
        else:
            self._rest_report = (Activity.DONE, "")
            self.gave_answer(ending.answer, is_revised)
        self._is_stopped_to_retry = False

    def read_form(self) -> Form | None:
        return forms.read_form(self.pane.emulator.display, self.questions, self.memory.get("plan"), self.cwd)

    def read_stall(self) -> TurnError | None:
        if self.activity is Activity.BLOCKED:
            limit = forms.limit_in(lines_of(self.pane.emulator.display), datetime.now())
            return limit and replace(limit, lost_prompt=self.memory.get("prompt"))
        return super().read_stall()

    async def retry_now(self) -> None:
        """Answer its quota dialog.

        If its dialog offers only another model, the turn is stopped, and reported as one to continue.
        """
        await asyncio.sleep(max(self.decision_delay, 0))
        if (form := self.read_form()) and forms.STOP in form.question.choices:
            self._is_stopped_to_retry = forms.KEEP_TRYING not in form.question.choices
            choice = forms.STOP if self._is_stopped_to_retry else forms.KEEP_TRYING
            self.emit_stall(None)
            await self.answer(form.question, Answer((choice,)))

    def mode_shown(self) -> str | None:
        return screen.approval_mode(self.pane.emulator)

    def read_screen(self) -> None:
        if self._in_turn and self.activity is Activity.WORKING and screen.has_menu(self.pane.emulator):
            self._has_menu = True
            self.output(b"")
        if self.activity in AT_REST:
            self.note_mode(self.mode_shown())
        if not self._startup.is_reported:
            self._wait_for_start()
        super().read_screen()

    def _wait_for_start(self) -> None:
        if self.read() is ComposerState.ABSENT:
            self._shown_since = None
            return
        self._shown_since = self._shown_since or time.monotonic()
        if time.monotonic() - self._shown_since > _HOOK_WITHIN:
            self._startup.assume()
            self.output(b"")
        self.read_screen_soon()

    def output(self, data: bytes) -> None:
        self._home.sync()
        if self._will_clear and self._command not in (None, ComposerState.DRAFT):
            self._will_clear = False
            self._startup.exited()  # it drops a paste until it has started again, and its hook may be slow
        self._startup.look()
        title = self._activity_shown()
        if self._startup.is_reported and (title is Activity.WORKING or screen.WORKING_TITLE in data):
            self.begin_turn()
            self._has_shown_work = True
            self._has_started_ready_pause = False
        if not self.pane.emulator.in_frame:
            self._report_if_changed(self._current_report(title))
            self._follow_model()
        super().output(data)

    def _follow_model(self) -> None:
        """Report a change of model between turns. One during a turn is a fallback."""
        if self._in_turn or self.activity is Activity.WORKING:
            self.memory.pop("model", None)
        elif self.activity in AT_REST:
            self.note_model(screen.selected_model(self.pane.emulator))

    def _activity_shown(self) -> Activity | None:
        """The activity by its title, which a user can turn off; or else by the timer above its prompt box."""
        emulator = self.pane.emulator
        if title := screen.title_activity(emulator):
            self.source = "title"
            return title
        self.source = "screen"
        if not emulator.in_frame:
            self._on_screen = screen.screen_activity(emulator) or self._on_screen
        return self._on_screen

    def _report_if_changed(self, report: Report) -> None:
        if report != self._last_report:
            self._last_report = report
            self.report(*report)

    def _dialog_shown(self) -> str | None:
        """What a known dialog asks. One that has just gone may only be half way through a redraw."""
        if need := screen.dialog(self.pane.emulator):
            self._last_dialog = need
            return need
        if self._last_dialog:
            self._redrawn_dialog = self._last_dialog
            self._redraw.start()
        self._last_dialog = None
        return self._redrawn_dialog if self._redraw.is_on else None

    def _current_report(self, title: Activity | None) -> Report:
        emulator = self.pane.emulator
        if need := self._dialog_shown():
            return Activity.BLOCKED, need
        self._has_menu = self._has_menu and screen.has_menu(emulator)
        if title is Activity.BLOCKED or self._has_menu:
            return Activity.BLOCKED, "needs you"
        if title is None or not (self._startup.is_finished or self._in_turn):
            return None, ""
        if title is Activity.WORKING or (self._in_turn and not self._end_turn()):
            return Activity.WORKING, ""
        if self.read() is not ComposerState.ABSENT:
            self._is_compressing = screen.is_compressing(emulator)
        if self._is_compressing:
            self._rest_report = (Activity.DONE, "")
            return Activity.WORKING, ""
        return self._rest_report

    def _end_turn(self) -> bool:
        """End the turn, now that the title is back at Ready. False if it is too early to tell.

        Without the hook that ends a turn, the title must stay so for a moment.
        """
        if not self._is_concluded:
            if not (self._has_shown_work or self.was_touched or self.ending()):
                self._ready_pause.start()
                return False  # its screen trails its hook
            if not self._has_started_ready_pause:
                self._has_started_ready_pause = True
                self._ready_pause.start()
            if self._ready_pause.is_on:
                return False
            self._rest_report = (Activity.IDLE, "") if self.was_touched else _UNANSWERED
        elif self.was_touched:
            self.pause.start()  # a prompt that the person queued is about to start
        self._in_turn = False
        return True

    def findings(self) -> dict[str, str]:
        emulator = self.pane.emulator
        startup = self._startup
        findings = {
            "window_title": emulator.title.strip() if screen.title_activity(emulator) else _NO_TITLE,
            "start": _NO_START if startup.is_assumed or not startup.is_reported else "reported by its hook",
            "resume": "it has not shown the conversation" if startup.is_resuming else None,
            "tools": None if self._home.server_mark.exists() else _NO_TOOLS,
            "dialog": screen.dialog(emulator),
            "not_saved_to_your_gemini_folder": self._home.fault,
        }
        return super().findings() | {name: words for name, words in findings.items() if words}
