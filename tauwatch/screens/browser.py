"""The base of screens that show a list above the chosen row in full."""

import asyncio
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from msgspec import Struct
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from tauwatch.common import fuzzy
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, with_visible_controls
from tauwatch.protocol.commands.base import Command
from tauwatch.screens.action_screen import ActionScreen, Dismissed, KeyAction
from tauwatch.widgets.bindings import BARE_BINDINGS
from tauwatch.widgets.client import Client
from tauwatch.widgets.code_view import CodeView
from tauwatch.widgets.fields import Field
from tauwatch.widgets.line import Line, spread
from tauwatch.widgets.row_list import RowList
from tauwatch.widgets.sections import Section, text_sections


class BrowserRow(Struct, frozen=True):
    """One row of a browser's list: how it is drawn, and the `value` that it stands for."""

    key: str
    label: str
    value: Any
    mark: str = ""
    style: str = ""
    note: str = ""
    keywords: str = ""  # by which the filter finds it too

    def matches(self, words: list[str]) -> bool:
        return fuzzy.has_all(words, f"{self.mark} {self.label} {self.note} {self.keywords}".lower())


def _draw(row: BrowserRow, width: int) -> Text:
    left = Text.assemble((row.mark, row.style), " " * bool(row.mark), with_visible_controls(row.label[:500]))
    return spread(
        left, Text.assemble((f" {with_visible_controls(row.note)}" if width > 60 else "", "dim")), width
    )


class Browser(ActionScreen):
    """A list above a detail pane. A subclass supplies `heading`, `listed`, `detail` and `key_actions`.

    Both are loaded off the loop, and never twice at once.
    """

    AUTO_FOCUS = "#rows"
    BINDINGS: ClassVar[list[BindingType]] = [*BARE_BINDINGS]
    empty = ""
    tab_names: Sequence[str] = ()
    share = 3.0  # the list takes at most one part in so many of the height

    def __init__(self, client: Client, at: str | None = None) -> None:
        """`at` is the key of the row to start on."""
        super().__init__(client)
        self.tab_number = 0
        self._first = at
        self.rows = RowList[BrowserRow](self._draw_row, lambda row: row.key, id="rows")
        self.view = CodeView(client.port)
        self.fetching = asyncio.Lock()
        self._filter = Field(placeholder="filter", max_length=200, classes="inset")
        self._listed: tuple[list[BrowserRow], str] = ([], "Loading…")  # unfiltered, and the words for none
        self._detailed: str | None = None
        self._aside: str | None = None  # the row whose detail something else stands in for

    @abstractmethod
    def heading(self, width: int) -> Text: ...

    @abstractmethod
    async def listed(self) -> list[BrowserRow]: ...

    @abstractmethod
    async def detail(self, row: BrowserRow) -> list[Section]: ...

    def above(self) -> ComposeResult:
        yield Line(self.heading, id="title")
        if self.tab_names:
            yield Line(self._tabs)

    def _tabs(self, width: int) -> Text:
        text = Text()
        spare = width - sum(len(name) + 3 for name in self.tab_names)
        for number, name in enumerate(self.tab_names):
            is_open = number == self.tab_number
            label = f" {number + 1} {name}" if spare > 0 or is_open else f" {number + 1}"
            label += " " * (is_open or not 0 < spare < len(self.tab_names))
            text += Text.assemble((label, "reverse" if is_open else "dim"), meta={"tab": number})
        return text

    def on_click(self, event: events.Click) -> None:
        if (number := event.style.meta.get("tab")) is not None and not self.is_asking:
            self.begin(partial(self.turn_to, number))

    def on_key(self, event: events.Key) -> None:
        if event.key in map(str, range(1, len(self.tab_names) + 1)) and not self.is_asking:
            self.begin(partial(self.turn_to, int(event.key) - 1))

    async def turn_to(self, number: int) -> None:
        """Open a tab."""
        async with self.fetching:
            self.tab_number = number
            self._close_filter()
            self._detailed = None
            self._aside = None
        self.set_focus(self.rows)
        await self.reload()

    async def fetch(self, command: Command) -> Any:
        """Run a command that only reads, and return its result."""
        return await self.client.port.execute(command)

    def compose(self) -> ComposeResult:
        self._filter.display = False
        yield from (*self.above(), self._filter, self.rows, self.view, *self.foot())

    def _draw_row(self, row: BrowserRow, width: int) -> Text:
        text = _draw(row, width)
        if row is self.rows.current:
            text.stylize("bold underline")  # where the cursor is, while the view has the keys
        return text

    def on_mount(self) -> None:
        self.rows.show([], empty="Loading…")
        self.begin(self.reload)
        self.redraw()

    def on_resize(self) -> None:
        self.rows.styles.height = (
            min(max(len(self.rows.rows), 2), max(int(self.app.size.height / self.share), 3)) + 1
        )

    async def reload(self, at: str | None = None) -> None:
        at = at or self._first
        self._first = None
        async with self.fetching:
            try:
                self._listed = await self.listed(), self.empty
            except Failure as failure:
                self._listed = [], with_visible_controls(str(failure))
            if self.is_attached:
                self._show_rows(at)
                self.redraw_lines()
                await self._load_detail()

    def _show_rows(self, at: str | None = None) -> None:
        rows, empty = self._listed
        if rows and (words := self._filter.value.lower().split()):
            rows, empty = [row for row in rows if row.matches(words)], "Nothing matches."
        self.rows.show(rows, at=at, empty=empty)
        self.on_resize()

    async def _open_filter(self) -> None:
        self._filter.display = True
        self.set_focus(self._filter)

    def _close_filter(self) -> None:
        self._filter.display = False
        with self._filter.prevent(Field.Changed):
            self._filter.value = ""

    async def _leave_filter(self, keeps: bool) -> None:
        if not (keeps and self._filter.value):
            self._close_filter()
        self._show_rows()
        self.set_focus(self.rows)

    def on_input_changed(self, event: Field.Changed) -> None:
        if event.input is self._filter:
            self._show_rows()

    def offered(self) -> Mapping[str, KeyAction]:
        if not self._filter.has_focus:
            return self.key_actions()
        return {
            "Enter": KeyAction("done", partial(self._leave_filter, True)),
            "Esc": KeyAction("show all", partial(self._leave_filter, False)),
        }

    @property
    def _key(self) -> str:
        return self.rows.current.key if self.rows.current else ""

    async def _load_detail(self) -> None:
        row = self.rows.current
        key = self._key
        if key != self._aside:
            self._aside = None
            try:
                sections = await self.detail(row) if row else []
            except Failure as failure:
                sections = text_sections(str(failure), "red")
            if self._aside is None:
                self.view.load(sections, keep_place=key == self._detailed)
        self._detailed = key

    async def caught_up(self) -> None:
        """Wait until the detail is that of the chosen row."""
        async with self.fetching:
            while self._key != self._detailed and self.is_attached:
                await self._load_detail()

    def on_row_list_highlighted(self) -> None:
        if self._key != self._detailed:
            self.run_worker(self.caught_up)  # type: ignore[arg-type]
        self._keys.redraw()

    def chosen(self) -> Any:
        """The value of the chosen row. With none, the action ends."""
        if self.rows.current is None:
            raise Dismissed
        return self.rows.current.value

    def show_aside(self, sections: list[Section]) -> None:
        """Show something in place of the detail, until Esc or another row."""
        self._aside = self._key
        self.view.load(sections)

    def failed(self, failure: Failure) -> None:
        first, *more = str(failure).split("\n")
        self.say(first)
        if more and self.is_attached:
            self.show_aside(text_sections(str(failure)))

    async def swap_focus(self) -> None:
        await self.caught_up()
        self.set_focus(self.rows if self.view.has_focus else self.view)

    def on_row_list_chosen(self) -> None:
        if act := self.key_actions().get("Enter"):
            self.begin(act.run)

    async def back(self) -> None:
        if self._aside is not None:
            self._aside = None
            self._detailed = None
            await self.caught_up()
        elif self.view.has_focus:
            self.set_focus(self.rows)
        elif self._filter.display:
            await self._leave_filter(False)
        else:
            self.action_close()

    def common_actions(self) -> dict[str, KeyAction]:
        return {
            "Tab": KeyAction("list" if self.view.has_focus else "read", self.swap_focus),
            "/": KeyAction("filter", self._open_filter),
            "^R": KeyAction("refresh", self.reload, is_rare=True),
            "?": KeyAction("keys", self.list_keys),
            "Esc": KeyAction("back", self.back),
        }


