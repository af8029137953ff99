"""One agent: what is stored of it, and what is known of it right now."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from tauwatch.config.provider_files import Definition
from tauwatch.protocol.results.agents import Lifecycle, Navigation, UsageView, WorkView
from tauwatch.runtime.agents.failures import CutTask, FailedTurn, Limit
from tauwatch.runtime.agents.readiness import Readiness
from tauwatch.runtime.agents.turns import Turn
from tauwatch.runtime.agents.workspace import Workspace
from tauwatch.runtime.providers import stored_provider
from tauwatch.runtime.providers.evidence import GaugeReading, Window
from tauwatch.runtime.services import Services
from tauwatch.runtime.terminal.pane import Pane

if TYPE_CHECKING:
    from tauwatch.runtime.agents.launch import Launch


class SetUp(Struct, frozen=True):
    """A worktree's set-up that has yet to succeed. Stored in the journal: a new field needs a default."""

    root: str
    command: str
    digest: str  # what the user approves
    has_begun: bool = False


class AgentRecord(Struct, frozen=True, kw_only=True):
    """Stored in the journal: a new field needs a default."""

    id: str
    name: str
    provider: str
    cwd: str
    args: tuple[str, ...] = ()
    add_dirs: tuple[str, ...] = ()
    model: str | None = None
    parent_id: str | None = None
    position: int = 0
    generation: int = 0
    lifecycle: Lifecycle = Lifecycle.PAUSED
    exit_code: int | None = None
    conversation_id: str | None = None
    launched_in: str | None = None
    was_cut_off: bool = False  # paused by the session's end, not by itself
    transient: bool = False
    deleted: bool = False
    agent_class: str | None = None
    instructions: str = ""  # its own, after its class's
    skills: tuple[str, ...] = ()  # deployed to it alone
    spawned_by: str | None = None  # an agent's id, or '' for an agent that has none here
    work: WorkView = WorkView()
    budget: float | None = None  # dollars
    definition: Definition | None = None
    setup: SetUp | None = None  # its messages wait for this
    dismissed_dialog: str | None = None  # one that is still open, so that a restart does not bring it back
    has_new_args: bool = False  # no turn has run with them yet
    last_directory: str | None = None  # where its CLI has moved to, from `launched_in`
    mode: str | None = None  # the permission mode that a person has switched its CLI to
    switched_model: str | None = None  # the same for the model; it outranks `model` and `args`
    cut: CutTask | None = None
    passing_failures: int = 0  # of its present task
    failed_turn: FailedTurn | None = None

    @property
    def roots(self) -> tuple[str, ...]:
        return self.cwd, *self.add_dirs

    @property
    def resumable_conversation(self) -> str | None:
        """A conversation cannot follow its agent to another directory."""
        return self.conversation_id if self.launched_in == self.cwd else None


class AgentSecrets(Struct, frozen=True):
    """Stored apart from the events, and erased with the agent."""

    agent_id: str
    token: str
    environment: Mapping[str, str]


class Agent:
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
        self.background_jobs = 0
        self.turns_unbilled = 0  # under a budget, those whose cost is still being found
        self.throughput: float | None = None  # output tokens a second, in this turn
        self.launch: Launch | None = None
        self.pane: Pane | None = None  # outlives its launch, so that the last screen can be read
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
    def long_messages(self) -> Path:
        return self.folder / "messages"
