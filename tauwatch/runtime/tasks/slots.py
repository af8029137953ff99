"""Launches waiting tasks in their order, while fewer than `agents.max_working` agents are at work."""

import asyncio

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.agents import InputState, Stage
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import Reason
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.core.settings_file import SettingsRead
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox, InboxChanged
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner
from tauwatch.runtime.worktrees.setup import SetUps

_SUBJECT = "start"
_RETRY = "retry"
_PASSES_BY_ITSELF = (None, Reason.BUSY, Reason.BOOTING, Reason.NO_EVIDENCE)


class Slots:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        spawner: Spawner,
        deliveries: DeliveryService,
        inbox: Inbox,
        setups: SetUps,
    ) -> None:
        self._services = services
        self._roster = roster
        self._spawner = spawner
        self._deliveries = deliveries
        self._inbox = inbox
        self._setups = setups
        self._filling = asyncio.Lock()
        self._may_have_waiting = True
        self._is_due = False
        inbox.on_closed(self._item_closed, subject=_SUBJECT)

    def start(self) -> None:
        """Call it once the agents have been adopted, and what they were doing has been taken up."""
        bus = self._services.bus
        for kind in (events.AgentChanged, events.AgentDeleted, DeliveryChanged, InboxChanged, SettingsRead):
            bus.subscribe(kind, self._look_again)
        bus.subscribe(events.LaunchPrepared, lambda event: self._inbox.close(event.agent.id, _SUBJECT))
        self._look_again(None)

    def _look_again(self, _: object) -> None:
        if self._may_have_waiting and not self._is_due:
            self._is_due = True
            self._services.tasks.start(self.fill())

    def _holds_a_slot(self, agent: Agent) -> bool:
        """Whether the agent is at work, or is about to be. One that waits for a person or a limit is not."""
        record = agent.record
        if agent.stage:  # the next task then starts from a base that has this one's work
            return agent.stage is not Stage.APPROVAL
        if agent.launch is None or not agent.provider.takes_tasks or agent.limit:
            return False
        if agent.readiness.state is InputState.UNKNOWN and agent.pane and not agent.pane.text(False).strip():
            return True  # it is slow to start, and more launches would make it slower
        if any(item.kind.blocks for item in self._inbox.items_of(agent.id)):
            return False
        if record.setup:
            return self._setups.is_running(record.setup.root)
        if agent.readiness.state in (InputState.BUSY, InputState.BOOTING) or record.cut:
            return True
        if record.failed_turn or agent.readiness.state is InputState.ACTION_REQUIRED:
            return False
        mailbox = self._deliveries.mailbox(agent)
        if mailbox.queued:
            return mailbox.hold in _PASSES_BY_ITSELF
        return bool(mailbox.under_way or (record.task and record.task.is_due))

    @property
    def _is_for_the_next_session(self) -> bool:
        return self._services.stop_requested.is_set() or INSTALLATION.is_replaced

    def _next(self) -> Agent | None:
        waiting = [agent for agent in self._roster if agent.record.is_waiting]
        self._may_have_waiting = bool(waiting)
        most = self._services.settings.current.agents.max_working
        if self._is_for_the_next_session or not waiting:
            return None
        if most is not None and sum(map(self._holds_a_slot, self._roster)) >= most:
            return None
        for agent in waiting:
            assert agent.record.task
            # Under a limit it would free its slot at once, and so would every task after it.
            if not (agent.record.task.could_not_start or (agent.limit and most is not None)):
                return agent
        return None

    async def fill(self) -> None:
        """Launch all that there is room for."""
        async with self._filling:
            while agent := self._next():
                try:
                    await self._spawner.resume(Caller(agent.record.cwd, agent.secrets.environment), agent.id)
                except (Failure, OSError) as error:
                    self._report(agent, str(error))
            self._is_due = False

    def fault_of(self, agent: Agent) -> str | None:
        """Why the agent's task could not start."""
        item = self._inbox.get(agent.id, _SUBJECT)
        return item.body if item else None

    def _report(self, agent: Agent, fault: str) -> None:
        if agent.record.is_waiting and not (agent.record.deleted or self._is_for_the_next_session):
            self._roster.update_task(agent, could_not_start=True)
            title = f"could not start: {fault}"
            self._inbox.post(agent.id, _SUBJECT, ItemKind.PROBLEM, title, fault, "launch", choices=(_RETRY,))

    def _item_closed(self, item: Item) -> None:
        if item.choice == _RETRY and (agent := self._roster.get(item.agent_id)):
            self._roster.update_task(agent, could_not_start=False)
