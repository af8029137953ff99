"""Follows Gemini CLI: its title says what it is doing, and its hooks say how a turn began and ended."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tauwatch.runtime.providers.base import Scene, Taken
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    Activity,
    Answer,
    Answered,
    Cause,
    Composer,
    ConversationChanged,
    PromptTaken,
    ToolChanged,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.gemini import forms, mentions, screen
from tauwatch.runtime.providers.gemini.composer import GeminiComposer
from tauwatch.runtime.providers.gemini.home import Home
from tauwatch.runtime.providers.gemini.requests import Call, request_in
from tauwatch.runtime.providers.gemini.startup import Startup
from tauwatch.runtime.providers.gemini.transcript import Ending, read_ending
from tauwatch.runtime.providers.menu import lines_of
from tauwatch.runtime.providers.pause import Pause
from tauwatch.runtime.providers.question_text import read_plan
from tauwatch.runtime.terminal.emulator import ProgramStatus

_DELEGATES = "invoke_agent"
_NO_TEXT = "[no response text]"
_UNANSWERED = (Activity.ERROR, "it gave no answer; a hook of yours may have blocked the prompt")
_NO_TITLE = "shows no state; in Gemini, turn ui.dynamicWindowTitle on and ui.hideWindowTitle off"
_NO_START = "not reported; Gemini may be starting, in a sandbox, or have hooks turned off"
_NO_TOOLS = "not started; the folder may be untrusted, or Gemini's settings may exclude the MCP server"

Report = tuple[Activity | None, str] | tuple[Activity, str, TurnError]


class Payload(msgspec.Struct, frozen=True):
    hook_event_name: str
    session_id: str | None = None
    transcript_path: str = ""
    cwd: str = ""
    source: str | None = None
    prompt: str = ""
    prompt_response: str = _NO_TEXT
    stop_hook_active: bool = False
    tool_name: str = "a tool"
    tool_input: Any = None
    notification_type: str | None = None
    details: dict[str, Any] = {}


def _ending(event: Payload) -> Ending:
    ending = read_ending(event.transcript_path) or Ending(event.prompt_response)
    # Then any answer in the transcript is an earlier turn's.
    return Ending(error=ending.error) if event.prompt_response == _NO_TEXT else ending


class GeminiObserver(GeminiComposer):
    source = "title"

    def __init__(self, scene: Scene) -> None:
        self._home = Home(scene.folder)
        if not scene.is_adopted:  # so the marks are an earlier launch's
            self._home.start_mark.unlink(missing_ok=True)
            self._home.server_mark.unlink(missing_ok=True)
        self._startup = Startup(scene.pane.emulator, self._home.start_mark, lambda: self.output(b""))
        self._said: Report = (None, "")
        self._has_menu = False  # while its title says that it is working
        self._is_stopped_to_retry = False
        self._in_turn, self._is_concluded, self._is_compressing = scene.in_turn, scene.is_answered, False
        self._rest: Report = (Activity.DONE if scene.is_answered else Activity.IDLE, "")  # of the last turn
        self._lull = Pause(lambda: self.output(b""))
        self._has_lulled = False
        self._calls: list[Call] = []
        self._subagents = 0
        super().__init__(scene)
        self.was_touched = scene.in_turn  # nobody knows, and an interrupted turn is no error

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        """It makes no such reports, so this is the output of some command."""

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        if not as_command:
            prompt = mentions.disarmed(prompt, has_command=self._home.server_mark.exists())
        super().submit(prompt, as_command, taken)

    def hook(self, payload: bytes) -> None:
        event = msgspec.json.decode(payload, type=Payload)
        if event.transcript_path:
            self.tell(Transcribed(event.transcript_path))
        match event.hook_event_name:
            case "SessionStart":
                self._startup.reported(resumes=event.source == "resume")
                if event.source != "startup":  # resuming one that has no prompt yet fails
                    self.tell(ConversationChanged(event.session_id if event.source == "resume" else None))
            case "SessionEnd":
                self._startup.exited()
            case "BeforeAgent":
                self._is_concluded, self._subagents, self._calls = False, 0, []
                self.memory["prompt"] = mentions.plain(event.prompt)
                self.tell(ConversationChanged(event.session_id))
                self.tell(PromptTaken(event.prompt))
            case "BeforeTool":
                self._calls.append(Call(event.tool_name, event.tool_input))
                self.memory.pop("prompt", None)  # from now on, a failure leaves it in the conversation
                if event.tool_name == "ask_user":
                    self.note_questions(event.tool_input)
                if not self._subagents:
                    self.tell(ToolChanged(event.tool_name))
                self._subagents += event.tool_name == _DELEGATES
            case "AfterTool":
                self._calls = [each for each in self._calls if each != (event.tool_name, event.tool_input)]
                self._subagents = max(self._subagents - (event.tool_name == _DELEGATES), 0)
                if not self._subagents:
                    self.tell(ToolChanged(None))
            case "Notification" if event.details.get("type") == "ask_user":
                pass
            case "Notification" if event.details.get("type") == "exit_plan_mode":
                self.memory["plan"] = self._read_plan(event)
            case "Notification" if event.notification_type == "ToolPermission":
                self.permissions.asked(*request_in(event.details, event.cwd, self._calls))
            case "AfterAgent" if self._in_turn:
                self._conclude(_ending(event), event.stop_hook_active)
        self.output(b"")

    def _conclude(self, ending: Ending, is_revised: bool) -> None:
        self._is_concluded = True
        if ending.answer is None:
            error = classify(ending.error or "the model gave no answer")
            if self._is_stopped_to_retry:
                error = replace(error, cause=Cause.PASSING)
            self._rest = (Activity.ERROR, error.words, replace(error, lost_prompt=self.memory.get("prompt")))
        else:
            self._rest = (Activity.DONE, "")
            self.tell(Answered(ending.answer, is_revised))
        self._is_stopped_to_retry = False

    def _read_plan(self, event: Payload) -> str:
        """Its plans lie beside its transcripts, in a folder for each conversation."""
        calls = (each.arguments for each in reversed(self._calls) if each.tool == "exit_plan_mode")
        name = next((each.get("plan_filename") for each in calls if isinstance(each, dict)), None)
        path = Path(event.transcript_path).parent.parent / str(event.session_id) / "plans" / str(name)
        return read_plan(str(event.details.get("planPath") or path))

    def read_form(self) -> Form | None:
        return forms.read_form(self.pane.emulator.display, self.questions, self.memory.get("plan"), self.cwd)

    def read_stall(self) -> TurnError | None:
        if self.activity is Activity.BLOCKED:
            return forms.limit_in(lines_of(self.pane.emulator.display), datetime.now())
        return super().read_stall()

    async def retry_now(self) -> None:
        """If its dialog offers only another model, the turn is stopped, and reported as one to continue."""
        await asyncio.sleep(max(self.decision_delay, 0))
        if (form := self.read_form()) and forms.STOP in form.question.choices:
            self._is_stopped_to_retry = forms.KEEP_TRYING not in form.question.choices
            choice = forms.STOP if self._is_stopped_to_retry else forms.KEEP_TRYING
            self.tell_stall(None)
            await self.answer(form.question, Answer((choice,)))

    def glance(self) -> None:
        if self._in_turn and self.activity is Activity.WORKING and screen.has_menu(self.pane.emulator):
            self._has_menu = True
            self.output(b"")
        super().glance()

    def output(self, data: bytes) -> None:
        self._home.sync()
        self._startup.look()
        title = screen.title_activity(self.pane.emulator)
        if self._startup.is_reported and (title is Activity.WORKING or screen.WORKING_TITLE in data):
            if not self._in_turn:
                self._in_turn, self._is_concluded = True, False
                self._say((Activity.WORKING, ""))
            self._has_lulled = False
        if not self.pane.emulator.in_frame:
            self._say(self._judge(title))
        super().output(data)

    def _say(self, report: Report) -> None:
        if report != self._said:
            self._said = report
            self.report(*report)

    def _judge(self, title: Activity | None) -> Report:
        emulator = self.pane.emulator
        if need := screen.dialog(emulator):
            return Activity.BLOCKED, need
        self._has_menu = self._has_menu and screen.has_menu(emulator)
        if title is Activity.BLOCKED or self._has_menu:
            return Activity.BLOCKED, "needs you"
        if title is None or not (self._startup.is_finished or self._in_turn):
            return None, ""
        if title is Activity.WORKING or (self._in_turn and not self._end_turn()):
            return Activity.WORKING, ""
        if self.read() is not Composer.ABSENT:
            self._is_compressing = screen.is_compressing(emulator)
        if self._is_compressing:
            self._rest = (Activity.DONE, "")
            return Activity.WORKING, ""
        return self._rest

    def _end_turn(self) -> bool:
        """The title is back at Ready. Without the hook that ends a turn, it must stay so for a moment."""
        if not self._is_concluded:
            if not self._has_lulled:
                self._has_lulled = True
                self._lull.start()
            if self._lull.is_on:
                return False
            self._rest = (Activity.IDLE, "") if self.was_touched else _UNANSWERED
        elif self.was_touched:
            self.pause.start()  # a prompt that the person queued is about to start
        self._in_turn = False
        return True

    def findings(self) -> dict[str, str]:
        emulator, startup = self.pane.emulator, self._startup
        findings = {
            "window_title": emulator.title.strip() if screen.title_activity(emulator) else _NO_TITLE,
            "start": "reported by its hook" if startup.is_reported else _NO_START,
            "resume": "it has not shown the conversation" if startup.is_resuming else None,
            "tools": None if self._home.server_mark.exists() else _NO_TOOLS,
            "dialog": screen.dialog(emulator),
            "not_saved_to_your_gemini_folder": self._home.fault,
        }
        return {name: words for name, words in findings.items() if words}
