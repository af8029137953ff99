import pytest

from tauwatch import __version__
from tauwatch.runtime.terminal.emulator import Palette
from tests.runtime.terminal.emulator.harness import Recorder, after


def replies(output, palette=None):
    return "".join(text for _, text in after(output, listener=Recorder(palette)).listener.events)


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("\x1b[c", "\x1b[?62;22;52c"),
        ("\x1b[>c", "\x1b[>1;10;0c"),
        ("\x1b[>0q", f"\x1bP>|tauwatch {__version__}\x1b\\"),
        ("\x1b[5n", "\x1b[0n"),
        ("\nab\x1b[6n", "\x1b[2;3R"),
        ("0123456789\x1b[6n", "\x1b[1;10R"),
        ("\x1b[2;4r\x1b[?6h\x1b[?6n", "\x1b[?1;1;1R"),
        ("\x1b[?2026$p\x1b[?2026h\x1b[?2026$p", "\x1b[?2026;2$y\x1b[?2026;1$y"),
        ("\x1b[?7$p\x1b[?2027$p\x1b[?1016$p", "\x1b[?7;1$y\x1b[?2027;3$y\x1b[?1016;0$y"),
        ("\x1b[4h\x1b[4$p\x1b[8$p", "\x1b[4;1$y\x1b[8;0$y"),
        ("\x1b[?u\x1b[>5u\x1b[?u", "\x1b[?0u\x1b[?5u"),
        ("\x1b[>4;2m\x1b[?4m", "\x1b[>4;2m"),
        ("\x1b[18t", "\x1b[8;4;10t"),
        ("\x1b[?996n\x1b]10;?;?;?\a\x1b]4;0;?\a", ""),  # no terminal has told its colours
        ("\x1b]7501;?\x1b\\\x1b[c", "\x1b]7501;?\x1b\\\x1b[?62;22;52c"),
        ("\x1b[1;4:3m\x1bP$qm\x1b\\", "\x1bP1$r0;1;4:3m\x1b\\"),
        ("\x1b[2;3r\x1bP$qr\x1b\\", "\x1bP1$r2;3r\x1b\\"),
    ],
)
def test_answer(output, answer):
    assert replies(output) == answer


def test_colours_are_those_of_the_attached_terminal():
    light = Palette("rgb:1111/1111/1111", "rgb:ffff/ffff/eeee", {1: "rgb:aaaa/0000/0000"})
    assert replies("\x1b]10;?\a\x1b]11;?\x1b\\\x1b]4;1;?\a\x1b[?996n", light) == (
        "\x1b]10;rgb:1111/1111/1111\a\x1b]11;rgb:ffff/ffff/eeee\x1b\\\x1b]4;1;rgb:aaaa/0000/0000\a\x1b[?997;2n"
    )


def test_indexed_colours_that_the_terminal_did_not_tell_are_xterms():
    assert replies("\x1b]4;1;?;110;?;255;?;256;?\a\x1b[?996n", Palette(background="rgb:0/0/0")) == (
        "\x1b]4;1;rgb:cdcd/0000/0000\a\x1b]4;110;rgb:8787/afaf/d7d7\a\x1b]4;255;rgb:eeee/eeee/eeee\a\x1b[?997;1n"
    )


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("\x1bP$qrm -rf\x1b\\", "\x1bP0$r\x1b\\"),
        ("\x1bP+qrm -rf\x1b\\", "\x1bP0+r\x1b\\"),
        ("\x1b]2;rm -rf\a\x1b[21t", ""),
        ("\x1b]4;rm -rf;?\a", ""),
        ("\x1b]52;c;?\a", ""),
    ],
)
def test_no_answer_carries_text_that_the_program_chose(output, answer):
    assert replies(output, Palette(background="rgb:0/0/0")) == answer
