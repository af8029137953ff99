import pytest
from hypothesis import given
from hypothesis import strategies as st

from tauwatch.widgets.terminal.copy_mode import CopyMode, KeyOutcome
from tauwatch.widgets.terminal.scrollback import Scrollback
from tests.runtime.terminal.emulator.harness import after

TEXT = "one two.three\r\n  日本語 e\u0301👍🏽 x\r\n\r\na line that is wrapped twice over, Two\r\nlast"


def start():
    scrollback = Scrollback(after(TEXT, 16, 4), 0, 4)
    return scrollback, CopyMode(scrollback)


@pytest.mark.parametrize(
    ("keys", "copied"),
    [
        ("y", "last"),
        ("k y", "a line that is wrapped twice over, Two"),
        ("g v e y", "one"),
        ("g w v E y", "two.three"),
        ("g 3 w v $ y", "three"),
        ("g $ v b b y", ".three"),
        ("g j ^ v l y", "日本"),
        ("g j $ h h v h y", "e\u0301👍🏽"),
        ("g v } y", "one two.three\n  日本語 e\u0301👍🏽 x\n"),
        ("g v f . y", "one two."),
        ("g v 2 f e y", "one two.thre"),
        ("g v 2 t e y", "one two.thr"),
        ("g v 9 f e y", "o"),
        ("g v t e ; y", "one two.thr"),
        ("g v 3 f e , , y", "one"),
        ("g l l ctrl+v j l y", "e t\n日本"),
        ("g w v e o b y", "one two"),
        ("? w r a p p e d enter v e y", "wrapped"),
        ("? t w o enter n v e y", "two"),
        ("g / T w o enter v e y", "Two"),
        ("g / t w o enter n n v e y", "two"),
        ("g / t w o enter 1 1 n v e y", "Two"),
        ("g / t w o enter 1 2 n v e y", "two"),
        ("? 語 enter v y", "語"),
        ("? . enter v y", "."),
        ("pageup H V y", "one two.three"),
    ],
)
def test_keys_copy_what_they_would_in_vi(keys, copied):
    scrollback, mode = start()
    *_, outcome = map(mode.press, keys.split())
    assert (outcome, scrollback.text.text(scrollback.selection)) == (KeyOutcome.COPY, copied)


def test_escape_drops_the_selection_before_it_leaves():
    _, mode = start()
    assert [mode.press(key) for key in ("v", "escape", "escape")] == [
        KeyOutcome.STAY,
        KeyOutcome.STAY,
        KeyOutcome.LEAVE,
    ]


def test_matches_are_marked_also_across_a_wrap():
    scrollback, _ = start()
    scrollback.look_for("wrapped")
    scrollback.scroll(-9)
    scrollback.scroll(2)
    assert [text for row in scrollback.rows() for text, style in row.runs(0, 16) if style.underline] == [
        "w",
        "rapped",
    ]


def test_match_that_starts_above_the_view_is_marked():
    scrollback = Scrollback(after("日" * 20 + "\r\n" * 2, 5, 3), 0, 3)
    scrollback.look_for("日" * 20)
    assert [text for text, style in scrollback.rows()[0].runs(0, 5) if style.underline] == ["日日"]


def test_search_in_a_huge_line_reads_only_the_rows_around_the_view(monkeypatch):
    scrollback = Scrollback(after("ready, " * 20_000, 80, 24), 0, 24)
    read, row = set(), scrollback.text.row
    monkeypatch.setattr(scrollback.text, "row", lambda y: read.add(y) or row(y))
    scrollback.look_for("ready")
    assert scrollback.find(backwards=True, count=3)
    assert scrollback.rows()[0].style_at(row(0).text(0, 80).index("ready")).underline
    assert len(read) < 30


KEYS = [
    *"hjklwbeWBE0^$gGHML{}vVonNfFtT;,/?29 ",
    "enter",
    "escape",
    "ctrl+v",
    "ctrl+u",
    "ctrl+f",
    "ctrl+y",
    "日",
]


@given(st.lists(st.sampled_from(KEYS), max_size=40))
def test_cursor_stays_in_sight_and_marking_changes_no_text(keys):
    scrollback, mode = start()
    for key in keys:
        mode.press(key)
        assert scrollback.text.first <= scrollback.top <= scrollback.cursor.y < scrollback.top + 4
        plain = [scrollback.text.row(scrollback.top + y).text(0, 16) for y in range(4)]
        assert ["".join(text for text, _ in row.runs(0, 16)) for row in scrollback.rows()] == plain
        assert scrollback.unit.name == "BLOCK" or scrollback.text.text(
            scrollback.selection
        ).strip() in TEXT.replace("\r", "")
