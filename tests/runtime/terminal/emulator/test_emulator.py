import pyte
import pytest
from rich.cells import cell_len

from tauwatch.runtime.terminal.emulator import Style
from tests.runtime.terminal.emulator.harness import after, cursor, history, screen


@pytest.mark.parametrize(
    "sequence",
    [
        *("\x1b[>4;?m", "\x1b[?6n", "\x1b[?996n", "\x1b[?4m", "\x1b[?1r", "\x1b[1;2A", "\x1b[3K", "\x1b[4J"),
        *("\x1b[<u", "\x1b[=1;1u", "\x1b[=c", "\x1b[!p", "\x1b[>4;2m", "\x1b[>c", "\x1b[1:2H"),
        *("\x1bP+q4d73\x1b\\", "\x1b_Gi=1,a=q;AAAA\x1b\\", "\x1b^x\ay\x1b\\", "\x1bkname\x1b\\", "\x1b%G"),
        *("\x1b]133;A\a", "\x1b]133;D;0\x1b\\", "\x1b]104\a", "\x1b[31\x18", "\x1b]2;x\x1a", "\x7f\0\x9b"),
        pytest.param("\x1b[" + "9" * 5000 + "C", id="5,000 digits"),
    ],
)
def test_sequence_leaves_no_trace_on_the_screen(sequence):
    assert after(f"a{sequence}b").runs(0) == [("ab        ", Style())]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        pytest.param("\x1b[2;3;4Hx", "|  x", id="extra parameters"),
        pytest.param("\x1b[?6h\x1b[2dx", "|x", id="VPA in origin mode"),
        pytest.param("\x1b[2;3r\x1b[?6h\x1b[9;2Hx", "|| x", id="origin mode confines the cursor"),
        pytest.param("\x1b[3;4r\x1b[2H\x1b[Ax", "x", id="up from above the region"),
        pytest.param("ab\x1bEc", "ab|c", id="NEL"),
        pytest.param("\x1b[20hab\nc", "ab|c", id="newline mode"),
        pytest.param("a\x1b7\x1b[3H\x1b8\x1b[4H\x1b8b", "ab", id="second DECRC"),
        pytest.param("a\x1b[s\x1b[3H\x1b[ub", "ab", id="CSI s and u"),
        pytest.param("a\r\nb\r\nc\x1b[2S", "c", id="SU"),
        pytest.param("a\x1b[2T", "||a", id="SD"),
        pytest.param("ab\x1b[3b日\x1b[b", "abbbb日日", id="REP"),
        pytest.param("\x1b[Ix\x1b[Zy", "        y", id="CHT and CBT"),
        pytest.param("\x1b[4`x\x1b[2ay\x1b[ez", "   x  y|       z", id="HPA, HPR and VPR"),
        pytest.param("\x1b(0lqk+\x1b(Bq\x1b)0\x0ex\x0fx", "┌─┐+q│x", id="line drawing"),
        pytest.param("a_\x1b(0_q\x1b(B_", "a_ ─_", id="the blank of line drawing"),
        pytest.param("0123456789\x1b[m\x1b[Kx", "0123456789|x", id="EL after a full row"),
        pytest.param("0123456789\x1b[J\x1b[X\x1b[P\x1b[@x", "0123456789|x", id="edits after a full row"),
        pytest.param("a日本b\r\n012345\x1b[?69h\x1b[3;4s\x1b[S", "a 23 b|01  45", id="margins cut wide text"),
        pytest.param("ab\x1b[?69h\x1b[2;4s\x1b[?69l\x1b[2C\x1b[s\r\x1b[uc", "abc", id="CSI s after margins"),
        pytest.param("abc\r\x1b[4hxy", "xyabc", id="insert mode"),
        pytest.param("\x1b[?7l0123456789abc", "012345678c", id="no autowrap"),
        pytest.param("0123456789\r\nx", "0123456789|x", id="a full row does not wrap yet"),
        pytest.param("012345678日", "012345678|日", id="wide character in the last column"),
        pytest.param("日本\rx", "x 本", id="left half overwritten"),
        pytest.param("日本\x1b[2Gx", " x本", id="right half overwritten"),
        pytest.param("日本\x1b[4G\x1b[K", "日", id="right half erased"),
        pytest.param("\x1b]0;never ended\x1b[mx", "x", id="unterminated OSC"),
        pytest.param("ab\x1b[\r1Cx", "ax", id="control inside a sequence"),
        pytest.param("\x1b#8", "|".join(["E" * 10] * 4), id="DECALN"),
        pytest.param("a\r\n\x1b[?1049hb", "|b", id="alternate screen"),
        pytest.param("a\x1b[?1049h\r\nb\x1b[?1049lc", "ac", id="back from the alternate screen"),
        pytest.param("\x1b[?47ha\x1b[?47l\x1b[?47h", "a", id="mode 47 keeps the alternate screen"),
        pytest.param("\x1b[?1047ha\x1b[?1047l\x1b[?47h", "", id="mode 1047 clears it"),
        pytest.param("abc\x1b[?1049h\x1b(0\x1b[2;3r\x1bcq", "q", id="RIS"),
        pytest.param("abc\r\x1b[4h\x1b(0\x1b[!pq", "qbc", id="DECSTR"),
    ],
)
def test_screen_after(output, expected):
    assert screen(after(output)) == expected


