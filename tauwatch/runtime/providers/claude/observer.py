"""Follows Claude Code by OSC 7501 and its hooks, and where those fail, by its session file and transcript."""

import asyncio
import re
import time

from tauwatch.runtime.providers.claude import dialog, forms, status_line
from tauwatch.runtime.providers.claude.files import Files
from tauwatch.runtime.providers.claude.transcript import last_turn
from tauwatch.runtime.providers.dialog_text import Recognises, ScreenDialog
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answer,
    BackgroundJobs,
    Cause,
    ComposerState,
    DirectoryChanged,
    ModelChanged,
    ShellTerms,
    Transcribed,
    TurnError,
)
from tauwatch.runtime.providers.forms import Form
from tauwatch.runtime.providers.hook_payload import HookPayload
from tauwatch.runtime.providers.hooked import HookedObserver, has_drawn_cursor
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.observer import ObserverContext
from tauwatch.runtime.providers.shell_terms import IN_BACKGROUND, shell_terms
from tauwatch.runtime.providers.transcript import LastTurn, read_last_turn
from tauwatch.runtime.terminal.emulator import Emulator

_WILL_CONTINUE = re.compile("Continuing (?:automatically|shortly)")
_STATUSES = {
    "idle": Activity.IDLE,
    "shell": Activity.IDLE,
    "busy": Activity.WORKING,
    "waiting": Activity.BLOCKED,
}
_MODES = {
    "manual mode": "default",
    "accept edits": "acceptEdits",
    "plan mode": "plan",
    "auto mode": "auto",
    "don't ask": "dontAsk",
    "bypass permissions": "bypassPermissions",
}
_MODE = re.compile(rf"  (?:-- \w+ -- )?(?:⏸|⏵⏵) ({'|'.join(_MODES)}) on\b")
_SWITCHES_BY_A_PERSON = ("command", "picker")  # it also reports a fallback, and a resume
_MENU_OPENS_WITHIN = 3  # seconds
_STASHED = re.compile(r"(?:  |· )draft stashed(?: ·|\s*$)")
_SCREEN_READER_PROMPT = "$"
_OWN_WORKTREES = "/.claude/worktrees/"  # it goes back into one by itself


