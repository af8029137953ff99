"""Turns a piece of output into steps for the interpreter, and remembers the result.

Programs that redraw repeat the same pieces endlessly, so most pieces cost one dictionary look-up. Steps hold
nothing that belongs to one emulator, and all emulators share the cache.
"""

import re
from functools import lru_cache
from typing import Any

from tauwatch.runtime.terminal.emulator import drawing, osc, queries, sequences
from tauwatch.runtime.terminal.emulator.cells import JOINER, MARK, TAIL, to_cells
from tauwatch.runtime.terminal.emulator.sequences import CONTROLS, IGNORE, Action, call
from tauwatch.runtime.terminal.emulator.tokenizer import (
    HEAD,
    INNER_CONTROLS,
    LONGEST_SEQUENCE,
    LONGEST_STRING,
    controls_in,
)

Step = tuple[int, Any, Any, str, int]
"""An action, then the cells to draw after it and how many they are."""

_LONGEST_CACHED_PIECE = 1024
_CACHE_BYTES = 4 << 20
_STEP_BYTES = 160
_FEWEST_LINES_IN_BULK = 6

_ORDINARY_HEAD = re.compile(rb"\[[ -?]{,64}+[@-~]|\\")
_CONTROL_SEQUENCE = re.compile(r"\[([<-?]?)([0-;]*)([ -/]*[@-~])")
# Rich gives no width to whatever follows a joiner. Before ASCII no terminal agrees, so there it is dropped.
_NOT_A_CELL = re.compile(
    f"(\r\n|[\x00-\x1f]|{MARK}.|{JOINER}(?:{MARK}?[^\x00-\x7f{JOINER}]{TAIL}?)?)", re.DOTALL
)
_NOT_CONTROLS = bytes([*range(0x20, 0x7F), *range(0x80, 0x100)])


class Compiler(dict[bytes, list[Step]]):
    """A cache from each piece of output to its steps, which compiles a piece that it lacks."""

    _bytes = 0

    def __missing__(self, piece: bytes) -> list[Step]:
        if head := _ORDINARY_HEAD.match(piece):
            steps = _steps(_sequence(head[0]), piece[head.end() :])
        else:
            steps = _unusual_steps(piece)
        if len(piece) <= _LONGEST_CACHED_PIECE:
            self._bytes += 3 * len(piece) + _STEP_BYTES * (len(steps) + 1)
            if self._bytes > _CACHE_BYTES:
                self.clear()
                self._bytes = 0
            self[piece] = steps
        return steps


@lru_cache(maxsize=8192)
def _sequence(head: bytes) -> Action:
    text = head.decode()
    if found := _CONTROL_SEQUENCE.fullmatch(text):
        return sequences.control_sequence(found[1] + found[3], found[2])
    return sequences.ESCAPES.get(text, IGNORE)


def _unusual_steps(piece: bytes) -> list[Step]:
    """Steps for a string, an escape sequence, or a control sequence that is overlong or interrupted."""
    head = HEAD.match(piece)
    assert head is not None  # Every part of the pattern is optional.
    rest = piece[head.end() :]
    action = IGNORE
    outside = head[0]
    if (payload := head["osc"]) is not None:
        outside = piece[: head.start("osc")]
        if len(payload) < LONGEST_STRING and (head["osc_end"] or not rest):
            terminator = "\a" if head["osc_end"] else "\x1b\\"
            action = call(osc.perform, *osc.parse(payload.decode(errors="replace")), terminator)
    elif (payload := head["string"]) is not None:
        outside = piece[: head.start("string")]
        if payload.startswith(b"P") and len(payload) <= LONGEST_STRING and not rest:
            action = call(queries.device_control, payload[1:].decode(errors="replace"))
    elif len(sequence := outside.translate(None, INNER_CONTROLS)) <= LONGEST_SEQUENCE:
        action = _sequence(sequence)
    controls = controls_in(outside)
    return (_steps(IGNORE, controls) if controls else []) + _steps(action, rest)


def _steps(action: Action, raw: bytes) -> list[Step]:
    """Steps for an action and the text after it."""
    cells = raw.decode("utf-8", "replace")
    if cells.isascii() and cells.isprintable():
        return [(*action, cells, len(cells))]
    controls = raw.translate(None, _NOT_CONTROLS)
    if not cells.isascii() or b"\x7f" in controls:
        cells = to_cells(cells)
        if MARK in cells or JOINER in cells or "\0" in cells:
            return _mixed_steps(action, cells)
    if not controls:
        return [(*action, cells, len(cells))]
    if len(controls) >= 2 * _FEWEST_LINES_IN_BULK:
        first, *lines = cells.split("\r\n")
        # A read can end between CR and LF, so the first and last lines may hold controls of their own.
        if len(lines) >= _FEWEST_LINES_IN_BULK:
            last = lines.pop()
            at_the_ends = len((first + last).encode().translate(None, _NOT_CONTROLS))
            if len(controls) == 2 * (len(lines) + 1) + at_the_ends:
                bulk = call(drawing.draw_lines, lines)
                return _mixed_steps(action, first) + _mixed_steps(bulk, "\r\n" + last)
    return _mixed_steps(action, cells)


def _mixed_steps(action: Action, cells: str) -> list[Step]:
    parts = iter(_NOT_A_CELL.split(cells))
    first = next(parts)
    steps = [(*action, first, len(first))]
    for separator, text in zip(parts, parts, strict=True):
        if separator < " " or separator == JOINER:
            action = CONTROLS.get(separator, IGNORE)
        else:
            action = call(drawing.extend_cluster, separator.replace(MARK, "").replace(TAIL, ""))
        steps.append((*action, text, len(text)))
    return steps
