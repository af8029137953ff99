"""Follows Codex: by OSC 7501 and its hooks, and where those fail, by its window title and transcript."""

import contextlib
import os
import re
import time
from functools import partial

from tauwatch.runtime.providers.codex import calls, dialog, forms
from tauwatch.runtime.providers.codex.files import find_transcript, read_keys, thread_of
from tauwatch.runtime.providers.codex.modes import is_narrower, mode_of
from tauwatch.runtime.providers.codex.transcript import is_from_subagent, last_plan, last_turn, settings_since
from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    BackgroundJobs,
    ComposerState,
    DirectoryChanged,
    ModeChanged,
    ShellTerms,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.hook_payload import HookPayload
from tauwatch.runtime.providers.hooked import HookedObserver, has_typed_text
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.launch_choices import LaunchChoices
from tauwatch.runtime.providers.observer import ObserverContext
from tauwatch.runtime.providers.transcript import LastTurn, read_last_turn
from tauwatch.runtime.terminal.emulator import Emulator

_THREAD = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{15,}")
_AT_WORK = ("Working", "Thinking", "Waiting")
_JOBS = re.compile(r"\s*(\d+) background terminals? running")
_PLAN_DIALOG_WITHIN = 1.5
_TITLE_LAG = 1.0


class CodexObserver(HookedObserver):
    """Adds what is Codex's own: the thread in its title, switches in its transcript, and its plan dialog."""

    markers = "›»"  # the second at its highest effort
    asking_tools = ("request_user_input", "request_user_input_async")
    fallback_source = "window title"
    retry_notice = re.compile(r"\S (.*[Rr]econnecting\b.* \d+/\d+|Reconnecting\.\.\. waiting for network)")

    def __init__(self, context: ObserverContext) -> None:
        self._environment = context.environment
        self._folder = context.folder
        self._thread = ""  # the start of its id
        self._plan_may_come_until = 0.0
        self._launched_with = LaunchChoices.read(context.folder)
        self._settings_read: tuple[str, int] | None = None  # the transcript, and its size then
        super().__init__(context)
        self.memory.setdefault("launched_at", time.time())
        if self._launched_with.model:
            self.memory.setdefault("model", self._launched_with.model)

    def apply_hook(self, event: HookPayload) -> None:
        if event.cwd and not event.agent_id and event.hook_event_name in ("UserPromptSubmit", "Stop"):
            self.emit(DirectoryChanged(event.cwd))
        super().apply_hook(event)
        if event.hook_event_name in ("UserPromptSubmit", "Stop"):
            self._follow_settings()

    def _follow_settings(self) -> None:
        """Report a switch of model or of permissions, which only its transcript tells of."""
        path = self.memory.get("transcript", "")
        settings = []
        with contextlib.suppress(OSError):
            if (read := (path, os.path.getsize(path))) != self._settings_read:
                self._settings_read = read
                settings = settings_since(path, self.memory["launched_at"])
        if not settings or is_from_subagent(path):
            return
        if "mode" not in self.memory:
            first_mode = mode_of(settings[0]) or ""  # one that flags have set has no name
            self.memory["mode"] = first_mode
            if is_narrower(first_mode, self._launched_with.mode):  # chosen before it had a transcript
                self.emit(ModeChanged(first_mode))
        if "model" not in self.memory:
            self.note_model(settings[0].get("model"))
        self.note_mode(mode_of(settings[-1]))
        self.note_model(settings[-1].get("model"))

    def output(self, data: bytes) -> None:
        # No hook follows /new, /resume or /fork, but the title, which we set to the thread's id, changes.
        if (found := _THREAD.match(self.pane.emulator.title)) and found[0] != self._thread:
            was_known = bool(self._thread)
            self._thread = found[0]
            if (
                not (self.conversation_id or "").startswith(self._thread)
                and not self._find_thread()
                and was_known
            ):
                self.change_conversation(None)
        super().output(data)

    def _find_thread(self) -> bool:
        """Follow the title's thread, if it has a transcript.

        One that has had no prompt has none, and cannot be resumed.
        """
        if path := find_transcript(self._environment, self._thread):
            self.memory["transcript"] = path
            self.emit(Transcribed(path))
            self.change_conversation(thread_of(path))
        return path is not None

    @property
    def has_record(self) -> bool:
        return bool(self._thread or self.memory.get("transcript"))

    def last_turn(self) -> LastTurn | None:
        if self._thread not in self.memory.get("transcript", "") and not self._find_thread():
            return None
        return read_last_turn(self.memory.get("transcript"), last_turn)

    def fallback_activity(self) -> Activity | None:
        state = self.pane.emulator.title.rpartition("| ")[2]
        if state.startswith(_AT_WORK):
            return (
                Activity.BLOCKED
                if self.pane.emulator.cursor.hidden and self.shows_dialog
                else Activity.WORKING
            )
        if state != "Ready":
            return None
        has_just_begun = self.activity is Activity.WORKING and time.time() - self.began_at < _TITLE_LAG
        return Activity.WORKING if has_just_begun and not self.ending() else Activity.IDLE

    def read_screen(self) -> None:
        super().read_screen()
        if self.activity in AT_REST:
            self._follow_settings()
        if self.activity in AT_REST and self.read() is not ComposerState.ABSENT:
            emulator = self.pane.emulator
            rows = map(emulator.text, range(max(emulator.cursor.y - 4, 0), emulator.cursor.y))
            self.emit(BackgroundJobs(next((int(found[1]) for row in rows if (found := _JOBS.match(row))), 0)))

    def bindings(self) -> Keys:
        return read_keys(self._folder)

    def read(self) -> ComposerState:
        # Its menus mark their choice the same way, but hide the cursor.
        is_hidden = self.pane.emulator.cursor.hidden or time.monotonic() < self._plan_may_come_until
        return ComposerState.ABSENT if is_hidden else super().read()

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        """After a turn that proposes a plan, its prompt box shows for a moment before the dialog does."""
        if self.activity is Activity.WORKING and activity is Activity.DONE and self._is_in_plan_mode():
            self._plan_may_come_until = time.monotonic() + _PLAN_DIALOG_WITHIN
            self.later(_PLAN_DIALOG_WITHIN, lambda: self.output(b""))
        super().report(activity, detail, error)

    def _is_in_plan_mode(self) -> bool:
        emulator = self.pane.emulator
        return any("Plan mode" in emulator.text(y) for y in range(emulator.cursor.y, emulator.lines))

    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        return dialog.read_dialog(emulator.display)

    def note_asking(self, event: HookPayload) -> None:
        if event.tool_name == "request_user_input":
            self.note_questions(event.tool_input)
        elif event.hook_event_name == "PreToolUse":
            for question in forms.open_questions(event.tool_input):
                self.emit(question)

    def read_form(self) -> Form | None:
        plan = partial(last_plan, self.memory.get("transcript", ""))
        return forms.read_form(self.pane.emulator.display, self.questions, plan, self.cwd)

    def shell_terms(self, event: HookPayload) -> ShellTerms | None:
        return calls.terms_of(event, self.cwd)

    def recogniser(self, event: HookPayload) -> Recognises | None:
        return dialog.recogniser(event)

    def is_one_line(self, y: int) -> bool:
        emulator = self.pane.emulator
        return y + 1 >= emulator.lines or not has_typed_text(emulator, y + 1)
