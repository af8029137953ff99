"""What a watcher is told, through its mailbox, about the agents that it watches directly."""

import asyncio
from collections import Counter

from tauwatch.common.texts import one_line
from tauwatch.protocol.results.agents import Lifecycle, WorkStatus
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import DeliveryState, Phase, Reason
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery import transaction as tx
from tauwatch.runtime.delivery.mailbox import DeliveryChanged, cut_short
from tauwatch.runtime.delivery.prompts import Prompted
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services
from tauwatch.runtime.supervision.graph import Graph
from tauwatch.runtime.supervision.work import WorkChanged

_ENDINGS: dict[Reason | None, str] = {
    Reason.INTERRUPTED: "was interrupted",
    Reason.TURN_FAILED: "ended its turn in an error",
}
_CHAIN = "chain"
News = dict[str, str]  # the latest sentence on each topic, which is one side of one target


def _quoting(words: str, text: str | None) -> str:
    return f'{words}: "{one_line(text)}"' if text else words


class Notices:
    """Sends a watcher a message when its target finishes a turn, is blocked or done, or exits.

    A turn that a notice starts is not reported onward. A watcher may still answer each notice with a new
    task, so the rounds since a person last prompted are counted, and limited.
    """

    def __init__(
        self, services: Services, roster: Roster, graph: Graph, deliveries: DeliveryService, inbox: Inbox
    ) -> None:
        self._services = services
        self._roster = roster
        self._graph = graph
        self._deliveries = deliveries
        self._inbox = inbox
        self._typed_at: set[str] = set()  # agents in a turn that a person asked for in their terminal
        self._rounds: Counter[str] = Counter()  # of notices, behind each agent's latest prompt
        self._sending = asyncio.Lock()

    def start(self) -> None:
        bus = self._services.bus
        bus.subscribe(Prompted, self._prompted)
        bus.subscribe(events.TurnFinished, self._turn_finished)
        bus.subscribe(DeliveryChanged, lambda event: self._delivery_changed(event.delivery))
        bus.subscribe(WorkChanged, lambda event: self._work_changed(event.agent))
        bus.subscribe(events.ProcessEnded, lambda event: self._process_ended(event.agent))

    def adopt(self) -> None:
        """Take up the turns under way at a start. One that is for no message was most likely typed."""
        for agent in self._roster:
            if agent.turn and not self._is_delivered(agent):
                self._typed_at.add(agent.id)

    def _is_delivered(self, agent: Agent) -> bool:
        return any(each.phase is Phase.IN_TURN for each in self._deliveries.mailbox(agent).under_way)

    def _prompted(self, event: Prompted) -> None:
        agent_id = event.agent.id
        delivery = event.delivery
        if delivery is None and not (event.agent.record.cut and self._is_delivered(event.agent)):
            self._typed_at.add(agent_id)
        if event.is_from_a_person:
            self._rounds[agent_id] = 0
            self._inbox.close(agent_id, _CHAIN)
        elif delivery and not delivery.is_continuation:
            self._rounds[agent_id] = delivery.round or self._rounds[delivery.sender_id or agent_id]

    def _turn_finished(self, event: events.TurnFinished) -> None:
        if event.agent.id in self._typed_at and not event.agent.record.cut:
            self._typed_at.remove(event.agent.id)
            self._tell_of_turn(event.agent, cut_short(event.agent, event.outcome), event.outcome.text)

    def _delivery_changed(self, delivery: tx.Delivery) -> None:
        has_run = delivery.state in (DeliveryState.ACCEPTED, DeliveryState.SUBMITTED)
        was_asked = has_run and not (delivery.news or delivery.as_command or delivery.is_continuation)
        target = self._roster.get(delivery.agent_id)
        if was_asked and delivery.phase is Phase.FINISHED and target and target.launch:
            self._tell_of_turn(target, delivery.reason, delivery.answer)

    def _tell_of_turn(self, target: Agent, reason: Reason | None, text: str | None) -> None:
        self._tell(target, "turn", _quoting(_ENDINGS.get(reason, "finished a turn"), text))

    def _work_changed(self, target: Agent) -> None:
        if (work := target.record.work).status in (WorkStatus.BLOCKED, WorkStatus.DONE):
            self._tell(target, "work", _quoting(f"is {work.status}", work.title))

    def _process_ended(self, target: Agent) -> None:
        self._typed_at.discard(target.id)
        if target.record.lifecycle is Lifecycle.EXITED:
            code = target.record.exit_code
            self._tell(target, "exit", f"exited with status {code}" if code else "exited")

    def _tell(self, target: Agent, topic: str, words: str) -> None:
        news = {f"{target.id} {topic}": f"{target.name} {words}."}
        round_ = self._rounds[target.id] + 1
        for edge in self._graph:
            watcher = self._roster.get(edge.watcher_id) if edge.target_id == target.id else None
            if watcher and watcher.provider.takes_tasks and not edge.quiet:  # a shell would run the words
                if round_ <= self._services.settings.current.agents.notices_in_a_row:
                    self._services.tasks.start(self._send(watcher, news, round_))
                elif not self._inbox.get(watcher.id, _CHAIN):
                    title = f"may be in a loop: it was not told that @{target.name} {words}"
                    body = "It has reached agents.notices_in_a_row in config.toml. Prompt it to carry on."
                    self._inbox.post(watcher.id, _CHAIN, ItemKind.PROBLEM, title, body, "graph")

    async def _send(self, watcher: Agent, news: News, round_: int) -> None:
        async with self._sending:
            if watcher.record.deleted:
                return
            mailbox = self._deliveries.mailbox(watcher)
            waiting = next((each for each in mailbox.queued if each.news), None)
            if waiting:
                news = {topic: words for topic, words in waiting.news.items() if topic not in news} | news
            text = f"News of agents that you watch: {' '.join(news.values())}"
            if waiting:
                mailbox.apply(waiting.id, tx.Merged(text, news, max(round_, waiting.round)))
            else:
                notice = self._deliveries.draft(watcher, text, label="tauwatch", news=news, round=round_)
                await self._deliveries.send(notice)
