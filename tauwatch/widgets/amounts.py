"""Money, tokens, context and other amounts, in the few characters that a row has room for."""

import math

from tauwatch.common.texts import counted
from tauwatch.protocol.results.agents import AgentView, UsageView
from tauwatch.runtime.port import AgentSummary


def effort(agent: AgentSummary) -> str:
    """The tools that it has called in this turn, its speed, and its background jobs."""
    tools = f"{agent.tools} tool{'s' * (agent.tools > 1)}" if agent.tools else ""
    pace = f"{agent.throughput:.0f} tok/s" if agent.throughput else ""
    return " · ".join(filter(None, (tools, pace, jobs(agent.view))))


def jobs(view: AgentView) -> str:
    return counted(view.background_jobs, "background job") if view.background_jobs else ""


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.01 or not amount else "<$0.01"


def tokens(count: int) -> str:
    return f"{count / 1e6:,.1f}M" if count >= 10**6 else f"{math.ceil(count / 1000)}k" if count else "0"


def priced(usage: UsageView) -> str:
    """The cost in dollars, with `+` if part of it is unknown. Empty if all is."""
    return "" if usage.cost is None else dollars(usage.cost) + "+" * (not usage.cost_is_complete)


def cost(usage: UsageView, is_on_a_plan: bool = False) -> str:
    """The cost, in words. Tokens stand in where no price is known. On a plan, nobody pays the price."""
    if price := priced(usage):
        return f"{price} at API prices" if is_on_a_plan else price
    return f"{tokens(usage.tokens)} tok" if usage.tokens else ""


def context_share(view: AgentView) -> str:
    """How full the context window is."""
    context = view.context
    if context is None or not context.used:
        return ""
    return f"{context.used / context.size:.0%}" if context.size else tokens(context.used)


def plan_share(view: AgentView) -> str:
    """How much of the plan is used, in the window that is nearest its limit."""
    window = max(view.plan or (), key=lambda each: each.used_percent, default=None)
    return f"{window.used_percent:.0f}% of {window.window}" if window else ""


def gauges(view: AgentView) -> list[str]:
    """Background jobs, context, plan and cost in words, the most telling first."""
    context = context_share(view)
    plan = plan_share(view)
    told = (
        jobs(view),
        context and f"context {context}",
        plan and f"plan {plan}",
        cost(view.usage, bool(view.plan)),
    )
    return list(filter(None, told))
