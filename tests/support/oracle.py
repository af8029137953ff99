"""Other terminals to compare the emulator with, and seeded output to compare them on."""

import random
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import pyghostty
from pyghostty._ffi import ffi, lib
from rich.cells import split_graphemes

from tauwatch.runtime.terminal.emulator import Emulator, Style

RECORDINGS = sorted((Path(__file__).parent.parent / "recordings").glob("*.bin"))
"""Raw output of four agent CLIs on a terminal of 120 columns and 40 lines."""

Cell = tuple[str, Style]
"""The right half of a wide character has no text."""


def cells(emulator: Emulator, y: int, start: int = 0, stop: int | None = None) -> list[Cell]:
    """A row cell by cell, with each cell as wide as Rich measures it."""
    return [
        (text[first:last] if half == 0 else "", style)
        for text, style in emulator.runs(y, start, stop)
        for first, last, width in split_graphemes(text)[0]
        for half in range(width)
    ]


def everything(emulator: Emulator) -> dict[str, object]:
    """All that can be read from an emulator."""
    rows = range(-emulator.history_size, emulator.lines)
    return {
        "rows": [(emulator.runs(y), emulator.row(y).wrapped) for y in rows],
        "cursor": (emulator.cursor.x, emulator.cursor.y, emulator.cursor.hidden, emulator.cursor_shape),
        "modes": (emulator.alternate, emulator.in_frame, emulator.input_modes),
        "title": emulator.title,
        "statuses": dict(emulator.statuses),
        "scrolled": emulator.scrolled,
    }


class Ghostty:
    """Ghostty's terminal core, read in the emulator's terms."""

    def __init__(self, columns: int, lines: int, *, clusters: bool = True) -> None:
        self.terminal = pyghostty.Terminal(columns, lines)
        self.terminal.feed("\x1b[?2027h" if clusters else "\x1b[?2027l")

    def feed(self, data: bytes | str) -> None:
        self.terminal.feed(data)

    @property
    def cursor(self) -> tuple[int, int]:
        return self.terminal.cursor

    @property
    def history_size(self) -> int:
        return self.terminal.get("scrollback_rows", "size_t")

    def cells(self, y: int, start: int = 0, stop: int | None = None) -> list[Cell]:
        place = (y, "active") if y >= 0 else (self.history_size + y, "history")
        return [self._cell(x, *place) for x in range(start, self.terminal.size[0] if stop is None else stop)]

    def _cell(self, x: int, y: int, area: str) -> Cell:
        ref, cell = self.terminal.ref(x, y, area), ffi.new("GhosttyCell*")
        lib.ghostty_grid_ref_cell(ref, cell)

        def get(key: str, kind: str = "int"):
            value = ffi.new(f"{kind}*")
            lib.ghostty_cell_get(cell[0], getattr(lib, f"GHOSTTY_CELL_DATA_{key}"), value)
            return value if kind == "GhosttyColorRgb" else value[0]

        content = get("CONTENT_TAG")
        if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
            return " ", Style(background=get("COLOR_PALETTE", "uint8_t"))
        if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
            color = get("COLOR_RGB", "GhosttyColorRgb")
            return " ", Style(background=(color.r, color.g, color.b))

        length, codes = ffi.new("size_t*"), ffi.new("uint32_t[64]")
        lib.ghostty_grid_ref_graphemes(ref, codes, len(codes), length)
        text = "".join(map(chr, codes[0 : length[0]])) or " "
        style = _style(self.terminal.style(x, y, area)) if get("HAS_STYLING", "bool") else _PLAIN
        if get("HAS_HYPERLINK", "bool"):
            link = ffi.new("uint8_t[4096]")
            lib.ghostty_grid_ref_hyperlink_uri(ref, link, len(link), length)
            style = replace(style, link=bytes(link[0 : length[0]]).decode())
        return "" if get("WIDE") == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL else text, style


_PLAIN = Style()