class ClaudeObserver(HookedObserver):
    """Adds what is Claude Code's own: background jobs, its session file, stashed drafts and its footer."""

    markers = "❯>"  # the second where it doubts the terminal's Unicode
    asking_tools = ("AskUserQuestion", "ExitPlanMode")
    fallback_source = "session file"
    retry_notice = re.compile(r"\S (.*[Rr]etrying in .*)")

    def __init__(self, context: ObserverContext) -> None:
        self._files = Files(context.environment, context.cwd)
        # It reports working for as long as anything runs in the background.
        self._rests_under_jobs = bool(context.memory.get("rests_under_jobs"))
        self._limited_at = 0.0
        super().__init__(context)

    def hook(self, payload: bytes) -> None:
        if reading := status_line.gauges_in(payload):
            self.emit(reading)
        else:
            super().hook(payload)

    def apply_hook(self, event: HookPayload) -> None:
        if not event.agent_id:
            self.note_mode(event.permission_mode)
            if event.hook_event_name == "PostModelSwitch" and event.source in _SWITCHES_BY_A_PERSON:
                self.emit(ModelChanged(event.requested_model or "default"))
            if event.background_tasks is not None:
                self.memory["jobs"] = len(event.background_tasks)
                self.emit(BackgroundJobs(self.memory["jobs"]))
        super().apply_hook(event)
        self.read_screen_soon()

    # Background jobs.

    @property
    def _jobs(self) -> int:
        records = self.pane.emulator.statuses
        if "" not in records:
            return int(self.memory.get("jobs", 0))
        return sum(each.state not in AT_REST for key, each in records.items() if key)

    def _set_resting(self, is_resting: bool) -> None:
        self._rests_under_jobs = self.memory["rests_under_jobs"] = is_resting

    def hook_began_turn(self) -> None:
        self._accept_working()
        if self._rests_under_jobs:
            self._set_resting(False)
            self.report(Activity.WORKING, "")
        super().hook_began_turn()

    def begin_turn(self) -> None:
        self._limited_at = 0.0
        self._set_resting(False)
        super().begin_turn()

    def report(self, activity: Activity | None, detail: str, error: TurnError | None = None) -> None:
        if activity is Activity.ERROR and not self._is_replaying and classify(detail).cause is Cause.LIMIT:
            self._limited_at = time.monotonic()
        elif activity is Activity.WORKING and time.monotonic() - self._limited_at < _MENU_OPENS_WITHIN:
            self.later(_MENU_OPENS_WITHIN, self._accept_working)
            return
        if activity is Activity.WORKING and self._rests_under_jobs:
            if self.activity in AT_REST:
                return
            # A job's dialog has closed.
            activity = Activity.IDLE
            detail = ""
        elif activity in AT_REST and not self._jobs:
            self._set_resting(False)
        super().report(activity, detail, error)

    def _accept_working(self) -> None:
        """Stop doubting a report of work.

        After a limit it may report work while it opens its menu of options, which is no turn.
        """
        was_doubted = self._limited_at
        self._limited_at = 0.0
        root = self.pane.emulator.statuses.get("")
        if was_doubted and root and root.state == Activity.WORKING:
            self.status("", None)

    def _follow_jobs(self) -> None:
        session = self._files.session(self.pid)
        jobs = self._jobs
        is_shell_only = bool(
            session and session.status == "shell" and self._is_from_this_turn(session.status_updated_at)
        )
        if self.activity is Activity.WORKING and (jobs or is_shell_only) and not self.is_turn_ending:
            if (ending := self.ending()) or is_shell_only:
                self._set_resting(True)
                self.emit(BackgroundJobs(jobs))
                self.report(ending.activity if ending else Activity.IDLE, "")
                self.output(b"")
            else:
                self.read_screen_soon()  # its files trail its screen
        if self.activity in AT_REST:
            self.emit(BackgroundJobs(jobs))

    # Its own files.

    def _is_from_this_turn(self, milliseconds: float) -> bool:
        return milliseconds / 1000 >= self.began_at

    def fallback_activity(self) -> Activity | None:
        session = self._files.session(self.pid)
        activity = _STATUSES.get(session.status) if session else None
        if session and activity is Activity.IDLE and self.activity is Activity.WORKING:
            has_ended = self._is_from_this_turn(session.status_updated_at) or self.ending()
            return activity if has_ended else Activity.WORKING
        return activity

    @property
    def has_record(self) -> bool:
        return bool(self.memory.get("transcript") or self._files.session(self.pid))

    def last_turn(self) -> LastTurn | None:
        session = self._files.session(self.pid)
        if session and session.session_id not in self.memory.get("transcript", ""):
            if (path := self._files.transcript(session.session_id)) is None:
                return None
            self.memory["transcript"] = path
            self.emit(Transcribed(path))
        return read_last_turn(self.memory.get("transcript"), last_turn)

    def took_prompt(self, text: str) -> None:
        if self.memory.get("recorded_prompt") and (session := self._files.session(self.pid)):
            self.change_conversation(session.session_id)
        super().took_prompt(text)

    def bindings(self) -> Keys:
        return self._files.keys()

    def read_screen(self) -> None:
        self._follow_stash()
        super().read_screen()
        self._follow_jobs()
        if self.activity in AT_REST:
            self.note_mode(self.mode_shown())
            if (session := self._files.session(self.pid)) and _OWN_WORKTREES not in session.cwd:
                self.emit(DirectoryChanged(session.cwd))

    # Its screen.

    def mode_shown(self) -> str | None:
        return next((_MODES[found[1]] for row in self._footer() if (found := _MODE.match(row))), None)

    def _footer(self) -> list[str]:
        emulator = self.pane.emulator
        return [emulator.text(y) for y in range(emulator.cursor.y + 1, emulator.lines)]

    @property
    def _shows_stash(self) -> bool:
        emulator = self.pane.emulator
        rows = [emulator.text(max(emulator.cursor.y - 2, 0)), *self._footer()]
        return any(_STASHED.search(row, emulator.columns // 2) for row in rows)

    def _follow_stash(self) -> None:
        """Count a stashed draft as a draft.

        It comes back by itself after the next prompt, and is still a person's text.
        """
        if self._shows_stash:
            self.memory["has_stash"] = True
        if self.memory.get("has_stash"):
            self.pane.has_draft = True
            if self.activity in AT_REST and self.read() is ComposerState.EMPTY:
                del self.memory["has_stash"]
                self.pane.has_draft = False

    def output(self, data: bytes) -> None:
        if self.activity in AT_REST and not self.pane.emulator.in_frame:
            self._follow_stash()
        super().output(data)

    def read(self) -> ComposerState:
        emulator = self.pane.emulator
        x = emulator.cursor.x
        y = emulator.cursor.y
        row = emulator.text(y).rstrip()
        if (
            row[:2].rstrip() == _SCREEN_READER_PROMPT
            and not emulator.cursor.hidden
            and not self.pane.in_line_mode
        ):
            is_empty = row == _SCREEN_READER_PROMPT and x <= 3 and not "".join(self._footer()).strip()
            return ComposerState.EMPTY if is_empty else ComposerState.DRAFT
        composer = super().read()
        return ComposerState.DRAFT if composer is ComposerState.EMPTY and self._shows_stash else composer

    def is_box(self, top: int) -> bool:
        emulator = self.pane.emulator
        is_under_a_rule = top > 0 and "─" in emulator.text(top - 1)  # a long name leaves only its end
        return super().is_box(top) and (is_under_a_rule or emulator.text(top, 0, 1) != ">")

    def is_blank(self, y: int) -> bool:
        """A theme can give a hint any look. Text behind the cursor is one if nobody has typed."""
        return super().is_blank(y) or (has_drawn_cursor(self.pane.emulator, y) and not self.pane.has_draft)

    def is_one_line(self, y: int) -> bool:
        emulator = self.pane.emulator
        return y + 1 >= emulator.lines or emulator.text(y + 1, 0, 1) == "─"

    @property
    def will_continue(self) -> bool:
        return any(map(_WILL_CONTINUE.search, self._footer()))

    async def retry_now(self) -> None:
        """Close the dialog in which it asks what to do, as it does if it is set not to go on by itself."""
        await asyncio.sleep(max(self.decision_delay, 0))
        if (form := self.read_form()) and forms.WAIT in form.question.choices:
            await self.answer(form.question, Answer((forms.WAIT,)))

    def read_dialog(self, emulator: Emulator) -> ScreenDialog | None:
        return dialog.read_dialog(emulator.display)

    def note_asking(self, event: HookPayload) -> None:
        if event.tool_name == "ExitPlanMode":
            self.memory["plan"] = event.text("plan")
        else:
            self.note_questions(event.tool_input)

    def read_form(self) -> Form | None:
        return forms.read_form(self.pane.emulator.display, self.questions, self.memory.get("plan"), self.cwd)

    def shell_terms(self, event: HookPayload) -> ShellTerms | None:
        return shell_terms(
            event.tool_input,
            ignored=("command", "description", "timeout"),
            switches={"run_in_background": IN_BACKGROUND},
            leaves_sandbox="dangerouslyDisableSandbox",
        )

    def recogniser(self, event: HookPayload) -> Recognises | None:
        return dialog.recogniser(event)
