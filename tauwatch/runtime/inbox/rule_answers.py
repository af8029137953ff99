"""Answers the permission requests that a rule allows, and keeps them out of the Inbox meanwhile.

A CLI reports that it is blocked before it says on what. So in a project with rules, the news of a dialog is
held back until its request is known. Whatever no rule has dealt with in time is passed on.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.tasks import Tasks
from tauwatch.runtime.inbox.rules import Rules
from tauwatch.runtime.providers.evidence import PermissionAsked, QuestionAsked, Reported, Topic

DialogNews = Reported | PermissionAsked | QuestionAsked

_KNOWN_WITHIN = 2  # seconds from a dialog to its request
_TAKEN_WITHIN = 5  # from there to the dialog's closing


@dataclass
class _Held:
    """What the Inbox has not been told of one agent's dialog."""

    timer: asyncio.TimerHandle
    report: Reported | None = None
    asked: PermissionAsked | QuestionAsked | None = None
    answering: str | None = None  # the key of the request that a rule allows


class RuleAnswers:
    """Stands between the news of dialogs and the Inbox, to which `pass_on` leads."""

    def __init__(self, rules: Rules, tasks: Tasks, pass_on: Callable[[Agent, DialogNews], None]) -> None:
        self._rules = rules
        self._tasks = tasks
        self._pass_on = pass_on
        self._held: dict[str, _Held] = {}

    def answer(self, agent: Agent, request: PermissionAsked) -> bool:
        """Begin to answer a request whose dialog shows, if a rule allows it."""
        if not (request.key and self._rules.matching(agent, request)):
            return False
        held = self._held.get(agent.id)
        if held is None or held.answering != request.key:
            held = self._hold(agent, _TAKEN_WITHIN)
            held.asked = request
            held.answering = request.key
            self._tasks.start(self._allow(agent, request, held))
        return True

    def screen(self, agent: Agent, news: DialogNews, is_in_inbox: bool) -> None:
        """Pass on the news of a dialog, at once unless a rule may yet answer that."""
        held = self._held.get(agent.id)
        if not _may_lead_to_a_rule(news) or (
            held is None and (is_in_inbox or not self._rules.may_apply_to(agent))
        ):
            if held:
                held.asked = None
            self._release(agent)
            self._pass_on(agent, news)
            return
        held = held or self._hold(agent, _KNOWN_WITHIN)
        if isinstance(news, Reported):
            held.report = news
        else:
            held.asked = news

    def forget(self, agent: Agent) -> bool:
        """Drop what is held, since the dialog has closed. Returns whether anything was."""
        if held := self._held.pop(agent.id, None):
            held.timer.cancel()
        return held is not None

    def _hold(self, agent: Agent, seconds: float) -> _Held:
        timer = asyncio.get_running_loop().call_later(seconds, self._release, agent)
        held = self._held.setdefault(agent.id, _Held(timer))
        if held.timer is not timer:
            held.timer.cancel()
            held.timer = timer
        return held

    def _release(self, agent: Agent) -> None:
        if held := self._held.get(agent.id):
            self.forget(agent)
            for news in filter(None, (held.report, held.asked)):
                self._pass_on(agent, news)

    async def _allow(self, agent: Agent, request: PermissionAsked, held: _Held) -> None:
        if launch := agent.launch:
            await launch.until_decidable()
        if self._held.get(agent.id) is not held or held.answering != request.key:
            return
        rule = self._rules.matching(agent, request)  # it may have been revoked meanwhile
        if rule is None:
            self._release(agent)
            return
        if held.asked == request:  # should it stay, a second key could reach another dialog
            held.asked = replace(request, key="")
        if launch and launch.decide(request, allow=True):
            self._rules.note_use(rule, agent, request)
            self._hold(agent, _TAKEN_WITHIN)
        else:
            held.answering = None
            self._hold(agent, _KNOWN_WITHIN)


def _may_lead_to_a_rule(news: DialogNews) -> bool:
    """Whether the news leaves open what the dialog on the screen asks."""
    match news:
        case PermissionAsked():
            return not news.key
        case QuestionAsked():
            return news.topic is Topic.OTHER
    return True
