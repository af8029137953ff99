"""Copy mode: vi's keys, for moving through the scrollback and copying from it."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from tauwatch.common.texts import one_line
from tauwatch.widgets.terminal import motions
from tauwatch.widgets.terminal.scrollback import Scrollback, Unit
from tauwatch.widgets.terminal.text import Point, TerminalText

_ALIASES = {
    "left": "h",
    "down": "j",
    "up": "k",
    "right": "l",
    "backspace": "h",
    "home": "0",
    "end": "$",
    "pageup": "ctrl+b",
    "pagedown": "ctrl+f",
    " ": "v",
    "enter": "y",
    "ctrl+c": "q",
}
_MOTIONS: dict[str, Callable[[TerminalText, Point], Point]] = {
    "h": lambda text, at: Point(at.y, at.x - 1),
    "l": lambda text, at: Point(at.y, text.row(at.y).end_of(at.x)),
    "j": lambda text, at: Point(at.y + 1, at.x),
    "k": lambda text, at: Point(at.y - 1, at.x),
    "0": lambda text, at: text.line(at.y).start,
    "$": lambda text, at: text.line(at.y).end,
    "g": lambda text, at: Point(text.first, 0),
    "G": lambda text, at: Point(text.last, 0),
    "^": motions.first_mark,
    "w": partial(motions.next_word, kind=motions.small_word),
    "W": partial(motions.next_word, kind=motions.big_word),
    "e": partial(motions.word_edge, kind=motions.small_word, backwards=False),
    "E": partial(motions.word_edge, kind=motions.big_word, backwards=False),
    "b": partial(motions.word_edge, kind=motions.small_word, backwards=True),
    "B": partial(motions.word_edge, kind=motions.big_word, backwards=True),
    "{": partial(motions.paragraph, backwards=True),
    "}": partial(motions.paragraph, backwards=False),
}
_PAGES = {"ctrl+b": -1.0, "ctrl+f": 1.0, "ctrl+u": -0.5, "ctrl+d": 0.5}
_HEIGHTS = {"H": 0.0, "M": 0.5, "L": 1.0}
_UNITS = {"v": Unit.CHARACTER, "V": Unit.LINE, "ctrl+v": Unit.BLOCK}
_MOST_REPEATS = 9999
_LONGEST_QUERY = 200


class KeyOutcome(Enum):
    """What a key asks of the view: stay in copy mode, copy the selection and leave, or just leave."""

    STAY = auto()
    COPY = auto()
    LEAVE = auto()


class CopyMode:
    """Turns keys into moves, selections and searches in a `Scrollback`."""

    def __init__(self, scrollback: Scrollback) -> None:
        self.scrollback = scrollback
        self.query: str | None = None  # while it is being typed
        self.notice = ""
        self._sought = ""
        self._backwards = True
        self._count = 0
        self._jump = ""
        self._last_jump: tuple[str, str] | None = None

    @property
    def prompt(self) -> str:
        return "search up" if self._backwards else "search down"

    def start_search(self, backwards: bool) -> None:
        self.query = ""
        self._backwards = backwards

    def paste(self, text: str) -> None:
        if self.query is not None:
            self._type(self.query + one_line(text, _LONGEST_QUERY))

    def press(self, key: str) -> KeyOutcome:
        """Act on one key. `key` is a printable character, or Textual's name for another key."""
        self.notice = ""
        if self.query is not None:
            self._edit(self.query, key)
        elif self._jump:
            self._last_jump = self._jump, key
            self._jump_to(*self._last_jump, again=False)
            self._count = 0
            self._jump = ""
        elif key in "0123456789" and (self._count or key != "0"):
            self._count = min(self._count * 10 + int(key), _MOST_REPEATS)
        elif key in ("f", "F", "t", "T"):
            self._jump = key
        else:
            return self._command(_ALIASES.get(key, key))
        return KeyOutcome.STAY

    def _command(self, key: str) -> KeyOutcome:
        scrollback = self.scrollback
        if key == "q" or (key == "escape" and scrollback.anchor is None):
            return KeyOutcome.LEAVE
        if key == "y":
            if scrollback.anchor is None:
                scrollback.select(Unit.LINE)
            return KeyOutcome.COPY
        if key == "escape":
            scrollback.anchor = None
        elif key in _UNITS:
            scrollback.select(_UNITS[key])
        elif key == "o" and (anchor := scrollback.anchor):
            scrollback.anchor = scrollback.cursor
            scrollback.go_to(*anchor)
        elif key in ("/", "?"):
            self.start_search(backwards=key == "?")
        elif key in ("n", "N"):
            self._find(self._backwards != (key == "N"))
        elif key in (";", ",") and self._last_jump:
            jump, wanted = self._last_jump
            self._jump_to(jump if key == ";" else jump.swapcase(), wanted, again=True)
        else:
            self._repeat(key)
        self._count = 0
        return KeyOutcome.STAY

    def _repeat(self, key: str) -> None:
        scrollback = self.scrollback
        for _ in range(self._count or 1):
            before = scrollback.cursor, scrollback.top
            self._move(key)
            if (scrollback.cursor, scrollback.top) == before:
                break

    def _jump_to(self, jump: str, wanted: str, *, again: bool) -> None:
        scrollback = self.scrollback
        scrollback.go_to(
            *motions.to_character(scrollback.text, scrollback.cursor, jump, wanted, self._count or 1, again)
        )

    def _find(self, backwards: bool) -> None:
        if self._sought and not self.scrollback.find(backwards, self._count or 1):
            self.notice = f"no match for {self._sought}"

    def _move(self, key: str) -> None:
        scrollback = self.scrollback
        text = self.scrollback.text
        at = self.scrollback.cursor
        if key in _MOTIONS:
            scrollback.go_to(*_MOTIONS[key](text, at))
        elif key in _PAGES:
            rows = int(_PAGES[key] * max(scrollback.height - 1, 2))
            scrollback.scroll(rows)
            scrollback.go_to(at.y + rows, at.x)
        elif key in ("ctrl+y", "ctrl+e"):
            scrollback.scroll(1 if key == "ctrl+e" else -1)
        elif key in _HEIGHTS:
            scrollback.go_to(scrollback.top + int(_HEIGHTS[key] * (scrollback.height - 1)), 0)

    def _edit(self, query: str, key: str) -> None:
        if key in ("enter", "escape", "ctrl+c"):
            self.query = None
            self._sought = (key == "enter" and query) or self._sought
            self.scrollback.look_for(self._sought)
            if key == "enter":
                self._find(self._backwards)
        elif key in ("backspace", "ctrl+h", "ctrl+u"):
            self._type("" if key == "ctrl+u" else query[:-1])
        elif len(key) == 1:
            self._type(query + key)

    def _type(self, query: str) -> None:
        self.query = query[:_LONGEST_QUERY]
        self.scrollback.look_for(self.query)
