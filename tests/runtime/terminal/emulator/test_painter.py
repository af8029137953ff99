import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tauwatch.runtime.terminal.emulator import Emulator, Painter, Style
from tauwatch.runtime.terminal.emulator.cell_writer import widest
from tests.runtime.terminal.emulator.harness import EVERY_VOCABULARY, after, cursor, hostile_output
from tests.support.oracle import RECORDINGS, Ghostty, cells, generate


class Viewer:
    """A painter and the outer terminal that it paints on, which starts full of Es."""

    def __init__(self, emulator, left, top, width, height, *, right=0, below=0, kind=Emulator):
        self.columns, self.lines = left + width + right, top + height + below
        self.painter = Painter(
            emulator, left, top, width, height, touches_right_edge=not right, full_width=not left + right
        )
        self.outer = kind(self.columns, self.lines)
        self.outer.feed(b"\x1b#8\x1b[?7l")
        self.cursor = None

    def paint(self):
        painter, rows = self.painter, None
        if painter.first_row < 0:
            stop = min(painter.first_row + painter.height, painter.emulator.lines)
            rows = [painter.emulator.row(y) for y in range(painter.first_row, stop)]
        text, self.cursor = painter.paint(self.cursor, rows)
        self.outer.feed(text.encode())
        return text

    def check(self):
        painter, emulator, is_ghostty = self.painter, self.painter.emulator, isinstance(self.outer, Ghostty)
        for y in range(self.lines):
            expected = [("E", Style())] * self.columns
            if 0 <= y - painter.top < painter.height:
                source = y - painter.top + painter.first_row
                row = [(" ", Style())] * painter.width
                if -emulator.history_size <= source < emulator.lines:
                    row = cells(emulator, source, 0, painter.width)
                expected[painter.left : painter.left + painter.width] = row
            shown = self.outer.cells(y) if is_ghostty else cells(self.outer, y)
            for x, (text, style) in enumerate(expected):
                if is_ghostty and widest(text) > self.columns - x:  # it might wrap, so it may be cut short
                    expected[x], shown[x] = (text[0], style), (shown[x][0][:1], shown[x][1])
            assert shown == expected
        assert self.cursor in (None, self.outer.cursor if is_ghostty else cursor(self.outer))
        assert self.outer.history_size == 0
        assert is_ghostty or self.outer.pen == 0


def painted(output, columns=40, lines=8, **place):
    emulator = after(output, columns, lines)
    viewer = Viewer(emulator, place.pop("left", 0), 0, columns, lines, **place)
    viewer.paint()
    viewer.cursor = (viewer.painter.left + emulator.cursor.x, emulator.cursor.y)
    viewer.outer.feed(f"\x1b[{viewer.cursor[1] + 1};{viewer.cursor[0] + 1}H".encode())
    return emulator, viewer


@pytest.mark.parametrize("kind", [Emulator, Ghostty])
def test_outer_terminal_follows_generated_output(kind):
    for seed in range(50):
        chance, emulator = random.Random(seed), Emulator(20, 6)
        left, right = chance.choice([(0, 0), (0, 0), (2, 0), (1, 2)])
        # Beside a neighbour, a cluster that is too near the edge is cut short; leave it room.
        width = 26 if right else chance.choice([13, 20, 23])
        viewer = Viewer(
            emulator, left, seed % 2, width, chance.choice([4, 6, 8]), right=right, below=seed % 3, kind=kind
        )
        for frame in range(8):
            output = b"".join(generate(seed * 8 + frame, 20, 6, *EVERY_VOCABULARY, length=12))
            # Without autowrap, the end of one cluster can land on another, making one that Ghostty splits.
            emulator.feed(output.replace(b"\x1b[?7l", b""))
            viewer.painter.first_row = max(
                chance.choice([0, 0, 0, 0, 2, -1, -3, -30]), -emulator.history_size
            )
            viewer.paint()
            viewer.check()


