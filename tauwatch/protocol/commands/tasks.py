"""Commands that start and end tasks."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Arg, ArgForm, Command, Value, flag, option, positional
from tauwatch.protocol.results.agents import AgentView, Then
from tauwatch.protocol.results.git import Landing
from tauwatch.protocol.results.tasks import Discarded

Strategy = Literal["merge", "squash", "rebase"]
PermissionMode = Literal["ask", "edit", "all"]
Check = Annotated[str | None, option("CMD", "what must pass before it lands, instead of the project's check")]

_THEN = "what follows; with land, the check runs the agent's code unasked and outside its sandbox"


class StartTask(Command, frozen=True, tag="task"):
    """Give a task to a new agent in a worktree of its own."""

    example = '"Add rate limiting to /login" --provider claude --then land'
    returns = list[AgentView]
    starts_session = starts_agents = True

    text: Annotated[str, positional("TEXT", "the prompt", Value.TEXT)]
    provider: Annotated[
        str | None, option("P[,P…]", "the agent CLI; several make rivals", Value.PROVIDER)
    ] = None
    name: Annotated[
        str | None, option("N", "made from the text by default; N@HOST or @HOST starts it there")
    ] = None
    base: Annotated[str | None, option("REF", "where it starts and lands; your branch by default")] = None
    model: Annotated[str | None, option("M", "the provider's name for a model")] = None
    mode: Annotated[PermissionMode | None, option("MODE", "what it may do without asking")] = None
    then: Annotated[Then, option("STEP", _THEN)] = "ask"
    check: Check = None
    cwd: Annotated[str | None, option("DIR", "in the project; your directory by default")] = None
    class_: Annotated[str | None, option("C", "a role such as coder, which may name the provider")] = None
    args: Annotated[tuple[str, ...], Arg(ArgForm.AFTER_DASHES, "ARGS", "extra arguments for the CLI")] = ()


class AgentFinish(Command, frozen=True, tag="agent finish"):
    """Commit, check and land an agent's work, and remove its worktree and the agent."""

    example = "api"
    returns = Landing

    agent: AgentName
    by: Annotated[Strategy, option("WAY", "squash by default")] = "squash"
    message: Annotated[str | None, option("TEXT", "instead of one drawn from the task", Value.TEXT)] = None
    check: Check = None


class AgentDiscard(Command, frozen=True, tag="agent discard"):
    """Remove an agent and its worktree without landing. Git keeps the work for 30 days."""

    example = "api --yes"
    returns = Discarded
    asks_first = True

    agent: AgentName
    yes: Annotated[bool, flag("do not ask first")] = False
