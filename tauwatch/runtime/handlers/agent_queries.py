"""Handlers of the commands that only look at agents."""

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import agents as commands
from tauwatch.protocol.results.agents import AgentView, Explanation, Lifecycle, ScreenText
from tauwatch.runtime.agents import explanation, rights
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.output_wait import wait_for_output
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime


@handles(commands.AgentList)
async def list_agents(runtime: Runtime, caller: Caller, command: commands.AgentList) -> list[AgentView]:
    elsewhere = [] if caller.is_agent else runtime.hosts.agents
    return [*map(runtime.roster.view, runtime.roster), *(agent.view for agent in elsewhere)]


@handles(commands.AgentShow)
async def show(runtime: Runtime, caller: Caller, command: commands.AgentShow) -> AgentView:
    return runtime.roster.view(runtime.roster.find(command.agent))


@handles(commands.AgentWait)
async def wait(runtime: Runtime, caller: Caller, command: commands.AgentWait) -> AgentView:
    if (command.until is None) == (command.output is None) or (command.next and command.until is None):
        raise Failure("bad_usage", "Give either --until or --output.", "--next goes only with --until.")
    agent = runtime.roster.find(command.agent)
    if command.output is not None:
        rights.check_seen(caller, agent.id, runtime.roster)
        await wait_for_output(runtime, agent, command.output, command.timeout)
        return runtime.roster.view(agent)
    must_leave = command.next
    reached = None

    def is_over() -> bool:
        nonlocal must_leave, reached
        in_state = command.until in (agent.readiness.state, agent.record.lifecycle)
        in_state |= command.until == "ready" and agent.record.sleeps  # it would take a message
        must_leave = must_leave and in_state
        if in_state and not must_leave:
            reached = runtime.roster.view(agent)
        hopeless = agent.record.lifecycle is Lifecycle.EXITED and command.until not in list(Lifecycle)
        return reached is not None or agent.record.deleted or (hopeless and not command.next)

    await runtime.services.bus.until(is_over, command.timeout, f"@{agent.name} to be {command.until}")
    if reached is None:
        runtime.roster.find(agent.id)
        hint = f"See why with `tauwatch agent read {agent.name}`."
        raise Failure("failed", f"@{agent.name} exited before it was {command.until}.", hint)
    return reached


@handles(commands.AgentRead)
async def read(runtime: Runtime, caller: Caller, command: commands.AgentRead) -> ScreenText:
    agent = runtime.roster.find(command.agent)
    rights.check_seen(caller, agent.id, runtime.roster)
    if agent.launch:
        await agent.launch.pane.settled()
    return ScreenText(agent.name, agent.screen.text(command.scrollback) if agent.screen else "")


@handles(commands.AgentExplain)
async def explain(runtime: Runtime, caller: Caller, command: commands.AgentExplain) -> Explanation:
    agent = runtime.roster.find(command.agent)
    rights.check_seen(caller, agent.id, runtime.roster)
    mailbox = runtime.deliveries.mailbox(agent)
    queued = mailbox.queued
    return Explanation(
        agent=agent.name,
        provider=agent.record.provider,
        state=agent.readiness.state,
        since=iso_time(agent.readiness.observed_at),
        why=explanation.why(agent),
        evidence=explanation.evidence(agent),
        queued=len(queued),
        next_message=queued[0].id if queued else None,
        waits_for=mailbox.hold if queued else None,
    )
