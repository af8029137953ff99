"""Reading a CLI's arguments and the names of its keys."""

import pytest

from tauwatch.runtime.providers.arguments import Grammar
from tauwatch.runtime.providers.keybindings import choose, encode

GRAMMAR = Grammar(switches={"--quiet"}, lists={"--dirs"})


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("do-it --model big", "--model big"),
        ("--model=big do-it", "--model=big"),
        ("--quiet do-it", "--quiet"),
        ("--dirs a b --quiet do-it", "--dirs a b --quiet"),
        ("--resume --quiet -- --do it", "--resume --quiet"),
    ],
)
def test_prompt_is_told_from_the_values_of_options(words, kept):
    assert GRAMMAR.without(words.split(), None) == kept.split()


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("Enter", b"\r"),
        ("meta+enter", b"\x1b[13;3u"),
        ("ctrl-shift-return", b"\x1b[13;6u"),
        ("ctrl+x ctrl+s", b"\x18\x13"),
        ("f5", b"\x1b[15~"),
        ("hyper+enter", None),
        ("pagedown", None),
    ],
)
def test_key_is_sent_as_a_terminal_would(name, sent):
    assert encode(name) == sent


def test_usual_key_is_kept_while_it_is_still_bound():
    assert (choose(["ctrl+s", "enter"], b"\r"), choose(["pagedown", "ctrl+s"], b"\r")) == (b"\r", b"\x13")
