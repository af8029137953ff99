"""Offers to pass a reviewer's findings to the agent whose work it reviewed.

A reviewer is an agent of the class `reviewer` in its parent's worktree.
"""

from tauwatch.protocol.results.tasks import PASS_ON, REVIEWER
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import TurnFinished
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.inbox.sources import ANSWER
from tauwatch.runtime.providers.evidence import Activity
from tauwatch.runtime.services import Services


def is_reviewer(agent: Agent) -> bool:
    return agent.record.agent_class == REVIEWER


class Reviews:
    def __init__(self, services: Services, roster: Roster, deliveries: DeliveryService, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._deliveries = deliveries
        self._inbox = inbox
        inbox.on_closed(self._item_closed, subject=ANSWER)

    def start(self) -> None:
        """Call it after `Sources.start`, whose item for the answer this adds a choice to."""
        self._services.bus.subscribe(TurnFinished, self._turn_finished)

    def _author(self, reviewer: Agent) -> Agent | None:
        author = self._roster.get(reviewer.record.parent_id or "")
        if not (author and is_reviewer(reviewer) and author.provider.takes_tasks):
            return None
        is_its_own = reviewer.record.spawned_by == author.id  # then it asks for the findings itself
        return author if author.record.cwd == reviewer.record.cwd and not is_its_own else None

    def _turn_finished(self, event: TurnFinished) -> None:
        item = self._inbox.get(event.agent.id, ANSWER)
        if item and item.body and event.outcome.activity is Activity.DONE and self._author(event.agent):
            self._inbox.change(item, "inbox_changed", choices=(PASS_ON,))

    def _item_closed(self, item: Item) -> None:
        reviewer = self._roster.get(item.agent_id)
        if item.choice == PASS_ON and reviewer and (author := self._author(reviewer)):
            text = f"@{reviewer.name} has reviewed your changes. Deal with each finding.\n\n{item.body}"
            self._services.tasks.start(self._deliveries.send(self._deliveries.draft(author, text)))
