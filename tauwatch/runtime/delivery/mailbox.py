"""One agent's mailbox: its queued messages, and those on their way to a receipt and an answer."""

import asyncio
from collections.abc import Callable
from functools import partial

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from tauwatch.protocol.results.agents import InputState
from tauwatch.protocol.results.messages import DeliveryState, Phase, Reason
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.launch import Launch
from tauwatch.runtime.agents.turns import TurnOutcome
from tauwatch.runtime.delivery import envelope
from tauwatch.runtime.delivery import transaction as tx
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers.base import Receipt
from tauwatch.runtime.providers.evidence import Activity, Cause, Evidence, LineEntered, PromptTaken, Reported
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.ring import Mark

_IN_FLIGHT = (Phase.WRITING, Phase.AWAITING_RECEIPT)
_MOST_OVERDUE = 20
_TRY_AGAIN_IN = 3.0
_GAP = 2**20  # between positions, so that a message can be moved without renumbering the others
_INHERITED_WAIT = 2.0  # for the receipt of a message that was typed just before a crash


class DeliveryChanged(Struct, frozen=True):
    delivery: Delivery


class Queue(Struct, frozen=True):
    """A mailbox's queue at one moment."""

    places: dict[str, int]  # from 1, by message id
    next_id: str | None  # of the first that nothing restrains
    unready: Reason | None


def row(delivery: Delivery) -> TableRow:
    return TableRow(
        "messages", delivery.id, delivery.agent_id, delivery.phase is not Phase.FINISHED, delivery
    )


def cut_short(agent: Agent, outcome: TurnOutcome) -> Reason | None:
    """Why the turn ended before its answer, if it did."""
    if outcome.activity is Activity.ERROR:
        return Reason.TURN_FAILED
    return Reason.INTERRUPTED if outcome.activity is Activity.IDLE and agent.provider.is_assistant else None


