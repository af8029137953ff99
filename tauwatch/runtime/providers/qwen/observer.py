"""Follows Qwen Code by its window title and its hooks, or else by its screen and its transcript."""

import contextlib
import time
from collections.abc import Callable

from msgspec.structs import replace

from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answer,
    BackgroundJobs,
    Cause,
    ComposerState,
    DirectoryChanged,
    ModelChanged,
    QuestionAsked,
    ShellTerms,
    ToolChanged,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.forms import LEFT, DialogLost, Form, Keyboard
from tauwatch.runtime.providers.hook_payload import HookPayload
from tauwatch.runtime.providers.hooked import TEXT_COLUMN, HookedObserver
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.qwen import dialog, forms, screen
from tauwatch.runtime.providers.qwen.files import Files
from tauwatch.runtime.providers.qwen.switches import model_chosen_since
from tauwatch.runtime.providers.qwen.transcript import as_typed, error_in, last_turn
from tauwatch.runtime.providers.shell_terms import IN_BACKGROUND, shell_terms
from tauwatch.runtime.providers.transcript import LastTurn, read_last_turn
from tauwatch.runtime.terminal.emulator import Emulator
from tauwatch.runtime.terminal.keys import TOKEN, Key, Modifier, decode

_TOLD_WITHIN = 2  # seconds at rest, after which a turn is over although nothing says how it ended
_CANCELLING = (Key("\x1b"), Key("c", Modifier.CTRL))


