"""A scrolling view of code and diffs of any length."""

import bisect
import contextlib
import itertools
from collections.abc import Mapping
from typing import ClassVar

from rich.text import Span, Text
from textual.binding import Binding, BindingType

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, with_visible_controls
from tauwatch.formatting.highlighting import highlight
from tauwatch.runtime.port import Port
from tauwatch.widgets.row_list import RowList
from tauwatch.widgets.sections import Place, Section

_CHUNK = 300  # lines
_SIGNS = {"+": "reverse green", "-": "reverse red"}


class CodeView(RowList[int]):
    """Shows sections with a cursor on one line. Only what is in sight is coloured, and a worker does that."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "shift(16)"),
        Binding("left", "shift(-16)"),
        Binding("pagedown,ctrl+d", "page(1)"),
        Binding("pageup,ctrl+u", "page(-1)"),
        Binding("right_square_bracket", "hunk(1)"),
        Binding("left_square_bracket", "hunk(-1)"),
    ]

    def __init__(self, port: Port) -> None:
        super().__init__(self._line, str)
        self._port = port
        self._shift = 0
        self._sections: list[Section] = []
        self._starts = [0]
        self._wanted: tuple[Section, int] | None = None
        self.remarks: Mapping[Place, str] = {}

    def load(self, sections: list[Section], *, keep_place: bool = False) -> None:
        if sections != self._sections:
            self._sections = sections
            self._starts = list(itertools.accumulate((len(each.lines) for each in sections), initial=0))
            self.rows = range(self._starts[-1])
        if not keep_place:
            self._shift = 0
            self._cursor = 0
            self._top = 0
        self._go_to(self._cursor, scroll=False)

    def _at(self, row: int) -> tuple[Section, int]:
        number = bisect.bisect_right(self._starts, row) - 1
        return self._sections[number], row - self._starts[number]

    @property
    def here(self) -> tuple[Section, int] | None:
        """The section under the cursor, and the index of the line in it."""
        return None if self.current is None else self._at(self.current)

    def action_shift(self, columns: int) -> None:
        self._shift = max(self._shift + columns, 0)
        self.refresh()

    def action_page(self, direction: int) -> None:
        self._scroll_by(rows := direction * max(self.size.height - 2, 1))
        self.action_move(rows)

    def action_hunk(self, direction: int) -> None:
        heads = [
            start
            for start, each in zip(self._starts, self._sections, strict=False)
            if each.hunk and not each.is_code
        ]
        if further := [row for row in heads[::direction] if (row - self._cursor) * direction > 0]:
            self._top = further[0]
            self._go_to(further[0])

    def go_to_code(self) -> None:
        """Move from a heading to the first line of code below it."""
        if (here := self.here) and not here[0].is_code:
            starts = zip(self._starts, self._sections, strict=False)
            self._go_to(
                next((row for row, each in starts if row > self._cursor and each.is_code), self._cursor)
            )

    def _line(self, row: int, width: int) -> Text:
        section, index = self._at(row)
        if (place := section.place(index)) is None:
            text = Text(with_visible_controls(section.lines[index][: self._shift + width]))
        else:
            text = Text(with_visible_controls(section.code(index)[: self._shift + width]))
            if index not in section.spans and self._wanted is None:
                self._wanted = section, index - index % _CHUNK
                self.call_later(lambda: self.run_worker(self._colour()))
        text.spans = [
            Span(start, min(end, len(text)), style)
            for start, end, style in section.spans.get(index, ())
            if start < len(text)
        ]
        text.expand_tabs(4)
        text = text[self._shift :]
        if place is None:
            text.style = section.style
            return text
        if place[2]:
            text.stylize("dim")
        sign = section.lines[index][0] if section.hunk else ""
        remark = self.remarks.get(place)
        number = (f"{'● ' if remark else ''}{place[1]}".rjust(6), "bold magenta" if remark else "dim")
        return Text.assemble(
            number,
            " ",
            (sign, _SIGNS.get(sign, "")),
            " " * bool(sign),
            text,
            (f"  ◂ {one_line(remark)}" if remark else "", "magenta"),
        )

    async def _colour(self) -> None:
        assert self._wanted
        section, start = self._wanted
        rows = range(start, min(start + _CHUNK, len(section.lines)))
        found = []
        with contextlib.suppress(Failure):
            lines = [with_visible_controls(section.code(index)[:1000]) for index in rows]
            found = await self._port.in_worker(highlight, section.path or "", lines)
        section.spans |= dict(zip(rows, itertools.chain(found, itertools.repeat([])), strict=False))
        self._wanted = None
        self.refresh()
