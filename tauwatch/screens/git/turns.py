"""The Git screen's tab for an agent's turns: what each changed, and taking that back."""

from collections.abc import Mapping

from tauwatch.formatting.endings import outcome_line
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.commands.conversations import AgentRewind
from tauwatch.protocol.results.git import TurnView
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow
from tauwatch.screens.git.tab import Tab
from tauwatch.widgets import labels
from tauwatch.widgets.sections import Section, diff_sections, text_sections


def _state(turn: TurnView) -> str:
    if turn.rewound:
        return "taken back"
    if turn.ended_at is None:
        return "not ended"
    return {None: "not recorded", False: "no changes", True: ""}[turn.changed]


class TurnsTab(Tab):
    title = "Turns"
    empty = "No turn has been recorded."

    async def rows(self) -> list[BrowserRow]:
        turns: list[TurnView] = await self.screen.fetch(commands.GitTurns())
        return [
            BrowserRow(
                str(each.turn),
                " · ".join(filter(None, (_state(each), each.prompt))),
                each,
                mark=str(each.turn),
                style="yellow" if each.changed and not each.rewound else "dim",
                note=labels.local_time(each.began_at),
            )
            for each in reversed(turns)
        ]

    async def detail(self, value: TurnView) -> list[Section]:
        diffs = await self.screen.fetch(commands.GitDiff(turn=str(value.turn)))
        note = text_sections(value.note, "yellow") if value.note else []
        return [*note, *(diff_sections(diffs) if diffs else text_sections("It changed no file.", "dim"))]

    async def _rewind(self, command: AgentRewind) -> None:
        self.screen.say(outcome_line(await self.screen.do(command)), "green")

    def key_actions(self) -> Mapping[str, KeyAction]:
        screen = self.screen
        return {
            "x": KeyAction(
                "rewind from here", lambda: self._rewind(AgentRewind("", to=str(screen.chosen().turn)))
            ),
            "u": KeyAction("undo rewind", lambda: self._rewind(AgentRewind("", undo=True))),
            **self.diff_actions(lambda _: "HEAD"),
        }