class SessionBrowser(Browser):
    """A browser that is loaded again when something in the session changes."""

    _is_outdated = False

    def redraw(self) -> None:
        if not self._is_outdated:
            self._is_outdated = True
            self.run_worker(self._keep_up)  # type: ignore[arg-type]

    async def _keep_up(self) -> None:
        async with self.fetching:
            self._is_outdated = False
        await self.reload()


class WorkspaceBrowser(Browser):
    """A browser that is loaded again when an agent's files change, wherever the agent moves."""

    def __init__(self, client: Client, agent_id: str, at: str | None = None) -> None:
        super().__init__(client, at)
        self.agent_id = agent_id
        self.directory = ""
        self._is_cut_off = False

    @property
    def chosen_agents(self) -> list[str]:
        return [self.agent_id]

    @property
    def agent_name(self) -> str:
        return f"@{self.client.port.agents.name_of(self.agent_id)}"

    @property
    def is_remote(self) -> bool:
        return "@" in self.agent_id

    def short_path(self, path: str) -> str:
        """A path of the agent's as it is shown. `~` is only ever this machine's home."""
        return one_line(path, 4096) if self.is_remote else self.client.short_path(path)

    def redraw(self) -> None:
        if (agent := self.client.agent(self.agent_id)) and agent.view.cwd != self.directory:
            self.directory = agent.view.cwd
            self.watch_anew()
        if agent and agent.is_cut_off != self._is_cut_off:
            self._is_cut_off = agent.is_cut_off
            self.say(f"{agent.view.host} is down. This refreshes when it is back." * agent.is_cut_off)
        super().redraw()

    def watch_anew(self) -> None:
        self.run_worker(self._follow, group="follow", exclusive=True)  # type: ignore[arg-type]

    async def _follow(self) -> None:
        try:
            await self.client.port.files.follow_directories(self.agent_id, self.reload)
        except Failure as failure:
            self.say(f"{failure} Ctrl-r refreshes.", "dim")
