"""Commands on agents."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.base import Arg, Command, Form, Value, flag, for_shells, option, positional
from tauwatch.protocol.results import AgentView, ScreenText

AgentName = Annotated[str, positional("AGENT", "a name, @name or id", Value.AGENT)]
Timeout = Annotated[float | None, option("DURATION", "give up after this long, with exit 5", Value.DURATION)]


class AgentSpawn(Command, frozen=True, tag="agent spawn"):
    """Start an agent, and the session if needed."""

    returns = AgentView
    starts_session = True

    name: Annotated[str, positional("NAME", "1 to 64 letters, digits, _ and -")]
    provider: Annotated[str, option("P", "claude, codex, shell or command")]
    cwd: Annotated[str | None, option("DIR", "where it works; your directory by default")] = None
    add_dir: Annotated[tuple[str, ...], option("DIR", "another directory that it may use")] = ()
    model: Annotated[str | None, option("M", "the provider's name for a model")] = None
    parent: Annotated[str | None, option("AGENT", "the agent that it works for", Value.AGENT)] = None
    env: Annotated[tuple[str, ...], option("K=V", "a variable added to your environment")] = ()
    prompt: Annotated[str | None, option("TEXT", "a first message, sent once it is ready", Value.TEXT)] = None
    transient: Annotated[bool, flag("remove the agent when its program exits by itself")] = False
    args: Annotated[
        tuple[str, ...], Arg(Form.AFTER_DASHES, "ARGS", "extra arguments; for `command`, the program")
    ] = ()


class AgentList(Command, frozen=True, tag="agent list"):
    """List the agents, in sidebar order."""

    returns = list[AgentView]
    only_looks = True
    tool = "list"

    session: Annotated[str | None, for_shells(positional("SESSION", "another way to pick the session"))] = (
        None
    )


class AgentShow(Command, frozen=True, tag="agent show"):
    """Show one agent."""

    returns = AgentView
    only_looks = True

    agent: AgentName


class AgentWait(Command, frozen=True, tag="agent wait"):
    """Wait until an agent is in a state."""

    returns = AgentView
    only_looks = True

    agent: AgentName
    until: Annotated[
        Literal[
            "booting", "ready", "busy", "action_required", "unknown", "unavailable",
            "live", "paused", "exited",
        ],
        option("STATE", "an input state or a lifecycle"),
    ]  # fmt: skip
    next: Annotated[bool, flag("wait for the state to be entered anew")] = False
    timeout: Timeout = None


class AgentRead(Command, frozen=True, tag="agent read"):
    """Print an agent's terminal as plain text."""

    returns = ScreenText
    only_looks = True

    agent: AgentName
    scrollback: Annotated[bool, flag("include the rows that scrolled off")] = False


class AgentInput(Command, frozen=True, tag="agent input"):
    """Type into an agent's terminal, with no check and no receipt."""

    people_only = True

    agent: AgentName
    keys: Annotated[bytes, positional("KEYS", "standard input by default", Value.BYTES)]


class AgentPause(Command, frozen=True, tag="agent pause"):
    """End an agent's process, keeping its conversation and mailbox."""

    returns = AgentView

    agent: AgentName


class AgentResume(Command, frozen=True, tag="agent resume"):
    """Start a paused or exited agent again, in the same conversation."""

    returns = AgentView

    agent: AgentName


class AgentClear(Command, frozen=True, tag="agent clear"):
    """Restart an agent in a fresh conversation."""

    returns = AgentView

    agent: AgentName


class AgentRename(Command, frozen=True, tag="agent rename"):
    """Give an agent a new name."""

    returns = AgentView

    agent: AgentName
    new: Annotated[str, positional("NEW", "the new name")]


class AgentMove(Command, frozen=True, tag="agent move"):
    """Change an agent's place in the sidebar."""

    returns = AgentView

    agent: AgentName
    before: Annotated[str, option("AGENT", "the agent to stand above", Value.AGENT)]


class AgentSet(Command, frozen=True, tag="agent set"):
    """Change how an agent is launched next time."""

    returns = AgentView

    agent: AgentName
    settings: Annotated[
        tuple[str, ...], positional("KEY=VALUE", "model, cwd, args, add_dir or env.NAME; empty unsets")
    ]


class AgentDelete(Command, frozen=True, tag="agent delete"):
    """Remove an agent. Its files and its journal stay."""

    returns = AgentView

    agent: AgentName
    force: Annotated[bool, flag("end it, and all that it started, if it is live")] = False
