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
)
from tauwatch.runtime.providers.keyed import KeyedObserver
from tauwatch.runtime.providers.permission_text import permission_request
from tauwatch.runtime.terminal.emulator import Emulator, ProgramStatus

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop")
PICTURE = r"\.(?:png|jpe?g|gif|webp|bmp)"
TEXT_COLUMN = 2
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
    return any(
        not style.dim and not character.isspace() and not "\u2800" <= character <= "\u28ff"
        for text, style in emulator.runs(y, TEXT_COLUMN)
        for character in text
    )


class HookedObserver(KeyedObserver):
    marker: ClassVar[str]

    def __init__(self, scene: Scene) -> None:
        self._awaits_turn = self._is_unanswered = False
        # One for each prompt since it was last at rest.
        self._answers_due = int(scene.in_turn and not scene.is_answered)
        self.conversation_id = scene.conversation_id
        super().__init__(scene)

    def hook(self, payload: bytes) -> None:
        event = msgspec.json.decode(payload, type=Payload)
        if event.transcript_path:
            self.tell(Transcribed(event.transcript_path))
        match event.hook_event_name:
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
        super().submit(prompt, as_command, taken)

    def report(self, activity: Activity | None, detail: str) -> None:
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
        super().report(activity, detail)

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
