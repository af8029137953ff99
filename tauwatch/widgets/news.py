"""Sorts what has happened during an absence into what waits, failed, finished and landed."""

from typing import NamedTuple

from tauwatch.formatting import amounts
from tauwatch.protocol.results.agents import UsageView
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.port import Item, LandedWork
from tauwatch.widgets.client import Client


class News(NamedTuple):
    """What waits for a person now, and what else is new since they left."""

    since: float
    waiting: list[Item]
    failed: list[Item]
    finished: list[Item]
    landed: list[LandedWork]
    updates: list[Item]
    spent: UsageView

    @property
    def is_empty(self) -> bool:
        items = (*self.waiting, *self.failed, *self.finished, *self.updates)
        return not (self.landed or any(each.created_at >= self.since for each in items))

    def __str__(self) -> str:
        counts = {"failed": len(self.failed), "finished": len(self.finished), "landed": len(self.landed)}
        spent = amounts.cost(self.spent) if self.spent.tokens else ""
        facts = (
            *amounts.workload(0, len(self.waiting)),
            *(f"{each} {name}" for name, each in counts.items() if each),
            spent and f"{spent} spent",
        )
        return " · ".join(filter(None, facts))


async def read_news(client: Client) -> News:
    history = client.port.history
    landed = await history.landed()
    since, before, now = history.absence.since, history.absence.usage, history.usage
    items = client.port.inbox.open_items()
    recent = [each for each in items if each.created_at >= since or each.choices]
    told = {each.agent_id for each in landed}  # an update would say the same
    cost = (now.cost or 0) - (before.cost or 0)
    return News(
        since,
        waiting=[each for each in items if each.kind.blocks],
        failed=[each for each in recent if each.kind is ItemKind.PROBLEM],
        finished=[each for each in recent if each.kind is ItemKind.COMPLETION],
        landed=landed,
        updates=[
            each
            for each in recent
            if each.kind is ItemKind.UPDATE
            and not (each.evidence_source == "ending" and each.agent_id in told)
        ],
        spent=UsageView(max(now.tokens - before.tokens, 0), cost if cost > 0 else None, now.cost_is_complete),
    )
