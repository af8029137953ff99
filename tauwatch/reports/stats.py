"""`session stats`: counts of turns, tool calls, tokens and cost.

They come from the journal's tallies, which pruning leaves whole.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tauwatch.reports.snapshot import Snapshot, StoredAgent, StoredRun
from tauwatch.reports.writing import SCHEMA_VERSION, dollars, json_line, toon

TOKENS = ("uncached_input_tokens", "cached_input_tokens", "cache_write_tokens", "output_tokens")
_SPEND = """
    SELECT model, effort, calls, unpriced, picodollars, uncached, cached, cache_written, output
    FROM spend WHERE hour = '' AND agent_id = ? AND calls
"""
_UNMETERED = "answers_without_usage"
_SUMS = ("model_calls", "unpriced", "picodollars", *TOKENS)


def _spent(sums: Counter[str]) -> dict[str, Any]:
    """A cost is of the calls that have a price, and null where there is spending but no such call."""
    is_known = sums["model_calls"] > sums["unpriced"] or not (sums["unpriced"] or sums["unmetered"])
    cost = dollars(sums["picodollars"]) if is_known else None
    return {name: sums[name] for name in ("model_calls", *TOKENS)} | {"estimated_api_cost_dollars": cost}


@dataclass
class Tally:
    """The summed counts of one or more agents and runs."""

    sums: Counter[str] = field(default_factory=Counter)
    models: dict[tuple[str, str], Counter[str]] = field(default_factory=dict)
    tools: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)  # by reason

    def add(self, snapshot: Snapshot, owner: StoredAgent | StoredRun) -> "Tally":
        own = Counter[str]()
        lost = Counter(owner.gaps if isinstance(owner, StoredRun) else {})
        for model, effort, *numbers in snapshot.rows(_SPEND, (owner.id,)):
            for sums in (own, self.models.setdefault((model, effort), Counter())):
                sums.update(dict(zip(_SUMS, numbers, strict=True)))
        for kind, name, count in snapshot.rows(
            "SELECT kind, name, count FROM counts WHERE agent_id = ?", (owner.id,)
        ):
            own[kind] += count
            if kind == "tool_started":
                self.tools[name] += count
            elif kind == "usage_gap":
                lost[name] = count
        # Each answer took a call at least.
        lost[_UNMETERED] = max(own["turn_ended"] - own["model_calls"], lost[_UNMETERED])
        own["unmetered"] = lost[_UNMETERED]
        self.lost.update(lost)
        self.sums.update(own)
        return self

    def spending(self) -> dict[str, Any]:
        models = [
            {"model": model, "effort": effort or None, **_spent(sums)}
            for (model, effort), sums in sorted(self.models.items())
        ]
        return {**_spent(self.sums), "models": models}

    def figures(self) -> dict[str, Any]:
        return {
            "turns": self.sums["turn_started"],
            "tool_calls": self.sums["tool_started"],
            **self.spending(),
            "tools": [{"name": name, "calls": calls} for name, calls in sorted(self.tools.items())],
        }

    def missing(self, name: str) -> list[dict[str, Any]]:
        """The entries of `missing_data` for the agent or run that it is the tally of."""
        return [
            {"agent": name, "reason": reason, "model": model, "count": count}
            for reason, model, count in self.gaps()
            if count
        ]

    def gaps(self) -> Iterator[tuple[str, str | None, int]]:
        """What the figures miss, each as a reason, a model and a count."""
        for (model, _), sums in sorted(self.models.items()):
            yield "unknown_price", model, sums["unpriced"]
        for reason, count in sorted(self.lost.items()):
            yield reason, None, count
        yield "skipped_rows", None, self.sums["rows_skipped"]


def agent_fields(snapshot: Snapshot, agent: StoredAgent) -> dict[str, Any]:
    """The fields that identify an agent in any report."""
    parent = snapshot.name_of(agent.parent_id)
    return {
        "id": agent.id,
        "name": agent.name,
        "provider": agent.provider,
        "parent": parent,
        "deleted": agent.deleted,
    }


def render(snapshot: Snapshot, form: str) -> str:
    snapshot.validate()
    total = Tally()
    agents = []
    missing = []
    for agent in snapshot.agents.values():
        total.add(snapshot, agent)
        tally = Tally().add(snapshot, agent)
        agents.append(agent_fields(snapshot, agent) | tally.figures())
        missing += tally.missing(agent.name)
    runs = []
    for run in snapshot.metered_runs().values():
        total.add(snapshot, run)
        tally = Tally().add(snapshot, run)
        runs.append({"id": run.id, "profile": run.profile, "provider": run.provider, **tally.spending()})
        missing += tally.missing(run.id)
    stats = {
        "schema_version": SCHEMA_VERSION,
        "session_id": snapshot.session_id,
        "complete": not missing,
        "missing_data": missing,
        "totals": total.figures(),
        "agents": agents,
        "runs": runs,
    }
    if form == "toon":
        return toon(stats)
    return json_line(stats)
