"""Commands on agents."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.base import (
    Arg,
    ArgForm,
    Command,
    Value,
    flag,
    for_people,
    for_shells,
    option,
    positional,
    sensitive,
)
from tauwatch.protocol.results.agents import AgentMetrics, AgentView, Explanation, ScreenText, WatchPage

GROUPS = {"agent": "Start, watch, pause and change agents; export what they did."}

AGENTS_WAIT = 600.0  # seconds; an agent that waited for ever could not be reached by anyone
AgentName = Annotated[str, positional("AGENT", "a name, @name or id", Value.AGENT)]
Others = Annotated[
    tuple[str, ...], positional("MORE", "further agents; the result is then a list", Value.AGENT)
]
Timeout = Annotated[float | None, option("DURATION", "give up after this long, with exit 5", Value.DURATION)]


class AgentSpawn(Command, frozen=True, tag="agent spawn"):
    """Start an agent, and the session if needed.

    It returns at once. Give the new agent its task as `prompt`, or `ask` it to get a reply.
    """

    example = 'api --provider claude --worktree --prompt "Add rate limiting"'
    returns = AgentView
    starts_session = starts_agents = True
    tool = "spawn"
    for_agents = True

    name: Annotated[str, positional("NAME", "1 to 64 letters, digits, _ and -; a person may add @HOST")]
    provider: Annotated[
        str | None,
        option(
            "P",
            "an agent CLI such as claude or codex, shell, command or one in providers/",
            Value.PROVIDER,
        ),
    ] = None
    cwd: Annotated[str | None, option("DIR", "where it works; your directory by default")] = None
    add_dir: Annotated[tuple[str, ...], option("DIR", "another directory that it may use")] = ()
    model: Annotated[str | None, option("M", "the provider's name for a model")] = None
    class_: Annotated[
        str | None, option("C", "a role such as coder or reviewer, which may name the provider")
    ] = None
    instructions: Annotated[str | None, for_people(option("WORDS", "added to its class's"))] = None
    parent: Annotated[str | None, for_shells(option("AGENT", "the agent that it works for", Value.AGENT))] = (
        None
    )
    worktree: Annotated[bool, flag("give it a Git worktree and a branch of its own")] = False
    env: Annotated[
        tuple[str, ...],
        for_people(sensitive(option("K=V", "a variable added to your environment"), after="[^=]*=|")),
    ] = ()
    prompt: Annotated[str | None, option("TEXT", "a first message, sent once it is ready", Value.TEXT)] = None
    transient: Annotated[bool, for_shells(flag("remove the agent when its program exits by itself"))] = False
    args: Annotated[
        tuple[str, ...],
        for_people(Arg(ArgForm.AFTER_DASHES, "ARGS", "extra arguments; for `command`, the program")),
    ] = ()
    conversation: Annotated[
        str | None, for_people(option("ID", "continue one that `conversation list` shows, in its directory"))
    ] = None


class AgentList(Command, frozen=True, tag="agent list"):
    """List the agents, in sidebar order."""

    returns = list[AgentView]
    only_looks = True
    tool = "list"
    for_agents = True

    session: Annotated[str | None, for_shells(positional("SESSION", "another way to pick the session"))] = (
        None
    )


class AgentShow(Command, frozen=True, tag="agent show"):
    """Show one agent."""

    example = "api"
    returns = AgentView
    only_looks = True
    for_agents = True

    agent: AgentName


class AgentExplain(Command, frozen=True, tag="agent explain"):
    """Show the evidence for an agent's state, and what its next message waits for."""

    example = "api"
    returns = Explanation
    only_looks = True
    for_agents = True

    agent: AgentName


class AgentMeasure(Command, frozen=True, tag="agent metrics"):
    """Show the CPU, memory, uptime and turns of an agent, or of each."""

    example = "api"
    returns = AgentMetrics | list[AgentMetrics]
    only_looks = True
    for_agents = True

    agent: Annotated[str | None, positional("AGENT", "a name, @name or id", Value.AGENT)] = None
    local: Annotated[bool, flag("leave out the hosts' agents")] = False


class AgentWatch(Command, frozen=True, tag="agent watch"):
    """List what an agent's status, transcript and deliveries have shown, in order.

    Pass the result's `cursor` as `since` to get only what is new.
    """

    example = "api --follow"
    returns = WatchPage
    only_looks = True
    tool = "watch"
    for_agents = True

    agent: AgentName
    since: Annotated[str | None, option("CURSOR", "only what came after this; 0 is the beginning")] = None
    until: Annotated[
        Literal[
            "booting", "ready", "busy", "action_required", "unknown", "unavailable",
            "live", "paused", "exited", "asleep", "working", "waiting", "blocked", "done",
            "submitted", "provider_accepted", "failed", "answered",
        ] | None,
        option("STATE", "wait for an input state, lifecycle, work status, delivery state or answer"),
    ] = None  # fmt: skip
    follow: Annotated[bool, for_shells(flag("keep printing events as they come"))] = False
    raw: Annotated[bool, flag("include the terminal's output")] = False
    timeout: Timeout = None


