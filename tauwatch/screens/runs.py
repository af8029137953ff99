"""The Runs screen: runs of profiles, above the chosen one's events, files or diff."""

from collections.abc import Mapping

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.formatting import amounts
from tauwatch.formatting.tool_calls import in_words, value_in_words
from tauwatch.protocol.commands import runs as commands
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.library import LibraryList
from tauwatch.protocol.results.runs import Event, RunState, RunView
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import Browser, BrowserRow, SessionBrowser
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.sections import Section, diff_sections, text_sections

_STYLES = {
    RunState.RUNNING: "cyan",
    RunState.COMPLETED: "green",
    RunState.FAILED: "red",
    RunState.CANCELLED: "dim",
}
_EVENTS, _FILES, _DIFF = range(3)
_TASK = "What should it do this time? That may be left empty."


async def start_run(screen: Browser, profile: str) -> RunView:
    """Ask what a profile should work on, and start it."""
    agent = screen.client.selected
    key = "p"
    if agent and not agent.view.host:
        key = await screen.choose(
            f"Run {profile} on", {"p": "this project", "a": f"the conversation of @{agent.view.name}"}
        )
    prompt = await screen.ask(_TASK)
    with screen.keeping_answer(_TASK, prompt):
        run: RunView = await screen.execute(
            commands.RunStart(profile, prompt or None, agent=agent.view.id if agent and key == "a" else None)
        )
    return run


def _line(event: Event) -> str:
    what = f"{event.seq} {event.type.replace('_', ' ')}{' (error)' * bool(event.data.get('is_error'))}"
    shown = (
        value for key, value in event.data.items() if value and key not in ("call_id", "item_id", "is_error")
    )
    facts = (
        ", ".join(value) if isinstance(value, list) else in_words(value_in_words(value)) for value in shown
    )
    return one_line(" · ".join((what, *facts)), 500)


class RunsScreen(SessionBrowser):
    tab_names = ("Events", "Files", "Diff")
    empty = "There is no run yet. N starts one."

    def __init__(self, client: Client, at: str | None = None) -> None:
        super().__init__(client, at=at)
        self._event_lines: tuple[str, int, list[str]] = (
            "",
            0,
            [],
        )  # a run, its last event and the lines so far

    def heading(self, width: int) -> Text:
        going = sum(row.value.state is RunState.RUNNING for row in self.rows.rows)
        return Text.assemble((" Runs ", "reverse bold"), (f" {going} running" if going else "", "dim"))

    async def listed(self) -> list[BrowserRow]:
        return [
            BrowserRow(
                run.run_id,
                f"{run.profile} · {self.client.short_path(run.scope)}{' · rolled back' * run.rolled_back}",
                run,
                f"{run.state:<9}",
                _STYLES[run.state],
                labels.local_time(run.created_at),
            )
            for run in reversed(await self.fetch(commands.RunList(latest=200)))
        ]

    async def detail(self, row: BrowserRow) -> list[Section]:
        run: RunView = row.value
        if self.tab_number == _FILES:
            files = await self.fetch(commands.RunFiles(run.run_id))
            return [Section([f"{each.path}  {each.size:,} bytes"], path=each.path) for each in files]
        if self.tab_number == _DIFF:
            return diff_sections(await self.fetch(commands.RunDiff(run.run_id))) or text_sections(
                "persist/ is unchanged.", "dim"
            )
        _, last, lines = self._event_lines if self._event_lines[0] == run.run_id else ("", 0, [])
        events = await self.fetch(commands.RunEvents(run.run_id, last))
        self._event_lines = run.run_id, events[-1].seq if events else last, [*lines, *map(_line, events)]
        return [
            *text_sections(
                ", ".join(filter(None, (run.run_id, amounts.cost(run.usage), "newest first"))), "dim"
            ),
            *(text_sections(run.error, "red") if run.error else ()),
            Section(self._event_lines[2][::-1]),
        ]

    async def _open(self) -> None:
        here = self.view.here
        if not (self.view.has_focus and here and (path := here[0].path)):
            return await self.swap_focus()
        text = await self.execute(commands.RunRead(self.chosen().run_id, path))
        return self.show_aside([Section(text.removesuffix("\n").split("\n"), path=path, is_code=True)])

    async def _new(self) -> None:
        names = [each.entry.partition("/")[2] for each in await self.fetch(LibraryList("profiles"))]
        run = await start_run(self, await self.ask(f"Which profile? {', '.join(names[:20])}"))
        await self.reload(run.run_id)

    def _asking_first(self, meaning: str, question: str, kind: type[Command]) -> KeyAction:
        async def act() -> None:
            run = self.chosen()
            await self.confirm(question.format(run.profile))
            await self.execute(kind(run.run_id))
            await self.reload()

        return KeyAction(meaning, act)

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {
            "N": KeyAction("new", self._new),
            "Enter": KeyAction("read", self._open),
            "c": self._asking_first("cancel", "Stop {}? Nothing is written back.", commands.RunCancel),
            "u": self._asking_first("roll back", "Undo what {} wrote to persist/?", commands.RunRollback),
            "x": self._asking_first("delete", "Delete this run of {} and its files?", commands.RunDelete),
            **self.common_actions(),
        }
