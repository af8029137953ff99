"""A series of screens as one SVG, which plays by CSS alone."""

from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from tests.support.snapshots import svg_document


class Frame(NamedTuple):
    rows: list[str]  # from `svg_rows`
    seconds: float


def _keyframes(shown_in, frames):
    """The steps of an animation that shows something in these frames only."""
    *starts, length = accumulate((frame.seconds for frame in frames), initial=0)
    steps = [
        f"{100 * start / length:.2f}%{{opacity:{int(index in shown_in)}}}"
        for index, start in enumerate(starts)
        if index == 0 or (index in shown_in) != (index - 1 in shown_in)
    ]
    return "".join(steps)


def animated_svg(columns, lines, frames, still):
    """An SVG that plays the frames in a loop. Where nothing may move, it shows the one at index `still`.

    A row is drawn once, however many frames have it.
    """
    frames_of = defaultdict(list)
    for index, frame in enumerate(frames):
        for row in filter(None, frame.rows):
            frames_of[row].append(index)
    groups = defaultdict(str)
    for row, shown_in in frames_of.items():
        groups[tuple(shown_in)] += row

    length = sum(frame.seconds for frame in frames)
    rules, shapes = [], []
    for number, (shown_in, rows) in enumerate(groups.items()):
        rules.append(f"#g{number}{{animation:g{number} {length:.2f}s step-end infinite}}")
        rules.append(f"@keyframes g{number}{{{_keyframes(shown_in, frames)}}}")
        shapes.append(f'<g id="g{number}" opacity="{int(still in shown_in)}">{rows}</g>')
    rules.append("@media (prefers-reduced-motion:reduce){g{animation:none!important}}")
    return svg_document(columns, lines, ["<style>", *rules, "</style>", *shapes])
