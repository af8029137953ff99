"""The summary of an absence: who waits, and what failed, finished, landed and was spent, with each diff."""

import contextlib
import textwrap
from collections.abc import Mapping

from rich.text import Text
from textual.app import ComposeResult

from tauwatch.common.dates import iso_time
from tauwatch.common.durations import brief_duration
from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted, one_line, safe_text
from tauwatch.formatting.tool_calls import request_first
from tauwatch.protocol.commands.git import GitDiff, GitTurns
from tauwatch.protocol.results.git import TurnView
from tauwatch.runtime.port import AgentSummary, Item, LandedWork
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow, SessionBrowser
from tauwatch.screens.git.screen import BASE_TAB, TURNS_TAB, GitScreen
from tauwatch.screens.inbox import InboxScreen
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import Line
from tauwatch.widgets.news import News, read_news
from tauwatch.widgets.sections import Section, diff_sections, text_sections

_LONGEST_BODY = 4000  # the Inbox has the rest
_MOST_TURNS = 10


class SummaryScreen(SessionBrowser):
    empty = "Nothing has happened. Esc goes back."
    share = 2.0

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._news: News | None = None

    def heading(self, width: int) -> Text:
        history = self.client.port.history
        age = brief_duration(history.now() - history.absence.since)
        return Text.assemble(
            (" While you were away ", "reverse bold"), (f" the last {age}" * (age != "now"), "dim")
        )

    @property
    def chosen_agents(self) -> list[str]:
        row = self.rows.current
        return [row.value.agent_id] if row and self.client.agent(row.value.agent_id) else []

    def above(self) -> ComposeResult:
        yield from super().above()
        yield Line(lambda _: Text(str(self._news or ""), "bold")).add_class("inset")

    def _row(self, key: str, word: str, style: str, value: Item | LandedWork, words: str) -> BrowserRow:
        name = self.client.port.agents.name_of(value.agent_id)
        return BrowserRow(key, f"@{name}  {words}" if name else words, value, f"{word:<9}", style)

    def _item_rows(self, word: str, style: str, items: list[Item]) -> list[BrowserRow]:
        return [self._row(each.id, word, style, each, request_first(each.title)) for each in items]

    async def listed(self) -> list[BrowserRow]:
        news = self._news = await read_news(self.client)
        return [
            *self._item_rows("needs you", "bold red", news.waiting),
            *self._item_rows("failed", "red", news.failed),
            *self._item_rows("finished", "green", news.finished),
            *(
                self._row(each.commit, "landed", "green", each, one_line(each.task or ""))
                for each in news.landed
            ),
            *self._item_rows("update", "cyan", news.updates),
        ]

    async def _changes_of(self, agent: AgentSummary | None) -> list[Section]:
        """All that a worktree changes. In a checkout that others use too, the turns of the absence."""
        sections: list[Section] = []
        if agent is None or agent.branch is None:
            return sections
        with contextlib.suppress(Failure):  # its task has not begun
            if agent.is_in_worktree:
                return diff_sections(await self.fetch(GitDiff(base=True, agent=agent.view.id)))
            since = iso_time(self.client.port.history.absence.since)
            turns: list[TurnView] = await self.fetch(GitTurns(agent=agent.view.id))
            recent = [
                each for each in turns if each.changed and not each.rewound and (each.ended_at or "") > since
            ]
            if earlier := len(recent[:-_MOST_TURNS]):
                sections += text_sections(f"g shows {counted(earlier, 'earlier turn')} too.", "dim")
            for turn in recent[-_MOST_TURNS:]:
                sections += text_sections(f"Turn {turn.turn}: {turn.prompt}", "yellow")
                sections += diff_sections(await self.fetch(GitDiff(turn=str(turn.turn), agent=agent.view.id)))
        return sections

    async def detail(self, row: BrowserRow) -> list[Section]:
        if isinstance(work := row.value, LandedWork):
            said = f"Landed in {work.base} as {work.commit[:7]}."
            changes = diff_sections(await self.client.port.history.diff_of(work))
        else:
            said = safe_text(row.value.body[:_LONGEST_BODY]) or row.value.title
            changes = await self._changes_of(self.client.agent(row.value.agent_id))
        width = max(self.app.size.width - 2, 10)
        wrapped = "\n".join(textwrap.fill(line, width) for line in said.split("\n"))
        return [*text_sections(f"{wrapped}\n"), *changes]

    async def _open(self) -> None:
        if isinstance(item := self.chosen(), LandedWork):
            await self.swap_focus()
        else:
            self.app.switch_screen(InboxScreen(self.client, item.id))

    async def _show_diff(self) -> None:
        """The Git screen for an agent that is still there. Landed work is read right here."""
        chosen = self.chosen()
        agent = self.client.agent(chosen.agent_id)
        if isinstance(chosen, LandedWork):
            await self.swap_focus()
        elif agent is None or agent.branch is None:
            self.say("That has no diff.")
        else:
            self.client.select(agent.view.id)
            tab = BASE_TAB if agent.is_in_worktree else TURNS_TAB
            self.app.switch_screen(GitScreen(self.client, agent.view.id, tab))

    def key_actions(self) -> Mapping[str, KeyAction]:
        is_landed = self.rows.current and isinstance(self.rows.current.value, LandedWork)
        return {
            "Enter": KeyAction("read" if is_landed else "in the Inbox", self._open),
            "g": KeyAction("diff", self._show_diff),
            **self.common_actions(),
        }
