"""Starts one agent CLI, gives it one prompt, and notes what tauwatch gets to see. It answers no dialog."""

import re
import time

from msgspec import Struct

from tauwatch.clients.doctor.throwaway import ThrowawaySession
from tauwatch.protocol.commands.agents import AgentExplain, AgentRead, AgentShow, AgentSpawn
from tauwatch.protocol.commands.inbox import InboxList
from tauwatch.protocol.commands.messages import MessageShow, Send
from tauwatch.protocol.results.agents import AgentView, Explanation, InputState, Lifecycle, WorkStatus
from tauwatch.protocol.results.inbox import ItemView
from tauwatch.protocol.results.messages import DeliveryState, DeliveryView, Phase

PROMPT = "This is a connection test. Call the tauwatch status tool with status done, then answer only: ok"
_LOOK_EVERY = 0.2
_FIGURES_WITHIN = 8.0  # usage and gauges are read after the turn
_STUCK_FOR = 1.5  # a dialog is reported before it is known what it asks
_SIGN_IN = re.compile(r"\b(?:sign|log)[ -]?in\b|\bauthenticat|\bAPI key\b|\btext style\b", re.IGNORECASE)


class Trial(Struct, frozen=True):
    """What tauwatch has seen so far of one CLI and its test prompt."""

    agent: AgentView
    delivery: DeliveryView
    explanation: Explanation
    items: list[ItemView]
    screen: str  # never to be shown

    @property
    def was_typed(self) -> bool:
        return self.delivery.delivery_state is not DeliveryState.QUEUED and not self.delivery.retry_safe

    @property
    def has_receipt(self) -> bool:
        return self.delivery.delivery_state is DeliveryState.ACCEPTED

    @property
    def has_tools(self) -> bool:
        return self.agent.work.status is not WorkStatus.UNREPORTED

    @property
    def has_gauges(self) -> bool:
        return bool(self.agent.context and self.agent.context.used)

    @property
    def dialog(self) -> ItemView | None:
        """The item for the dialog that it shows."""
        is_blocked = self.agent.input.state is InputState.ACTION_REQUIRED
        return next((each for each in self.items if is_blocked and each.kind.blocks), None)

    @property
    def wants_sign_in(self) -> bool:
        is_past_booting = self.agent.input.state is not InputState.BOOTING
        return is_past_booting and not self.was_typed and bool(_SIGN_IN.search(self.screen))

    @property
    def is_stuck(self) -> bool:
        has_exited = self.agent.lifecycle is not Lifecycle.LIVE
        return bool(has_exited or self.dialog or self.agent.limited_until or self.wants_sign_in)


def run_trial(session: ThrowawaySession, name: str, arguments: tuple[str, ...], patience: float) -> Trial:
    """Send the test prompt, and watch until all evidence has come, the CLI is stuck, or time is up."""
    deadline = time.monotonic() + patience
    session.ask(AgentSpawn(name, name, args=arguments))
    (message,) = session.ask(Send(name, PROMPT))
    moved_at = time.monotonic()
    while True:
        trial = Trial(
            agent=session.ask(AgentShow(name)),
            delivery=session.ask(MessageShow(message.message_id)),
            explanation=session.ask(AgentExplain(name)),
            items=session.ask(InboxList(agent=name)),
            screen=session.ask(AgentRead(name, scrollback=True)).text,
        )
        is_finished = trial.delivery.delivery_phase is Phase.FINISHED
        if is_finished:
            deadline = min(deadline, time.monotonic() + _FIGURES_WITHIN)
        is_complete = is_finished and trial.agent.usage.tokens and trial.has_gauges
        if not trial.is_stuck:
            moved_at = time.monotonic()
        if is_complete or time.monotonic() > min(deadline, moved_at + _STUCK_FOR):
            return trial
        time.sleep(_LOOK_EVERY)