def test_inherited_and_overridden_pyte_methods_work_on_the_same_screen():
    emulator = after("")
    assert isinstance(emulator, pyte.Screen)
    emulator.draw("a")
    emulator.linefeed()
    emulator.select_graphic_rendition(1)
    emulator.draw("b")
    assert (screen(emulator), emulator.style_at(1, 1)) == ("a| b", Style(bold=True))


@pytest.mark.parametrize(
    "text",
    [
        "❤\ufe0f",
        "👩\u200d👩\u200d👧",
        "a\u200b",
        "ที่",
        "👍🏽",
        "e\u0301",
        "🇸🇪",
        "1\ufe0f\u20e3",
        "日\u0301",
        "क्\u200dष",
    ],
)
def test_cluster_is_kept_whole_and_as_wide_as_rich_says(text):
    emulator = after(f"{text}ok")
    assert (screen(emulator), emulator.cursor.x) == (f"{text}ok", cell_len(text) + 2)


def test_cluster_that_widens_in_the_last_column_wraps():
    assert screen(after("012345678❤\ufe0fx")) == "012345678|❤\ufe0fx"


def test_joiner_before_ascii_is_dropped_because_rich_would_not_count_the_letter():
    assert screen(after("a\u200db")) == "ab"


def test_invalid_bytes_and_reserved_code_points_show_as_replacements():
    emulator = after("\uffff\U00040000")
    emulator.feed(b"\xffa\xe6\x97b")
    assert screen(emulator) == "���a�b"


@pytest.mark.parametrize(
    ("parameters", "style"),
    [
        ("4:3", Style(underline=3)),
        ("4;4:0", Style()),
        ("21", Style(underline=2)),
        ("38:2::1:2:3", Style(foreground=(1, 2, 3))),
        ("38:2:1:2:3;1", Style(foreground=(1, 2, 3), bold=True)),
        ("58;2;1;4;9", Style(underline_color=(1, 4, 9))),
        ("58;5;1;3", Style(underline_color=1, italic=True)),
        ("2;8;53", Style(dim=True, conceal=True, overline=True)),
        ("1;2;22", Style()),
        ("105", Style(background=13)),
        ("31;48;5;200", Style(foreground=1, background=200)),
        ("32;38;2;300;0;0;1", Style(foreground=2, bold=True)),
        ("38;5;256", Style()),
        ("1;38;2;1", Style(bold=True)),
        ("1;;7", Style(reverse=True)),
    ],
)
def test_sgr(parameters, style):
    assert after(f"\x1b[{parameters}mx").style_at(0, 0) == style


@pytest.mark.parametrize("erase", ["K", "2J", "99X", "99P", "99@", "L", "99M", "T", "99S"])
def test_erased_cells_take_the_background_alone(erase):
    assert after(f"abc\r\x1b[1;4;31;42m\x1b[{erase}").runs(0) == [(" " * 10, Style(background=2))]


def test_cursor_shape_visibility_and_frames_are_tracked():
    emulator = after("\x1b[5 q\x1b[9 q\x1b[?25l\x1b[?2026h")
    assert (emulator.cursor_shape, emulator.cursor.hidden, emulator.in_frame) == (5, True, True)
    emulator.feed(b"\x1b[?2026;25l\x1b[?25h")
    assert (emulator.cursor.hidden, emulator.in_frame) == (False, False)


def test_only_regions_at_the_top_of_the_main_screen_feed_the_scrollback():
    assert history(after("a\r\nb\r\nc\r\nd\x1b[1;2r\x1b[2H\n")) == ["a"]
    assert history(after("a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[3H\n")) == []
    assert history(after("\x1b[?1049h" + "a\r\n" * 20 + "\x1b[?1049l")) == []


def test_erasing_the_scrollback_leaves_the_screen():
    emulator = after("a\r\nb\r\nc\r\nd\r\ne\x1b[3J")
    assert (history(emulator), screen(emulator)) == ([], "b|c|d|e")


def test_pending_wrap_puts_the_cursor_past_the_last_column():
    emulator = after("0123456789")
    assert (cursor(emulator), emulator.row(0).wrapped) == ((10, 0), False)
    emulator.feed(b"x")
    assert (cursor(emulator), emulator.row(0).wrapped) == ((1, 1), True)


def test_a_slice_is_padded_and_never_holds_half_a_character():
    emulator = after("日\x1b[1m本語")
    assert emulator.runs(0, 1, 5) == [(" ", Style()), ("本 ", Style(bold=True))]
    assert emulator.text(0, 4, 12) == "語      "
    assert (emulator.text(0, 1, 1), emulator.runs(0, 3, 3)) == ("", [])


def test_a_row_is_a_snapshot():
    emulator = after("a")
    before = emulator.row(0)
    emulator.feed(b"\r\nb")
    assert emulator.row(0) == before
    emulator.feed(b"\x1b[H\x1b[1ma")
    assert emulator.row(0) != before
