"""Filters, the palette and the composer's addressee: letters that are typed to find something."""

import pytest

from tests.support.terminal import ESCAPE, PREFIX, SHIFT_TAB


@pytest.mark.parametrize(
    ("keys", "loaded", "word", "gone"),
    [
        ("A2", "nightly-tests", "approve", "nightly-tests"),
        ("L", "architect", "tester", "architect"),
        (",", "look.theme", "symbols", "look.theme"),
        ("g", "exec.txt", "other", "exec.txt"),
    ],
)
def test_slash_filters_and_its_letters_do_nothing_else(session, repo, keys, loaded, word, gone):
    repo.write({"exec.txt": "1\n", "other.txt": "2\n"})
    session.shell("sh")
    terminal = session.attach(size=(100, 50))
    terminal.press(PREFIX, keys)
    terminal.wait_for(loaded)
    terminal.press("/", word, "\r")
    terminal.wait_until_gone(gone)
    terminal.press("/", "gate x2", "\r")
    terminal.wait_for("Nothing matches.")
    terminal.press(ESCAPE)
    terminal.wait_for(loaded)
    assert repo.git("status", "--short").split() == ["??", "exec.txt", "??", "other.txt"]
    assert not list(session.tauwatch_home.rglob("*.toml"))  # as an edit would have made


def test_palette_offers_what_a_person_means(session):
    session.shell("sh")
    terminal = session.attach()
    for word in ("kill", "remove"):
        terminal.press(PREFIX, "p", word)
        terminal.wait_for(word, "agent-menu", "agent delete")
        assert terminal.find("agent-menu")[1] + 1 == terminal.find("agent delete")[1]
        assert "session kill" not in terminal.text and "demo" not in terminal.text
        terminal.press(ESCAPE)
        terminal.wait_until_gone("agent-menu")
    terminal.press(PREFIX, "p", "notify")
    terminal.wait_for("Nothing matches.")


def test_addressee_is_picked_and_stays_with_its_draft(session):
    amy, bob, _ = map(session.puppet, ("amy", "bobcat", "cat"))
    terminal = session.attach()
    terminal.press(PREFIX, "m", "hello", SHIFT_TAB)
    terminal.wait_for("a group, without")
    terminal.press("bo", "\r", ESCAPE)
    terminal.wait_until_gone("Message")
    session.restart()
    terminal.wait_for("Reconnected")
    terminal.press(PREFIX, "m")
    terminal.wait_for("To    bobcat", "hello")
    terminal.press("\r")
    assert bob.prompt(1) == "hello" and amy.received == b""
    terminal.press(ESCAPE)
    terminal.wait_until_gone("To    bobcat")
    terminal.press(PREFIX, "m")
    terminal.wait_for("To    amy ")


def test_addressee_outlasts_tab_saved_prompts_and_a_swap_of_names(session):
    _, bob, _ = map(session.puppet, ("amy", "bob", "cat"))
    terminal = session.attach()
    terminal.press(PREFIX, "m", SHIFT_TAB, ",c\r")
    terminal.wait_for("To    amy,cat")
    terminal.press(SHIFT_TAB, "amy", "\x15", "\x1b[B", "\t")
    terminal.wait_for("To    bob")
    terminal.press("\x0f")
    terminal.wait_until_gone("To    bob")
    terminal.press(ESCAPE)
    terminal.wait_for("To    bob")
    terminal.press("hello", ESCAPE)
    terminal.wait_until_gone("To    bob")
    session.call("agent rename", "bob", "bobby")
    session.call("agent rename", "cat", "bob")
    terminal.press(PREFIX, "m", "\r")
    assert bob.prompt(1) == "hello"
