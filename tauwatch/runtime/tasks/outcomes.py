"""Decides what follows when a task's agent comes to rest: an ending, or one Inbox item that asks."""

import contextlib

from tauwatch.common.errors import Failure
from tauwatch.common.paths import nearest_directory
from tauwatch.protocol.results.agents import Lifecycle, WorkStatus
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import Reason
from tauwatch.protocol.results.tasks import Goal
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Ending, Task
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.delivery.mailbox import DeliveryChanged, cut_short
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox, InboxChanged
from tauwatch.runtime.inbox.sources import ANSWER
from tauwatch.runtime.services import Services
from tauwatch.runtime.tasks.decisions import Decisions
from tauwatch.runtime.tasks.endings import Endings
from tauwatch.runtime.worktrees.snapshots import Diffstat, diffstat

_LONGEST_ANSWER = 20_000  # characters that are stored with the task; its message has all


def _has_a_persons_draft(agent: Agent) -> bool:
    """A prompt box also looks like a draft for a moment as it is redrawn, though nobody has typed."""
    return agent.readiness.hold is Reason.USER_DRAFT and bool(agent.pane and agent.pane.has_draft)


class Outcomes:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        deliveries: DeliveryService,
        inbox: Inbox,
        endings: Endings,
        decisions: Decisions,
    ) -> None:
        self._services = services
        self._roster = roster
        self._deliveries = deliveries
        self._inbox = inbox
        self._endings = endings
        self._decisions = decisions
        self._concluding: set[str] = set()
        services.bus.subscribe(events.TurnFinished, self._turn_finished)
        services.bus.subscribe(events.ProcessEnded, self._process_ended)

    def start(self) -> None:
        """Call it once the agents have been adopted, and stored endings taken up."""
        bus = self._services.bus
        bus.subscribe(events.AgentChanged, lambda event: self._look(event.agent))
        bus.subscribe(DeliveryChanged, lambda event: self._look(self._roster.get(event.delivery.agent_id)))
        bus.subscribe(InboxChanged, lambda event: self._look(self._roster.get(event.item.agent_id)))
        for agent in self._roster:
            self._look(agent)

    def _turn_finished(self, event: events.TurnFinished) -> None:
        was_cut_short = cut_short(event.agent, event.outcome) is not None
        answer = "" if was_cut_short else (event.outcome.text or "")[:_LONGEST_ANSWER]
        self._roster.update_task(
            event.agent, is_due=True, was_cut_short=was_cut_short, answer=answer, verdict=None
        )

    def _process_ended(self, event: events.ProcessEnded) -> None:
        """A program that leaves quietly has no item of its own, and its task would be forgotten."""
        agent = event.agent
        is_quiet = agent.record.lifecycle is Lifecycle.EXITED and agent.record.exit_code == 0
        if (
            is_quiet
            and agent.record.task
            and not (agent.record.task.is_due or self._inbox.get(agent.id, ANSWER))
        ):
            self._roster.update_task(agent, is_due=True, was_cut_short=True)

    def _is_at_rest(self, agent: Agent) -> bool:
        """Whether nothing more will happen by itself, and nothing else about the agent waits for a person."""
        record = agent.record
        if record.deleted or record.ending or agent.stage or record.cut or record.failed_turn:
            return False
        if record.task and record.task.stopped_in is not None:
            return False
        if agent.turn or agent.readiness.state.is_running or self._deliveries.mailbox(agent).open:
            return False
        return not any(item.kind.blocks and item.subject != ANSWER for item in self._inbox.items_of(agent.id))

    def _look(self, agent: Agent | None) -> None:
        if agent is None or (task := agent.record.task) is None:
            return
        if agent.turn:
            self._inbox.close(agent.id, ANSWER)  # what it offered is out of date
        elif task.is_due and agent.id not in self._concluding and self._is_at_rest(agent):
            self._concluding.add(agent.id)
            self._services.tasks.start(self._conclude(agent, task))

    async def _conclude(self, agent: Agent, task: Task) -> None:
        try:
            if task.then != "ask":
                await self._wait_for_jobs(agent)
            git = Git.at(
                nearest_directory(agent.record.cwd),
                agent.secrets.environment,
                self._services.settings.current,
            )
            changes: Diffstat | str
            try:
                changes = await self._services.workers.run(diffstat, git)
            except (Failure, OSError) as error:
                await INSTALLATION.wait_out_upgrade()
                changes = str(error)
        finally:
            self._concluding.discard(agent.id)
        if self._services.stop_requested.is_set():
            return
        if agent.record.task is task and self._is_at_rest(agent):
            self._go_on(agent, task, changes)
        else:
            self._look(agent)

    async def _wait_for_jobs(self, agent: Agent) -> None:
        """The end of a background job may start another turn. But a server never ends."""
        patience = self._services.settings.current.delivery.held_seconds
        with contextlib.suppress(Failure):
            await self._services.bus.until(
                lambda: not agent.background_jobs or bool(agent.turn), patience, ""
            )

    def _go_on(self, agent: Agent, task: Task, changes: Diffstat | str) -> None:
        if isinstance(changes, str):
            self._roster.update_task(agent, is_due=False)
            self._decisions.ask(agent, ItemKind.PROBLEM, "its changes cannot be read", changes)
            return
        self._roster.update_task(agent, is_due=False, added=changes.added, removed=changes.removed)
        if agent.record.work.status is WorkStatus.BLOCKED:
            self._decisions.ask_about(agent, changes, "says that it is blocked", ItemKind.ACTION_NEEDED)
        elif task.was_cut_short:
            self._decisions.ask_about(agent, changes, "was cut short")
        elif not changes.files or _has_a_persons_draft(agent):
            self._decisions.ask_about(agent, changes)
        elif (pull_request := agent.record.pull_request) and pull_request.view.state != "open":
            self._decisions.ask_about(agent, changes, f"its pull request was {pull_request.view.state}")
        elif task.then != "ask" and changes.doubt:
            self._decisions.ask_about(agent, changes, changes.doubt)
        elif task.then != "ask":
            goal = Goal.FINISH if task.then == "land" else Goal.PULL_REQUEST
            self._endings.begin(agent, Ending(goal=goal, is_automatic=True))
        else:
            self._decisions.ask_about(agent, changes)
            if task.rivals:
                self._endings.begin(agent, Ending(goal=Goal.CHECK, is_automatic=True))
