"""One run of an agent's program, from its start to its exit."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from tauwatch.runtime.agents import readiness, turns
from tauwatch.runtime.agents.keeper_link import KeptProcess
from tauwatch.runtime.agents.load import until_quiet
from tauwatch.runtime.agents.observer_driver import ObserverDriver
from tauwatch.runtime.agents.progress import Progress
from tauwatch.runtime.agents.readiness import Readiness
from tauwatch.runtime.agents.record import AgentRecord, AgentSecrets
from tauwatch.runtime.agents.spool import Spool
from tauwatch.runtime.providers.base import Provider, Receipt
from tauwatch.runtime.providers.evidence import (
    Activity,
    Answer,
    BackgroundJobs,
    ComposerSeen,
    ComposerState,
    Evidence,
    LineEntered,
    PermissionAsked,
    PromptTaken,
    QuestionAsked,
    RanWithoutTurn,
    Reported,
    ToolChanged,
)
from tauwatch.runtime.providers.observer import ObserverContext, Taken
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.keys import PASTE_END
from tauwatch.runtime.terminal.pane import Pane
from tauwatch.runtime.terminal.ring import Mark

BOOT_LIMIT = 15.0  # after this much silence, "booting" would be a guess
_SLOWEST_BOOT = 120.0
KEYS_WAIT = 2.0  # the longest that keys are kept back after a message's Enter
TAKEN_WHOLE = 1000  # bytes that any pty takes in one write
_TRANSCRIPT: dict[type[Evidence], str] = {
    PromptTaken: "prompt_taken",
    ToolChanged: "tool_called",
    PermissionAsked: "permission_asked",
}


class LaunchedAgent(Protocol):
    """The part of an `Agent` that its launch reads and keeps up to date."""

    record: AgentRecord
    secrets: AgentSecrets
    folder: Path
    provider: Provider
    readiness: Readiness
    turn: turns.Turn | None
    background_jobs: int
    launch: "Launch | None"
    pane: Pane | None


class LaunchListener(Protocol):
    """Is told what a launch has found out, once its agent is up to date."""

    def observed(self, evidence: Evidence) -> None: ...

    def turn_finished(self, outcome: turns.TurnOutcome) -> None: ...

    def changed(self) -> None: ...


class Launch:
    """Turns what a running program does into its agent's readiness and turns, and types messages at it."""

    def __init__(
        self,
        agent: LaunchedAgent,
        child: KeptProcess,
        pane: Pane,
        spool: Spool,
        services: Services,
        listener: LaunchListener,
        earlier: Progress | None = None,
    ) -> None:
        """`earlier` is how far another session process got with this launch, which is what `pane` shows."""
        self.generation = agent.record.generation
        self.child = child
        self.pid = child.pid
        self.ended = asyncio.Event()
        self.pane = pane
        self._agent = agent
        self._spool = spool
        self._services = services
        self._listener = listener
        self._loop = asyncio.get_running_loop()
        self._lapse: asyncio.TimerHandle | None = None
        self._release: asyncio.TimerHandle | None = None
        self._awaits_hook = False  # for the last message
        self._has_worked = False  # since the last message
        self._turns = 0  # that have ended
        self.first_turn_at = earlier.first_turn_at if earlier else None
        self._last_request: PermissionAsked | None = None
        agent.launch = self
        agent.pane = pane
        agent.turn = earlier.turn if earlier else None
        context = ObserverContext(
            pane=pane,
            pid=child.pid,
            emit=self.observe,
            folder=agent.folder,
            cwd=agent.record.last_directory or agent.record.cwd,
            environment=agent.secrets.environment,
            later=self._later,
            conversation_id=agent.record.conversation_id,
            is_adopted=child.is_adopted,
            in_turn=agent.turn is not None,
            is_answered=agent.turn is not None and agent.turn.answer is not None,
            stall=agent.turn.stall if agent.turn else None,
            memory=earlier.memory if earlier else {},
        )
        self.driver = ObserverDriver(agent.provider, context, spool, lambda: agent.turn, self._hooks_applied)
        pane.listener = self.driver
        if earlier:
            agent.readiness = replace(earlier.readiness, composer=ComposerState.ABSENT)
        else:
            self.observe(readiness.Launched(agent.provider.expects_evidence and not child.is_adopted))
        self._boot = self._loop.call_later(BOOT_LIMIT, self._boot_overdue)
        self.driver.begin()
        if earlier:  # the report that it finds on the screen is no new one
            agent.readiness = replace(agent.readiness, observation=earlier.readiness.observation)
            if agent.readiness.is_spent:
                self._note_submitted(turn_expected=False)

    def _later(self, seconds: float, call: Callable[[], object]) -> None:
        def call_if_current() -> None:
            if self._agent.launch is self:
                self.pane.catch_up()
                self.driver.guarded(call)

        self._loop.call_later(seconds, call_if_current)

    def observe(self, evidence: Evidence) -> None:
        """Apply one piece of evidence to the agent, record what it changed, and tell the listener."""
        agent = self._agent
        listener = self._listener
        before = agent.readiness
        turn_before = agent.turn
        if isinstance(evidence, ComposerSeen) and evidence.composer is before.composer:
            return  # nearly every frame of an idle agent
        if agent.launch is not self:
            return
        if isinstance(evidence, BackgroundJobs):
            if evidence.count != agent.background_jobs:
                agent.background_jobs = evidence.count
                listener.observed(evidence)
                listener.changed()
            return
        if isinstance(evidence, LineEntered):
            self._note_submitted(turn_expected=False)
        elif isinstance(evidence, PromptTaken | RanWithoutTurn):
            self._awaits_hook = False
            self._release_keys_in(0)
        elif isinstance(evidence, Reported) and evidence.activity is Activity.WORKING:
            self._has_worked = True
        after = readiness.step(agent.readiness, self.generation, evidence, self._services.now())
        agent.readiness = after
        agent.turn, outcome = turns.step(agent.turn, evidence)
        if agent.turn and self.first_turn_at is None:
            self.first_turn_at = time.time()
        if after.state is not before.state:
            state = {"generation": self.generation, "state": after.state, "ready_evidence": after.evidence}
            self._services.journal.record(agent.record.id, "input_state", state)
        if kind := _TRANSCRIPT.get(type(evidence)):
            self._record(kind, evidence)
        if kind or agent.turn != turn_before or replace(after, composer=before.composer) != before:
            self._note_progress()
        listener.observed(evidence)
        if outcome:
            self._turns += 1
            self._services.journal.record(agent.record.id, "turn_ended", outcome)
            listener.turn_finished(outcome)
        if agent.turn and (outcome or not turn_before) and agent.provider.takes_tasks:
            self._services.journal.record(agent.record.id, "turn_started", {})
        if (after, agent.turn) != (before, turn_before):
            listener.changed()

    def _record(self, kind: str, evidence: Evidence) -> None:
        if isinstance(evidence, PermissionAsked):  # told again once its dialog is recognised
            evidence = replace(evidence, key="")
        if evidence not in (ToolChanged(None), self._last_request):
            self._last_request = evidence if isinstance(evidence, PermissionAsked) else None
            self._services.journal.record(self._agent.record.id, kind, evidence)

    def _note_progress(self) -> None:
        agent = self._agent
        progress = Progress(
            agent_id=agent.record.id,
            pid=self.pid,
            readiness=agent.readiness,
            turn=agent.turn,
            offset=self.pane.ring.offset,
            hooks=tuple(self._spool.taken),
            memory=self.driver.observer.memory,
            first_turn_at=self.first_turn_at,
        )
        self._services.journal.put(progress.row)

    def hook(self, payload: bytes) -> None:
        """Apply a hook that the program has sent. With no payload, it is waiting in the spool."""
        self.pane.catch_up()  # what it printed before the hook happened before the hook
        self.driver.apply_hooks(payload)

    def _hooks_applied(self) -> None:
        if self._spool.taken:
            self._note_progress()
            self._services.tasks.start(self._remove_once_stored(list(self._spool.taken)))
        if self._release is None:
            self._release_keys()

    async def _remove_once_stored(self, hooks: list[str]) -> None:
        await self._services.journal.stored()
        self._spool.remove(hooks)

    async def until_decidable(self) -> None:
        """Wait until the screen has settled and an open dialog can be answered."""
        await self.pane.settled()
        while (delay := self.driver.observer.decision_delay) > 0:
            await asyncio.sleep(delay)
            await self.pane.settled()

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        """Answer the request, unless the program has stopped showing it."""
        is_blocked = self._agent.readiness.activity is Activity.BLOCKED
        return is_blocked and self.driver.observer.decide(request, allow)

    async def interrupt(self) -> bool:
        """Interrupt the turn. False if the turn is seen to go on."""
        agent = self._agent
        turn = self._turns

        def is_running() -> bool:
            is_same_turn = agent.launch is self and self._turns == turn
            return is_same_turn and agent.readiness.activity in (Activity.WORKING, Activity.BLOCKED)

        return await self.driver.observer.interrupt(agent.provider.interrupt_keys, is_running)

    def retry_now(self) -> None:
        self._services.tasks.start(self.driver.observer.retry_now())

    async def answer(self, question: QuestionAsked, answer: Answer) -> bool:
        """Answer the question, unless the program has stopped showing it."""
        is_taken = await self.driver.observer.answer(question, answer)
        if self._agent.launch is self:
            self._note_progress()  # an observer may keep the answers until it has them all
        return is_taken

    def findings(self) -> dict[str, str]:
        """What is known of the program's hooks and screen, for explaining its state."""
        hooks = (
            {"hooks": f"{self.driver.hooks_applied} received"} if self._agent.provider.is_assistant else {}
        )
        return hooks | self.driver.observer.findings()

    def submit(self, prompt: str, as_command: bool, taken: Taken, blindly: bool, files: list[Path]) -> None:
        """Type a message. Only the delivery service calls this."""
        provider = self._agent.provider
        ring = self.pane.ring
        is_entered = False
        gives_receipt = provider.receipt is not Receipt.NONE and not as_command

        def entered() -> None:
            nonlocal is_entered
            is_entered = True
            ring.mark(Mark.MID_MESSAGE | Mark.OPEN_PASTE, False)
            self._release_keys_in(KEYS_WAIT if gives_receipt else 0)
            taken()

        self._note_submitted(gives_receipt)
        self._awaits_hook = provider.receipt is Receipt.SAME_PROMPT and not as_command
        self._has_worked = False
        if provider.holds_keys:
            self.pane.hold_keys()
            self._release_keys_in(self._services.settings.current.delivery.receipt_seconds)
        ring.mark(Mark.MID_MESSAGE | Mark.OPEN_PASTE, len(prompt.encode()) > TAKEN_WHOLE)
        observer = self.driver.observer
        type_message = observer.submit_blindly if blindly else observer.submit
        if files:
            self.driver.guarded(observer.attach, files, lambda: type_message(prompt, as_command, entered))
        else:
            self.driver.guarded(type_message, prompt, as_command, entered)
        ring.mark(Mark.MID_MESSAGE, not is_entered)

    def end_unfinished_input(self) -> None:
        """Close off what an earlier session process was typing, so that it cannot join the next message."""
        pane = self.pane
        if pane.ring.has(Mark.OPEN_PASTE) and pane.emulator.input_modes.bracketed_paste:
            pane.writer.write(PASTE_END)  # until then the program shows nothing, and swallows every key
        if pane.ring.has(Mark.MID_MESSAGE) or pane.ring.has(Mark.OPEN_PASTE):
            self.driver.guarded(self.driver.observer.text_left)
            self._note_submitted(turn_expected=True)
        pane.ring.mark(Mark.MID_MESSAGE | Mark.OPEN_PASTE, False)

    def enter_left_text(self, taken: Taken) -> bool:
        """Submit a message if all that a crash has kept from it is its Enter. Returns whether it will."""
        ring = self.pane.ring
        is_pasted = ring.has(Mark.MID_MESSAGE) and not (ring.has(Mark.OPEN_PASTE) or ring.has(Mark.DRAFT))
        return is_pasted and bool(self.driver.guarded(self.driver.observer.enter_left_text, taken))

    def inherit(self, needs_turn: bool) -> None:
        """Count the agent as busy, since an earlier session process may have entered a message."""
        self._note_submitted(needs_turn)

    def _release_keys_in(self, seconds: float) -> None:
        if self._release:
            self._release.cancel()
        self._release = self._loop.call_later(seconds, self._release_keys)

    def _release_keys(self) -> None:
        self._release = None
        if not self.driver.observer.would_lose_keys:
            self.pane.release_keys()

    def _note_submitted(self, turn_expected: bool) -> None:
        self.observe(readiness.Submitted())
        self._await_lapse(turn_expected)

    def _await_lapse(self, turn_expected: bool) -> None:
        if self._lapse:
            self._lapse.cancel()
        timeout = self._services.settings.current.delivery.receipt_seconds
        self._lapse = self._loop.call_later(timeout, self._lapsed, turn_expected)

    def _lapsed(self, turn_expected: bool) -> None:
        if self._agent.launch is not self:
            return
        self.pane.catch_up()
        self.driver.guarded(self.driver.observer.give_up)
        self._release_keys()
        if self._awaits_hook and self._agent.turn:  # a slow hook of the user's may be holding the prompt
            self._await_lapse(turn_expected)
            return
        if self._awaits_hook and self._has_worked:
            self.observe(readiness.HookMissed())
        self.observe(readiness.Lapsed(turn_expected))

    def _boot_overdue(self) -> None:
        if self._agent.readiness.booting:
            self._services.tasks.start(self._give_up_on_boot())

    async def _give_up_on_boot(self) -> None:
        """On a busy machine an agent CLI is slow to start. One that waits for a person uses no CPU."""
        if self._agent.provider.is_assistant:
            await until_quiet(self.pid, _SLOWEST_BOOT, lambda: self._agent.readiness.booting)
        if self._agent.readiness.booting:
            self.observe(readiness.BootOverdue())

    def close(self) -> None:
        self.observe(readiness.Ended())
        self._agent.launch = None
        self._agent.turn = None
        self._agent.background_jobs = 0
        self._boot.cancel()
        self.pane.close()
        self._spool.discard()
        self.ended.set()
