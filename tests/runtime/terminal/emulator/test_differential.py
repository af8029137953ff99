"""The same output must give the same screen here as in Ghostty and in tmux."""

import shutil

import pytest

from tauwatch.runtime.terminal.emulator import Emulator
from tests.support import oracle
from tests.support.oracle import RECORDINGS, Ghostty, cells, generate, tmux_screen

COLUMNS, LINES = 12, 5
# Ghostty alone keeps a pending wrap through a back tab.
MOTIONS = tuple(f"\x1b[C{word}" if word.endswith("Z") else word for word in oracle.MOTIONS)
# Ghostty ends a pending wrap at any edit. Here it stays, as in tmux.
EDITS = tuple(f"\x1b[C{word}" if word[-1] in "@PXJK" else word for word in oracle.EDITS)
# Terminals differ on the colour with which mode 1049 clears the screen.
SETTINGS = tuple(f"\x1b[49m{word}" if word.endswith("1049h") else word for word in oracle.SETTINGS)
needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")


def assert_same(emulator, ghostty, note):
    assert (min(emulator.cursor.x, emulator.columns - 1), emulator.cursor.y) == ghostty.cursor, note
    assert emulator.history_size == ghostty.history_size, note
    for y in range(-min(emulator.history_size, 3), emulator.lines):
        assert cells(emulator, y) == ghostty.cells(y), note


@pytest.mark.parametrize(
    "vocabularies",
    [
        pytest.param((oracle.NARROW, oracle.STYLES, MOTIONS, EDITS, oracle.REGIONS), id="editing"),
        pytest.param(
            (
                oracle.NARROW,
                oracle.STYLES,
                MOTIONS,
                EDITS,
                oracle.REGIONS,
                SETTINGS,
                oracle.FLOODS,
            ),
            id="modes",
        ),
        # Without styles: the rest of a half-overwritten character keeps its style here, but not in Ghostty.
        pytest.param((oracle.NARROW, oracle.WIDE, oracle.CLUSTERS, MOTIONS, EDITS), id="wide text"),
    ],
)
def test_generated_output_matches_ghostty(vocabularies):
    for seed in range(200):
        output = b"".join(generate(seed, COLUMNS, LINES, *vocabularies, length=40))
        emulator, ghostty = Emulator(COLUMNS, LINES), Ghostty(COLUMNS, LINES)
        emulator.feed(output)
        ghostty.feed(output)
        assert_same(emulator, ghostty, output)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_recording_matches_ghostty(recording):
    output, emulator, ghostty = recording.read_bytes(), Emulator(120, 40), Ghostty(120, 40)
    step = len(output) // 3 + 1
    for start in range(0, len(output), step):
        emulator.feed(output[start : start + step])
        ghostty.feed(output[start : start + step])
        assert_same(emulator, ghostty, start)


@pytest.mark.system
@needs_tmux
@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_recording_matches_tmux(recording, tmp_path):
    output, emulator = recording.read_bytes(), Emulator(120, 40)
    emulator.feed(output)
    assert [row.rstrip(" ") for row in emulator.display] == tmux_screen(tmp_path, output, 120, 40)


@pytest.mark.system
@needs_tmux
def test_edits_after_a_full_row_match_tmux(tmp_path):
    edits = ("K", "1K", "2K", "J", "X", "3X", "P", "@", "41m\x1b[K\x1b[m")
    output = "".join(f"0123456789\x1b[{edit}x\r\n" for edit in edits).encode()
    output += "01234567日\x1b[Kx\r\n\x1b[?7l0123456789\x1b[K".encode()
    emulator = Emulator(10, 24)
    emulator.feed(output)
    assert [row.rstrip(" ") for row in emulator.display] == tmux_screen(tmp_path, output, 10, 24)


def test_edits_between_side_margins_match_ghostty():
    text = "\r\n".join(f"\x1b[3{y}m" + "abcdefghijklmnopq"[y : y + COLUMNS] for y in range(LINES))
    margins = ("\x1b[{x};9s", "\x1b[3;{x}s", "\x1b[s", "\x1b[?69l\x1b[?69h", "\x1b[2;4r", "\x1b[44m")
    edits = tuple(f"\x1b[{{y}};{{x}}H\x1b[{{n}}{final}" for final in "@PLMT")
    # Without margins these would add to the scrollback, on which terminals differ.
    scrolls = tuple(f"\x1b[3;9s{word}" for word in ("\x1b[{n}S", "\x1b[4;5H\n\n", "\x1b[2;5H\x1bM\x1bM"))
    for seed in range(200):
        words = generate(seed, COLUMNS, LINES, margins, edits, scrolls, length=6)
        output = f"{text}\x1b[?69h\x1b[2;8s".encode() + b"".join(words)
        emulator, ghostty = Emulator(COLUMNS, LINES), Ghostty(COLUMNS, LINES)
        emulator.feed(output)
        ghostty.feed(output)
        assert_same(emulator, ghostty, output)
