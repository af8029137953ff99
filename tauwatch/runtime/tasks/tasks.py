"""Puts together the parts that take a task from its prompt to its end."""

from tauwatch.protocol.results.tasks import Goal
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.launcher import Launcher
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner
from tauwatch.runtime.tasks.decisions import Decisions
from tauwatch.runtime.tasks.endings import Endings
from tauwatch.runtime.tasks.finishing import Finishing
from tauwatch.runtime.tasks.outcomes import Outcomes
from tauwatch.runtime.tasks.pull_requests import PullRequests
from tauwatch.runtime.tasks.removing import Removing
from tauwatch.runtime.tasks.reviews import Reviews
from tauwatch.runtime.tasks.slots import Slots
from tauwatch.runtime.tasks.starter import Starter
from tauwatch.runtime.tasks.stoppages import Stoppages
from tauwatch.runtime.usage.capture import Capture
from tauwatch.runtime.worktrees.worktrees import Worktrees


class AgentTasks:
    """The parts, in the order of a task's life.

    `starter` queues it and `slots` launches it. When its agent rests, `outcomes` begins an ending or has
    `decisions` ask for one. `endings` runs that, by the steps of `finishing`, `removing` or `pull_requests`.
    """

    def __init__(
        self,
        services: Services,
        roster: Roster,
        launcher: Launcher,
        spawner: Spawner,
        deliveries: DeliveryService,
        inbox: Inbox,
        worktrees: Worktrees,
        capture: Capture,
    ) -> None:
        self.starter = Starter(services, roster, launcher, spawner, deliveries, worktrees.approvals)
        self.slots = Slots(services, roster, spawner, deliveries, inbox, worktrees.setups)
        self._stoppages = Stoppages(services, roster, spawner, deliveries, inbox)
        self.endings = Endings(services, roster, worktrees, inbox)
        self.removing = Removing(services, roster, launcher, capture, worktrees, self.endings)
        self.finishing = Finishing(
            services, roster, spawner, deliveries, worktrees, self.endings, self.removing
        )
        decisions = Decisions(services, roster, deliveries, inbox, self.endings)
        self._outcomes = Outcomes(services, roster, deliveries, inbox, self.endings, decisions)
        self._pull_requests = PullRequests(services, roster, inbox, self.endings, self.finishing, decisions)
        self.reviews = Reviews(services, roster, deliveries, inbox)

    def go_on(self) -> None:
        """Take up what the last session process left. Call it once the agents have been adopted."""
        self.endings.recover()
        self._outcomes.start()
        self._pull_requests.start()
        self.slots.start()

    async def make_way(self, agent: Agent, goal: str) -> None:
        """Stop what a person's choice of a goal outdates, or raise a `Failure` if that cannot begin now."""
        if goal == Goal.DISCARD or (agent.record.ending and agent.record.ending.goal is Goal.CHECK):
            await self.endings.stop(agent)
        self.endings.check_idle(agent)
        if goal in (Goal.FINISH, Goal.PULL_REQUEST):
            self.finishing.check_at_rest(agent)
