"""Gathers what the subjects know of each agent, and of the session, for lists and for `ls` and `status`."""

from msgspec.structs import replace

from tauwatch.common.durations import brief_duration
from tauwatch.formatting.tool_calls import request_first
from tauwatch.protocol.commands import overview as commands
from tauwatch.protocol.commands.inbox import InboxList
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.overview import AgentRow, SessionStatus
from tauwatch.runtime.agents import rights
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.summary import AgentSummary, plans_of
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.inbox import list_items
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime


def summarise(runtime: Runtime, agent: Agent) -> AgentSummary:
    workspace = agent.workspace
    mailbox = runtime.deliveries.mailbox(agent)
    news = runtime.inbox.headline(agent.id)
    problems = (each for each in runtime.inbox.items_of(agent.id) if each.kind is ItemKind.PROBLEM)
    problem = max(problems, key=lambda each: each.created_at, default=None)
    return AgentSummary(
        view=runtime.roster.view(agent),
        project=workspace.project,
        root=workspace.project_root,
        branch=workspace.branch,
        age=brief_duration(runtime.services.now() - agent.readiness.observed_at),
        in_tool=agent.turn is not None and agent.turn.tool is not None,
        queued=len(mailbox.queued),
        hold=mailbox.hold if mailbox.queued else None,
        news=news.kind if news else None,
        headline=request_first(news.title) if news else "",
        tools=agent.turn.tools if agent.turn else 0,
        throughput=agent.throughput,
        parent_id=agent.record.parent_id,
        account=runtime.accounts.label(agent.account_id) if agent.plan else "",
        first_prompt=agent.record.first_prompt,
        lines=agent.record.lines,
        error=problem.title if problem else "",
        has_conversation=agent.provider.is_assistant,
        is_in_worktree=workspace.repository is not None or agent.record.task is not None,
    )


def summaries(runtime: Runtime) -> list[AgentSummary]:
    """Every agent, other hosts' too, in sidebar order: each project's agents together."""
    projects = dict[str, list[AgentSummary]]()
    for summary in (*(summarise(runtime, agent) for agent in runtime.roster), *runtime.hosts.agents):
        projects.setdefault(summary.root, []).append(summary)
    return [summary for project in projects.values() for summary in project]


def _seen_by(caller: Caller, runtime: Runtime) -> list[AgentSummary]:
    return [
        each if rights.may_see(caller, each.view.id, runtime.roster) else replace(each, headline="", error="")
        for each in summaries(runtime)
        if not (caller.is_agent and each.view.host)
    ]


@handles(commands.Ls)
async def list_rows(runtime: Runtime, caller: Caller, command: commands.Ls) -> list[AgentRow]:
    return [each.row() for each in _seen_by(caller, runtime)]


@handles(commands.ShowStatus)
async def show_status(runtime: Runtime, caller: Caller, command: commands.ShowStatus) -> SessionStatus:
    items = await list_items(runtime, caller, InboxList())
    waiting = [each for each in items if each.kind.blocks or each.kind is ItemKind.PROBLEM or each.choices]
    agents = _seen_by(caller, runtime)
    hosts = [] if caller.is_agent else [peer.view for peer in runtime.hosts]
    return SessionStatus(
        session_id=runtime.services.session.session_id,
        agents=len(agents),
        working=sum(each.state.is_working for each in agents),
        need_you=sum(each.kind.blocks for each in items),
        inbox=sum(not each.read for each in items) + sum(each.read for each in waiting),
        waiting=waiting,
        usage=runtime.meter.total,
        plans=plans_of(agents),
        hosts_down=[each.name for each in hosts if each.state == "down"],
    )
