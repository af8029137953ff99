"""The same output must give the same screen here as in Ghostty and in tmux."""

import shutil

import pytest

from tauwatch.runtime.terminal.emulator import Emulator
from tests.support import oracle
from tests.support.oracle import RECORDINGS, Ghostty, cells, generate, tmux_screen

COLUMNS, LINES = 12, 5
# Ghostty alone keeps a pending wrap through a back tab.
MOTIONS = tuple(f"\x1b[C{word}" if word.endswith("Z") else word for word in oracle.MOTIONS)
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
        pytest.param((oracle.NARROW, oracle.STYLES, MOTIONS, oracle.EDITS, oracle.REGIONS), id="editing"),
        pytest.param(
            (
                oracle.NARROW,
                oracle.STYLES,
                MOTIONS,
                oracle.EDITS,
                oracle.REGIONS,
                SETTINGS,
                oracle.FLOODS,
            ),
            id="modes",
        ),
        # Without styles: the rest of a half-overwritten character keeps its style here, but not in Ghostty.
        pytest.param((oracle.NARROW, oracle.WIDE, oracle.CLUSTERS, MOTIONS, oracle.EDITS), id="wide text"),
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
