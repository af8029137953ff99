"""What Claude Code and Codex share: the same hooks, and a prompt box behind a marker."""

import re
from abc import abstractmethod
from typing import Any, ClassVar

import msgspec

from tauwatch.runtime.providers.assistant import FROM_SUBAGENT
from tauwatch.runtime.providers.base import Scene, Taken
from tauwatch.runtime.providers.dialog_text import Recognises
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answered,
    Composer,
    ConversationChanged,
    PromptTaken,
    ToolChanged,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.keyed import KeyedObserver
from tauwatch.runtime.providers.menu import read_menu
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.providers.records.base import RecordedError
from tauwatch.runtime.terminal.emulator import Emulator, ProgramStatus

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop")
PICTURE = r"\.(?:png|jpe?g|gif|webp|bmp)"
TEXT_COLUMN = 2
_LOOK_EVERY, _LOOKS_FOR_A_CAUSE = 0.1, 30
_UNANSWERED = "it gave no answer; a hook of yours may have blocked the prompt"


class Payload(msgspec.Struct, frozen=True):
    hook_event_name: str
    session_id: str | None = None
    agent_id: str | None = None  # a subagent's
    source: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    prompt: str = ""
    last_assistant_message: str | None = None
    stop_hook_active: bool = False
    tool_name: str = "a tool"
    tool_input: Any = None

    def text(self, field: str) -> str:
        """One of the tool's arguments."""
        return str(self.tool_input.get(field) or "") if isinstance(self.tool_input, dict) else ""


def has_typed_text(emulator: Emulator, y: int) -> bool:
    """Placeholders are dim, and Codex animates braille dots: neither is a draft."""
    runs = list(emulator.runs(y, TEXT_COLUMN))
    match runs:
        case [(letter, cursor), (rest, style), *_] if (
            len(letter) == 1 and cursor.reverse and style.dim and rest.strip()
        ):
            del runs[0]  # a drawn cursor, on a placeholder's first letter
    return any(
        not style.dim and not character.isspace() and not "\u2800" <= character <= "\u28ff"
        for text, style in runs
        for character in text
    )


