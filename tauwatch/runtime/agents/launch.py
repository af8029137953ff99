"""One run of an agent's program: turns what happens in its pane into readiness and turns."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from tauwatch.runtime.agents import readiness, turns
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentChanged, Observed, TurnEnded
from tauwatch.runtime.agents.keeper_link import Child
from tauwatch.runtime.providers.base import Receipt, Scene, Taken
from tauwatch.runtime.providers.evidence import (
    Activity,
    ComposerSeen,
    Evidence,
    LineEntered,
    PermissionAsked,
    PromptTaken,
    RanWithoutTurn,
    Reported,
    ToolChanged,
)
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.emulator import Emulator, ProgramStatus
from tauwatch.runtime.terminal.pane import Pane
from tauwatch.runtime.terminal.ring import Ring

BOOT_LIMIT = 15.0  # after this much silence, "booting" would be a guess
KEYS_WAIT = 2.0  # the longest that keys are kept back after a message's Enter
_TRANSCRIPT: dict[type[Evidence], str] = {
    PromptTaken: "prompt_taken",
    ToolChanged: "tool_called",
    PermissionAsked: "permission_asked",
}


class Launch:
    def __init__(
        self,
        agent: Agent,
        child: Child,
        ring: Ring,
        screen: Emulator,
        services: Services,
        hung_up: Callable[[], None],
    ) -> None:
        self.generation, self.child, self.pid = agent.record.generation, child, child.pid
        self.ended = asyncio.Event()
        self.hung_up = hung_up
        self._agent, self._services = agent, services
        self._loop = asyncio.get_running_loop()
        self._lapse: asyncio.TimerHandle | None = None
        self._release: asyncio.TimerHandle | None = None
        self._awaits_hook = self._has_worked = False  # since the last message
        self._hooks_heard = 0
        self._last_request: PermissionAsked | None = None
        self.pane = Pane(child.fd, ring, screen, self, services.pacing)
        agent.launch, agent.pane, agent.turn = self, self.pane, None
        self.observe(readiness.Launched(agent.provider.expects_evidence))
        self._boot = self._loop.call_later(BOOT_LIMIT, self._boot_overdue)
        scene = Scene(self.pane, child.pid, self.observe, agent.folder, agent.record.conversation_id)
        self._observer = agent.provider.observer(scene)
        self._observer.output(b"")

    def observe(self, evidence: Evidence) -> None:
        agent, bus = self._agent, self._services.bus
        before, turn_before = agent.readiness, agent.turn
        if isinstance(evidence, ComposerSeen) and evidence.composer is before.composer:
            return  # nearly every frame of an idle agent
        if agent.launch is not self:
            return
        if isinstance(evidence, LineEntered):
            self._spend(turn_expected=False)
        elif isinstance(evidence, PromptTaken | RanWithoutTurn):
            self._awaits_hook = False
            self._release_keys_in(0)
        elif isinstance(evidence, Reported) and evidence.activity is Activity.WORKING:
            self._has_worked = True
        after = agent.readiness = readiness.step(
            agent.readiness, self.generation, evidence, self._services.now()
        )
        agent.turn, outcome = turns.step(agent.turn, evidence)
        if after.state is not before.state:
            state = {"generation": self.generation, "state": after.state, "ready_evidence": after.evidence}
            self._services.journal.record(agent.id, "input_state", state)
        if kind := _TRANSCRIPT.get(type(evidence)):
            self._record(kind, evidence)
        bus.publish(Observed(agent, evidence))
        if outcome:
            self._services.journal.record(agent.id, "turn_ended", outcome)
            bus.publish(TurnEnded(agent, outcome))
        if (after, agent.turn) != (before, turn_before):
            bus.publish(AgentChanged(agent))

    def _record(self, kind: str, evidence: Evidence) -> None:
        if isinstance(evidence, PermissionAsked):  # told again once its dialog is recognised
            evidence = replace(evidence, key="")
        if evidence not in (ToolChanged(None), self._last_request):
            self._last_request = evidence if isinstance(evidence, PermissionAsked) else None
            self._services.journal.record(self._agent.id, kind, evidence)

    def hook(self, payload: bytes) -> None:
        self.pane.catch_up()  # what it printed before the hook happened before the hook
        self._hooks_heard += 1
        self._observer.hook(payload)
        if self._release is None:
            self._release_keys()

    async def until_decidable(self) -> None:
        await self.pane.settled()
        while (delay := self._observer.decision_delay) > 0:
            await asyncio.sleep(delay)
            await self.pane.settled()

    def decide(self, request: PermissionAsked, allow: bool) -> bool:
        """Answer the request, unless the program has stopped showing it."""
        return self._agent.readiness.activity is Activity.BLOCKED and self._observer.decide(request, allow)

    def findings(self) -> dict[str, str]:
        hooks = {"hooks": f"{self._hooks_heard} received"} if self._agent.provider.is_assistant else {}
        return hooks | self._observer.findings()

    def submit(self, prompt: str, as_command: bool, taken: Taken) -> None:
        """Type a message. Only the delivery service calls this."""
        provider = self._agent.provider
        gives_receipt = provider.receipt is not Receipt.NONE and not as_command

        def entered() -> None:
            self._release_keys_in(KEYS_WAIT if gives_receipt else 0)
            taken()

        self._spend(gives_receipt)
        self._awaits_hook = provider.receipt is Receipt.SAME_PROMPT and not as_command
        self._has_worked = False
        if provider.holds_keys:
            self.pane.hold_keys()
            self._release_keys_in(self._services.settings.current.delivery.receipt_seconds)
        self._observer.submit(prompt, as_command, entered)

    def _release_keys_in(self, seconds: float) -> None:
        if self._release:
            self._release.cancel()
        self._release = self._loop.call_later(seconds, self._release_keys)

    def _release_keys(self) -> None:
        self._release = None
        if not self._observer.would_lose_keys:
            self.pane.release_keys()

    def _spend(self, turn_expected: bool) -> None:
        self.observe(readiness.Submitted())
        if self._lapse:
            self._lapse.cancel()
        patience = self._services.settings.current.delivery.receipt_seconds
        self._lapse = self._loop.call_later(patience, self._lapsed, turn_expected)

    def _lapsed(self, turn_expected: bool) -> None:
        self.pane.catch_up()
        self._observer.give_up()
        self._release_keys()
        if self._awaits_hook and self._has_worked:
            self.observe(readiness.HookMissed())
        self.observe(readiness.Lapsed(turn_expected))

    def _boot_overdue(self) -> None:
        if self._agent.readiness.booting:
            self.observe(readiness.BootOverdue())

    def close(self) -> None:
        self.observe(readiness.Ended())
        self._agent.launch = self._agent.turn = None
        self._boot.cancel()
        self.pane.close()
        self.ended.set()

    # What the pane reports.

    def status_reported(self, record_id: str, status: ProgramStatus | None) -> None:
        self._observer.status(record_id, status)

    def output_read(self, data: bytes) -> None:
        self._observer.output(data)

    def keys_typed(self, keys: bytes) -> None:
        self._observer.keys(keys)