class Mailbox:
    """Types an agent's messages one at a time when it is ready, and matches its evidence to them."""

    def __init__(self, agent: Agent, services: Services) -> None:
        self._agent = agent
        self._services = services
        self.open: dict[str, Delivery] = {}  # the queued ones in their order
        self._overdue: dict[str, Delivery] = {}  # failed in this launch; a late receipt may still come
        self._typed: dict[str, str] = {}  # the prompts of those that may yet get a receipt
        self._submitting: str | None = None  # between its intent and its first byte
        self._latest: str | None = None  # the last thing that was entered, if it was ours
        self._missed: TurnOutcome | None = None  # a turn that ended ahead of its receipt
        self._lacks_room = False  # for the file of a long message
        self._deadline: asyncio.TimerHandle | None = None
        self._held: tuple[tuple[str, ...], frozenset[str]] = ((), frozenset())  # see `_is_held`

    @property
    def queued(self) -> list[Delivery]:
        return self._in_phase(Phase.MAILBOX)

    @property
    def under_way(self) -> list[Delivery]:
        """Those that have left the queue, and not finished."""
        return self._in_phase(*_IN_FLIGHT, Phase.IN_TURN)

    @property
    def hold(self) -> Reason | None:
        """What the next message waits for."""
        queued = self.queued
        if queued and not self._unrestrained:
            return self.restraint(queued[0])
        return self._unready

    @property
    def _unready(self) -> Reason | None:
        """What any message would wait for."""
        if self._lacks_room or self._services.journal.fault:
            return Reason.DISK_FULL
        if self._agent.record.is_waiting:
            return Reason.NO_SLOT
        if self._agent.record.setup:
            return Reason.SETUP
        if self._agent.record.sleeps:  # a message wakes it
            return Reason.BOOTING
        return self._agent.readiness.hold or (Reason.BUSY if self._in_phase(*_IN_FLIGHT) else None)

    @property
    def _unrestrained(self) -> list[Delivery]:
        return [each for each in self.queued if not self.restraint(each)]

    def restraint(self, delivery: Delivery) -> Reason | None:
        """What holds this one message back, however ready its agent is. Others may overtake it."""
        agent = self._agent
        cut = agent.record.cut
        failed = agent.record.failed_turn
        if delivery.is_continuation:
            return None
        if failed and self._is_held(delivery.id, failed.held):
            return Reason.AFTER_FAILURE
        if agent.limit and agent.limit.probe_id != agent.id:
            return Reason.USAGE_LIMIT
        if cut:
            return Reason.USAGE_LIMIT if cut.error.cause is Cause.LIMIT else Reason.BUSY
        if (agent.is_over_budget or agent.turns_unbilled) and not delivery.is_from_a_person:
            return Reason.BUDGET
        return None

    def _is_held(self, message_id: str, held: tuple[str, ...]) -> bool:
        """Whether the message is in `held`. That is asked for each queued one, so a set is cached."""
        if self._held[0] is not held:
            self._held = (held, frozenset(held))
        return message_id in self._held[1]

    def queue(self) -> Queue:
        queued = self.queued
        places = {each.id: place for place, each in enumerate(queued, start=1)}
        return Queue(
            places, next((each.id for each in queued if not self.restraint(each)), None), self._unready
        )

    def obstacle(self, delivery: Delivery, queue: Queue | None = None) -> Reason | None:
        """What a message waits for, or would if it were queued now."""
        queue = queue or self.queue()
        if reason := self.restraint(delivery) or queue.unready:
            return reason
        return None if queue.next_id in (None, delivery.id) else Reason.BUSY

    def next_position(self) -> int:
        return _GAP + max((each.position for each in self.open.values()), default=0)

    def requeue(self, delivery: Delivery, *, first: bool = False) -> None:
        """Queue a finished message again, by default at the back."""
        if delivery.id not in self.open:
            self._change(delivery, tx.Requeued(self.next_position()))
            if first:
                self.move(delivery.id, 0)
            self.pump()

    def move(self, message_id: str, index: int) -> None:
        """Put a queued message ahead of the one that has `index` among the others."""
        queued = self.queued
        others = [each for each in queued if each.id != message_id]
        if len(others) == len(queued) or queued[index].id == message_id:
            return
        order = [*others[:index], self.open[message_id], *others[index:]]
        for each in order:
            self.open[each.id] = self.open.pop(each.id)
        high = others[index].position if index < len(others) else others[-1].position + 2 * _GAP
        low = others[index - 1].position if index else high - 2 * _GAP
        position = (low + high) // 2
        if not low < position < high:
            position = index * _GAP
            for place, each in enumerate(order):
                if each.id != message_id:  # their order stays, so there is nothing to tell
                    self.open[each.id] = renumbered = replace(each, position=place * _GAP)
                    self._services.journal.put(row(renumbered))
        self.apply(message_id, tx.Moved(position))

    def apply(self, message_id: str, event: tx.DeliveryEvent) -> asyncio.Future[None] | None:
        """Move a message on by one event. Returns the journal's future, or None if nothing changed."""
        before = self.open.get(message_id) or self._overdue.get(message_id)
        return self._change(before, event) if before else None

    def _change(self, before: Delivery, event: tx.DeliveryEvent) -> asyncio.Future[None] | None:
        if (after := tx.step(before, event)) is before:
            return None
        message_id = after.id
        self._overdue.pop(message_id, None)
        if after.phase is not Phase.FINISHED:
            self.open[message_id] = after
        else:
            self.open.pop(message_id, None)
            if after.is_overdue:
                self._overdue = dict([*self._overdue.items(), (message_id, after)][-_MOST_OVERDUE:])
        change = {"message_id": message_id, "event": type(event).__name__, **to_builtins(event)}
        change |= {"state": after.state, "phase": after.phase}
        durable = self._services.journal.record(after.agent_id, "delivery_changed", change, row(after))
        self._services.bus.publish(DeliveryChanged(after))
        return durable

    def _in_phase(self, *phases: Phase) -> list[Delivery]:
        return [each for each in self.open.values() if each.phase in phases]

    def pump(self) -> None:
        """Start the oldest message on its way, if the agent is ready for one."""
        agent = self._agent
        if agent.readiness.state is InputState.READY:
            for delivery in self._in_phase(Phase.IN_TURN):
                # It ran without a turn, or its turn ended while no session was running.
                is_over = delivery.state is DeliveryState.SUBMITTED or not self._typed
                if is_over and agent.turn is None and not self._outlasts_turn(delivery):
                    self.apply(delivery.id, tx.TurnEnded(None))
        if self._unready or self._submitting or not agent.launch or self._services.handing_over.is_set():
            return
        self._start_next(None)

    def send_anyway(self, is_safe: Callable[[], bool]) -> bool:
        """Type the next message although the agent is not seen to be ready. False if none can go."""
        if self._submitting or self._in_phase(*_IN_FLIGHT) or not self._unrestrained:
            return False
        self.finish_turn(tx.TurnEnded(None))  # or it would get the next one's answer
        self._start_next(is_safe)
        return True

    def _start_next(self, is_safe: Callable[[], bool] | None) -> None:
        agent = self._agent
        assert agent.launch
        for delivery in self._unrestrained:
            preface = () if delivery.as_command else agent.record.untold
            prompt = envelope.prompt(replace(delivery, preface=preface), agent)
            if agent.provider.can_take(prompt, agent.launch.pane):
                self._submitting = delivery.id
                intent = self.apply(delivery.id, tx.Began(preface))  # at once, so no edit comes between
                self._services.tasks.start(self._submit(delivery, prompt, agent.launch, intent, is_safe))
                return
            self.apply(delivery.id, tx.Refused(Reason.LINE_MODE))

    async def _submit(
        self,
        delivery: Delivery,
        prompt: str,
        launch: Launch,
        intent: asyncio.Future[None] | None,
        is_safe: Callable[[], bool] | None,
    ) -> None:
        typed = False
        try:
            if intent:
                preface = self.open.get(delivery.id, delivery).preface
                await intent
                # Not before that: until then, the journal may have an earlier message as being typed.
                launch.pane.ring.mark(Mark.UNTYPED, True)
                if path := envelope.file_for(delivery, self._agent):
                    await asyncio.to_thread(path.write_bytes, delivery.text.encode())
                if self._agent.preparing:
                    await asyncio.wait([self._agent.preparing])
                # Enter on a dialog would approve it, so look again after every wait.
                await launch.pane.settled()
                is_ready = self._agent.launch is launch and (
                    is_safe() if is_safe else self._agent.readiness.hold is None
                )
                is_ready &= delivery.as_command or self._agent.record.untold == preface
                if typed := is_ready and self.restraint(delivery) in (None, Reason.BUDGET):
                    launch.pane.ring.mark(Mark.UNTYPED, False)
                    self._type(delivery, prompt, launch, blindly=is_safe is not None)
        except OSError:
            self._lacks_room = True
            asyncio.get_running_loop().call_later(_TRY_AGAIN_IN, self._try_again)
        finally:
            if not typed:
                launch.pane.ring.mark(Mark.UNTYPED, False)
                self.apply(delivery.id, tx.Withdrawn())
            self._submitting = None
        self.pump()

    def _try_again(self) -> None:
        self._lacks_room = False
        self.pump()

    def _type(self, delivery: Delivery, prompt: str, launch: Launch, blindly: bool) -> None:
        provider = self._agent.provider
        receipt_expected = provider.receipt is not Receipt.NONE and not delivery.as_command
        self._latest = delivery.id
        self._missed = None
        self._typed = {each: text for each, text in self._typed.items() if each in self._overdue}
        self._typed[delivery.id] = prompt

        def written() -> None:
            self._missed = None  # a turn that ended before its Enter was someone else's
            self.apply(delivery.id, tx.Written(receipt_expected))

        files = envelope.given_apart(delivery, self._agent)
        launch.submit(prompt, delivery.as_command, written, blindly, files)
        self._await_receipt(delivery.id)

    def _await_receipt(self, message_id: str) -> None:
        if self._deadline:
            self._deadline.cancel()
        # After the launch's own timer, whose verdict decides whether the next message may go.
        patience = self._services.settings.current.delivery.receipt_seconds
        self._deadline = asyncio.get_running_loop().call_later(patience, self._give_up, message_id)

    def inherit(self) -> None:
        """Take over what an earlier session process left in flight.

        That is settled from evidence, and never typed again. One that was not yet begun is queued again,
        and one that lacks only its Enter gets that.
        """
        launch = self._agent.launch
        provider = self._agent.provider
        assert launch
        if launch.pane.ring.has(Mark.UNTYPED):
            launch.pane.ring.mark(Mark.UNTYPED, False)
            for delivery in self._in_phase(Phase.WRITING):
                self.apply(delivery.id, tx.Withdrawn())
        for delivery in self._in_phase(*_IN_FLIGHT):
            self._latest = delivery.id
            self._typed[delivery.id] = envelope.prompt(delivery, self._agent)
            launch.inherit(needs_turn=delivery.written)
            is_plain = not (delivery.written or delivery.as_command or delivery.attachments)
            if is_plain and launch.enter_left_text(partial(self.apply, delivery.id, tx.Written(True))):
                self._await_receipt(delivery.id)
                continue
            is_provable = provider.receipt is Receipt.SAME_PROMPT and not delivery.as_command
            self._deadline = asyncio.get_running_loop().call_later(
                _INHERITED_WAIT if is_provable or delivery.written else 0,
                self._give_up,
                delivery.id,
                Reason.SESSION_STOPPED,
            )

    @property
    def is_typing(self) -> bool:
        return bool(self._in_phase(Phase.WRITING))

    def _give_up(self, message_id: str, reason: Reason = Reason.NO_RECEIPT) -> None:
        if self._agent.launch:
            self._agent.launch.hook(b"")
        if reason is Reason.NO_RECEIPT and self._agent.turn and self._in_phase(Phase.AWAITING_RECEIPT):
            self._await_receipt(message_id)  # it is at work, and may yet report the prompt
            return
        self.apply(message_id, tx.Abandoned(reason))
        self.pump()

    def observe(self, evidence: Evidence) -> None:
        provider = self._agent.provider
        match evidence:
            case PromptTaken(text):
                for delivery in (*self._in_phase(*_IN_FLIGHT), *self._overdue.values()):
                    if delivery.id == self._submitting:
                        continue
                    typed = self._typed.get(delivery.id) or envelope.prompt(delivery, self._agent)
                    if provider.is_same_prompt(typed, text):
                        return self._accept(
                            delivery.id, tx.TurnStarted() if delivery.written else tx.Quoted()
                        )
            case Reported(Activity.WORKING) if provider.receipt is Receipt.WORKING and self._latest:
                self._accept(self._latest, tx.TurnStarted())
            case LineEntered() if not self._in_phase(*_IN_FLIGHT):
                self._latest = None  # the next turn may be the person's
        return None

    def _accept(self, message_id: str, receipt: tx.DeliveryEvent) -> None:
        if self.apply(message_id, receipt):
            if self._missed and self._agent.turn is None:
                self.end_turn(self._missed)
            self.pump()

    def end_turn(self, outcome: TurnOutcome) -> None:
        self._missed = outcome
        reason = cut_short(self._agent, outcome)
        self.finish_turn(tx.TurnEnded(None if reason else outcome.text, reason))

    def finish_turn(self, ending: tx.TurnEnded) -> None:
        for delivery in self._in_phase(Phase.IN_TURN):
            if not self._outlasts_turn(delivery):
                self.apply(delivery.id, ending)

    def _outlasts_turn(self, delivery: Delivery) -> bool:
        """A message whose task was cut short stays in its turn, for the answer of the continued one."""
        return self._agent.record.cut is not None and not delivery.is_continuation

    def process_ended(self) -> None:
        for delivery in self._in_phase(*_IN_FLIGHT):
            self.apply(
                delivery.id,
                tx.Withdrawn() if delivery.id == self._submitting else tx.Abandoned(Reason.AGENT_STOPPED),
            )

        self.finish_turn(tx.TurnEnded(None, Reason.AGENT_STOPPED))
        self._overdue.clear()
        self._latest = self._missed = None