@settings(max_examples=60)
@given(st.lists(hostile_output(), min_size=1, max_size=4), st.integers(1, 12))
def test_outer_terminal_follows_any_output(frames, width):
    emulator = Emulator(10, 4)
    viewer = Viewer(emulator, 0, 1, width, 4)
    for frame in frames:
        emulator.feed(frame)
        viewer.paint()
        viewer.check()


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_ghostty_follows_a_recording(recording):
    output, emulator = recording.read_bytes(), Emulator(120, 40)
    viewer = Viewer(emulator, 0, 1, 120, 40, below=1, kind=Ghostty)
    for start in range(0, len(output), 1500):
        emulator.feed(output[start : start + 1500])
        viewer.paint()
    viewer.check()


@pytest.mark.parametrize("character", ["x", "é", "日", "🚀"])
def test_typed_character_costs_only_itself(character):
    emulator, viewer = painted("\x1b[1m❯\x1b[m e\u0301 ab", left=3, right=2)
    emulator.feed(character.encode())
    assert viewer.paint() == character


def test_redrawing_the_same_thing_costs_nothing():
    emulator, viewer = painted("\x1b[31mhello")
    emulator.feed(b"\x1b[2J\x1b[Hhello\x1b[m    ")
    assert viewer.painter.paint((5, 0)) == ("", (5, 0))


@pytest.mark.parametrize("scroll", ["\x1b[2S", "\x1b[T", "\x1b[2;7r\x1b[S"])
def test_scrolled_rows_are_moved_instead_of_drawn_again(scroll):
    emulator, viewer = painted("\r\n".join(str(number) * 30 for number in range(8)))
    emulator.feed(scroll.encode())
    assert len(viewer.paint()) < 20
    viewer.check()


def test_cursor_is_placed_afresh_after_a_disputed_cluster():
    emulator, viewer = painted("")
    emulator.feed("🚀x".encode())
    assert viewer.paint() == "🚀\x1b[1;3Hx"


@pytest.mark.parametrize("cluster", ["👩\u200d👩\u200d👧", "❤\ufe0f", "👍🏽", "🇸🇪"])
@pytest.mark.parametrize("column", [1, 8])
def test_terminal_without_clusters_keeps_the_cells_around_one(cluster, column):
    emulator = after("0123456789")
    viewer = Viewer(emulator, 1, 0, 10, 1, right=5, kind=lambda *size: Ghostty(*size, clusters=False))
    viewer.paint()
    emulator.feed(f"\r\x1b[{column}C{cluster}".encode())
    viewer.paint()
    shown, before = [text for text, _ in viewer.outer.cells(0)], "E0123456789EEEEE"
    assert "".join(shown[: column + 1] + shown[column + 3 :]) == before[: column + 1] + before[column + 3 :]
    assert shown[column + 2] != before[column + 2]


@pytest.mark.parametrize("row", ["abce\u0301x", "abcde\u0301", "abc❤\ufe0f"])
def test_cluster_in_the_bottom_right_corner_stays_whole_and_scrolls_nothing(row):
    viewer = Viewer(after(row, 5, 1), 0, 1, 5, 1, kind=Ghostty)
    viewer.paint()
    viewer.check()
    assert not viewer.outer.terminal.mode(7)


def test_forgotten_rows_are_drawn_again():
    _, viewer = painted("one\r\ntwo")
    viewer.outer.feed(b"\x1b[2;9Hpopup")
    viewer.cursor = None
    viewer.painter.forget()
    viewer.paint()
    viewer.check()


def test_two_viewers_do_not_use_up_each_others_changes():
    emulator, first = painted("a")
    second = Viewer(emulator, 2, 2, 5, 2)
    emulator.feed(b"b")
    for viewer in (first, second):
        viewer.paint()
        viewer.check()


def test_painting_stays_right_while_styles_are_recycled():
    emulator, viewer = painted("\x1b[1me\u0301\r\n")
    for frame in range(8):
        emulator.feed("".join(f"\r\x1b[38;2;{frame};{n % 256};{n // 256}mx" for n in range(700)).encode())
        viewer.paint()
        viewer.check()
