"""Draws a run's steps as a graph, one to a line, with a lane for each step that a later one needs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from tauwatch.protocol.results.automations import State, StepView

MARKS = {
    State.PENDING: ("○", "dim"),
    State.RUNNING: ("●", "cyan"),
    State.AWAITING_APPROVAL: ("?", "yellow"),
    State.COMPLETED: ("✓", "green"),
    State.SKIPPED: ("-", "dim"),
    State.FAILED: ("✗", "red"),
    State.CANCELLED: ("×", "dim"),
}
_MOST_LANES = 6


def _level(steps: Mapping[str, StepView]) -> Iterator[tuple[str, str, str]]:
    """Each step with its drawing, and the lanes that go on below it."""
    wanted = Counter(need for step in steps.values() for need in step.needs)
    lanes: list[str | None] = []
    for path, step in steps.items():
        wanted.subtract(step.needs)
        joined = [number for number, lane in enumerate(lanes) if lane in step.needs]
        free = [number for number, lane in enumerate(lanes) if lane is None] + [len(lanes)]
        own = next((number for number in joined if not wanted[lanes[number] or ""]), free[0])
        lanes += [None] * (own == len(lanes))
        left = min([own, *joined])
        right = max([own, *joined])
        drawing = ""
        for number, lane in enumerate(lanes):
            side = 0 if number == left else 2 if number == right else 1
            if number == own:
                drawing += MARKS[step.state][0]
            elif number in joined:
                drawing += ("├┼┤" if wanted[lane or ""] else "╰┴╯")[side]
            else:
                drawing += "│" if lane else "─" if left < number < right else " "
            drawing += "─" if left <= number < right else " "
        lanes[own] = path
        lanes = [lane if lane and wanted[lane] else None for lane in lanes]
        if len(lanes) > _MOST_LANES:
            return
        yield path, drawing, "".join("│ " if lane else "  " for lane in lanes)


def draw(steps: Mapping[str, StepView]) -> Iterator[tuple[str, str]]:
    """Each step's path and drawing. A level that is too wide to draw has only marks."""
    inside: dict[str | None, dict[str, StepView]] = defaultdict(dict)
    for path, step in steps.items():
        inside[step.parent][path] = step

    def lines(parent: str | None, margin: str) -> Iterator[tuple[str, str]]:
        if len(rows := list(_level(inside[parent]))) < len(inside[parent]):
            rows = [(path, f"{MARKS[step.state][0]} ", "  ") for path, step in inside[parent].items()]
        width = max((len(drawing) for _, drawing, _ in rows), default=0)
        for path, drawing, below in rows:
            yield path, margin + drawing.ljust(width)
            yield from lines(path, margin + below.ljust(width))

    return lines(None, "")
