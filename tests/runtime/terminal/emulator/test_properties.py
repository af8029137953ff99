"""What holds for any output at all."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from tauwatch.runtime.terminal.emulator import Style
from tauwatch.runtime.terminal.emulator.compiler import Compiler
from tests.runtime.terminal.emulator.harness import after, hostile_output, screen
from tests.support.oracle import RECORDINGS, everything

sizes = st.tuples(st.integers(1, 12), st.integers(1, 5))


@settings(max_examples=150)
@given(st.lists(st.tuples(sizes, hostile_output()), min_size=1, max_size=3))
def test_rows_keep_their_width_and_the_cursor_stays_on_the_screen(stages):
    emulator = after("", scrollback=20)
    for (columns, lines), output in stages:
        emulator.resize(lines, columns)
        emulator.feed(output)
        assert 0 <= emulator.cursor.x <= columns
        assert 0 <= emulator.cursor.y < lines == len(emulator.grid)
        for y in range(-emulator.history_size, lines):
            assert (
                cell_len(emulator.text(y)) == sum(cell_len(text) for text, _ in emulator.runs(y)) == columns
            )
            assert not any(character < " " or "\x7f" <= character < "\xa0" for character in emulator.text(y))


@settings(max_examples=200)
@given(sizes, hostile_output(), st.integers(1, 40))
def test_splitting_the_output_changes_nothing(size, output, step):
    whole = after("", *size, scrollback=20)
    whole.feed(output)
    for length in (1, step):
        split = after("", *size, scrollback=20)
        for start in range(0, len(output), length):
            split.feed(output[start : start + length])
        assert (everything(split), split.listener.events) == (everything(whole), whole.listener.events)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_splitting_a_recording_changes_nothing(recording):
    output, whole, split = recording.read_bytes(), after("", 120, 40), after("", 120, 40)
    whole.feed(output)
    for start in range(0, len(output), 61):
        split.feed(output[start : start + 61])
    assert (everything(split), split.listener.events) == (everything(whole), whole.listener.events)


@pytest.mark.parametrize(
    ("start", "filler", "end"),
    [(b"\x1b]2;", b"x", b"\a"), (b"\x1bP", b"x", b"\x1b\\"), (b"\x1b[", b"1", b"m"), (b"\x1b", b" ", b"m")],
)
def test_endless_sequence_is_dropped_without_being_stored(start, filler, end):
    emulator = after("")
    tracemalloc.start()
    try:
        emulator.feed(start)
        for _ in range(160):
            emulator.feed(filler * 50_000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    emulator.feed(end + b"ok")
    assert (emulator.runs(0), emulator.title) == ([("ok        ", Style())], "")
    assert peak < 7_000_000


@pytest.mark.parametrize(
    "word",
    [
        pytest.param(lambda n: f"\x1b[38;2;{n % 256};{n // 256};0mx\r", id="styles"),
        pytest.param(lambda n: f"\x1b]8;;u:{n}\ax\r", id="links"),
        pytest.param(lambda n: f"{chr(0x4E00 + n)}\u0301\r", id="clusters"),
        pytest.param(lambda n: "\u0301", id="marks"),
        pytest.param(
            lambda n: f"\x1b7\x1b[>1u\x1b[22t\x1b[?{n + 3000}h\x1b[?{n}s\x1b[{n + 30}h", id="stacks"
        ),
    ],
)
def test_state_levels_off(word):
    emulator = after("\x1b[1me\u0301\x1b[m\r\ne")
    for first in range(0, 10_000, 500):
        emulator.feed("".join(map(word, range(first, first + 500))).encode())
    styles = emulator.grid.styles
    assert len(styles.inks) + len(styles.links) + len(styles.clusters) < 3000
    assert len(emulator.checkpoint()) < 2000
    assert emulator.runs(0, 0, 1) == [("e\u0301", Style(bold=True))]


def test_cache_of_pieces_levels_off():
    compiler = Compiler()
    for number in range(5000):
        assert compiler[b"[m%01000d" % number]
    assert sum(map(len, compiler)) < 2_000_000


@pytest.mark.parametrize("final", "@ILMPSTXZb")
def test_huge_count_does_about_a_screenful_of_work(final):
    emulator = after(f"x\x1b[4000000000{final}\x1b[2J\x1b[Hok")
    assert screen(emulator) == "ok"
    assert emulator.scrolled <= 50


@pytest.mark.parametrize("style", ["", "\x1b[32m"], ids=["plain", "coloured"])
def test_full_scrollback_is_small(style):
    output = "".join(
        f"{number:6} {style}{hash((number,)):x}\x1b[m".ljust(110, "-") + "\r\n" for number in range(12_000)
    )
    emulator = after(output, 120, 40)
    assert emulator.history_size == 10_000
    assert sum(len(block.data) for block in emulator.history.blocks) < 1_400_000
