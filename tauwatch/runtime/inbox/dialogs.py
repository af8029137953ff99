"""Shows a dialog in an agent's terminal as an Inbox item, and takes a person's answer back to it."""

from typing import Any

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus
from tauwatch.runtime.agents import events
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.inbox.answers import in_words
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.inbox.rule_answers import DialogNews, RuleAnswers
from tauwatch.runtime.inbox.rule_scope import scope_of
from tauwatch.runtime.inbox.rules import RuleAdded, Rules
from tauwatch.runtime.providers.evidence import Activity, Answer, PermissionAsked, QuestionAsked, Reported
from tauwatch.runtime.services import Services

_SUBJECT = "dialog"
ALLOW = "allow"
DENY = "deny"


def _described(agent: Agent, request: PermissionAsked) -> dict[str, Any]:
    return {
        "title": one_line(request.summary),
        "body": request.detail,
        "choices": (ALLOW, DENY) if request.key else (),
        "question": None,
        "permission": replace(request, directory=request.directory or agent.record.cwd),
        "rule_scope": scope_of(request, agent.workspace) if request.key else None,
    }


class Dialogs:
    """Keeps one Inbox item for each agent that is blocked on a dialog, unless a rule answers that."""

    def __init__(self, services: Services, inbox: Inbox, roster: Roster, rules: Rules) -> None:
        bus = services.bus
        self._inbox = inbox
        self._roster = roster
        self._by_rule = RuleAnswers(rules, services.tasks, self._show)
        # Codex's hook comes before it reports being blocked; Claude Code's comes after.
        self._requests: dict[str, PermissionAsked] = {}
        self._dialogs: dict[str, str] = {}
        self._answering: set[str] = set()  # agents into whose dialog an answer is being typed
        bus.subscribe(events.Observed, self._observed)
        bus.subscribe(RuleAdded, self._rule_added)
        inbox.on_closed(self._item_closed, subject=_SUBJECT)
        bus.subscribe(events.ProcessEnded, lambda event: self._unblocked(event.agent))

    def _item_closed(self, item: Item) -> None:
        is_dismissal = item.status is ItemStatus.DISMISSED
        if is_dismissal and (agent := self._roster.get(item.agent_id)) and agent.id in self._dialogs:
            self._roster.update(agent, "dialog_dismissed", dismissed_dialog=self._dialogs[agent.id])

    def _observed(self, event: events.Observed) -> None:
        agent = event.agent
        is_blocked = agent.readiness.activity is Activity.BLOCKED
        match event.evidence:
            case Reported(Activity.BLOCKED) as report if agent.readiness.running:
                self._screen(agent, report)
            case Reported():
                self._unblocked(agent)
            case PermissionAsked() as request if is_blocked:
                if not self._answer_by_rule(agent, request):
                    self._screen(agent, request)
            case PermissionAsked() as request:
                self._requests[agent.id] = request
            case QuestionAsked(blocks=True) as asked if is_blocked:
                self._screen(agent, asked)

    def _screen(self, agent: Agent, news: DialogNews) -> None:
        self._by_rule.screen(agent, news, is_in_inbox=self._inbox.get(agent.id, _SUBJECT) is not None)

    def _answer_by_rule(self, agent: Agent, request: PermissionAsked) -> bool:
        if is_allowed := self._by_rule.answer(agent, request):
            self._requests.pop(agent.id, None)
            self._inbox.close(agent.id, _SUBJECT, ItemStatus.SUPERSEDED)
        return is_allowed

    def _rule_added(self, event: RuleAdded) -> None:
        """Answer the other agents that are waiting with the same request."""
        for item in self._inbox.open_items():
            agent = self._roster.get(item.agent_id)
            if agent and item.permission and item.rule_scope == event.rule.scope:
                self._answer_by_rule(agent, item.permission)

    def _show(self, agent: Agent, news: DialogNews) -> None:
        match news:
            case Reported():
                self._blocked(agent, news.source, news.detail)
            case PermissionAsked():
                self._asked(agent, news)
            case QuestionAsked():
                self._questioned(agent, news)

    def _blocked(self, agent: Agent, source: str, detail: str) -> None:
        # A repeated report is the same dialog, even once dismissed. So is one that outlived a session.
        known = self._dialogs.get(
            agent.id, detail if self._inbox.get(agent.id, _SUBJECT) else agent.record.dismissed_dialog
        )
        self._dialogs[agent.id] = detail
        if known != detail:
            request = self._requests.pop(agent.id, None)
            described = _described(agent, request) if request else {"title": detail, "body": detail}
            self._inbox.post(agent.id, _SUBJECT, ItemKind.ACTION_NEEDED, source=source, **described)

    def _asked(self, agent: Agent, request: PermissionAsked) -> None:
        item = self._inbox.get(agent.id, _SUBJECT)
        described = _described(agent, request)
        if (
            item.permission == described["permission"]
            if item
            else request.summary == agent.record.dismissed_dialog
        ):
            return
        if item and not item.takes_an_answer:
            self._inbox.change(item, "inbox_reworded", **described)
        else:
            # Under a new id, so that an answer to the last request cannot reach this one.
            self._inbox.post(agent.id, _SUBJECT, ItemKind.ACTION_NEEDED, source="hook", **described)

    def _questioned(self, agent: Agent, asked: QuestionAsked) -> None:
        item = self._inbox.get(agent.id, _SUBJECT)
        if (item.question == asked) if item else agent.record.dismissed_dialog is not None:
            return
        described: dict[str, Any] = {
            "title": one_line(asked.title or self._dialogs.get(agent.id, "shows a dialog")),
            "body": asked.body,
            "choices": asked.choices,
            "question": asked,
            "permission": None,
            "rule_scope": None,
        }
        if item and not item.takes_an_answer:
            self._inbox.change(item, "inbox_reworded", **described)
        else:
            self._inbox.post(agent.id, _SUBJECT, ItemKind.ACTION_NEEDED, source="screen", **described)

    def _unblocked(self, agent: Agent) -> None:
        was_held = self._by_rule.forget(agent)
        if self._dialogs.pop(agent.id, None) is not None or was_held or agent.turn is None:
            self._requests.pop(agent.id, None)
        if agent.record.dismissed_dialog is not None:
            self._roster.update(agent, "dialog_closed", dismissed_dialog=None)
        if agent.id not in self._answering:
            self._inbox.close(agent.id, _SUBJECT)

    async def answer(self, agent: Agent, item: Item, answer: Answer, device: str | None) -> Item:
        """Type the answer into a question's dialog, if that still shows as the item has it."""
        launch = agent.launch
        is_taken = False
        if launch:
            await launch.until_decidable()
        if launch and item.question and self._inbox.current(item) and agent.id not in self._answering:
            self._answering.add(agent.id)
            try:
                is_taken = await launch.answer(item.question, answer)
            finally:
                self._answering.remove(agent.id)
            if is_taken:
                # The next dialog may have taken its place already.
                now = await self._inbox.find(item.id)
                return self._inbox.decide(now, "question_answered", in_words(answer), device)
            if self._inbox.current(item):
                self._inbox.close(agent.id, _SUBJECT)
        message = f"@{agent.name} no longer shows that dialog as it was, so it was not answered."
        raise Failure("conflict", message, "Look at its terminal.")

    async def decide(self, agent: Agent, item: Item, choice: str, device: str | None) -> Item:
        """Allow or deny a permission request, if the agent still shows it."""
        if launch := agent.launch:
            await launch.until_decidable()
        now = self._inbox.current(item)
        if now and launch and item.permission and launch.decide(item.permission, choice == ALLOW):
            return self._inbox.decide(now, "permission_decided", choice, device)
        if now:
            self._inbox.close(agent.id, _SUBJECT)
            if agent.readiness.activity is Activity.BLOCKED:
                title = "shows another dialog"
                body = "Answer it in its terminal."
                self._inbox.post(
                    agent.id, _SUBJECT, ItemKind.ACTION_NEEDED, title, body, item.evidence_source
                )
        message = f"@{agent.name} no longer shows that request, so nothing was sent."
        raise Failure("conflict", message, "Look at its terminal.")
