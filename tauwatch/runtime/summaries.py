"""An agent as lists show it, here and on the hosts that follow this session."""

from typing import TYPE_CHECKING

from msgspec import Struct

from tauwatch.common.durations import brief_duration
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.protocol.results.messages import Reason
from tauwatch.runtime.agents.agent import Agent

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime


class AgentSummary(Struct, frozen=True):
    """Sent to other hosts: a new field needs a default."""

    view: AgentView
    project: str
    root: str
    branch: str | None
    age: str  # of its input state
    in_tool: bool
    queued: int
    hold: Reason | None
    news: ItemKind | None  # its most urgent open Inbox item
    headline: str
    tools: int  # called in this turn
    throughput: float | None
    parent_id: str | None
    account: str = ""  # its name, where it has a plan
    is_cut_off: bool = False  # its host is down, so this is how it last was


def summarise(runtime: "Runtime", agent: Agent) -> AgentSummary:
    workspace, mailbox, news = (
        agent.workspace,
        runtime.deliveries.mailbox(agent),
        runtime.inbox.headline(agent.id),
    )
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
