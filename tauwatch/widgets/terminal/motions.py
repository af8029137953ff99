"""vi's motions: where each one leads in a terminal's text."""

from collections.abc import Callable, Iterator
from itertools import groupby, islice, pairwise

from tauwatch.widgets.terminal.text import Point, Span, TerminalText

Kind = Callable[[str], int]  # a word is a run of one kind; 0 is blank


def small_word(character: str) -> int:
    return 0 if character.isspace() else 1 if character[0].isalnum() or character == "_" else 2


def big_word(character: str) -> int:
    return int(not character.isspace())


def clicked_word(character: str) -> int:
    """A character's kind, for a double click.

    A path or an address is one word, without the quotes or brackets around it.
    """
    return 0 if character.isspace() else 2 if character in "\"'`()[]{}<>,;|│" else 1


def _words(text: TerminalText, start: Point, kind: Kind, backwards: bool) -> Iterator[tuple[Point, Point]]:
    """The near and far end of each word, from `start` on."""
    for is_word, run in groupby(text.characters(start, backwards), lambda cell: kind(cell[1])):
        if is_word:
            cells = list(run)
            yield cells[0][0], cells[-1][0]


def _beyond(start: Point, points: Iterator[Point]) -> Point:
    return next((point for point in islice(points, 2) if point != start), start)


def next_word(text: TerminalText, start: Point, kind: Kind) -> Point:
    return _beyond(start, (near for near, _ in _words(text, start, kind, False)))


def word_edge(text: TerminalText, start: Point, kind: Kind, backwards: bool) -> Point:
    return _beyond(start, (far for _, far in _words(text, start, kind, backwards)))


def word_at(text: TerminalText, point: Point) -> Span:
    start, end = (next(_words(text, point, clicked_word, back), (point, point)) for back in (True, False))
    return Span(start[1], end[1]) if start[0] == point == end[0] else Span(point, point)


def first_mark(text: TerminalText, start: Point) -> Point:
    line = text.line(start.y)
    return min(next(_words(text, line.start, big_word, False), line)[0], line.end)


def paragraph(text: TerminalText, start: Point, backwards: bool) -> Point:
    y = start.y
    seen_text = False
    for y in range(start.y, text.first - 1, -1) if backwards else range(start.y, text.last + 1):
        if seen_text and not text.row(y).length:
            break
        seen_text |= bool(text.row(y).length)
    return Point(y, 0)


def to_character(text: TerminalText, start: Point, jump: str, wanted: str, count: int, again: bool) -> Point:
    """Where a jump to a character on the same line leads.

    `jump` is f, F, t or T. Made `again`, one that stops short passes the character beside it.
    """
    for (before, _), (point, character) in pairwise(text.characters(start, backwards=jump.isupper())):
        if character == "\n":
            break
        goal = before if jump in "tT" else point
        count -= character == wanted and not (again and goal == start)
        if not count:
            return goal
    return start
