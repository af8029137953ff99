"""Works out the rows of watched agents that show under the one in view.

Pure: agents are names, and the edges have no cycle.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from tauwatch.protocol.results.graph import WatchRow, WatchRows

Edges = Mapping[str, Collection[str]]
MOST_ROWS = 8


def levels(edges: Edges, start: str) -> Iterator[dict[str, str]]:
    """The agents at each depth, each with its predecessor on the smallest of its shortest paths."""
    seen = {start}
    level = [start]
    while level:
        found: dict[str, str] = {}  # in the order of their paths, since `level` is
        for watcher in level:
            for target in sorted(edges.get(watcher, ())):
                if target not in seen:
                    seen.add(target)
                    found[target] = watcher
        yield found
        level = list(found)


def _nearest_running(edges: Edges, running: Collection[str]) -> dict[str, str]:
    """The nearest running agent, for each that runs or leads to one that does.

    It is found backwards, so that one walk serves all.
    """
    watchers = defaultdict(list)
    for watcher, targets in edges.items():
        for target in targets:
            watchers[target].append(watcher)
    nearest = {name: name for name in running}
    reached = sorted(running)
    for target in reached:
        for watcher in watchers[target]:
            if watcher not in nearest:
                nearest[watcher] = nearest[target]
                reached.append(watcher)
    return nearest


def project(edges: Edges, viewed: str, done: Collection[str], running: Collection[str]) -> WatchRows:
    nearest = _nearest_running(edges, running)
    visible = [
        WatchRow(name, level[name] if depth else None, None if name in running else nearest.get(name))
        for depth, level in enumerate(levels(edges, viewed))
        for name in sorted(level)
        if name not in done
    ]
    shown = visible if len(visible) <= MOST_ROWS else [row for row in visible if row.via is None]
    watched = {target for targets in edges.values() for target in targets}
    return WatchRows(shown, len(visible) - len(shown), len(watched & nearest.keys() - {viewed}))
