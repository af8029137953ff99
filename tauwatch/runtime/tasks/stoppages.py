"""Takes up a task whose program ended in the middle of a turn, as by a kill or a reboot."""

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import DeliveryState, Reason
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.delivery.mailbox import DeliveryChanged
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.inbox.sources import EXIT, RESUME
from tauwatch.runtime.recovery import wording
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner


class Stoppages:
    """Notes the turn that was lost, and has the agent go on with it once a person has resumed it."""

    def __init__(
        self, services: Services, roster: Roster, spawner: Spawner, deliveries: DeliveryService, inbox: Inbox
    ) -> None:
        self._services = services
        self._roster = roster
        self._spawner = spawner
        self._deliveries = deliveries
        self._inbox = inbox
        services.bus.subscribe(DeliveryChanged, self._delivery_changed)
        services.bus.subscribe(events.LaunchPrepared, lambda event: self._go_on(event.agent))
        inbox.on_closed(self._item_closed, subject=EXIT)

    def _delivery_changed(self, event: DeliveryChanged) -> None:
        delivery = event.delivery
        agent = self._roster.get(delivery.agent_id)
        was_stopped = delivery.reason is Reason.AGENT_STOPPED and delivery.state is not DeliveryState.FAILED
        if agent is None or agent.record.task is None or not was_stopped:
            return
        record = agent.record
        if record.cut:
            return  # `recovery` goes on with it
        if record.was_cut_off or (record.lifecycle is Lifecycle.EXITED and record.exit_code != 0):
            self._roster.update_task(agent, stopped_in=delivery.text)
        else:  # a person has ended it, as with an interrupt
            self._roster.update_task(agent, is_due=True, was_cut_short=True)

    def _go_on(self, agent: Agent) -> None:
        task = agent.record.task
        if task is None or task.stopped_in is None:
            return
        text = wording.continuation_after_exit("" if agent.record.conversation_id else task.stopped_in)
        self._services.tasks.start(self._send(agent, text))

    async def _send(self, agent: Agent, text: str) -> None:
        message = self._deliveries.draft(agent, text, label="tauwatch")
        self._roster.update_task(agent, stopped_in=None)  # in one commit with the message, so it goes once
        await self._deliveries.send(message, first=True)

    def _item_closed(self, item: Item) -> None:
        if item.choice == RESUME and (agent := self._roster.get(item.agent_id)):
            self._services.tasks.start(self._resume(agent))

    async def _resume(self, agent: Agent) -> None:
        try:
            await self._spawner.resume(Caller(agent.record.cwd, agent.secrets.environment), agent.id)
        except (Failure, OSError) as error:
            title = f"could not be resumed: {error}"
            self._inbox.post(
                agent.id, EXIT, ItemKind.PROBLEM, title, str(error), "process", choices=(RESUME,)
            )
