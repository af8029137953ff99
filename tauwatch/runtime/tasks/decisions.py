"""The Inbox item that asks what to do with an agent's work, and the endings that its choices begin."""

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import heading_of, one_line
from tauwatch.formatting import hand_back
from tauwatch.formatting.endings import outcome_line
from tauwatch.protocol.results.git import CheckResult, Landing
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.tasks import TASK_SOURCE, Discarded, Goal, Pushed
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Ending
from tauwatch.runtime.delivery.service import DeliveryService
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.inbox.sources import ANSWER
from tauwatch.runtime.services import Services
from tauwatch.runtime.tasks.endings import EndingOver, Endings
from tauwatch.runtime.worktrees.snapshots import Diffstat

MOST_HAND_BACKS = 2
_MOST_FILES = 20
_ENDED = "ended"  # the subject of the update that says how an ending went
_WAYS_OUT = (Goal.FINISH, Goal.PULL_REQUEST, Goal.DISCARD)
_FAILED = {
    Goal.FINISH: "not finished",
    Goal.LAND: "not landed",
    Goal.PULL_REQUEST: "no pull request",
    Goal.DISCARD: "not discarded",
    Goal.HAND_BACK: "not handed back",
}


def _file_lines(changes: Diffstat) -> str:
    """A block of code in Markdown, so that no file's name is read as markup."""
    shown = changes.files[:_MOST_FILES]
    lines = [f"{f'+{each.added}':>6} {f'−{each.removed}':<6} {one_line(each.path, 200)}" for each in shown]
    if more := len(changes.files) - len(shown):
        lines.append(f"and {more:,} more")
    return "\n".join(f"    {line}" for line in lines)


def _cause(failure: Failure) -> str:
    landing = hand_back.failed_landing(failure)
    if landing and landing.check:
        return f"the check `{landing.check.command}` fails"
    return failure.message.partition("\n")[0]


class Decisions:
    def __init__(
        self, services: Services, roster: Roster, deliveries: DeliveryService, inbox: Inbox, endings: Endings
    ) -> None:
        self._deliveries = deliveries
        self._roster = roster
        self._inbox = inbox
        self._endings = endings
        services.bus.subscribe(EndingOver, self._ending_over)
        inbox.on_closed(self._item_closed, source=TASK_SOURCE)

    def ask(
        self, agent: Agent, kind: ItemKind, title: str, body: str, to_hand_back: str | None = None
    ) -> None:
        """Post the agent's one item, with every way to end its task."""
        choices = (Goal.HAND_BACK, *_WAYS_OUT) if to_hand_back else _WAYS_OUT
        self.offer(agent, ANSWER, kind, title, body, choices, to_hand_back)

    def offer(
        self,
        agent: Agent,
        subject: str,
        kind: ItemKind,
        title: str,
        body: str,
        goals: tuple[Goal, ...],
        to_hand_back: str | None = None,
    ) -> None:
        """Post an item whose choices begin endings. Its `action` is what handing back would say."""
        self._inbox.close(agent.id, _ENDED)
        self._inbox.post(
            agent.id, subject, kind, title, body, TASK_SOURCE, choices=goals, action=to_hand_back
        )

    def ask_about(
        self, agent: Agent, changes: Diffstat, remark: str = "", kind: ItemKind = ItemKind.COMPLETION
    ) -> None:
        """Show a task's answer and its changes."""
        assert agent.record.task
        answer = agent.record.task.answer
        title = " · ".join(filter(None, (remark, str(changes), heading_of(answer))))
        self.ask(agent, kind, title, "\n\n".join(filter(None, (_file_lines(changes), answer))))

    def hand_back_unasked(self, agent: Agent, ending: Ending, text: str) -> bool:
        """Hand a failure back if the task goes ahead by itself and has tries left. Returns whether it did."""
        task = agent.record.task
        if not (
            task
            and task.then != "ask"
            and task.hand_backs < MOST_HAND_BACKS
            and (agent.launch or agent.record.sleeps)
        ):
            return False
        self._roster.update_task(agent, hand_backs=task.hand_backs + 1)
        self._endings.begin(agent, Ending(goal=Goal.HAND_BACK, by=ending.by, message=text, is_automatic=True))
        return True

    def _item_closed(self, item: Item) -> None:
        agent = self._roster.get(item.agent_id)
        if agent is None or item.choice is None:
            return
        goal = Goal(item.choice)
        before = agent.record.failed_ending or Ending(goal=goal)
        if goal is Goal.HAND_BACK:
            ending = Ending(goal=goal, by=before.by, message=item.action)
        else:
            ending = Ending(goal=goal, by=before.by, message=before.message)
        self._endings.begin(agent, ending)

    def _ending_over(self, event: EndingOver) -> None:
        agent = event.agent
        failed = event.failure and hand_back.failed_landing(event.failure)
        check = failed.check if failed else event.result
        if isinstance(check, CheckResult) and not agent.record.deleted:
            self._roster.update_task(agent, verdict="passed" if check.passed else "failed")
        if event.ending.goal is Goal.CHECK:
            self._add_verdict(agent, event.failure)
        elif event.failure is None:
            self._succeeded(event)
        elif not agent.record.deleted:
            self._failed(event, event.failure, failed or None)

    def _add_verdict(self, agent: Agent, failure: Failure | None) -> None:
        if failure and (item := self._inbox.get(agent.id, ANSWER)):
            output = "\n".join(f"    {line}" for line in failure.message.split("\n"))
            title = one_line(f"{_cause(failure)} · {item.title}")
            landing = hand_back.failed_landing(failure)
            text = hand_back.what_failed(failure, landing) if landing else None
            self.ask(agent, item.kind, title, f"{output}\n\n---\n\n{item.body}", text)

    def _succeeded(self, event: EndingOver) -> None:
        agent = event.agent
        result = event.result
        if event.ending.goal in (Goal.HAND_BACK, Goal.PULL_REQUEST):
            self._inbox.close(agent.id, ANSWER)
        if isinstance(result, Landing | Discarded | Pushed) and not event.has_a_caller:
            line = outcome_line(result)
            answer = agent.record.task.answer if agent.record.task and isinstance(result, Landing) else ""
            self._inbox.post(agent.id, _ENDED, ItemKind.UPDATE, line, f"{line}\n\n{answer}".strip(), "ending")

    def _failed(self, event: EndingOver, failure: Failure, landing: Landing | None) -> None:
        agent = event.agent
        ending = event.ending
        task = agent.record.task
        if event.has_a_caller and (landing is None or ending.goal is Goal.LAND):
            return
        if (
            task
            and (task.is_due or agent.turn or self._deliveries.mailbox(agent).open)
            and ending.is_automatic
        ):
            return  # it has been given more to do, and is looked at again after that
        text = None
        if landing and agent.provider.takes_tasks:
            text = (
                hand_back.do_it_yourself(failure, landing, ending.by)
                if ending.by == "rebase"
                else hand_back.what_failed(failure, landing)
            )
        if text and ending.is_automatic and self.hand_back_unasked(agent, ending, text):
            return
        if ending.goal is Goal.FINISH:
            check = ending.check or agent.record.own_check
            self._roster.store(agent, "ending_failed", failed_ending=replace(ending, check=check))
        tries = (
            "It has been handed back twice.\n\n"
            if text and task and task.hand_backs >= MOST_HAND_BACKS
            else ""
        )
        self.ask(
            agent, ItemKind.PROBLEM, f"{_FAILED[ending.goal]}: {_cause(failure)}", f"{tries}{failure}", text
        )
