"""The Git screen: the viewed agent's checkout, in tabs."""

import contextlib
from collections.abc import Mapping
from itertools import islice

from rich.text import Text

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted, one_line
from tauwatch.protocol.commands import git as commands
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow
from tauwatch.screens.git import actions
from tauwatch.screens.git.changes import BaseTab, ChangesTab, ReviewTab
from tauwatch.screens.git.checkout import CheckoutBrowser
from tauwatch.screens.git.lists import BranchesTab, LogTab, StashesTab, WorktreesTab
from tauwatch.screens.git.tab import Tab
from tauwatch.screens.git.turns import TurnsTab
from tauwatch.widgets.client import Client
from tauwatch.widgets.sections import Section

BASE_TAB = 1
TURNS_TAB = 7
_FEW_KEYS = 5  # a tab with no more has all of its own in the footer


class GitScreen(CheckoutBrowser):
    def __init__(self, client: Client, agent_id: str, tab: int = 0, moment: str | None = None) -> None:
        """With a `moment`, the Turns tab starts on the last turn that had begun by then."""
        super().__init__(client, agent_id, tab)
        self._moment = moment
        self.tabs: list[Tab] = [
            kind(self)
            for kind in (
                ChangesTab,
                BaseTab,
                LogTab,
                BranchesTab,
                StashesTab,
                WorktreesTab,
                ReviewTab,
                TurnsTab,
            )
        ]
        self.tab_names = [each.title for each in self.tabs]

    @property
    def tab(self) -> Tab:
        return self.tabs[self.tab_number]

    def heading(self, width: int) -> Text:
        text = Text.assemble((" Git ", "reverse bold"), (f" {self.agent_name} ", "bold cyan"))
        if status := self.status:
            branch = status.branch or f"detached at {(status.commit or '')[:7]}"
            text.append(one_line(branch), "bold")
            text.append(f" {status.operation} under way" if status.operation else "", "bold red")
            agent = self.client.agent(self.agent_id)
            if agent and agent.view.stage:
                return text.append(f" · {agent.stage}", "yellow")
            facts = (
                status.base != status.branch and status.base and f"from {status.base}",
                status.upstream and f"↑{status.ahead} ↓{status.behind}",
                self.comments and counted(len(self.comments), "comment"),
                status.more and f"{status.more:,} files not listed",
                self.short_path(status.root),
            )
            text.append("".join(f" · {one_line(str(fact))}" for fact in facts if fact), "dim")
        return text

    async def reload(self, at: str | None = None) -> None:
        if moment := self._moment:
            self._moment = None
            with contextlib.suppress(Failure):  # which the list is about to show
                turns = await self.fetch(commands.GitTurns())
                at = next((str(each.turn) for each in reversed(turns) if each.began_at <= moment), None)
                self.say("" if at else "That turn has no record.")
        await super().reload(at)

    async def turn_to(self, number: int) -> None:
        async with self.fetching:
            self.tab_number = number
            self.rows.show([], empty="Loading…")
        await super().turn_to(number)

    async def listed(self) -> list[BrowserRow]:
        try:
            self.status = await self.fetch(commands.GitStatus())
        except Failure as failure:
            self.status = None
            failure.hint = (
                "N makes one; K clones one." if failure.code == "not_a_repository" else failure.hint
            )
            raise
        self.comments = await self.fetch(commands.ReviewList(self.agent_id))
        self.view.remarks = {(each.path, each.line, each.removed): each.text for each in self.comments}
        self.empty = self.tab.empty
        return await self.tab.rows()

    async def detail(self, row: BrowserRow) -> list[Section]:
        return await self.tab.detail(row.value)

    def key_actions(self) -> Mapping[str, KeyAction]:
        if self.status is None:
            return {**actions.without_repository(self), **self.common_actions()}
        own = self.tab.key_actions()
        shared = {**actions.anywhere(self, self.status), **self.common_actions()}
        first = dict(islice(own.items(), 1)) | {
            key: act for key in "cSFCPX" if (act := own.get(key) or shared.get(key))
        }
        every = {**first, **own, **shared, **own, **({} if "Enter" in own else {"Enter": shared["Tab"]})}
        is_short = len(own) <= _FEW_KEYS
        usual = {*first, *(own if is_short else ["x"]), "B", "Tab", "?", "Esc"}
        return {key: act._replace(is_rare=key not in usual or key == "v") for key, act in every.items()}
