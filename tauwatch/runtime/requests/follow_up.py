"""What happens to a request by itself: a reminder, a failure, or a reply passed on to its asker."""

import asyncio

from tauwatch.common.texts import one_line
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import DeliveryState, Phase, Reason
from tauwatch.protocol.results.requests import RequestStatus
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.readiness import Launched
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.mailbox import DeliveryChanged, cut_short
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.delivery.transaction import Delivery
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.providers.evidence import Activity, BackgroundJobs
from tauwatch.runtime.recovery.failures import Skipped
from tauwatch.runtime.requests import unanswered
from tauwatch.runtime.requests.ledger import Ledger
from tauwatch.runtime.requests.request import Request, RequestChanged
from tauwatch.runtime.services import Services

_NOTICE_WITHIN = 3  # seconds after a background job's end, in which a CLI begins a turn about it


class FollowUp:
    """Reminds an agent that has not replied, fails what cannot be answered, and tells the asker."""

    def __init__(
        self, services: Services, roster: Roster, ledger: Ledger, deliveries: DeliveryService, inbox: Inbox
    ) -> None:
        self._tasks = services.tasks
        self._roster = roster
        self._ledger = ledger
        self._deliveries = deliveries
        self._inbox = inbox
        services.bus.subscribe(DeliveryChanged, lambda event: self._delivery_changed(event.delivery))
        services.bus.subscribe(RequestChanged, lambda event: self._request_changed(event.request))
        services.bus.subscribe(events.TurnFinished, self._turn_finished)
        services.bus.subscribe(events.ProcessEnded, self._process_ended)
        services.bus.subscribe(events.Observed, self._observed)
        services.bus.subscribe(Skipped, lambda event: self._skipped(event.message_id))
        services.bus.subscribe(events.AgentCleared, self._agent_cleared)
        services.bus.subscribe(events.AgentDeleted, self._agent_deleted)
        inbox.on_closed(self._item_closed, source="request")

    def _delivery_changed(self, delivery: Delivery) -> None:
        if delivery.request_id is None:
            return
        request = self._ledger.pending.get(delivery.request_id)
        if request is None:
            if delivery.phase in (Phase.MAILBOX, Phase.IN_TURN):
                self._tasks.start(self._reopen(delivery.request_id, delivery))
        elif delivery.phase is Phase.FINISHED and delivery.id == request.in_flight:
            self._finished(request, delivery)
        elif delivery.id == request.message_id and one_line(delivery.text) != request.subject:
            self._ledger.store("request_edited", request, subject=one_line(delivery.text))

    def _finished(self, request: Request, delivery: Delivery) -> None:
        is_lost = delivery.state in (DeliveryState.FAILED, DeliveryState.CANCELLED)
        if is_lost and delivery.id == request.message_id:
            status = RequestStatus.FAILED if delivery.reason else RequestStatus.CANCELLED
            self._ledger.settle(request, status, reason=delivery.reason, undelivered=True)
        elif delivery.reason in (None, Reason.NO_RECEIPT_EXPECTED, Reason.NO_RECEIPT, Reason.LINE_MODE):
            self._remind_or_report(request, delivery.answer)
        else:  # the turn was cut short, so the agent gets its next one
            self._ledger.store("request_waiting", request, in_flight=None)

    async def _reopen(self, request_id: str, delivery: Delivery) -> None:
        """Its message was retried, or got its receipt after all."""
        request = await self._ledger.find(request_id)
        is_retry = delivery.phase is Phase.MAILBOX and delivery.id == request.message_id
        if request.undelivered or (is_retry and request.reply is None and not request.is_pending):
            in_flight = delivery.id if self._deliveries.current(delivery.agent_id, delivery.id) else None
            pending = {
                "status": RequestStatus.PENDING,
                "reason": None,
                "undelivered": False,
                "unreported": False,
            }
            self._ledger.store("request_made", request, in_flight=in_flight, **pending)

    def _turn_finished(self, event: events.TurnFinished) -> None:
        # Codex leaves a slow tool call open when its turn ends, and never reads the result.
        if not (event.agent.provider.reads_late_results and event.agent.background_jobs):
            self.stop_heeding(
                [each for each in self._ledger.awaited.values() if each.asker_id == event.agent.id]
            )
        if not (cut_short(event.agent, event.outcome) or event.agent.record.cut):
            is_done = event.outcome.activity is Activity.DONE
            self._remind_or_report_all(event.agent.id, event.outcome.text if is_done else None)

    def _observed(self, event: events.Observed) -> None:
        if isinstance(event.evidence, Launched):  # it comes back idle, and nothing else would start a turn
            self._remind_or_report_all(event.agent.id)
        elif event.evidence == BackgroundJobs(0):
            asyncio.get_running_loop().call_later(_NOTICE_WITHIN, self._jobs_ended, event.agent)

    def _jobs_ended(self, agent: Agent) -> None:
        if agent.launch and not (agent.turn or agent.record.cut or agent.record.failed_turn):
            self._remind_or_report_all(agent.id)

    def _remind_or_report_all(self, agent_id: str, answer: str | None = None) -> None:
        for request in self._ledger.pending_for(agent_id):
            if request.in_flight is None:
                self._remind_or_report(request, answer)

    def _remind_or_report(self, request: Request, answer: str | None) -> None:
        """`answer` is what the agent said in chat, if a turn has just ended."""
        agent = self._roster.get(request.agent_id)
        if agent is None or request.ignored > 1:
            return
        request = unanswered.with_answer(request, answer)
        if agent.background_jobs and agent.provider.reads_late_results:  # it goes on when a job ends
            self._ledger.store("request_waiting", request, in_flight=None)
            return
        if request.ignored == 0:
            text = f"You ended your turn without replying to: {request.subject}"
            reminder = self._deliveries.draft(agent, text, label="tauwatch", request_id=request.id)
            self._ledger.store("request_reminded", request, ignored=1, in_flight=reminder.id)
            self._tasks.start(self._remind(reminder, request))
        else:
            self._ledger.store("request_ignored", request, ignored=2, in_flight=None)
            asker = self._roster.name_of(request.asker_id)
            title = f"has not replied to {f'@{asker}' if asker else 'you'}, even when reminded"
            self._inbox.post(
                *(agent.id, request.id, ItemKind.PROBLEM, title, unanswered.described(request)),
                *("request", request.id),
                choices=(*unanswered.answers(request), unanswered.CANCEL),
            )

    def _item_closed(self, item: Item) -> None:
        """Do what a person has chosen for a request that got no reply."""
        request = self._ledger.pending.get(item.subject)
        if request is None or item.choice is None:
            return
        if reply := unanswered.answers(request).get(item.choice):
            self._ledger.settle(request, RequestStatus.DONE, reply=reply, replier_id=request.agent_id)
        elif item.choice == unanswered.CANCEL:
            self._ledger.settle(request, RequestStatus.CANCELLED)

    async def _remind(self, reminder: Delivery, request: Request) -> None:
        if request.id in self._ledger.pending:
            await self._deliveries.send(reminder)
        if request.id not in self._ledger.pending:
            self._deliveries.withdraw(reminder.agent_id, reminder.id)

    def _skipped(self, message_id: str) -> None:
        for request in list(self._ledger.pending.values()):
            if request.message_id == message_id:
                self._ledger.settle(request, RequestStatus.FAILED, reason=Reason.TURN_FAILED)

    def _process_ended(self, event: events.ProcessEnded) -> None:
        if event.agent.record.lifecycle is Lifecycle.EXITED:  # one that was paused comes back to its task
            self._fail_all(event.agent.id, Reason.AGENT_STOPPED)

    def _agent_cleared(self, event: events.AgentCleared) -> None:
        for request in self._ledger.pending_for(event.agent.id):
            if not self._deliveries.current(request.agent_id, request.message_id):  # it has lost the task
                self._ledger.settle(request, RequestStatus.FAILED, reason=Reason.AGENT_STOPPED)

    def _agent_deleted(self, event: events.AgentDeleted) -> None:
        self._fail_all(event.agent.id, Reason.AGENT_DELETED)

    def _fail_all(self, agent_id: str, reason: Reason) -> None:
        for request in self._ledger.pending_for(agent_id):
            self._ledger.settle(request, RequestStatus.FAILED, reason=reason)

    def _request_changed(self, request: Request) -> None:
        if not request.unreported:
            return
        self._inbox.close(request.agent_id, request.id)
        if request.in_flight:
            self._deliveries.withdraw(request.agent_id, request.in_flight)
        if request.id not in self._ledger.heeded:
            self.pass_on(request)

    def stop_heeding(self, requests: list[Request]) -> None:
        """Note that their askers will not read the result of `ask`, so outcomes must be sent to them."""
        for request in requests:
            if request.id in self._ledger.heeded:
                self._ledger.heeded.remove(request.id)
                if request.unreported:
                    self.pass_on(request)

    def pass_on(self, request: Request) -> None:
        """Tell an asker that has stopped waiting how its request ended."""
        name = self._roster.name_of(request.agent_id)
        if request.status is RequestStatus.CANCELLED or request.automation_id:
            self._ledger.reported(request)
        elif asker := self._roster.get(request.asker_id or ""):
            text = f"Your request {request.id} to {name} is {request.status}. {request.outcome}"
            label = f"agent {self._roster.name_of(request.replier_id)}" if request.replier_id else "tauwatch"
            notice = self._deliveries.draft(asker, text, label=label, sender_id=request.replier_id)
            self._tasks.start(self._send(notice, request))
        else:
            kind = ItemKind.COMPLETION if request.status is RequestStatus.DONE else ItemKind.PROBLEM
            owner = request.agent_id if self._roster.get(request.agent_id) else ""
            title = f"request {request.status}: {request.subject}"
            subject = f"reply to {request.id}"
            self._inbox.post(owner, subject, kind, title, request.outcome, "request", request.id)
            self._ledger.reported(request)

    def take_back(self, request: Request) -> None:
        """Withdraw the notice of an outcome, since its asker was only cut off and has come back for it."""
        self._deliveries.withdraw(request.asker_id or "", request.notice_id or "")
        self._inbox.close(request.agent_id, f"reply to {request.id}")

    async def _send(self, notice: Delivery, request: Request) -> None:
        self._ledger.reported(request, notice.id)  # in the same transaction as the message
        await self._deliveries.send(notice)
