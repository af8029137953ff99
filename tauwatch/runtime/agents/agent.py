"""One agent: its stored record, together with what is known of it right now."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from tauwatch.protocol.results.agents import Navigation, Stage, UsageView
from tauwatch.runtime.agents.failures import Limit
from tauwatch.runtime.agents.launch import Launch
from tauwatch.runtime.agents.readiness import Readiness
from tauwatch.runtime.agents.record import AgentRecord, AgentSecrets
from tauwatch.runtime.agents.subagents import Subagent, Subagents
from tauwatch.runtime.agents.turns import Turn
from tauwatch.runtime.agents.workspace import Workspace
from tauwatch.runtime.providers import stored_provider
from tauwatch.runtime.providers.evidence import GaugeReading, Window
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.last_screen import LastScreen
from tauwatch.runtime.terminal.pane import Pane


class Agent:
    """A named program that the session manages. It lasts across launches, pauses and restarts."""

    def __init__(self, record: AgentRecord, secrets: AgentSecrets, services: Services) -> None:
        self.record = record
        self.secrets = secrets
        self.folder = services.directory / "agents" / record.id
        self.provider = stored_provider(record.provider, record.definition)
        self.readiness = Readiness(record.generation, observed_at=services.now())
        self.turn: Turn | None = None
        self.navigation = Navigation.ACTIVE_AUTO if record.parent_id else Navigation.ACTIVE
        self.usage = UsageView()
        self.is_over_budget = False  # its own or the session's
        self.account_id = ""  # a program that is no agent CLI has none
        self.limit: Limit | None = None  # its account's
        self.plan: tuple[Window, ...] = ()  # its account's
        self.gauges = GaugeReading()
        self.subagents = Subagents()
        self.background_jobs = 0
        self.turns_unbilled = 0  # under a budget, those whose cost is still being found
        self.throughput: float | None = None  # output tokens a second, in this turn
        self.stage: Stage | None = None  # of its record's ending
        self.check_output: str | None = None
        self.launch: Launch | None = None
        self.pane: Pane | None = None  # outlives its launch, so that its last output can be read
        self.is_stopped = True  # so its pane, if any, shows the program being ended
        self.woken_by: Callable[[bytes], object] | None = None  # what takes the keys while it sleeps
        self.preparing: asyncio.Task[None] | None = None  # the next message is typed only after this
        self.stray_pid: int | None = None  # its last launch, running on without a terminal
        self.workspace = Workspace(record.cwd)
        self.changing = asyncio.Lock()  # one start or stop at a time

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def running_subagents(self) -> dict[str, Subagent]:
        is_current = self.launch and self.launch.generation == self.subagents.generation
        return self.subagents.running(is_in_turn=self.turn is not None) if is_current else {}

    @property
    def long_messages(self) -> Path:
        return self.folder / "messages"

    @property
    def memory(self) -> Path:
        """Its copy of the project's persist/. Every CLI may read there without asking."""
        return self.long_messages / "persist"

    @cached_property
    def _last_screen(self) -> LastScreen | None:
        return LastScreen.load(self.folder)

    def forget_last_screen(self) -> None:
        self.__dict__.pop("_last_screen", None)

    @property
    def screen(self) -> Pane | LastScreen | None:
        """What to show of it: its terminal, or what that showed before tauwatch ended its program."""
        if self.is_stopped and (last := self._last_screen):
            last.pass_keys_to(self.woken_by if self.record.sleeps else None)
            return last
        return self.pane