class AgentWait(Command, frozen=True, tag="agent wait"):
    """Wait until an agent is in a state, or prints a text."""

    example = "api --until ready --timeout 10m"
    returns = AgentView
    only_looks = True
    for_agents = True

    agent: AgentName
    until: Annotated[
        Literal[
            "booting", "ready", "busy", "action_required", "unknown", "unavailable",
            "live", "paused", "exited", "asleep",
        ] | None,
        option("STATE", "an input state or a lifecycle"),
    ] = None  # fmt: skip
    next: Annotated[bool, flag("wait for the state to be entered anew")] = False
    timeout: Timeout = None
    output: Annotated[str | None, option("TEXT", "instead, new output with this text; no echo counts")] = None


class AgentRead(Command, frozen=True, tag="agent read"):
    """Print an agent's terminal as plain text."""

    example = "api --scrollback"
    returns = ScreenText
    only_looks = True
    for_agents = True

    agent: AgentName
    scrollback: Annotated[bool, flag("include the rows that scrolled off")] = False


class AgentInput(Command, frozen=True, tag="agent input"):
    """Type into an agent's terminal, with no check and no receipt."""

    example = "api y"
    stores = False

    agent: AgentName
    keys: Annotated[bytes, sensitive(positional("KEYS", "standard input by default", Value.BYTES))]


class AgentInterrupt(Command, frozen=True, tag="agent interrupt"):
    """Cut an agent's turn short, as its own interrupt key does."""

    example = "api"
    returns = AgentView
    stores = False

    agent: AgentName


class AgentPause(Command, frozen=True, tag="agent pause"):
    """End an agent's process, keeping its conversation and mailbox."""

    example = "api docs"
    returns = AgentView | list[AgentView]
    for_agents = True

    agent: AgentName
    others: Others = ()


class AgentResume(Command, frozen=True, tag="agent resume"):
    """Start a paused, sleeping or exited agent again, in the same conversation."""

    example = "--all"
    returns = AgentView | list[AgentView]
    for_agents = True

    agent: Annotated[str | None, positional("AGENT", "a name, @name or id", Value.AGENT)] = None
    all: Annotated[bool, for_people(flag("every paused agent instead"))] = False
    others: Others = ()


class AgentClear(Command, frozen=True, tag="agent clear"):
    """Restart an agent in a fresh conversation."""

    example = "api"
    returns = AgentView
    for_agents = True

    agent: AgentName


class AgentMode(Command, frozen=True, tag="agent mode"):
    """Choose when the picker and the ring offer an agent."""

    example = "api auto"
    returns = AgentView
    for_agents = True

    agent: AgentName
    mode: Annotated[
        Literal["active", "auto", "suspended"], positional("MODE", "always, while it is running, or never")
    ]


class AgentRename(Command, frozen=True, tag="agent rename"):
    """Give an agent a new name."""

    example = "api login"
    returns = AgentView
    for_agents = True

    agent: AgentName
    new: Annotated[str, positional("NEW", "the new name")]


class AgentMove(Command, frozen=True, tag="agent move"):
    """Change an agent's place in the sidebar."""

    example = "docs --before api"
    returns = AgentView
    for_agents = True

    agent: AgentName
    before: Annotated[str, option("AGENT", "the agent to stand above", Value.AGENT)]


class AgentSet(Command, frozen=True, tag="agent set"):
    """Change how an agent is launched next time, or its budget."""

    example = "api budget=5"
    returns = AgentView

    agent: AgentName
    settings: Annotated[
        tuple[str, ...],
        sensitive(
            positional("KEY=VALUE", "model, class, instructions, cwd, args, add_dir, budget or env.NAME"),
            after=r"env\.[^=]*=",
        ),
    ]


class AgentDelete(Command, frozen=True, tag="agent delete"):
    """Remove an agent. Its files and its journal stay."""

    example = "api docs --force"
    returns = AgentView | list[AgentView]
    for_agents = True

    agent: AgentName
    force: Annotated[bool, flag("end it, and all that it started, if it is live")] = False
    others: Others = ()


class ReportStatus(Command, frozen=True, tag="status"):
    """Report how an agent's work stands."""

    example = 'working "rate limiting" --agent api'
    returns = AgentView
    tool = "status"
    for_agents = True

    status: Annotated[Literal["working", "waiting", "blocked", "done"], positional("STATUS", "of the task")]
    title: Annotated[str | None, positional("TITLE", "the task, in one line of 160 characters")] = None
    agent: Annotated[str | None, for_shells(option("AGENT", "for a person: whose", Value.AGENT))] = None
