"""The checks on what an agent may do through tauwatch.

tauwatch must be no way round an agent's sandbox or its permission dialogs.
"""

from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.base import ArgForm, Command
from tauwatch.protocol.commands.rules import RuleAdd
from tauwatch.protocol.parsing import fields
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.caller import Caller

STEP = "step"  # the role of an automation's shell step, which has a person's rights but for making rules


def refusal(action: str) -> Failure:
    return Failure("unauthorized", f"An agent may not {action}.", "Ask a person.")


def check_command(caller: Caller, command: Command) -> None:
    if isinstance(command, RuleAdd) and caller.environment.get("TAUWATCH_ROLE") == STEP:
        raise Failure("unauthorized", "An automation may not make a rule.", "Make it in the Inbox.")
    if caller.is_confined and not (command.only_looks or command.run_tool):
        raise Failure("unauthorized", f"A confined run may not run `{command.words()}`.", "Commit a result.")
    if not caller.is_agent:
        return
    if not command.for_agents:
        raise refusal(f"run `{command.words()}`")
    for field in fields(type(command)):
        if field.arg.people_only and getattr(command, field.name):
            raise refusal(f"use {field.flag if field.arg.form is ArgForm.OPTION else field.arg.metavar}")


def check_own(caller: Caller, owner_id: str | None, action: str) -> None:
    if caller.is_agent and (caller.agent_id is None or caller.agent_id != owner_id):
        raise refusal(action)


def own_agent(caller: Caller, roster: Roster, reference: str) -> Agent:
    """The agent, if the caller may change it."""
    agent = roster.find(reference)
    check_own(caller, agent.record.spawned_by, f"change @{agent.name}, which it did not spawn")
    return agent


def live_agent(caller: Caller, roster: Roster) -> Agent:
    agent = roster.get(caller.agent_id or "")
    if agent is None or agent.launch is None:
        raise Failure("unauthorized", "Only a live agent can notify.", "Run it from inside one.")
    return agent


def check_recipient(caller: Caller, agent: Agent) -> None:
    if caller.is_agent and not agent.provider.takes_tasks:
        raise refusal(f"send to @{agent.name}, which would run the text")


def check_watched(caller: Caller, agent: Agent) -> None:
    if caller.is_agent and not agent.provider.takes_tasks:
        raise refusal(f"watch @{agent.name}, whose terminal is a person's")


def may_see(caller: Caller, agent_id: str, roster: Roster) -> bool:
    """Whether the caller may look into this agent.

    No agent sees what a person's shell shows, or what was typed in it.
    """
    return not (caller.is_agent and roster.is_shell(agent_id))


def check_seen(caller: Caller, agent_id: str, roster: Roster) -> None:
    if not may_see(caller, agent_id, roster):
        raise refusal(f"look into @{roster.name_of(agent_id)}, which is a person's shell")


def check_new_name(caller: Caller, name: str) -> str:
    if caller.is_agent and name == "all":
        raise refusal("take the name `all`, which would catch messages to everyone")
    return name


def own_directories(caller: Caller, roster: Roster) -> tuple[str, ...]:
    agent = roster.get(caller.agent_id or "")
    return agent.record.roots if agent else (caller.directory("."),)


def check_spawn(caller: Caller, child: Agent, roster: Roster) -> None:
    if not caller.is_agent:
        return
    record = child.record
    own = own_directories(caller, roster)
    if child.provider.takes_program or not child.provider.takes_tasks:
        raise refusal(f"spawn a {record.provider}, only an agent CLI")
    if record.parent_id != caller.agent_id:
        raise refusal("spawn for another parent")
    if (record.model or "").startswith("-"):
        raise refusal("pass a flag as a model")
    for directory in (record.cwd, *record.add_dirs):
        if not any(Path(directory).is_relative_to(each) for each in own):
            raise refusal(f"give another agent {directory}, which is outside its own directories")


def check_room(caller: Caller, roster: Roster, limit: int) -> None:
    """Refuse a spawn once agents have spawned `limit` others.

    There is one count for the whole session, or each child could spawn as many again.
    """
    if caller.is_agent and sum(agent.record.spawned_by is not None for agent in roster) >= limit:
        hint = "Delete one, or ask a person to raise agents.max_spawned."
        raise Failure("spawn_limit", f"Agents have spawned {limit} agents, which is the limit.", hint)
