"""What belongs to one attached client alone: its terminal, its selection and its drafts."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from tauwatch.protocol.texts import one_line
from tauwatch.runtime.port import AgentSummary, Port
from tauwatch.runtime.terminal.pane import Seat
from tauwatch.widgets.outer import OuterTerminal


@dataclass
class Client:
    port: Port
    outer: OuterTerminal
    edit: Callable[[str], Awaitable[str]]  # in the user's $EDITOR; raises Failure
    seat: Seat = field(default_factory=Seat)
    agents: list[AgentSummary] = field(default_factory=list)
    selected_id: str | None = None
    previous_id: str | None = None
    drafts: dict[str, str] = field(default_factory=dict)
    command_history: list[str] = field(default_factory=list)

    def agent(self, agent_id: str | None) -> AgentSummary | None:
        return next((agent for agent in self.agents if agent.view.id == agent_id), None)

    @property
    def selected(self) -> AgentSummary | None:
        return self.agent(self.selected_id)

    def reload(self) -> None:
        self.agents = self.port.agents()
        if self.selected is None:
            fallback = self.agent(self.previous_id) or next(iter(self.agents), None)
            self.selected_id = fallback.view.id if fallback else None

    def select(self, agent_id: str | None) -> None:
        """An agent that has gone since it was offered leaves the view alone."""
        self.reload()
        if agent_id != self.selected_id and self.agent(agent_id):
            self.previous_id, self.selected_id = self.selected_id, agent_id

    @property
    def prefix(self) -> str:
        """As it is shown: `^\\`."""
        return "^" + self.port.settings.keys.prefix[-1].upper()

    def short_path(self, path: str) -> str:
        home = self.port.caller.environment.get("HOME", "").rstrip(os.sep)
        inside = home and f"{path}{os.sep}".startswith(home + os.sep)
        return one_line("~" + path[len(home) :] if inside else path, 4096)
