"""The screen that compares the agents that were given the same task."""

from collections.abc import Mapping

from rich.text import Text

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, safe_text, some_of
from tauwatch.formatting import amounts
from tauwatch.protocol.commands.git import GitDiff
from tauwatch.protocol.commands.tasks import AgentDiscard
from tauwatch.protocol.results.tasks import KEPT_DAYS, TASK_SOURCE
from tauwatch.runtime.port import AgentSummary
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow, SessionBrowser
from tauwatch.screens.git.screen import BASE_TAB, GitScreen
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.sections import Section, diff_sections, text_sections


def rivals_of(client: Client, agent_id: str) -> list[AgentSummary]:
    """The agents that have the same task as this one, with itself. Empty if it has no rival left."""
    agent = client.agent(agent_id)
    group = agent and agent.view.task and agent.view.task.rivals
    found = [each for each in client.agents if group and each.view.task and each.view.task.rivals == group]
    return found if len(found) > 1 else []


class RivalsScreen(SessionBrowser):
    empty = "None of them is left."

    def __init__(self, client: Client, agent_id: str) -> None:
        super().__init__(client, agent_id)
        if not (rivals := rivals_of(client, agent_id)):
            raise Failure("not_found", "This agent has no rival.", "Choose one when you start a task.")
        self._ids = [each.view.id for each in rivals]
        self._title = rivals[0].view.task.title if rivals[0].view.task else ""

    def heading(self, width: int) -> Text:
        return Text.assemble((" Rivals ", "reverse bold"), " ", one_line(self._title))

    @property
    def chosen_agents(self) -> list[str]:
        return [row.key] if (row := self.rows.current) else []

    async def listed(self) -> list[BrowserRow]:
        rivals = [agent for each in self._ids if (agent := self.client.agent(each))]
        width = max((len(each.view.provider) for each in rivals), default=0)
        rows = []
        for agent in rivals:
            view = agent.view
            facts = agent.stage or labels.results(agent) or agent.state.words, amounts.cost(view.usage)
            label = f"{view.provider:<{width}}  {' · '.join(filter(None, facts))}"
            rows.append(BrowserRow(view.id, label, agent, note=f"@{view.name}"))
        return rows

    async def detail(self, row: BrowserRow) -> list[Section]:
        view = row.value.view
        if view.task.waiting:
            return text_sections("It has not begun.", "dim")
        items = self.client.port.inbox.open_items()
        item = next(
            (each for each in items if (each.agent_id, each.evidence_source) == (view.id, TASK_SOURCE)), None
        )
        messages = [] if item else await self.client.port.agents.recent_messages(view.id, 1)
        answer = item.body if item else "".join(each.answer or "" for each in messages)
        said = text_sections(f"{safe_text(answer)}\n") if answer else []
        return [*said, *diff_sections(await self.fetch(GitDiff(base=True, agent=view.id)))]

    async def _keep(self) -> None:
        kept = self.chosen().view
        others = [agent.view for each in self._ids if each != kept.id and (agent := self.client.agent(each))]
        if others:
            names = some_of([f"@{each.name}" for each in others])
            await self.confirm(
                f"Keep @{kept.name}, and discard {names}? Git keeps that work for {KEPT_DAYS} days."
            )
        for each in others:
            await self.execute(AgentDiscard(each.id, yes=True))
        self.client.select(kept.id)
        if self.is_active:
            self.app.switch_screen(GitScreen(self.client, kept.id, BASE_TAB))

    async def _open(self) -> None:
        self.client.select(self.chosen().view.id)
        self.action_close()

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {
            "K": KeyAction("keep this one", self._keep),
            "Enter": KeyAction("go to it", self._open),
            **self.common_actions(),
        }
