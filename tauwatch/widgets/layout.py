"""Divides one client's space among agents' panes.

It is pure: a layout is a value, and shows an agent at most once.
"""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from textual.geometry import Region

Direction = Literal["left", "right", "up", "down"]
LEAST_WIDTH = 10
LEAST_HEIGHT = 3
AMPLE = Region(0, 0, 4000, 4000)


class Split(NamedTuple):
    """Two layouts, side by side or one above the other."""

    first: "Layout"
    second: "Layout"
    side_by_side: bool
    share: float = 0.5  # the first's


Layout = str | Split  # a string is an agent's id


class Divider(NamedTuple):
    """The line between the halves of a split, which the mouse can drag.

    Side by side, it is a column of its own. Otherwise it is the title row of what lies below.
    """

    line: Region
    split: Split
    space: Region

    def share_at(self, x: int, y: int) -> float:
        space = self.space
        offset, length = (
            (x - space.x, space.width) if self.split.side_by_side else (y - space.y, space.height)
        )
        return min(max((offset + 0.5) / max(length, 1), 0.0), 1.0)


def agents(layout: Layout) -> list[str]:
    return [layout] if isinstance(layout, str) else agents(layout.first) + agents(layout.second)


def replaced(layout: Layout, old: Layout, new: Layout) -> Layout:
    if layout == old:
        return new
    if isinstance(layout, str):
        return layout
    return layout._replace(first=replaced(layout.first, old, new), second=replaced(layout.second, old, new))


def keeping(layout: Layout, kept: Collection[str]) -> Layout | None:
    """The layout with only these agents, or None if it has none of them."""
    if isinstance(layout, str):
        return layout if layout in kept else None
    first = keeping(layout.first, kept)
    second = keeping(layout.second, kept)
    return layout._replace(first=first, second=second) if first and second else first or second


def _least(layout: Layout, across: bool) -> int:
    if isinstance(layout, str):
        return LEAST_WIDTH if across else LEAST_HEIGHT
    first = _least(layout.first, across)
    second = _least(layout.second, across)
    return first + second + across if layout.side_by_side == across else max(first, second)


def fits(layout: Layout, space: Region) -> bool:
    return _least(layout, True) <= space.width and _least(layout, False) <= space.height


def _parts(layout: Layout, space: Region) -> Iterator[tuple[str, Region] | Divider]:
    if isinstance(layout, str):
        yield layout, space
        return
    across = layout.side_by_side
    length = space.width if across else space.height
    most = length - across - _least(layout.second, across)
    cut = min(max(int(length * layout.share), _least(layout.first, across)), most)
    first, second = space.split_vertical(cut) if across else space.split_horizontal(cut)
    line, rest = second.split_vertical(1) if across else second.split_horizontal(1)
    yield from _parts(layout.first, first)
    yield from _parts(layout.second, rest if across else second)
    yield Divider(line, layout, space)


def arrange(layout: Layout, space: Region) -> tuple[dict[str, Region], list[Divider]]:
    """Each agent's place, title row included, and the dividers from the innermost out. It must fit."""
    parts = list(_parts(layout, space))
    places = dict(part for part in parts if not isinstance(part, Divider))
    return places, [part for part in parts if isinstance(part, Divider)]


def neighbour(places: dict[str, Region], agent_id: str, direction: Direction) -> str | None:
    x, y, width, height = places[agent_id]
    beyond = {
        "left": Region(x - 2, y, 1, height),
        "right": Region(x + width + 1, y, 1, height),
        "up": Region(x, y - 1, width, 1),
        "down": Region(x, y + height, width, 1),
    }[direction]
    overlap = {other: place.intersection(beyond).area for other, place in places.items()}
    best = max(overlap, key=overlap.__getitem__)
    return best if overlap[best] else None


def nudged(layout: Layout, space: Region, agent_id: str, direction: Direction) -> Layout:
    """`layout` with the agent's nearest divider moved a little."""
    dx, dy = {"left": (-2, 0), "right": (2, 0), "up": (0, -1), "down": (0, 1)}[direction]
    for divider in arrange(layout, space)[1]:
        split = divider.split
        if split.side_by_side == bool(dx) and agent_id in agents(split):
            share = divider.share_at(divider.line.x + dx, divider.line.y + dy)
            return replaced(layout, split, split._replace(share=share))
    return layout
