"""What the journal stores of an agent."""

from collections.abc import Mapping

from msgspec import Struct

from tauwatch.config.definition import Definition
from tauwatch.protocol.results.agents import Lifecycle, WorkView
from tauwatch.runtime.agents.failures import CutTask, FailedTurn
from tauwatch.runtime.agents.task import Ending, PullRequest, Task


class SetUp(Struct, frozen=True):
    """A worktree's set-up command that has yet to succeed.

    Stored in the journal: a new field needs a default.
    """

    root: str
    command: str
    digest: str  # what the user approves
    has_begun: bool = False


class AgentRecord(Struct, frozen=True, kw_only=True):
    """What lasts of an agent: its name, how to launch it, and how it last stood.

    Stored in the journal: a new field needs a default.
    """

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
    first_prompt: str = ""  # of its conversation, in one line
    lines: tuple[int, int] | None = None  # that its recorded turns have added and removed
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
    task: Task | None = None
    ending: Ending | None = None  # under way
    failed_ending: Ending | None = None  # whose options a second try keeps
    pull_request: PullRequest | None = None
    untold: tuple[str, ...] = ()  # what goes in front of its next message
    history_until: float = 0.0  # if it took over a conversation, the end of what others had done in that
    forks: str | None = None  # the conversation that it starts from, until it has had a prompt of its own
    forked_from: tuple[tuple[str, int], ...] = ()  # the agents that had it before, each with its last event
    is_on_trial: bool = False  # tauwatch has relaunched it, so an exit before it is ready pauses it
    sleeps: bool = False  # set before its process is ended, so that a crash cannot make that an exit

    @property
    def is_waiting(self) -> bool:
        """Whether it has a task that has not begun. Until then it has no worktree, and must not run."""
        return self.task is not None and self.generation == 0

    @property
    def own_check(self) -> str | None:
        """What stands in for the project's check: that of its last failed finish, or else its task's."""
        return (self.failed_ending and self.failed_ending.check) or (self.task.check if self.task else None)

    @property
    def roots(self) -> tuple[str, ...]:
        return self.cwd, *self.add_dirs

    @property
    def conversation_to_fork(self) -> str | None:
        return self.forks if self.launched_in == self.cwd else None

    @property
    def resumable_conversation(self) -> str | None:
        """A conversation cannot follow its agent to another directory. An unprompted fork has none."""
        return self.conversation_id if self.launched_in == self.cwd and not self.forks else None


class AgentSecrets(Struct, frozen=True):
    """An agent's token and environment. Stored apart from the events, and erased with the agent."""

    agent_id: str
    token: str
    environment: Mapping[str, str]
