"""Reads what was spent in each hour, grouped by agent, model or project, for the usage screen."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from tauwatch.common.dates import iso_time
from tauwatch.protocol.results.agents import UsageView
from tauwatch.reports.snapshot import Snapshot, StoredAgent, open_snapshot
from tauwatch.runtime.usage.sums import usage_view

Grouping = Literal["agent", "model", "project"]
_HOURS = """
    SELECT hour, agent_id, model, picodollars, uncached + cached + cache_written + output, calls, unpriced
    FROM spend WHERE hour >= ? AND calls
"""


@dataclass
class Series:
    """Cost and tokens over time, keyed by the start of each hour in which anything was spent."""

    picodollars: defaultdict[float, int] = field(default_factory=lambda: defaultdict(int))
    tokens: defaultdict[float, int] = field(default_factory=lambda: defaultdict(int))
    calls: int = 0
    unpriced: int = 0

    @property
    def view(self) -> UsageView:
        return usage_view(
            sum(self.tokens.values()), sum(self.picodollars.values()), self.calls, self.unpriced
        )

    def add(self, hour: float, picodollars: int, tokens: int, calls: int, unpriced: int) -> None:
        self.picodollars[hour] += picodollars
        self.tokens[hour] += tokens
        self.calls += calls
        self.unpriced += unpriced


@dataclass
class Group:
    """One row of the usage screen: an agent, a profile's runs, a model, a project or the total."""

    key: str
    name: str
    depth: int = 0
    own: Series = field(default_factory=Series)
    subtree: Series = field(default_factory=Series)  # with all that it spawned


def _ancestry(snapshot: Snapshot, agent: StoredAgent) -> Iterator[StoredAgent]:
    """The agent, then its parent, and so on."""
    yield agent
    if agent.parent_id in snapshot.agents:
        yield from _ancestry(snapshot, snapshot.agents[agent.parent_id])


def read_groups(directory: Path, by: Grouping, since: float, projects: Mapping[str, str]) -> list[Group]:
    with open_snapshot(directory) as snapshot:
        return _groups(snapshot, by, since, projects)


def _groups(snapshot: Snapshot, by: Grouping, since: float, projects: Mapping[str, str]) -> list[Group]:
    """The total, then the others, the most expensive first and each below its parent."""
    found: dict[tuple[str, ...], Group] = {(): Group("", "all")}
    runs = snapshot.metered_runs()
    for hour, owner_id, model, *sums in snapshot.rows(_HOURS, (iso_time(since)[:13],)):
        moment = datetime.fromisoformat(f"{hour}:00Z").timestamp()
        if by == "model":
            path = [(model, model)]
        elif run := runs.get(owner_id):
            name = f"run {run.profile}" if by == "agent" else run.project
            path = [(name, name)]
        elif by == "agent":
            ancestry = _ancestry(snapshot, snapshot.agents[owner_id])
            path = [(each.id, each.name + " (deleted)" * each.deleted) for each in ancestry][::-1]
        else:
            name = projects.get(owner_id) or os.path.basename(snapshot.agents[owner_id].cwd)
            path = [(name, name)]
        found[()].own.add(moment, *sums)
        found[()].subtree.add(moment, *sums)
        for depth, (key, name) in enumerate(path):
            group = found.setdefault(tuple(key for key, _ in path[: depth + 1]), Group(key, name, depth))
            group.subtree.add(moment, *sums)
        group.own.add(moment, *sums)

    def weight(keys: tuple[str, ...]) -> tuple[int, int, str]:
        series = found[keys].subtree
        return -sum(series.picodollars.values()), -sum(series.tokens.values()), keys[-1]

    return [
        found[keys]
        for keys in sorted(found, key=lambda keys: [weight(keys[: n + 1]) for n in range(len(keys))])
    ]
