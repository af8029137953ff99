"""Takes a person's answer to an agent's question, plan or trust dialog back to the agent."""

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.delivery.prompts import Prompted
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.answers import in_words
from tauwatch.runtime.inbox.dialogs import Dialogs
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.providers.evidence import Answer, QuestionAsked


class Questions:
    """Answers an agent's question: in its dialog if it has one, and otherwise by a message."""

    def __init__(
        self, inbox: Inbox, roster: Roster, dialogs: Dialogs, deliveries: DeliveryService, bus: Bus
    ) -> None:
        self._inbox = inbox
        self._roster = roster
        self._dialogs = dialogs
        self._deliveries = deliveries
        bus.subscribe(events.Observed, self._observed)
        bus.subscribe(Prompted, self._prompted)

    def _observed(self, event: events.Observed) -> None:
        """A question that blocks nothing has no dialog, and so an item of its own."""
        asked = event.evidence
        if isinstance(asked, QuestionAsked) and not asked.blocks:
            self._inbox.post(
                *(event.agent.id, f"question {digest(asked.title)}", ItemKind.ACTION_NEEDED),
                *(asked.title, asked.body, "hook"),
                choices=asked.choices,
                question=asked,
            )

    def _prompted(self, event: Prompted) -> None:
        if event.delivery is None:  # a person is at its terminal, and has seen them
            for item in self._inbox.items_of(event.agent.id):
                if item.question and not item.question.blocks:
                    self._inbox.close(item.agent_id, item.subject)

    async def answer(self, item: Item, answer: Answer, device: str | None) -> Item:
        agent = self._roster.find(item.agent_id)
        asked = item.question
        assert asked
        if not asked.blocks:
            decided = self._inbox.decide(item, "question_answered", in_words(answer), device)
            await self._send_first(agent, f"You asked: {asked.title}\nMy answer: {in_words(answer)}")
            return decided
        # Queued before the dialog closes, or another message would come between.
        comment = await self._send_first(agent, answer.text) if asked.sends_text and answer.text else None
        try:
            return await self._dialogs.answer(agent, item, answer, device)
        except Failure:
            if comment:
                self._deliveries.withdraw(agent.id, comment)
            raise

    async def _send_first(self, agent: Agent, text: str) -> str:
        return (await self._deliveries.send(self._deliveries.draft(agent, text), first=True)).id
