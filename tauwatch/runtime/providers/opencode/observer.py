"""Follows OpenCode by the reports of tauwatch's plugin, and without those, by its screen and database."""

import contextlib
import json
import os
import time

import msgspec
from msgspec.structs import replace

from tauwatch.runtime.providers import keybindings
from tauwatch.runtime.providers.evidence import (
    AT_REST,
    Activity,
    Answer,
    ComposerState,
    ConversationChanged,
    PermissionAsked,
    QuestionAsked,
    Stalled,
    ToolChanged,
    Topic,
    TurnError,
)
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.launch_choices import LaunchChoices
from tauwatch.runtime.providers.menu import lines_of
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.providers.opencode import screen
from tauwatch.runtime.providers.opencode.additions import DECISION_FILE
from tauwatch.runtime.providers.opencode.database import database_path, last_turns
from tauwatch.runtime.providers.opencode.dialog import ReportedDialog
from tauwatch.runtime.providers.opencode.messages import (
    BRIEF_WAIT,
    Box,
    PluginNote,
    PluginReport,
    PromptNote,
    Recorded,
    ReplyNote,
    StateNote,
    UsageNote,
)
from tauwatch.runtime.providers.recorded import RecordedObserver
from tauwatch.runtime.providers.transcript import LastTurn
from tauwatch.runtime.terminal.emulator import ProgramStatus

INTERRUPT_KEYS = (b"\x1b[27u",) * 2  # Escape twice; two bare ones that it read together would be Alt+Esc
_FINDS_WITHIN = 5.0
_ASK_AGAIN_IN = 0.05
_LOADS_WITHIN = 8
_RIVALS_SHOW_WITHIN = 1.5
_NO_PLUGIN = "has not reported, so its screen serves; --pure, --mini and older versions do not load it"
_COMPLETES_WITHIN = 0.3


_BOX_WORDS = {
    Box.EMPTY: "empty",
    Box.DRAFT: "holds a draft",
    Box.COMPLETING: "offers completions",
    Box.SHELL: "in shell mode",
    Box.CHORD: "waits for the key after the leader",
    Box.LOADING: "waits for its conversation to load",
    Box.ABSENT: "not in focus",
}


