"""Makes an agent go on with a task that a usage limit or a passing error cut short.

The one message that tells it to is called a continuation.
"""

from msgspec.structs import replace

from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.protocol.results.messages import DeliveryState, Phase, Reason
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.failures import CutTask
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.turns import TurnOutcome
from tauwatch.runtime.core.settings_file import SettingsRead
from tauwatch.runtime.delivery import transaction as tx
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Activity, Cause, PromptTaken, Stalled, TurnError
from tauwatch.runtime.recovery import wording
from tauwatch.runtime.recovery.alarms import Alarms
from tauwatch.runtime.recovery.failures import Failures
from tauwatch.runtime.recovery.limits import Limits
from tauwatch.runtime.services import Services

PAUSES = (5, 15, 45)  # seconds before each continuation after a passing failure
_OWN_CONTINUATION_WITHIN = 150  # seconds after a reset; Claude Code waits a random while
_LOOK_AGAIN_IN = 2


def _error_of(agent: Agent, outcome: TurnOutcome) -> TurnError:
    words = outcome.text or "Its terminal shows the cause."
    if not agent.provider.is_assistant:  # nobody knows what it would make of being told to continue
        return TurnError(Cause.LASTING, words)
    return outcome.error or classify(words)


class Continuations:
    """Decides what follows from each failed turn, and sends the continuations."""

    def __init__(
        self,
        services: Services,
        roster: Roster,
        deliveries: DeliveryService,
        limits: Limits,
        failures: Failures,
    ) -> None:
        self._services = services
        self._roster = roster
        self._deliveries = deliveries
        self._limits = limits
        self._failures = failures
        self._alarms = Alarms(services.now)
        self._prompted: set[str] = set()  # agents that have taken a prompt since their task was cut
        bus = services.bus
        # Ahead of the mailboxes, for which it decides whether a message outlasts its turn.
        bus.subscribe(events.TurnFinished, self._turn_finished, first=True)
        bus.subscribe(events.ProcessEnded, self._process_ended, first=True)
        bus.subscribe(events.Observed, self._observed)

    def start(self) -> None:
        """Begin to send continuations.

        Call it once the agents have been adopted, since a CLI may have gone on by itself meanwhile.
        """
        bus = self._services.bus
        bus.subscribe(events.AgentChanged, lambda event: self._review(event.agent))
        bus.subscribe(DeliveryChanged, lambda event: self._delivery_changed(event.delivery))
        bus.subscribe(SettingsRead, lambda _: self._review_all())
        self._review_all()

    @property
    def _is_wanted(self) -> bool:
        return self._services.settings.current.delivery.hold_after_failure

    def _observed(self, event: events.Observed) -> None:
        agent = event.agent
        if isinstance(event.evidence, Stalled):
            self._stalled(agent, event.evidence.error)
        if agent.record.cut is None:
            return
        if isinstance(event.evidence, PromptTaken):
            self._prompted.add(agent.id)
        # Whoever's prompt it was: ours, the CLI's own, or a person's.
        is_prompted = agent.id in self._prompted or any(
            each.is_continuation and each.phase is Phase.IN_TURN
            for each in self._deliveries.mailbox(agent).under_way
        )
        if is_prompted and agent.turn and not agent.turn.stall:
            self._prompted.discard(agent.id)
            self._roster.store(agent, "task_continued", cut=None)

    def _stalled(self, agent: Agent, error: TurnError | None) -> None:
        if not agent.readiness.running:
            return  # it is being paused
        if error and error.cause is Cause.LIMIT and self._is_wanted:
            self._cut(agent, error, pause=0, is_stall=True)
        elif agent.record.cut and agent.record.cut.is_stall:
            self._roster.store(agent, "task_continued", cut=None)

    def _turn_finished(self, event: events.TurnFinished) -> None:
        agent = event.agent
        outcome = event.outcome
        self._stalled(agent, None)
        if outcome.activity is not Activity.ERROR:
            if agent.record.passing_failures and agent.record.cut is None:
                self._roster.store(agent, "task_recovered", passing_failures=0)
            return
        if not (self._is_wanted and agent.provider.takes_tasks):
            return
        error = _error_of(agent, outcome)
        failures = agent.record.passing_failures
        if error.cause is Cause.LIMIT:
            self._cut(agent, error, pause=0)
            if not error.is_stopped_to_retry:
                self._limits.met(agent, error)
        elif error.cause is Cause.PASSING and failures < len(PAUSES):
            self._cut(agent, error, pause=PAUSES[failures])
        elif outcome.error or not self._lacks_receipt(agent):
            self._fail(agent, error)

    def _lacks_receipt(self, agent: Agent) -> bool:
        """Whether a message still awaits its receipt.

        Then the agent's hooks may be off, and only the answer missing. The mailbox deals with that.
        """
        return any(each.phase is Phase.AWAITING_RECEIPT for each in self._deliveries.mailbox(agent).under_way)

    def _cut(self, agent: Agent, error: TurnError, pause: float, is_stall: bool = False) -> None:
        record = agent.record
        cut = CutTask(error, self._services.now() + pause, record.conversation_id, is_stall=is_stall)
        failures = record.passing_failures + (error.cause is Cause.PASSING)
        self._prompted.discard(agent.id)
        self._roster.store(agent, "task_cut", cut=cut, passing_failures=failures)

    def _fail(self, agent: Agent, error: TurnError) -> None:
        self._failures.report(agent, error)
        if agent.record.cut or agent.record.passing_failures:
            self._roster.store(agent, "task_given_up", cut=None, passing_failures=0)

    def _process_ended(self, event: events.ProcessEnded) -> None:
        """Give up the task of an agent that exited. A paused one comes back to its conversation and task."""
        if event.agent.record.lifecycle is Lifecycle.EXITED:
            self.cancel(event.agent, Reason.AGENT_STOPPED)

    def cancel(self, agent: Agent, reason: Reason = Reason.INTERRUPTED) -> None:
        """Give up the agent's task that was cut short, if it has one."""
        if agent.record.cut:
            self._roster.store(agent, "task_given_up", cut=None, passing_failures=0)
            self._finish(agent, reason)

    def _finish(self, agent: Agent, reason: Reason) -> None:
        self._withdraw_stale(agent)
        self._deliveries.mailbox(agent).finish_turn(tx.TurnEnded(None, reason))
        self._services.bus.publish(events.AgentChanged(agent))

    def _withdraw_stale(self, agent: Agent) -> None:
        wanted = agent.record.cut and agent.record.cut.continuation_id
        for each in self._deliveries.mailbox(agent).queued:
            if each.is_continuation and each.id != wanted:
                self._deliveries.withdraw(agent.id, each.id)

    def _delivery_changed(self, delivery: tx.Delivery) -> None:
        agent = self._roster.get(delivery.agent_id) if delivery.is_continuation else None
        if agent is None:
            return
        self._withdraw_stale(agent)
        cut = agent.record.cut
        if cut and cut.continuation_id == delivery.id and delivery.phase is Phase.FINISHED:
            if delivery.state is DeliveryState.CANCELLED:
                self.cancel(agent)
            else:  # it may have arrived, so a second one is for a person to decide
                self._fail(agent, cut.error)
                self._finish(agent, Reason.TURN_FAILED)

    def _review_all(self) -> None:
        for agent in self._roster:
            self._review(agent)

    def _review(self, agent: Agent) -> None:
        cut = agent.record.cut
        if agent.record.deleted:
            return
        self._withdraw_stale(agent)
        if cut is None or cut.continuation_id:
            self._alarms.clear(agent.id)
        else:
            self._alarms.set(agent.id, cut.due, lambda: self._services.tasks.start(self._continue(agent)))
        if cut and cut.continuation_id and agent.launch and agent.readiness.activity is Activity.BLOCKED:
            agent.launch.retry_now()
            self._look_again(agent)  # the dialog may not have been drawn yet
        if cut and cut.is_stall and agent.turn:
            return
        if cut and not self._is_wanted:
            self.cancel(agent, Reason.TURN_FAILED)
        elif cut and cut.conversation_id not in (None, agent.record.conversation_id):
            self.cancel(agent)

    def _look_again(self, agent: Agent) -> None:
        self._alarms.set(agent.id, self._services.now() + _LOOK_AGAIN_IN, lambda: self._review(agent))

    def _continues_by_itself(self, agent: Agent, cut: CutTask) -> bool:
        """Whether the CLI is about to go on unprompted.

        Before the reset that the CLI waits for, it would not, whatever it says.
        """
        reset = cut.error.resets_at
        is_its_time = reset is not None and 0 <= self._services.now() - reset < _OWN_CONTINUATION_WITHIN
        return is_its_time and agent.launch is not None and agent.launch.driver.observer.will_continue

    async def _continue(self, agent: Agent) -> None:
        cut = agent.record.cut
        is_limited = agent.limit and agent.limit.probe_id != agent.id
        if cut is None or cut.continuation_id or is_limited or agent.turn or agent.record.deleted:
            return  # the next change to the agent brings it here again
        if self._continues_by_itself(agent, cut):
            self._look_again(agent)
            return
        text = wording.continuation(cut.error)
        message = self._deliveries.draft(agent, text, label="tauwatch", is_continuation=True)
        # In the same transaction as the message.
        self._roster.store(agent, "continuation_sent", cut=replace(cut, continuation_id=message.id))
        await self._deliveries.send(message)
        self._review(agent)
