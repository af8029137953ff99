"""Money, tokens, context and other amounts, in the few characters that a row has room for."""

import math

from tauwatch.common.texts import counted
from tauwatch.protocol.results.agents import AgentView, ContextView, PlanWindow, UsageView


def jobs(view: AgentView) -> str:
    return counted(view.background_jobs, "background job") if view.background_jobs else ""


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.01 or not amount else "<$0.01"


def tokens(count: int) -> str:
    return f"{count / 1e6:,.1f}M" if count >= 10**6 else f"{math.ceil(count / 1000)}k" if count else "0"


def size(count: int) -> str:
    return f"{count / 1e9:.1f}G" if count >= 1e9 else f"{count / 1e6:.0f}M" if count else ""


def priced(usage: UsageView) -> str:
    """The cost in dollars, with `+` if part of it is unknown. Empty if all is."""
    return "" if usage.cost is None else dollars(usage.cost) + "+" * (not usage.cost_is_complete)


def cost(usage: UsageView, is_on_a_plan: bool = False) -> str:
    """The cost, in words. Tokens stand in where no price is known. On a plan, nobody pays the price."""
    if price := priced(usage):
        return f"{price} at API prices" if is_on_a_plan else price
    return f"{tokens(usage.tokens)} tok" if usage.tokens else ""


def lines(changes: tuple[int, int] | None) -> str:
    """How many lines were added and removed."""
    return f"+{changes[0]:,} −{changes[1]:,}" if changes else ""


def context_share(context: ContextView | None) -> str:
    """How full the context window is."""
    if context is None or not context.used:
        return ""
    return f"{context.used / context.size:.0%}" if context.size else tokens(context.used)


def fullest_window(view: AgentView) -> PlanWindow | None:
    """The window of the agent's plan that is nearest its limit."""
    return max(view.plan or (), key=lambda each: each.used_percent, default=None)


def plan_share(window: PlanWindow | None) -> str:
    return f"{window.used_percent:.0f}% of {window.window}" if window else ""


def gauges(view: AgentView) -> list[str]:
    """Background jobs, context, plan and cost in words, the most telling first."""
    context = context_share(view.context)
    plan = plan_share(fullest_window(view))
    told = (
        jobs(view),
        context and f"context {context}",
        plan and f"plan {plan}",
        cost(view.usage, bool(view.plan)),
    )
    return list(filter(None, told))


def workload(working: int, need_you: int) -> list[str]:
    """The two counts that every screen gives in the same words. One that is zero is left out."""
    counts = (working and f"{working} working", need_you and f"{need_you} need{'s' * (need_you == 1)} you")
    return [each for each in counts if each]
