"""The state of one attached client, which its screens and widgets share."""

import asyncio
import base64
import itertools
import os
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field

from msgspec.structs import replace

from tauwatch.common.texts import one_line
from tauwatch.config.keymap import label_of, shortcuts
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.git import GitCommand
from tauwatch.protocol.parsing import parse, words_of
from tauwatch.protocol.results.graph import WatchRows
from tauwatch.protocol.results.watchlists import SortKey, WatchlistView
from tauwatch.runtime.port import AgentSummary, Port
from tauwatch.runtime.terminal.display import Seat
from tauwatch.widgets import layout as layouts
from tauwatch.widgets.outer.terminal import OuterTerminal


@dataclass
class Client:
    """What belongs to one attached client alone: its terminal, its layout and its drafts."""

    port: Port
    outer: OuterTerminal
    # Opens a text in $EDITOR, given its file's name if it has one. Raises Failure.
    edit: Callable[[str, str], Awaitable[str]]
    seat: Seat = field(default_factory=Seat)
    agents: list[AgentSummary] = field(default_factory=list)
    selected_id: str | None = None
    previous_id: str | None = None
    layout: layouts.Layout | None = None  # it always holds the selected agent
    is_zoomed: bool = False
    broadcast: set[str] = field(default_factory=set)
    copied: str = ""
    opening: asyncio.Future[None] | None = None  # ends by showing what the next keys are meant for
    announce: Callable[[str], object] = lambda notice: None
    fail: Callable[[], object] = lambda: None  # ends this client alone, after a bug
    moved: Callable[[], object] = lambda: None  # its layout or a draft may have changed
    # Puts a text on the clipboard of the client's machine, if it has one, and says whether that worked.
    copy_locally: Callable[[str, Callable[[bool], object]], object] = lambda text, done: done(False)
    first_notice: str = ""
    is_back: bool = False  # it has attached after an absence
    drafts: dict[str, str] = field(default_factory=dict)
    addressees: dict[str, str] = field(default_factory=dict)  # of each draft, with ids for names
    attaching: dict[str, str] = field(default_factory=dict)  # the paths that go with each draft
    in_doubt: dict[tuple[str, str], str] = field(default_factory=dict)  # keys of sends that a host cut off
    command_history: list[str] = field(default_factory=list)
    watched: WatchRows = field(default_factory=lambda: WatchRows([], 0, 0))  # by the selected agent
    watchlist: WatchlistView | None = None
    sort: SortKey = "order"  # of the overview, while no watchlist is in use
    has_focus: bool = True  # as far as its terminal has said
    in_sight: Collection[str] = ()

    def agent(self, agent_id: str | None) -> AgentSummary | None:
        return next((agent for agent in self.agents if agent.view.id == agent_id), None)

    @property
    def selected(self) -> AgentSummary | None:
        return self.agent(self.selected_id)

    @property
    def has_watch_rows(self) -> bool:
        return bool(self.watched.rows or self.watched.subagents)

    @property
    def working(self) -> int:
        return sum(agent.state.is_working for agent in self.agents)

    @property
    def need_you(self) -> int:
        """How many Inbox items block something."""
        return sum(count for kind, count in self.port.inbox.news.items() if kind.blocks)

    @property
    def shown(self) -> list[str]:
        """The ids of the agents that have a pane."""
        return layouts.agents(self.layout) if self.layout else []

    def reload(self) -> None:
        """Read the agents from the session again, and close the panes of those that have gone."""
        self.agents = self.port.agents.listed()
        self.watchlist = self.watchlist and self.port.groups.watchlists().get(self.watchlist.name)
        # After a restart, a host's agents are unknown for a moment. Keys must not go to another meanwhile.
        self.keep(
            {agent.view.id for agent in self.agents} | set(filter(self.port.agents.may_appear, self.shown))
        )

    @property
    def listed(self) -> list[AgentSummary]:
        """The agents that the sidebar and the overview list."""
        if self.watchlist is None:
            return self.agents
        named = {agent.view.name: agent for agent in self.agents}
        return [named[name] for name in self.watchlist.members]

    def next_watchlist(self) -> None:
        self.reload()
        cycle = [None, *self.port.groups.watchlists().values(), None]
        self.watchlist = cycle[cycle.index(self.watchlist) + 1]

    def keep(self, agent_ids: Collection[str]) -> None:
        """Keep these agents' panes, and close all others."""
        self.layout = self.layout and layouts.keeping(self.layout, agent_ids)
        shown = self.shown
        if self.selected_id not in shown:
            choices = shown or [agent.view.id for agent in self.agents]
            self.selected_id = self.previous_id if self.previous_id in choices else next(iter(choices), None)
            self.layout = self.layout or self.selected_id
            self.is_zoomed = False
        self.broadcast.intersection_update(shown)
        self.watched = self.port.groups.watch_rows(self.selected_id)

    def select(self, agent_id: str | None) -> None:
        """Go to the agent's pane, or show it in this one. An agent that has gone leaves the view alone."""
        self.reload()
        if (
            self.layout
            and self.selected_id
            and agent_id
            and agent_id != self.selected_id
            and self.agent(agent_id)
        ):
            if agent_id not in self.shown:
                self.layout = layouts.replaced(self.layout, self.selected_id, agent_id)
                self.broadcast.discard(self.selected_id)
            self.previous_id = self.selected_id
            self.selected_id = agent_id
            self.watched = self.port.groups.watch_rows(agent_id)

    def free_name(self, stem: str, host: str | None = None) -> str:
        """A name that no agent has, here or on that host: `stem`, with a number if need be."""
        taken = {agent.view.name.partition("@")[0] for agent in self.agents if agent.view.host == host}
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in taken)

    def parse_command(self, line: str) -> Command:
        """The command on a `:` line, for the viewed agent where it names none."""
        command = parse(words_of(line, self.selected_id), TABLE, cwd=self.port.caller.cwd)
        if isinstance(command, GitCommand) and command.agent is None:
            return replace(command, agent=self.selected_id)
        return command

    def copy(self, text: str) -> None:
        if text:
            self.copied = text
            self.outer.set_clipboard(base64.b64encode(text.encode()).decode())
            self.copy_locally(text, lambda is_certain: self._announce_copy(text, is_certain))

    def _announce_copy(self, text: str, is_certain: bool) -> None:
        lines = text.count("\n") + 1
        what = f"{lines} lines" if lines > 1 else f"“{one_line(text, 24)}”"
        if is_certain:
            self.announce(f"Copied {what}.")
        else:  # no terminal says whether it has obeyed OSC 52
            self.announce(f"Asked your terminal to copy {what}. {self.key_for('paste')} pastes here.")

    @property
    def prefix(self) -> str:
        """The prefix key as it is shown: `^\\`."""
        return "^" + self.port.settings.keys.prefix[-1].upper()

    def key_for(self, command: str) -> str:
        """What to press for a command, as it is shown."""
        for each in shortcuts(self.port.settings.keys.bindings):
            if each.command == command and each.after_prefix:
                return f"{self.prefix} {label_of(each.after_prefix[0])}"
        return f":{command}"

    def short_path(self, path: str) -> str:
        home = self.port.caller.environment.get("HOME", "").rstrip(os.sep)
        inside = home and f"{path}{os.sep}".startswith(home + os.sep)
        return one_line("~" + path[len(home) :] if inside else path, 4096)
