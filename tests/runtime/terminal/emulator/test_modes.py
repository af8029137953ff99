import pytest

from tauwatch.runtime.terminal.emulator import InputModes
from tests.runtime.terminal.emulator.harness import after


@pytest.mark.parametrize(
    ("output", "changes"),
    [
        ("\x1b[?1h\x1b=", {"application_cursor": True, "application_keypad": True}),
        ("\x1b[?1h\x1b=\x1b[!p", {}),
        ("\x1b[?2004;1004;2031h", {"bracketed_paste": True, "focus_events": True, "theme_reports": True}),
        ("\x1b[?1003h\x1b[?1000h\x1b[?1015h\x1b[?1006h", {"mouse_tracking": 1000, "mouse_encoding": 1006}),
        ("\x1b[?1003h\x1b[?1000l\x1b[?1006h\x1b[?1015l", {"mouse_encoding": 1006}),
        ("\x1b[?1007l", {"alternate_scroll": False}),
        ("\x1b[?2004h\x1b[?2004s\x1b[?2004l\x1b[?2004r", {"bracketed_paste": True}),
        ("\x1b[>4;2m", {"modify_other_keys": 2}),
        ("\x1b[>4;2m\x1b[>4m", {}),
        ("\x1b[>4;2m\x1b[>4n", {}),
        ("\x1b[>1u\x1b[>7u", {"kitty_flags": 7}),
        ("\x1b[>1u\x1b[>7u\x1b[<u", {"kitty_flags": 1}),
        ("\x1b[=1u\x1b[>7u\x1b[<9u", {}),
        ("\x1b[=3;1u\x1b[=4;2u\x1b[=1;3u", {"kitty_flags": 6}),
        ("\x1b[>1u\x1b[?1049h", {}),
        ("\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[?1049l", {"kitty_flags": 1}),
        ("\x1b[>1u\x1b[?1000;2004h\x1b[>4;1m\x1bc", {}),
    ],
)
def test_input_modes_after(output, changes):
    assert after(output).input_modes == InputModes(**changes)
