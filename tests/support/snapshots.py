"""Screens as SVG, compared with those in snapshots/. Set UPDATE_SNAPSHOTS=1 to accept what is shown."""

import os
import re
from html import escape
from pathlib import Path

from rich.cells import cell_len, split_graphemes

from tauwatch.runtime.terminal.emulator import Palette

SNAPSHOTS = Path(__file__).parents[2] / "snapshots"
_WIDTH, _HEIGHT, _MARGIN = 9, 18, 8


def _palette(colours):
    foreground, background, *indexed = (
        "rgb:" + "/".join(re.findall("..", colour)) for colour in colours.split()
    )
    return Palette(foreground, background, dict(enumerate(indexed * 2)) | {8: "rgb:70/76/80"})


DARK = _palette("d8dce2 16181d 16181d f07178 8ccf7e e5c76b 67a4f0 c890e8 6cc8d0 d8dce2")
LIGHT = _palette("24292f ffffff 24292f cf222e 1a7f37 9a6700 0969da 8250df 1b7c83 d0d7de")


def _hex(colour, default, palette):
    if isinstance(colour, tuple):
        return "#" + bytes(colour).hex()
    spelled = default if colour is None else palette.color(colour)
    return "#" + "".join(channel[:2] for channel in spelled[4:].split("/"))


def _luminance(colour):
    linear = (((each / 255 + 0.055) / 1.055) ** 2.4 for each in bytes.fromhex(colour[1:]))
    return sum(each * weight for each, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


def unreadable(screen, palette):
    """The texts whose contrast is below 3, on a terminal that brightens bold ones as xterm does."""
    found = []
    for text, style in (run for y in range(screen.lines) for run in screen.runs(y)):
        ink = style.foreground + 8 if style.bold and style.foreground in range(8) else style.foreground
        pair = (_hex(ink, palette.foreground, palette), _hex(style.background, palette.background, palette))
        darker, lighter = sorted(map(_luminance, pair))
        if text.strip() and lighter + 0.05 < 3 * (darker + 0.05):
            found.append(text.strip())
    return found


def _run(text, style, x, y, palette):
    ink, paper = _hex(style.foreground, palette.foreground, palette), style.background
    fill = _hex(paper, palette.background, palette)
    if style.reverse:
        ink, fill = fill, ink
    if style.reverse or paper is not None:
        size = f'width="{cell_len(text) * _WIDTH}" height="{_HEIGHT}"'
        yield f'<rect x="{x * _WIDTH}" y="{y * _HEIGHT}" {size} fill="{fill}"/>'
    looks = f'fill="{ink}"' + ' font-weight="bold"' * style.bold + ' opacity=".6"' * style.dim
    looks += ' font-style="italic"' * style.italic + ' text-decoration="underline"' * bool(style.underline)
    # A font's own widths are trusted only for ASCII and box drawing.
    for piece in re.finditer(r"[!-~─]+(?: [!-~─]+)*|[^ -~─]+", text):
        left = x + cell_len(text[: piece.start()])
        is_even = piece[0][0].isascii() or piece[0][0] == "─"
        for start, stop, width in [(0, None, 0)] if is_even else split_graphemes(piece[0])[0]:
            place = f'x="{left * _WIDTH}" y="{y * _HEIGHT + 14}"'
            yield f"<text {place} {looks}>{escape(piece[0][start:stop])}</text>"
            left += width


def svg_rows(screen, palette=DARK, top=0):
    """The shapes of each row, and then the cursor's. `top` is the line at which the screen is drawn."""
    rows = []
    for y in range(screen.lines):
        x, row = 0, []
        for text, style in screen.runs(y):
            row += _run(text, style, x, top + y, palette)
            x += cell_len(text)
        rows.append("".join(row))
    if not screen.cursor.hidden:
        place = f'x="{screen.cursor.x * _WIDTH}" y="{(top + screen.cursor.y) * _HEIGHT}"'
        ink = _hex(None, palette.foreground, palette)
        rows.append(f'<rect {place} width="{_WIDTH}" height="{_HEIGHT}" fill="{ink}" opacity=".7"/>')
    return rows


def svg_document(columns, lines, shapes, palette=DARK):
    width, height = columns * _WIDTH + 2 * _MARGIN, lines * _HEIGHT + 2 * _MARGIN
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="14.95"'
        ' font-family="DejaVu Sans Mono, Menlo, monospace">',
        f'<rect width="{width}" height="{height}" rx="6" fill="{_hex(None, palette.background, palette)}"/>',
        f'<g transform="translate({_MARGIN} {_MARGIN})">',
    ]
    return "\n".join([*opening, *shapes, "</g></svg>\n"])


def svg(screen, palette=DARK):
    return svg_document(screen.columns, screen.lines, svg_rows(screen, palette), palette)


def assert_snapshot(terminal, name, palette=DARK):
    """Wait until the terminal shows the snapshot. If it never does, keep what it showed beside it."""
    path = SNAPSHOTS / f"{name}.svg"

    def shown():
        return terminal.look(lambda screen: svg(screen, palette))

    if os.environ.get("UPDATE_SNAPSHOTS"):
        terminal.wait_until_still()
        path.write_text(shown())
    try:
        terminal.until(lambda: shown() == path.read_text())
    except AssertionError:
        path.with_suffix(".actual.svg").write_text(shown())
        raise
