import pytest

from tauwatch.runtime.terminal.emulator import Style
from tests.runtime.terminal.emulator.harness import after, history


@pytest.mark.parametrize("limit", [0, 1, 128, 300])
@pytest.mark.parametrize("line_end", ["\r\n", "\n\r"], ids=["in bulk", "line by line"])
def test_scrollback_holds_the_newest_rows(limit, line_end):
    emulator = after("".join(f"{number}{line_end}" for number in range(1003)), scrollback=limit)
    assert history(emulator) == [str(number) for number in range(1000 - limit, 1000)]
    assert emulator.scrolled == 1000
    with pytest.raises(IndexError):
        emulator.row(-limit - 1)


def test_styles_links_and_clusters_survive_in_old_rows():
    marks = [chr(0x300 + number % 100) for number in range(3000)]
    emulator = after(
        "".join(
            f"\x1b[38;2;{n % 256};{n // 256};0m\x1b]8;;u:{n}\ae{mark}\r\n" for n, mark in enumerate(marks)
        )
    )
    assert [emulator.runs(y, 0, 1)[0] for y in range(-2997, 3)] == [
        (f"e{mark}", Style(foreground=(n % 256, n // 256, 0), link=f"u:{n}")) for n, mark in enumerate(marks)
    ]


def test_scrollback_is_hidden_while_on_the_alternate_screen():
    emulator = after("a" + "\n" * 4 + "\x1b[?1049h")
    assert emulator.history_size == 0
    emulator.feed(b"\x1b[?1049l")
    assert history(emulator) == ["a"]
