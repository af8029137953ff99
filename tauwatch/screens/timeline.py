"""The Timeline screen: an agent's turns, tool calls, receipts and decisions, above one in full."""

from collections.abc import Callable
from datetime import datetime
from typing import ClassVar, cast

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tauwatch.common.durations import exact_duration
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, safe_text
from tauwatch.formatting.tool_calls import readable
from tauwatch.protocol.commands.reports import AgentTimeline
from tauwatch.protocol.results.reports import TimelineEntry
from tauwatch.screens.dialog import Dialog
from tauwatch.screens.git.screen import TURNS_TAB, GitScreen
from tauwatch.screens.list_screen import ListScreen
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import KeyFooter, spread
from tauwatch.widgets.row_list import RowList

_RELOAD_EVERY = 2.0
_LOOKS = {
    "prompt": ("prompt", "bold cyan"),
    "command": ("command", "cyan"),
    "message_received": ("queued", "dim"),
    "message_sent": ("sent", "magenta"),
    "reply_sent": ("replied", "magenta"),
    "reply_received": ("reply", "magenta"),
    "request_ended": ("request", "red"),
    "reasoning": ("thought", "dim"),
    "prose": ("said", ""),
    "tool_call": ("tool", "blue"),
    "tool_result": ("result", "blue"),
    "approval_asked": ("asks", "bold magenta"),
    "decision": ("decided", "bold magenta"),
    "turn_ended": ("turn", "green"),
}


def folded(entries: list[TimelineEntry]) -> tuple[list[TimelineEntry], dict[int, int]]:
    """The rows to show, and for each event that was merged into another, that other.

    A call and its result share a row, as do a message and its prompt.
    """
    rows: dict[int, TimelineEntry] = {}
    shown_in: dict[int, int] = {}
    entries = list(map(readable, entries))
    known = {each.ref: each for each in entries if each.kind in ("tool_call", "message_received")}
    for entry in entries:
        first = known.get(entry.cause) if entry.cause else None
        if first and first.event in rows and entry.kind == "tool_result":
            text = f"{first.text}\n\n{entry.text}"
            rows[first.event] = replace(first, status=entry.status, duration_ms=entry.duration_ms, text=text)
            shown_in[entry.event] = first.event
        elif first and first.event in rows and entry.kind == "receipt":
            rows[first.event] = replace(first, status=entry.status, name=entry.name)
        elif entry.kind not in ("turn_started", "model_call", "waited"):
            rows[entry.event] = entry
            if first and entry.kind in ("prompt", "command") and rows.pop(first.event, None):
                shown_in[first.event] = entry.event
    return list(rows.values()), shown_in


def _facts(entry: TimelineEntry) -> str:
    status = {"returned": None, "provider_accepted": "✓ accepted"}.get(entry.status or "", entry.status)
    peer = "you" if entry.peer == "person" else entry.peer
    who = (status, peer and f"by {peer}") if entry.kind in ("spawned", "decision") else (peer, status)
    return one_line(" ".join(filter(None, ("↳" if entry.thread else "", entry.name, *who))))