def _style(found: dict) -> Style:
    return Style(
        *(found[color] and found[color][1] for color in ("fg", "bg", "underline_color")),
        bold=found["bold"],
        dim=found["faint"],
        italic=found["italic"],
        blink=found["blink"],
        reverse=found["inverse"],
        conceal=found["invisible"],
        strike=found["strikethrough"],
        overline=found["overline"],
        underline=found["underline"],
    )


def tmux_screen(directory: Path, data: bytes, columns: int, lines: int) -> list[str]:
    """What a tmux server of its own, in `directory`, shows after `data`. Rows are trimmed."""
    (directory / "output").write_bytes(data + b"\x1b]2;finished\a")
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", "socket"]

    def run(*arguments: str) -> str:
        return subprocess.run(
            [*tmux, *arguments], cwd=directory, check=True, capture_output=True, encoding="utf-8", timeout=60
        ).stdout

    # tmux reads a pane's output in order, so once the title has changed it has read everything.
    script = f"""
        stty raw -echo; cat output
        until [ "$({shlex.join(tmux)} display -p '#T')" = finished ]; do :; done
        {shlex.join(tmux)} wait-for -S read; cat >/dev/null
    """
    run("new-session", "-d", "-x", str(columns), "-y", str(lines), "sh", "-c", script)
    try:
        run("wait-for", "read")
        return [row.rstrip(" ") for row in run("capture-pane", "-p").split("\n")[:lines]]
    finally:
        run("kill-server")


NARROW = ("a", "bc", "hello", " ", "  x ", "─│", "é", "0123456789" * 3)
WIDE = ("日", "本語", "a✅b", "🚀")
CLUSTERS = ("e\u0301", "❤\ufe0f", "👍🏽", "👩\u200d👩\u200d👧", "ที่")
STYLES = (
    *(
        f"\x1b[{parameters}m"
        for parameters in ("", "0", "1", "2", "22", "3;9", "23;29", "4", "4:3", "21", "24")
    ),
    *(
        f"\x1b[{parameters}m"
        for parameters in ("5;7", "25;27", "8", "28", "53", "55", "31", "92", "44", "105")
    ),
    *(
        f"\x1b[{parameters}m"
        for parameters in ("38;5;200", "48;2;1;2;3", "38:2::4:5:6", "58;5;9", "39;49;59")
    ),
    "\x1b]8;id=1;https://example.com/a\a",
    "\x1b]8;;\x1b\\",
)
MOTIONS = (
    *("\r", "\n", "\r\n", "\b", "\t", "\x1bD", "\x1bE", "\x1bM", "\x1bH", "\x1b[0g", "\x1b[{y};{x}H"),
    *(f"\x1b[{{n}}{final}" for final in "ABCDEFIZ"),
    *("\x1b[{x}G", "\x1b[{x}`", "\x1b[{y}d"),
)
EDITS = (
    *(f"\x1b[{{n}}{final}" for final in "@LMPSTX"),
    *(f"\x1b[{how}{final}" for how in "012" for final in "JK"),
)
REGIONS = ("\x1b[{y};{y2}r", "\x1b[;{y}r", "\x1b[r")
SETTINGS = (
    *("\x1b7", "\x1b8", "\x1b[4h", "\x1b[4l", "\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h"),
    *("\x1b[?1049h", "\x1b[?1049l", "\x1b(0lqk\x1b(B", "\x1b)0\x0ex\x0f", "z\x1b[{n}b"),
)
FLOODS = ("\r\n".join(["one", "", "two words", "0123456789" * 5, "─" * 7] * 3),)


def generate(
    seed: int, columns: int, lines: int, *vocabularies: tuple[str, ...], length: int = 60
) -> list[bytes]:
    """Random words, from each vocabulary equally often, with numbers that sometimes exceed the screen."""
    chance = random.Random(seed)
    return [
        chance.choice(chance.choice(vocabularies))
        .format(
            n=chance.choice(["", 1, 2, 3, 7, 99]),
            x=chance.randint(0, columns + 1),
            y=chance.randint(0, lines + 1),
            y2=chance.randint(0, lines + 1),
        )
        .encode()
        for _ in range(length)
    ]
