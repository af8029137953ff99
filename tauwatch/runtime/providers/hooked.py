"""The observer that Claude Code, Codex and Qwen Code share, as their hooks and prompt boxes are alike."""

import re
from abc import abstractmethod
from enum import Enum, auto
from typing import ClassVar

import msgspec

from tauwatch.runtime.providers.assistant import FROM_SUBAGENT
from tauwatch.runtime.providers.dialog_text import Recognises
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    ComposerState,
    ConversationChanged,
    ShellTerms,
    ToolChanged,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.hook_payload import HookPayload
from tauwatch.runtime.providers.keyed import KeyedObserver
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.providers.program_status import StatusObserver
from tauwatch.runtime.terminal.emulator import Emulator, ProgramStatus
from tauwatch.runtime.terminal.emulator.style import Style

TEXT_COLUMN = 2
_GREYS = (8, *range(239, 250))
_GREY_LEVELS = range(80, 180)
_UNANSWERED = "it gave no answer; a hook of yours may have blocked the prompt"


class _Asker(Enum):
    USER = auto()  # a person, or a message
    ITSELF = auto()  # at the end of a job in the background


def _is_faint(style: Style) -> bool:
    colour = style.foreground
    if isinstance(colour, tuple):
        return style.dim or (min(colour) == max(colour) and colour[0] in _GREY_LEVELS)
    return style.dim or colour in _GREYS


def has_typed_text(emulator: Emulator, y: int) -> bool:
    """Whether row `y` of the prompt box holds a draft.

    Placeholders are dim or grey, and Codex animates braille dots: neither is a draft.
    """
    runs = list(emulator.runs(y, TEXT_COLUMN))
    if has_drawn_cursor(emulator, y) and runs[1:] and _is_faint(runs[1][1]) and runs[1][0].strip():
        del runs[0]  # which is on a placeholder's first letter
    return any(
        not _is_faint(style) and not character.isspace() and not "\u2800" <= character <= "\u28ff"
        for text, style in runs
        for character in text
    )


def has_drawn_cursor(emulator: Emulator, y: int) -> bool:
    """Whether the CLI has drawn a cursor of its own at the start of the box, on row `y`."""
    return any(len(text) == 1 and style.reverse for text, style in list(emulator.runs(y, TEXT_COLUMN))[:1])