class Timeline(ListScreen[TimelineEntry]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "turn_page(0)"),
        Binding("right_square_bracket", "turn_page(-1)"),
        Binding("g", "show_diff"),
        Binding("space", "scroll(1)"),
        Binding("b", "scroll(-1)"),
    ]

    def __init__(
        self, client: Client, agent: str, around: int | None = None, back: Callable[[], Dialog] | None = None
    ) -> None:
        super().__init__(client, RowList[TimelineEntry](self._row, lambda entry: str(entry.event)))
        self._agent = agent
        self._around = around
        self._back = back
        self._entries: list[TimelineEntry] = []
        self._empty = "Reading…"
        self._is_outdated = False
        self._pane = VerticalScroll(Static(), can_focus=False)
        self._detailed: TimelineEntry | None = None

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield from (self.rows, self._pane, Static(classes="notice"))
        keys = (
            ("Enter", "open"),
            ("Esc", "back"),
            ("g", "diff"),
            ("/", "filter"),
            ("[ ]", "earlier, later"),
            ("Space", "read on"),
        )
        yield KeyFooter(*keys).add_class("inset")

    def agent_of(self, row: TimelineEntry) -> str:
        try:
            return self.client.port.agents.find(self._agent)
        except Failure:
            return ""

    def heading(self, width: int) -> Text:
        entry = self.rows.current
        facts = f" @{entry.agent} · {datetime.fromisoformat(entry.at).astimezone():%Y-%m-%d}" if entry else ""
        return Text.assemble((" Timeline ", "reverse bold"), (facts, "dim"))

    def _row(self, entry: TimelineEntry, width: int) -> Text:
        word, style = _LOOKS.get(entry.kind, (entry.kind, "dim"))
        clock = f"{datetime.fromisoformat(entry.at).astimezone():{'%H:%M:%S' if width > 60 else '%H:%M'}} "
        words = "" if entry.kind == "turn_ended" and self._is_repeat(entry) else entry.text
        if entry.kind == "tool_call":
            words = words.partition("\n\n")[0]
        left = Text.assemble((clock, "dim"), (f"{word:<8}", style))
        if facts := _facts(entry):
            left.append(f"{facts}  ", "red" if entry.status == "failed" else "bold")
        took = "" if entry.duration_ms is None else f" {exact_duration(entry.duration_ms / 1000)}"
        return spread(left.append(one_line(words, width + 1)), Text.assemble((took, "dim")), width)

    def _is_repeat(self, ending: TimelineEntry) -> bool:
        return any(each.kind == "prose" and each.text == ending.text for each in self._entries)

    def on_mount(self) -> None:
        self.run_worker(self._load(self._around, moves=True))
        self.set_interval(_RELOAD_EVERY, self._reload)

    def _reload(self) -> None:
        if self._is_outdated and not any(each.node is self and not each.is_finished for each in self.workers):
            self._is_outdated = False
            self.run_worker(self._load(self._around, moves=False))

    async def _load(self, around: int | None, *, moves: bool) -> None:
        try:
            entries = cast(
                list[TimelineEntry], await self.client.port.execute(AgentTimeline(self._agent, around))
            )
        except Failure as failure:
            self._empty = ""
            self._show()
            return self.say(str(failure))
        was_last = [self.rows.current] == self._entries[-1:]
        self._entries, shown_in = folded(entries)
        self._around = around
        self._empty = "Nothing matches."
        if around is None and (moves or was_last) and self._entries:
            return self._show(self._entries[-1].event)
        return self._show(shown_in.get(around, around) if around and moves else None)

    def _show(self, at: int | None = None) -> None:
        wanted = self.wanted
        rows = [
            each
            for each in self._entries
            if not wanted or wanted in f"{each.kind} {_facts(each)} {each.text}".lower()
        ]
        self.rows.show(rows, at=None if at is None else str(at), empty=self._empty)
        super().redraw()

    def redraw(self) -> None:
        self._is_outdated = True
        self._show()

    def on_row_list_highlighted(self) -> None:
        if (entry := self.rows.current) != self._detailed:
            self._detailed = entry
            text = (
                Text.assemble((_facts(entry), "bold"), "\n" * bool(_facts(entry)), safe_text(entry.text))
                if entry
                else ""
            )
            self._pane.query_one(Static).update(text)
            self._pane.scroll_home(animate=False)
        super().redraw()

    def action_close(self) -> None:
        if self._back and not self._filter.display:
            self.app.switch_screen(self._back())
        else:
            super().action_close()

    def action_show_diff(self) -> None:
        """Open the diff of the entry's turn. A prompt precedes its turn, so the next answer dates it."""
        if (entry := self.rows.current) and (agent_id := self.agent_of(entry)):
            ends = (each.at for each in self._entries if each.kind == "turn_ended" and each.at >= entry.at)
            self.app.switch_screen(GitScreen(self.client, agent_id, TURNS_TAB, next(ends, None)))

    def action_turn_page(self, edge: int) -> None:
        if self._entries:
            self.run_worker(self._load(self._entries[edge].event, moves=True), exclusive=True)

    def action_scroll(self, direction: int) -> None:
        self._pane.scroll_relative(y=direction * (self._pane.size.height - 1), animate=False, immediate=True)
