import pytest

from tauwatch.runtime.terminal.emulator import Style
from tests.runtime.terminal.emulator.harness import after


@pytest.mark.parametrize(
    ("output", "events"),
    [
        ("\a", [("bell",)]),
        ("\x1b]52;p;aGk=\a", [("clipboard", "p", "aGk=")]),
        ("\x1b]52;;aGk=\x1b\\", [("clipboard", "c", "aGk=")]),
        ("\x1b]52;c;not base64\a\x1b]52;x;aGk=\a\x1b]52;c;aGk=\x18", []),
        ("\x1b]9;built\x9b\r\a", [("notify", "built")]),
        ("\x1b]777;notify;make;done; ok\a", [("notify", "make: done; ok")]),
        ("\x1b]9;4;1;50\a", []),
    ],
)
def test_listener_hears(output, events):
    assert after(output).listener.events == events


def test_large_clipboard_write_arrives_whole_over_many_reads():
    emulator, data = after(""), "QUJD" * 200_000
    output = f"\x1b]52;c;{data}\a".encode()
    for start in range(0, len(output), 1000):
        emulator.feed(output[start : start + 1000])
    assert emulator.listener.events == [("clipboard", "c", data)]


def test_title_is_set_pushed_and_popped():
    emulator = after("\x1b]0;one;✳\a\x1b[22;0t\x1b]2;t\rwo\x1b\\")
    assert emulator.title == "two"
    emulator.feed(b"\x1b[23;0t")
    assert emulator.title == "one;✳"


def test_link_lasts_through_a_style_reset_until_it_is_closed():
    emulator = after("\x1b]8;id=1;http://x/é;1\a\x1b[1ma\x1b[mb\x1b]8;;\ac")
    link = "http://x/%C3%A9;1"
    assert emulator.runs(0, 0, 3) == [
        ("a", Style(bold=True, link=link)),
        ("b", Style(link=link)),
        ("c", Style()),
    ]