class HookedObserver(KeyedObserver):
    marker: ClassVar[str]
    asking_tools: ClassVar[tuple[str, ...]]  # those that put a question or a plan to the user

    def __init__(self, scene: Scene) -> None:
        self._awaits_turn = self._is_unanswered = False
        # One for each prompt since it was last at rest.
        self._answers_due = int(scene.in_turn and not scene.is_answered)
        self.conversation_id = scene.conversation_id
        self._is_left_alone = True  # nobody can have opened a menu since it was last at work
        self._is_covered = False  # by a dialog that it does not report
        self._is_adopted_in_turn = scene.in_turn
        self._unexplained: str | None = None  # the words of an error whose report is held back
        super().__init__(scene)

    def hook(self, payload: bytes) -> None:
        event = msgspec.json.decode(payload, type=Payload)
        if event.transcript_path:
            self.tell(Transcribed(event.transcript_path))
            if not event.agent_id:
                self.memory["transcript"] = event.transcript_path
        match event.hook_event_name:
            case "PreToolUse" | "PermissionRequest" if event.tool_name in self.asking_tools:
                self.note_asking(event)
                if event.hook_event_name == "PreToolUse" and not event.agent_id:
                    self.tell(ToolChanged(event.tool_name))
                self.output(b"")
            case "PermissionRequest":
                request = permission_request(event.tool_name, event.tool_input, event.cwd)
                self.permissions.asked(request, self.recogniser(event))
            case _ if event.agent_id:
                pass
            case "SessionStart" if event.source == "resume":
                self.tell(ConversationChanged(event.session_id))
            case "SessionStart" if event.source == "clear":
                self.tell(ConversationChanged(None))  # resuming one that has no prompt yet fails
            case "UserPromptSubmit" if event.prompt.startswith(FROM_SUBAGENT) and not self._awaits_turn:
                pass  # the same turn goes on, now that the subagent has finished
            case "UserPromptSubmit":
                self._awaits_turn, self._is_unanswered = False, True
                self._answers_due += 1
                self.conversation_id = event.session_id
                self.tell(ConversationChanged(event.session_id))
                self.tell(PromptTaken(event.prompt))
            case "PreToolUse":
                self.tell(ToolChanged(event.tool_name))
            case "PostToolUse":
                self.tell(ToolChanged(None))
            case "Stop":
                self._awaits_turn = self._is_unanswered = False
                is_revised = event.stop_hook_active or not self._answers_due
                self._answers_due -= not is_revised
                self.tell(Answered(event.last_assistant_message, is_revised))

    def recall(self, status: ProgramStatus) -> None:
        self.report(Activity(status.state), status.message)

    def opens_turn(self, payload: bytes) -> bool:
        return re.search(rb'"hook_event_name"\s*:\s*"UserPromptSubmit"', payload) is not None

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._awaits_turn, self._is_unanswered = not as_command, False
        self._is_left_alone = False
        super().submit(prompt, as_command, taken)

    def keys(self, keys: bytes) -> None:
        self._is_left_alone = False
        super().keys(keys)

    def glance(self) -> None:
        """Some dialogs come up while it reports rest, or nothing at all."""
        if self._is_covered or self.activity in (*AT_REST, None):
            is_covered = self.read() is Composer.ABSENT and self._shows_dialog()
            if is_covered and not self._is_covered:
                self.report(Activity.BLOCKED, "shows a dialog")
                self._is_covered = True
            elif self._is_covered and not is_covered:
                self._is_covered = False
                self.status("", None)
                self.output(b"")
        super().glance()

    def _shows_dialog(self) -> bool:
        menu = read_menu(self.pane.emulator.display)
        if menu is None or menu.current is None or len(menu.rows) < 2:
            return False
        return self._is_left_alone or self._is_covered or self.read_form() is not None

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        """An error waits for the transcript, which alone has its cause, and trails the report."""
        if self._is_covered and activity in (*AT_REST, None):
            return  # it is told again once the dialog has gone
        self._is_covered = False
        self._is_left_alone |= activity is Activity.WORKING
        if self._unexplained is not None:
            if activity is Activity.BLOCKED:
                return  # by a dialog about the error, which is reported after it
            self._explain(looks_left=0)
        was_in_turn = self.activity not in AT_REST and (self.activity or self._is_adopted_in_turn)
        if activity is Activity.ERROR and was_in_turn and self.memory.get("transcript"):
            self._unexplained = detail
            self._explain(_LOOKS_FOR_A_CAUSE)
        else:
            self._report(activity, detail, error)

    def _explain(self, looks_left: int) -> None:
        if (detail := self._unexplained) is None:
            return
        found = self.last_error(self.memory["transcript"])
        if found and found.id != self.memory.get("error"):
            self.memory["error"] = found.id
            self._unexplained = None
            self._report(Activity.ERROR, detail or found.error.words, found.error)
        elif looks_left:
            self.later(_LOOK_EVERY, lambda: self._explain(looks_left - 1))
            return
        else:
            self._unexplained = None
            self._report(Activity.ERROR, detail, None)
        self.later(0, self._catch_up)

    def _catch_up(self) -> None:
        if any(each.state == Activity.BLOCKED for each in self.pane.emulator.statuses.values()):
            self.status("", None)
        self.output(b"")

    def _report(self, activity: Activity | None, detail: str, error: TurnError | None) -> None:
        if activity in AT_REST:
            self._answers_due = 0
        if activity is Activity.WORKING and self._awaits_turn:
            # A hook that blocks the prompt can end the turn before ours has reported the prompt.
            self._awaits_turn, self._is_unanswered = False, True
        elif activity in AT_REST and self._is_unanswered:
            self._is_unanswered = False
            self.pause.start()  # Claude Code may yet put the prompt back in its box
            if activity is not Activity.ERROR and not self.was_touched:  # so nobody interrupted it
                activity, detail = Activity.ERROR, _UNANSWERED
        super().report(activity, detail, error)

    @abstractmethod
    def note_asking(self, event: Payload) -> None:
        """A call of one of `asking_tools`."""

    @abstractmethod
    def last_error(self, transcript: str) -> RecordedError | None:
        """The error in which the transcript's last turn ended, if it did."""

    @abstractmethod
    def recogniser(self, event: Payload) -> Recognises | None:
        """What tells the dialog for this permission request from any other."""

    @abstractmethod
    def is_one_line(self, y: int) -> bool:
        """Whether the box that starts on row `y` also ends there."""

    def read(self) -> Composer:
        emulator = self.pane.emulator
        x, y = emulator.cursor.x, emulator.cursor.y
        top = y
        while top > 0 and emulator.text(top, 0, TEXT_COLUMN).isspace():
            top -= 1
        if x < TEXT_COLUMN or emulator.text(top, 0, 1) != self.marker:
            return Composer.ABSENT
        empty = (x, y) == (TEXT_COLUMN, top) and not has_typed_text(emulator, y) and self.is_one_line(y)
        return Composer.EMPTY if empty else Composer.DRAFT