class QwenObserver(HookedObserver):
    """Adds what is Qwen Code's own to hooks that are much like Claude Code's."""

    markers = ">*"  # the second if it asks about nothing
    asking_tools = ("ask_user_question", "exit_plan_mode")
    fallback_source = "window title"
    needs_separate_enter = True
    shows_work_late = True

    def __init__(self, context: ObserverContext) -> None:
        context.pane.keeps_focus = True  # or it takes its cursor, by which its box is found, out of that
        self._files = Files(context.environment)
        self._is_answered = context.is_answered
        self._is_cancelled = False  # by a key, since the turn last went on
        self._rests_since: float | None = None  # in a turn whose end nothing has told of
        self._failure: TurnError | None = None  # which ends this turn
        self._takes_back_prompt = False  # which an interrupt of ours has put back in its box
        self._asked_about: list[str] = []  # tools that are counted already, though yet to run
        super().__init__(context)
        self.memory.setdefault("launched_at", time.time())

    # Hooks.

    def apply_hook(self, event: HookPayload) -> None:
        if not event.agent_id:
            self._is_cancelled &= event.hook_event_name not in ("UserPromptSubmit", "Stop")
            self.note_mode((event.permission_mode or "").replace("_", "-"))
            if event.background_tasks is not None:
                self.emit(
                    BackgroundJobs(sum(each.get("status") == "running" for each in event.background_tasks))
                )
        match event.hook_event_name:
            case "UserPromptSubmit" if not event.agent_id:
                self._apply_prompt(event)
            case "StopFailure" if event.prompt_id in (None, self.memory.get("prompt_id")) and self._in_a_turn:
                self._failure = error_in(event.error_details or "its turn failed", None, time.time())
            case "PreToolUse" if not event.agent_id and event.tool_name in self._asked_about:
                self._asked_about.remove(event.tool_name)
            case "PostToolUseFailure":
                super().apply_hook(replace(event, hook_event_name="PostToolUse"))
            case "PermissionRequest":
                self._apply_request(event)
            case _:
                super().apply_hook(event)
        self.read_screen_soon()

    def _apply_prompt(self, event: HookPayload) -> None:
        """Take a prompt. The hook also runs for each tool's result, with the id of the turn's prompt."""
        goes_on = self._in_a_turn and event.prompt_id == self.memory.get("prompt_id")
        if event.prompt.strip() and not goes_on:
            self.memory["prompt_id"] = event.prompt_id
            super().apply_hook(replace(event, prompt=as_typed(event.prompt)))
            if event.cwd:
                self.emit(DirectoryChanged(event.cwd))

    def _apply_request(self, event: HookPayload) -> None:
        """Take a permission request, which comes before the hook for the use of its tool."""
        if not event.agent_id:
            self._asked_about.append(event.tool_name)
            self.emit(ToolChanged(event.tool_name))
        if event.tool_name == "run_shell_command":
            event = replace(event, tool_name=dialog.SHELL, cwd=event.text("directory") or event.cwd)
        super().apply_hook(event)

    def hook_began_turn(self) -> None:
        if self.activity in (*AT_REST, None):
            self.begin_turn()

    def took_prompt(self, text: str) -> None:
        self._is_answered = False
        self._is_cancelled = False
        self._failure = None
        self._rests_since = None
        self._takes_back_prompt = False
        self._follow_conversation()
        super().took_prompt(text)

    def gave_answer(self, text: str | None, is_revised: bool = False) -> None:
        self._is_answered = True
        super().gave_answer(text, is_revised)

    # Its transcript.

    @property
    def has_record(self) -> bool:
        return bool(self.memory.get("transcript"))

    def last_turn(self) -> LastTurn | None:
        if "prompt_id" not in self.memory and (path := self._files.open_transcript(self.pid)):
            self.memory["transcript"] = str(path)
        return read_last_turn(self.memory.get("transcript"), last_turn)

    def _follow_conversation(self) -> None:
        """Report the conversation that it has open, if no hook does."""
        if self.memory.get("recorded_prompt") and (path := self._files.open_transcript(self.pid)):
            self.change_conversation(path.stem if path.exists() else None)
            if path.exists():
                self.emit(Transcribed(str(path)))

    def _follow_model(self) -> None:
        path = self.memory.get("transcript")
        if path and (model := model_chosen_since(path, self.memory["launched_at"])):
            self.emit(ModelChanged(model))

    def _last_error(self) -> TurnError | None:
        """The error of this turn's latest call to the model."""
        ending = self.ending()
        return ending.error if ending else None

    def read_stall(self) -> TurnError | None:
        error = self._last_error()
        is_final = error and (error.cause is Cause.LASTING or error.resets_at)
        return None if is_final else error

    async def retry_now(self) -> None:
        """End the turn, and report it as one to continue, since nothing shortens its wait."""
        turn = self.last_turn()
        if turn and (stall := self.read_stall()) and not self.pane.has_draft:
            # It drops a cancelled prompt from the conversation.
            self._failure = replace(
                stall, is_stopped_to_retry=True, lost_prompt=turn.prompt and turn.prompt.text
            )
            await self.interrupt((b"\x1b",), lambda: self.activity is Activity.WORKING)

    # Activity.

    def _shown_activity(self) -> Activity | None:
        """What its title says, or else its screen. None under a menu between turns."""
        emulator = self.pane.emulator
        if activity := screen.title_activity(emulator):
            self.memory["has_title"] = True
            return activity
        if self.read() is not ComposerState.ABSENT:
            return Activity.WORKING if screen.has_spinner(emulator) else Activity.IDLE
        if not self._in_a_turn:
            return None
        if self.memory.get("has_title") or not (self._is_unanswered or self._awaits_prompt):
            return Activity.IDLE  # a command has opened a menu
        return Activity.BLOCKED if self.shows_dialog else None

    @property
    def _runs_command(self) -> bool:
        """Whether it works on a command of ours. That is no turn, unless a hook reports a prompt."""
        is_entered = self._command is not None and not (self._in_a_turn or self._pending_submit)
        return is_entered and self._shown_activity() is Activity.WORKING

    def _has_ended(self) -> bool:
        """Whether something other than the look of rest tells that the turn has ended."""
        if self._is_cancelled or self._failure:
            return True
        if self._is_answered:
            # Its transcript trails its hooks, and a pause or a fork could miss the answer's row.
            return self.last_turn() is None or self.ending() is not None
        return bool(self._last_error() if self._has_prompt_hook else self.ending())

    def fallback_activity(self) -> Activity | None:
        activity = None if self._runs_command else self._shown_activity()
        if activity is not Activity.IDLE or not self._in_a_turn:
            self._rests_since = None
            return activity
        if self._has_ended():
            return activity
        # Its hooks, its title and its screen each come by their own way, so this may be a step of the turn.
        self._rests_since = self._rests_since or time.monotonic()
        return activity if time.monotonic() - self._rests_since > _TOLD_WITHIN else Activity.WORKING

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        if activity in AT_REST and self._in_a_turn and not self._is_answered:
            if self._failure and self._failure.is_stopped_to_retry:
                error = self._failure
            elif not self._is_cancelled:
                error = self._last_error() or self._failure
        if error:
            activity = Activity.ERROR
            detail = error.words
        super().report(activity, detail, error)

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        if activity in AT_REST:
            self._is_answered = False
            self._is_cancelled = False
            self._failure = None
            self._asked_about = []
            self.memory.pop("plan", None)
        super().announce(activity, detail, error)

    def output(self, data: bytes) -> None:
        if self._runs_command:
            self._command = ComposerState.DRAFT  # it has not gone from the box for good
            return
        is_news = data or self.activity is None  # an adopted launch may print nothing
        if is_news and not (self.pane.emulator.in_frame or self.answering.locked()):
            self.follow_fallback_source()
        super().output(data)

    def read_screen(self) -> None:
        super().read_screen()
        self._note_vim_mode()
        if self.activity in AT_REST:
            self.note_mode(self.mode_shown())
            self._follow_conversation()
            self._follow_model()
            self._take_back_prompt()

    def findings(self) -> dict[str, str]:
        """It makes no status reports, so none are missed."""
        return {name: words for name, words in super().findings().items() if name != "status_reports"}

    # The prompt box.

    def keys(self, keys: bytes) -> None:
        pressed = [key for key in map(decode, TOKEN.findall(keys[:256])) if key.pressed]
        if pressed:
            self._is_cancelled = self._in_a_turn and pressed[-1] in _CANCELLING
        super().keys(keys)

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._takes_back_prompt = False  # what its box holds next is this message
        self._note_vim_mode()
        if self.memory.get("vim_mode") == "NORMAL":
            # In that mode it would submit the label of a long paste in the place of the text.
            self.memory["vim_mode"] = "INSERT"
            self.pane.writer.write(b"i")
        super().submit(prompt, as_command, taken)

    def _note_vim_mode(self) -> None:
        """Remember the mode, since a notice can take its place in the footer."""
        if (mode := screen.vim_mode(self.pane.emulator)) is not None:
            self.memory["vim_mode"] = mode

    async def interrupt(self, keys: tuple[bytes, ...], is_running: Callable[[], bool]) -> bool:
        self._takes_back_prompt = is_running() and self.read() is ComposerState.EMPTY
        return await super().interrupt(keys, is_running)

    def _take_back_prompt(self) -> None:
        """Empty the box of the prompt that it puts back there as its turn is interrupted."""
        if self._takes_back_prompt and self.pause.is_on:
            self.read_screen_soon()
        elif self._takes_back_prompt:
            self._takes_back_prompt = False
            if self.read() is ComposerState.DRAFT and not self.pane.has_draft:
                self.clear_leftover()

    def cursor(self) -> tuple[int, int]:
        return screen.cursor(self.pane.emulator)

    def is_box(self, top: int) -> bool:
        return super().is_box(top) and top > 0 and self.pane.emulator.text(top - 1, 0, 1) == "─"

    def is_blank(self, y: int) -> bool:
        """A theme can give a hint any look. Text behind the cursor is one if nobody has typed."""
        is_hint = self.pane.emulator.text(y, TEXT_COLUMN).startswith("  ")  # as its usual ones begin
        return is_hint or super().is_blank(y) or not self.pane.has_draft

    def is_one_line(self, y: int) -> bool:
        """Whether the box holds one line, or else a hint that has wrapped."""
        return self.pane.emulator.text(y + 1, 0, 1) == "─" or not self.pane.has_draft

    def mode_shown(self) -> str | None:
        return screen.approval_mode(self.pane.emulator) if self.read() is not ComposerState.ABSENT else None

    # Dialogs.

    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        return dialog.read_dialog(screen.rows(emulator))

    def read_form(self) -> Form | None:
        return forms.read_form(
            screen.rows(self.pane.emulator), self.questions, self.memory.get("plan"), self.cwd
        )

    async def answer(self, question: QuestionAsked, answer: Answer) -> bool:
        """Give the answer. It takes the Enter after a typed one twice, so go back to what it skips."""
        is_given = await super().answer(question, answer)
        if is_given and answer.text:
            keyboard = Keyboard(self.pane, lambda: forms.has_skipped(screen.rows(self.pane.emulator)))
            async with self.answering:
                with contextlib.suppress(DialogLost):
                    await keyboard.press(LEFT)
        return is_given

    def note_asking(self, event: HookPayload) -> None:
        if event.tool_name == "exit_plan_mode":
            self.memory["plan"] = event.text("plan")
        else:
            self.note_questions(event.tool_input)

    def shell_terms(self, event: HookPayload) -> ShellTerms | None:
        ignored = ("command", "description", "timeout", "directory")
        return shell_terms(event.tool_input, ignored=ignored, switches={"is_background": IN_BACKGROUND})

    def recogniser(self, event: HookPayload) -> Recognises | None:
        return dialog.recogniser(event)
