import random

import pytest

from tauwatch.runtime.terminal.emulator import Style
from tests.runtime.terminal.emulator.harness import after, cursor, history, screen
from tests.support import oracle


def resized(output, lines, columns):
    emulator = after(output)
    emulator.resize(lines, columns)
    return emulator


def test_narrowing_wraps_and_widening_rejoins():
    emulator = resized("abcd\x1b[1mefgh\r\nxy", 4, 3)
    assert (screen(emulator), cursor(emulator)) == ("abc|def|gh|xy", (2, 3))
    assert emulator.runs(1) == [("d", Style()), ("ef", Style(bold=True))]
    emulator.resize(4, 20)
    assert (screen(emulator), cursor(emulator)) == ("abcdefgh|xy", (2, 1))


def test_gap_left_by_a_wide_character_is_not_part_of_the_line():
    assert screen(resized("012345678日本", 4, 20)) == "012345678日本"


def test_typing_continues_where_it_left_off():
    for columns in (3, 5, 10, 11):
        emulator = resized("0123456789", 4, columns)
        emulator.feed(b"x")
        emulator.resize(4, 20)
        assert screen(emulator) == "0123456789x"


def test_coloured_blanks_do_not_become_rows():
    assert screen(resized("\x1b[44ma\x1b[K\r\nb", 4, 3)) == "a|b"


def test_height_trades_rows_with_the_scrollback():
    emulator = resized("a\r\nb\r\nc\r\nd\r\ne", 2, 10)
    assert (history(emulator), screen(emulator), emulator.scrolled) == (["a", "b", "c"], "d|e", 3)
    emulator.resize(6, 10)
    assert (history(emulator), screen(emulator), emulator.scrolled) == ([], "a|b|c|d|e", 0)


def test_cleared_screen_stays_clear():
    assert screen(resized("old\r\n" * 9 + "\x1b[H\x1b[2J$", 8, 20)) == "$"


def test_alternate_screen_is_cropped_while_the_main_one_reflows():
    emulator = resized("abcdefgh\x1b[?1049h\x1b[H0123日", 4, 5)
    assert screen(emulator) == "0123"
    emulator.feed(b"\x1b[?1049l!")
    assert screen(emulator) == "abcde|fgh!"


def test_new_columns_have_tab_stops():
    emulator = resized("", 4, 30)
    emulator.feed(b"\t\t")
    assert cursor(emulator) == (16, 0)


@pytest.mark.parametrize("seed", range(6))
def test_resizing_gives_what_printing_at_that_size_gives(seed):
    chance = random.Random(seed)
    words = oracle.generate(
        seed,
        0,
        0,
        oracle.NARROW,
        oracle.WIDE,
        oracle.CLUSTERS[:1],
        ("\x1b[31m", "\x1b[m", ".\r\n"),
        length=2500,
    )
    output = b"".join(words).decode() + "."
    emulator = after(output, 20, 5)

    def ink_on_paper(terminal):
        rows = range(-terminal.history_size, terminal.cursor.y + 1)
        return [[cell if cell[0] != " " else None for cell in oracle.cells(terminal, y)] for y in rows]

    for _ in range(3):
        columns, lines = chance.randint(4, 40), chance.randint(1, 9)
        emulator.resize(lines, columns)
        fresh = after(output, columns, lines)
        assert ink_on_paper(emulator) == ink_on_paper(fresh)
        assert emulator.cursor.x == fresh.cursor.x
