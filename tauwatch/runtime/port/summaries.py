"""Gathers an agent's summary from the subjects that know something of it."""

from tauwatch.common.durations import brief_duration
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.summary import AgentSummary
from tauwatch.runtime.runtime import Runtime


def summarise(runtime: Runtime, agent: Agent) -> AgentSummary:
    workspace = agent.workspace
    mailbox = runtime.deliveries.mailbox(agent)
    news = runtime.inbox.headline(agent.id)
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
        headline=news.title if news else "",
        tools=agent.turn.tools if agent.turn else 0,
        throughput=agent.throughput,
        parent_id=agent.record.parent_id,
        account=runtime.accounts.label(agent.account_id) if agent.plan else "",
    )
