"""Which agents a message's TO stands for."""

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.runtime.agents import rights
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.teams.teams import Teams


def _in_reach(sender: Agent | None, roster: Roster, teams: Teams) -> list[Agent]:
    """A person reaches everyone; an agent, its neighbours, or else those in its workspace."""
    if sender is None:
        return list(roster)
    if neighbours := teams.neighbours(sender):
        return neighbours
    return [agent for agent in roster if agent.workspace.root == sender.workspace.root]


def _group(word: str, sender: Agent | None, roster: Roster, teams: Teams) -> list[Agent] | None:
    match word.partition(":"):
        case "all", "", _ if all(agent.name != word for agent in roster):
            return _in_reach(sender, roster, teams)
        case "class", ":", name:
            return [agent for agent in _in_reach(sender, roster, teams) if agent.record.agent_class == name]
        case "team", ":", name:
            return teams.members(teams.find(name))
    return None


def _is_for_groups(agent: Agent) -> bool:
    return agent.provider.takes_tasks and agent.record.lifecycle is not Lifecycle.EXITED


def resolve(to: str, caller: Caller, roster: Roster, teams: Teams) -> list[Agent]:
    """The agents that `to` names, each once. If any part is wrong, the whole is refused."""
    sender = roster.get(caller.agent_id or "")
    targets = []
    for word in map(str.strip, to.split(",")):
        group = _group(word, sender, roster, teams)
        if group is None:
            targets.append(roster.find(word))
            rights.check_recipient(caller, targets[-1])
        elif others := [agent for agent in group if agent is not sender and _is_for_groups(agent)]:
            targets += others
        else:
            hint = "A group leaves out shells, the sender and agents that have exited."
            raise Failure("not_found", f"There is nobody in {word[:80]!r}.", hint)
    return list(dict.fromkeys(targets))
