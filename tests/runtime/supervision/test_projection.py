from hypothesis import given, settings
from hypothesis import strategies as st

from tauwatch.protocol.results.graph import WatchRow, WatchRows
from tauwatch.runtime.supervision.projection import project


def paths_from(pairs, path):
    for watcher, target in pairs:
        if watcher == path[-1]:
            yield (*path, target)
            yield from paths_from(pairs, (*path, target))


def oracle(pairs, viewed, done, running):
    """The rules as they are written, over every path there is."""

    def nearest_running(name):
        found = [(len(path), path[-1]) for path in paths_from(pairs, (name,)) if path[-1] in running]
        return min(found)[1] if found else None

    best = {}
    for path in sorted(paths_from(pairs, (viewed,)), key=lambda path: (len(path), path)):
        best.setdefault(path[-1], path)
    visible = sorted((name for name in best if name not in done), key=lambda name: (len(best[name]), name))
    shown = [name for name in visible if len(visible) <= 8 or len(best[name]) == 2]
    rows = [
        WatchRow(
            name,
            best[name][-2] if len(best[name]) > 2 else None,
            None if name in running else nearest_running(name),
        )
        for name in shown
    ]
    active = {name for _, name in pairs if name != viewed and (name in running or nearest_running(name))}
    return WatchRows(rows, len(visible) - len(shown), len(active))


def projected(pairs, viewed="me", done=(), running=()):
    edges = {}
    for watcher, target in pairs:
        edges.setdefault(watcher, []).append(target)
    return project(edges, viewed, done, running)


@st.composite
def fleets(draw):
    names = draw(st.permutations("abcdefghijkl"))  # edges run left to right, so there is no cycle
    ends = st.tuples(st.integers(0, 10), st.integers(1, 4))
    pairs = {
        (names[at], names[min(at + reach, 11)])
        for at, reach in draw(st.lists(ends, min_size=12, max_size=36))
    }
    some = st.sets(st.sampled_from(names), max_size=4)
    return draw(st.permutations(sorted(pairs))), draw(st.sampled_from(names[:3])), draw(some), draw(some)


@settings(max_examples=400)
@given(fleets())
def test_projection_equals_the_naive_oracle(fleet):
    assert projected(*fleet) == oracle(*fleet)


def rows(edges, **states):
    result = projected([edge.split(">") for edge in edges.split()], **states)
    return [f"{row.via}>{row.agent}" if row.via else row.agent for row in result.rows], result.hidden


def test_tie_goes_to_the_smallest_whole_path():
    edges = "me>amy me>bob amy>zed bob>cat zed>tom cat>tom"
    assert rows(edges) == (["amy", "bob", "bob>cat", "amy>zed", "zed>tom"], 0)


def test_ninth_visible_row_leaves_only_the_direct_ones():
    chain = "me>1 " + " ".join(f"{n}>{n + 1}" for n in range(1, 9))
    assert rows(chain) == (["1"], 8)
    assert rows(chain, done={"9"}) == (["1", *chain.split()[1:8]], 0)
    assert rows(" ".join(f"me>{n}" for n in range(10))) == (list("0123456789"), 0)


def test_done_agent_is_hidden_and_walked_through():
    assert rows("me>amy amy>bob", done={"amy"}) == (["amy>bob"], 0)


def test_idle_row_names_its_running_descendant():
    assert projected([("me", "rev"), ("rev", "wrk")], running={"wrk"}) == WatchRows(
        [WatchRow("rev", None, "wrk"), WatchRow("wrk", "rev", None)], hidden=0, active=2
    )
