"""Opens a pull request for an agent's work, follows it, and puts what happens to it in the Inbox."""

import asyncio

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.agents import Stage
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.tasks import Goal, Pushed
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.task import Ending, PullRequest
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.sources import ANSWER
from tauwatch.runtime.services import Services
from tauwatch.runtime.tasks import github
from tauwatch.runtime.tasks.decisions import Decisions
from tauwatch.runtime.tasks.endings import Endings
from tauwatch.runtime.tasks.finishing import Finishing, commit_message
from tauwatch.runtime.worktrees.checks import Job

# Seconds between looks; it doubles.
_FIRST_PAUSE = 1.0
_LONGEST_PAUSE = 60.0
_FAULTS_SHOWN_AFTER = 5  # looks in a row
_LONGEST_TEXT = 20_000
_SUBJECT = "pull request"  # how those of its items begin
_FAILURE = f"{_SUBJECT} failure"
_UNSEEN = f"{_SUBJECT} unseen"


def _failure_text(report: github.Report) -> str:
    failed = "\n".join(f"- {each}" for each in report.failed_checks)
    parts = (
        report.has_conflicts and f"Your pull request {report.view.url} conflicts with its base.",
        failed and f"These checks of your pull request {report.view.url} have failed:\n{failed}",
    )
    return "\n\n".join(each for each in parts if each)


class PullRequests:
    def __init__(
        self,
        services: Services,
        roster: Roster,
        inbox: Inbox,
        endings: Endings,
        finishing: Finishing,
        decisions: Decisions,
    ) -> None:
        self._services = services
        self._roster = roster
        self._inbox = inbox
        self._finishing = finishing
        self._decisions = decisions
        self._following: dict[str, asyncio.Task[None]] = {}
        endings.steps[Goal.PULL_REQUEST] = self._push

    def start(self) -> None:
        for agent in self._roster:
            self._follow_anew(agent)

    async def _push(self, agent: Agent, ending: Ending, job: Job) -> Pushed:
        task = agent.record.task
        tip = await self._finishing.commit(agent, ending, job)
        if task and task.check:  # the project's own check is for its CI to run
            await self._finishing.rehearse(agent, ending, job)
        job.report(Stage.PUSHING, "")
        words = commit_message(agent, ending)
        body = task.answer if task else ""
        pushed = await self._services.workers.run_long(
            github.push_and_open, job.git, job.worktree, words, body
        )
        if view := pushed.pull_request:
            before = agent.record.pull_request
            reported = before.reported if before and before.view.url == view.url else ()
            reported = tuple(each for each in reported if each != tip)  # so it is told if that still fails
            self._roster.update(agent, "pull_request_pushed", pull_request=PullRequest(view, tip, reported))
            if not (before and before.head == tip):
                self._inbox.close(agent.id, _FAILURE)
            self._follow_anew(agent)
        return pushed

    def _follow_anew(self, agent: Agent) -> None:
        if earlier := self._following.pop(agent.id, None):
            earlier.cancel()
        if agent.record.pull_request:
            self._following[agent.id] = self._services.tasks.start(self._follow(agent))

    async def _follow(self, agent: Agent) -> None:
        pause = _FIRST_PAUSE
        faults = 0
        while (
            (known := agent.record.pull_request) and known.view.state == "open" and not agent.record.deleted
        ):
            git = Git.at(agent.record.cwd, agent.secrets.environment, self._services.settings.current)
            try:
                report = await self._services.workers.run_long(github.look, git, known.view.url)
            except (Failure, OSError) as error:
                faults += 1
                if faults == _FAULTS_SHOWN_AFTER and not agent.record.deleted:
                    title = f"pull request #{known.view.number} cannot be followed"
                    self._inbox.post(agent.id, _UNSEEN, ItemKind.PROBLEM, title, str(error), "gh")
            else:
                faults = 0
                self._inbox.close(agent.id, _UNSEEN)
                if agent.record.pull_request is known and not (agent.record.deleted or agent.stage):
                    self._take(agent, known, report)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        del self._following[agent.id]

    def _take(self, agent: Agent, known: PullRequest, report: github.Report) -> None:
        """Store how the pull request stands, and tell of each thing once."""
        number = report.view.number
        reported = list(known.reported)
        if report.view.state != "open":
            self._ended(agent, report)
        elif (text := _failure_text(report)) and report.head not in reported:
            reported.append(report.head)
            self._failed(
                agent,
                f"pull request #{number} {'fails its checks' if report.failed_checks else 'has conflicts'}",
                text,
            )
        elif not text:
            self._inbox.close(agent.id, _FAILURE)
        for review in report.reviews:
            if str(review.id) not in reported:
                reported.append(str(review.id))
                text = f"{review.author} has reviewed your pull request {report.view.url}:\n\n{review.text}"
                title = f"{review.author} has reviewed pull request #{number}"
                self._offer_to_hand_back(agent, f"{_SUBJECT} review {review.id}", title, text[:_LONGEST_TEXT])
        if (now := replace(known, view=report.view, reported=tuple(reported))) != known:
            self._roster.update(agent, "pull_request_changed", pull_request=now)

    def _failed(self, agent: Agent, title: str, text: str) -> None:
        if not self._decisions.hand_back_unasked(agent, Ending(goal=Goal.PULL_REQUEST), text):
            self._offer_to_hand_back(agent, _FAILURE, title, text)

    def _offer_to_hand_back(self, agent: Agent, subject: str, title: str, text: str) -> None:
        choices = (Goal.HAND_BACK,) if agent.provider.takes_tasks else ()
        self._decisions.offer(agent, subject, ItemKind.PROBLEM, title, text, choices, text)

    def _ended(self, agent: Agent, report: github.Report) -> None:
        view = report.view
        for item in self._inbox.items_of(agent.id):
            if item.subject.startswith(_SUBJECT):
                self._inbox.close(agent.id, item.subject)
        if view.state == "merged":
            body = f"{view.url}\n\nFinishing removes the worktree and the agent, and lands nothing more."
            choices: tuple[Goal, ...] = (Goal.FINISH,)
        else:
            body = view.url
            choices = (Goal.FINISH, Goal.PULL_REQUEST, Goal.DISCARD)
        title = f"pull request #{view.number} was {view.state}"
        self._decisions.offer(agent, ANSWER, ItemKind.COMPLETION, title, body, choices)