class OpenCodeObserver(RecordedObserver):
    """Turns the plugin's messages into evidence, and answers dialogs through a file that the plugin reads."""

    source = "plugin"

    def __init__(self, context: ObserverContext) -> None:
        self._state = StateNote()
        self._has_sent = False  # the last message
        self._ended_stall: TurnError | None = None
        self._cwd = context.cwd
        self._database = database_path(context.environment)
        self._shown_since: float | None = None  # its prompt box
        self._decision = context.folder / DECISION_FILE
        self._reports_by = time.monotonic() + _FINDS_WITHIN
        self._version: str | None = None
        self._conversation: str | None = None  # as last shown, so that a resume that fails changes nothing
        self._is_choosing = False  # a command is on its way, and may be picked from the completions
        super().__init__(context)
        if mode := LaunchChoices.read(context.folder).mode:
            self.memory.setdefault("mode", mode)

    def status(self, record_id: str, status: ProgramStatus | None) -> None:
        """Ignore the report. Version 1 makes none, and version 2's would overtake the plugin's answer."""

    def hook(self, payload: bytes) -> None:
        report = msgspec.json.decode(payload, type=PluginReport)
        if not self._is_on_the_terminal(report.pid):
            return
        self._version = report.version
        self.needs_separate_enter = report.pastes_late
        for raw in report.entries:
            with contextlib.suppress(msgspec.ValidationError):  # which must not cost the notes
                for entry in filter(None, msgspec.structs.astuple(msgspec.json.decode(raw, type=Recorded))):
                    self.emit(entry)
        for note in self._new_notes(report):
            match note:
                case PromptNote(text, agent, model):
                    self.note_mode(agent)
                    self.note_model(model)
                    self._is_choosing = False
                    self._has_sent = True
                    self.hook_took_prompt(text)
                case ReplyNote(text):
                    self.gave_answer(text)
                case UsageNote(call):
                    self.emit(call)
                case StateNote():
                    self._apply_state(note)

    def _new_notes(self, report: PluginReport) -> list[PluginNote]:
        """The notes that have not been applied yet.

        They are led by the state that they follow from, which an earlier session took with it.
        """
        last = self.memory.get("note", 0)
        known = sum(number <= last for number in report.numbers)
        self.memory["note"] = max([last, *report.numbers])
        return [
            *[note for note in report.notes[:known] if isinstance(note, StateNote)][-1:],
            *report.notes[known:],
        ]

    def _is_on_the_terminal(self, pid: int) -> bool:
        """Whether a report is from this launch.

        An OpenCode that the agent starts needs another terminal, and so another process session.
        """
        try:
            return os.getsid(pid) == self.pid
        except OSError:
            return False

    def _apply_state(self, state: StateNote) -> None:
        before = self._state
        self._state = state
        self.source = "plugin" if state.activity else self.source
        if state.activity and state.conversation != self._conversation:  # it also reports as it quits
            self._conversation = state.conversation
            self.emit(ConversationChanged(state.conversation))
        # After the first prompt, the conversation opens with a prompt box of its own.
        if state.dialog or (self._has_sent and state.conversation and state.box is Box.EMPTY):
            self.would_lose_keys = False
        if state.dialog:
            if state.dialog != before.dialog:
                self.report(Activity.BLOCKED, state.dialog.request.summary)
                self._emit_dialog(state.dialog)
        elif state.activity and state.activity is not self.activity:
            self._report_activity(state)
        if state.retry != before.retry:
            self.emit(Stalled(state.retry.error if state.retry else None))
        if state.gauges and state.gauges != before.gauges:
            self.emit(state.gauges)
        if state.tool != before.tool:
            self.emit(ToolChanged(state.tool))
        if self._is_choosing and before.box is Box.COMPLETING and state.box is not Box.COMPLETING:
            self._is_choosing = False
            if state.box is Box.DRAFT and not self.was_touched and self.activity is not Activity.BLOCKED:
                # Choosing a command that takes arguments only completes its name.
                self.pane.writer.write(self.submit_key)
        self.output(b"")

    def _report_activity(self, state: StateNote) -> None:
        stall = self._ended_stall
        self._ended_stall = None
        if stall and state.activity is Activity.IDLE:
            self.report(Activity.ERROR, stall.words, replace(stall, is_stopped_to_retry=True))
        elif state.activity is Activity.ERROR:
            self.report(state.activity, state.detail, state.error)
        else:
            self.report(state.activity, state.detail)

    async def retry_now(self) -> None:
        """End the turn, and report it as one to continue, since nothing shortens OpenCode's wait."""
        retry = self._state.retry
        if retry and retry.at - time.time() > BRIEF_WAIT and self._state.box in (Box.EMPTY, Box.DRAFT):
            self._ended_stall = retry.error
            self.pane.writer.write(b"".join(self.interrupt_keys(INTERRUPT_KEYS)))

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        self._is_choosing = as_command
        self.would_lose_keys = not as_command
        self._has_sent = False
        self.memory["typed"] = prompt.strip()
        super().submit(prompt, as_command, taken)

    @property
    def decision_delay(self) -> float:
        """A moment's delay for an adopted one, while its plugin has yet to find the session."""
        return _ASK_AGAIN_IN if self._version is None and time.monotonic() < self._reports_by else 0

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        if self._state.dialog is None or self._state.dialog.id != request.key:
            return False
        self._decision.write_text(
            json.dumps({"requestID": request.key, "reply": "once" if allow else "reject"})
        )
        self.was_touched = True
        return True

    def _answers_so_far(self, dialog: ReportedDialog) -> list[list[str]]:
        """The answers that are kept back, since it takes those to all of a dialog's questions at once."""
        return list(self.memory.get("answers", {}).get(dialog.id, []))

    def _emit_dialog(self, dialog: ReportedDialog) -> None:
        if not dialog.questions:
            self.emit(dialog.request)
        elif (index := len(self._answers_so_far(dialog))) < len(dialog.questions):
            self.emit(dialog.asked(index, self._cwd))

    async def answer(self, question: QuestionAsked, answer: Answer) -> bool:
        if (dialog := self._state.dialog) is None:
            return False
        answers = self._answers_so_far(dialog)
        if question.key != f"{dialog.id} {len(answers)}":
            return False
        answers.append(dialog.labels(len(answers), question, answer))
        self.memory["answers"] = {dialog.id: answers}
        self.was_touched = True
        if len(answers) == len(dialog.questions):
            self._decision.write_text(json.dumps({"requestID": dialog.id, "answers": answers}))
        else:
            self.later(0, lambda: self._emit_dialog(dialog) if self._state.dialog == dialog else None)
        return True

    def enter(self, taken: Taken) -> None:
        """Submit the text.

        Enter picks a command from its completions, whichever key the user submits with.
        """

        def enter_late() -> None:
            if self.activity is not Activity.BLOCKED and not self.was_touched:
                is_completing = self._state.box is Box.COMPLETING
                self.pane.writer.write(Keys().submit if is_completing else self.submit_key, taken)

        if self.submit_key == Keys().submit:
            super().enter(taken)
        else:
            self.later(_COMPLETES_WITHIN, enter_late)

    def give_up(self) -> None:
        self._is_choosing = False
        self.would_lose_keys = False
        super().give_up()

    def read(self) -> ComposerState:
        state = self._state
        cursor = self.pane.emulator.cursor
        if state.activity is None:
            return screen.prompt_box(self.pane.emulator)
        if state.box in (Box.ABSENT, Box.LOADING) or cursor.hidden:
            return ComposerState.ABSENT
        # A report trails its frame, so a cursor that has moved since means that it is out of date.
        is_empty = state.box is Box.EMPTY and state.cursor == (cursor.x, cursor.y)
        return ComposerState.EMPTY if is_empty else ComposerState.DRAFT

    @property
    def shows_dialog(self) -> bool:
        return self.read() is ComposerState.ABSENT and "esc" in "".join(self.pane.emulator.display).split()

    def bindings(self) -> Keys:
        names = self._state.keys
        usual = Keys()
        submit = keybindings.choose(names.get("submit", ()), usual.submit)
        return Keys(submit, keybindings.choose(names.get("interrupt", ()), usual.interrupt))

    # Without the plugin.

    def read_screen(self) -> None:
        if self._state.activity is None and not self.is_turn_ending:
            self._follow_screen()
        super().read_screen()

    def _follow_screen(self) -> None:
        shown = screen.activity(self.pane.emulator)
        if shown is None:
            return None
        self._shown_since = self._shown_since or time.monotonic()
        if self._version is None and time.monotonic() - self._shown_since < _LOADS_WITHIN:
            return self.read_screen_soon()
        if shown is Activity.IDLE and self.activity is Activity.WORKING and not self.ending():
            # Its screen is at rest for a moment while it opens the first prompt's conversation.
            shown = (
                shown if self.was_touched or time.time() - self.began_at > _LOADS_WITHIN else Activity.WORKING
            )
        if shown is not self.activity and not (shown in AT_REST and self.activity in AT_REST):
            self.source = "screen"
            self.would_lose_keys = False
            self.report(shown, "needs you" if shown is Activity.BLOCKED else "")
            if shown is Activity.BLOCKED:
                self.emit(QuestionAsked(Topic.OTHER, "", lines_of(self.pane.emulator.display)))
            self.output(b"")
        return self.read_screen_soon() if self.activity is Activity.WORKING else None

    @property
    def has_record(self) -> bool:
        return self._state.activity is None

    def last_turn(self) -> LastTurn | None:
        """The last turn in OpenCode's database.

        Agents share the database. A conversation is this one's if it alone has just had our message.
        """
        if not self.has_record:
            return None
        turns = last_turns(self._database, self._cwd, self.memory["rested_at"])
        if self._conversation not in turns:
            typed = self.memory.get("typed")
            found = [key for key, turn in turns.items() if turn.prompt and turn.prompt.text.strip() == typed]
            if len(found) != 1 or time.time() - self.began_at < _RIVALS_SHOW_WITHIN:
                return None
            self._conversation = found[0]
            self.emit(ConversationChanged(found[0]))
        return turns[self._conversation]

    def findings(self) -> dict[str, str]:
        if self._version is None:
            return {"plugin": _NO_PLUGIN} | super().findings()
        state = self._state
        return {
            "plugin": "reporting" if state.activity else state.detail,
            "version": self._version,
            "prompt_box": _BOX_WORDS[state.box],
            "dialog": state.dialog.request.summary if state.dialog else "none",
        }