class HookedObserver(KeyedObserver):
    """An observer that takes prompts, tools and answers from hooks, and the activity from OSC 7501.

    Where there are no such reports, the activity comes from a source that each CLI names.
    """

    markers: ClassVar[str]  # each can stand before its prompt
    asking_tools: ClassVar[tuple[str, ...]]  # those that put a question or a plan to the user
    fallback_source: ClassVar[str]  # of its activity, by name

    def __init__(self, context: ObserverContext) -> None:
        self._awaits_turn = False
        self._is_unanswered = False
        # Who gave each unanswered prompt since it was last at rest, and who got the last answer.
        self._answers_due = [_Asker.USER] if context.in_turn and not context.is_answered else []
        self._last_answered: _Asker | None = None
        self.conversation_id = context.conversation_id
        self._is_left_alone = True  # nobody can have opened a menu since it was last at work
        self._is_covered = False  # by a dialog that it does not report
        self._has_reports = False  # by OSC 7501, of this turn
        super().__init__(context)
        self.read_screen_soon()

    # Hooks.

    def hook(self, payload: bytes) -> None:
        event = msgspec.json.decode(payload, type=HookPayload)
        if event.transcript_path:
            self.emit(Transcribed(event.transcript_path))
            if not event.agent_id:
                self.memory["transcript"] = event.transcript_path
        self.apply_hook(event)

    def apply_hook(self, event: HookPayload) -> None:
        match event.hook_event_name:
            case "PreToolUse" | "PermissionRequest" if event.tool_name in self.asking_tools:
                self.note_asking(event)
                if event.hook_event_name == "PreToolUse" and not event.agent_id:
                    self.emit(ToolChanged(event.tool_name))
                self.output(b"")
            case "PermissionRequest":
                terms = self.shell_terms(event) if event.tool_name == "Bash" else None
                request = permission_request(event.tool_name, event.tool_input, event.cwd, terms)
                self.permissions.asked(request, self.recogniser(event), is_from_subagent=bool(event.agent_id))
            case _ if event.agent_id:
                pass
            case "SessionStart" if event.source == "clear":
                self.change_conversation(None)  # resuming one that has no prompt yet fails
            case "SessionStart" if event.source != "startup":
                self.change_conversation(event.session_id)
            case "UserPromptSubmit" if event.prompt.startswith(FROM_SUBAGENT):
                self.hook_began_turn()
                self._answers_due.append(_Asker.ITSELF)
            case "UserPromptSubmit":
                self.change_conversation(event.session_id)
                self.hook_began_turn()
                self.hook_took_prompt(event.prompt)
            case "PreToolUse":
                self.emit(ToolChanged(event.tool_name))
            case "PostToolUse":
                self.emit(ToolChanged(None))
            case "Stop":
                self.gave_answer(
                    event.last_assistant_message, event.stop_hook_active or not self._answers_due
                )

    def hook_began_turn(self) -> None:
        if self.activity in (*AT_REST, None) and self.fallback_activity():
            self.begin_turn()

    def change_conversation(self, conversation_id: str | None) -> None:
        self.conversation_id = conversation_id
        self.emit(ConversationChanged(conversation_id))

    def took_prompt(self, text: str) -> None:
        self._awaits_turn = False
        self._is_unanswered = True
        self._answers_due.append(_Asker.USER)
        super().took_prompt(text)

    def gave_answer(self, text: str | None, is_revised: bool = False) -> None:
        self._awaits_turn = False
        self._is_unanswered = False
        # A message that was typed as a turn of its own began is answered only after that turn.
        follows_own_turn = self._last_answered is _Asker.ITSELF
        if self._answers_due and not is_revised:
            self._last_answered = self._answers_due.pop(0)
        super().gave_answer(text, is_revised or follows_own_turn)

    def recall(self, status: ProgramStatus) -> None:
        self.report(Activity(status.state), status.message)

    def opens_turn(self, payload: bytes) -> bool:
        return re.search(rb'"hook_event_name"\s*:\s*"UserPromptSubmit"', payload) is not None

    # Activity.

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        self._has_reports = "" in self.pane.emulator.statuses
        self.source = StatusObserver.source
        super().status(record_id, status)

    def begin_turn(self) -> None:
        self._has_reports = False
        self.source = self.fallback_source
        super().begin_turn()

    def follow_fallback_source(self) -> None:
        if self._has_reports or self._is_covered or self.is_turn_ending:
            return
        activity = self.fallback_activity()
        if activity in AT_REST and self.activity in (Activity.WORKING, Activity.BLOCKED):
            # It does not say how the turn ended. Its record has the cause of a failure.
            activity = Activity.ERROR if self._is_unanswered and not self.was_touched else activity
        if (
            activity
            and activity is not self.activity
            and not (activity in AT_REST and self.activity in AT_REST)
        ):
            self.source = self.fallback_source
            self.report(activity, "needs you" if activity is Activity.BLOCKED else "")
            self.output(b"")
        if activity and self.activity not in AT_REST:
            self.read_screen_soon()

    def read_screen(self) -> None:
        self.follow_fallback_source()
        # Some dialogs come up while it reports rest, or nothing at all.
        if self._is_covered or self.activity in (*AT_REST, None):
            is_covered = self.read() is ComposerState.ABSENT and self._shows_own_dialog()
            if is_covered and not self._is_covered:
                self.report(Activity.BLOCKED, "shows a dialog")
                self._is_covered = True
            elif self._is_covered and not is_covered:
                self._is_covered = False
                self.status("", None)
                self.output(b"")
        super().read_screen()

    def _shows_own_dialog(self) -> bool:
        if not self.shows_dialog:
            return False
        return self._is_left_alone or self._is_covered or self.read_form() is not None

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        if self._is_covered and activity in (*AT_REST, None):
            return  # it is reported again once the dialog has gone
        self._is_covered = False
        self._is_left_alone |= activity is Activity.WORKING
        super().report(activity, detail, error)

    def caught_up(self) -> None:
        if any(each.state == Activity.BLOCKED for each in self.pane.emulator.statuses.values()):
            self.status("", None)
        super().caught_up()

    def announce(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        if activity in AT_REST:
            self._answers_due.clear()
            self._last_answered = None
        if activity is Activity.WORKING and self._awaits_turn:
            # A hook that blocks the prompt can end the turn before ours has reported the prompt.
            self._awaits_turn = False
            self._is_unanswered = True
        elif activity in AT_REST and self._is_unanswered:
            self._is_unanswered = False
            self.pause.start()  # Claude Code may yet put the prompt back in its box
            is_explained = activity is Activity.ERROR and (detail or self._has_reports)
            if not (is_explained or (self.was_touched and activity is not Activity.ERROR)):  # or interrupted
                activity = Activity.ERROR
                detail = _UNANSWERED
        super().announce(activity, detail, error)

    def findings(self) -> dict[str, str]:
        is_silent = self.activity and "" not in self.pane.emulator.statuses
        silence = {"status_reports": f"none by OSC 7501, so its {self.fallback_source} serves"}
        return super().findings() | (silence if is_silent else {})

    # The prompt box.

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._awaits_turn = not as_command
        self._is_unanswered = False
        self._is_left_alone = False
        super().submit(prompt, as_command, taken)

    def keys(self, keys: bytes) -> None:
        self._is_left_alone = False
        super().keys(keys)

    def cursor(self) -> tuple[int, int]:
        """The column and the row where keys go."""
        return self.pane.emulator.cursor.x, self.pane.emulator.cursor.y

    def read(self) -> ComposerState:
        emulator = self.pane.emulator
        x, y = self.cursor()
        top = y
        while top > 0 and emulator.text(top, 0, TEXT_COLUMN).isspace():
            top -= 1
        if x < TEXT_COLUMN or not self.is_box(top):
            return ComposerState.ABSENT
        is_empty = (x, y) == (TEXT_COLUMN, top) and self.is_blank(y) and self.is_one_line(y)
        return ComposerState.EMPTY if is_empty else ComposerState.DRAFT

    def is_box(self, top: int) -> bool:
        return self.pane.emulator.text(top, 0, 1) in list(self.markers)

    def is_blank(self, y: int) -> bool:
        return not has_typed_text(self.pane.emulator, y)

    @abstractmethod
    def is_one_line(self, y: int) -> bool:
        """Whether the box that starts on row `y` also ends there."""

    @abstractmethod
    def fallback_activity(self) -> Activity | None:
        """What a source other than OSC 7501 says that it is doing."""

    @abstractmethod
    def note_asking(self, event: HookPayload) -> None:
        """Note a call of one of `asking_tools`."""

    @abstractmethod
    def shell_terms(self, event: HookPayload) -> ShellTerms | None:
        """The terms of the command in this permission request, if they can be told for sure."""

    @abstractmethod
    def recogniser(self, event: HookPayload) -> Recognises | None:
        """A test that tells the dialog for this permission request from any other."""
