"""Real full-screen programs, used through the UI."""

import re

import pytest

from tests.support.terminal import PREFIX

pytestmark = pytest.mark.system


@pytest.fixture
def terminal(session):
    session.shell("sh")
    return session.attach(size=(100, 30))


def test_vim_edits_a_file_follows_a_resize_and_gives_the_screen_back(session, terminal, need):
    need("vim")
    terminal.press("echo before $((1 + 1)); vim --clean -n notes.txt\r")
    terminal.wait_for("[New]")
    assert "before 2" not in terminal.text
    terminal.press("i日本語 café\x1b", "\x1bOD", "x")
    terminal.wait_for("日本語 caé")
    terminal.resize(120, 40)
    terminal.until(lambda: "~" in terminal.rows[36])
    terminal.press(PREFIX, "e")
    terminal.until(lambda: terminal.rows[1] == "日本語 caé")
    terminal.press(":wq\r")
    terminal.wait_for("before 2")
    assert (session.project / "notes.txt").read_text() == "日本語 caé\n"


def test_less_pages_and_searches(terminal, need):
    need("less")
    terminal.press("seq 1000 | less\r")
    terminal.wait_for("│26\n")
    terminal.press("/^777\r")
    x, y = terminal.find("│777")
    terminal.until(lambda: terminal.look(lambda screen: screen.style_at(y, x + 1).reverse))
    terminal.press("q")
    terminal.wait_for("$ seq 1000")


def test_top_draws_and_takes_keys(terminal, need):
    need("top")
    terminal.press("top\r")
    terminal.wait_for("PID USER", "Tasks:")
    terminal.press("h")
    terminal.wait_for("Help for Interactive Commands")
    terminal.press("q")
    terminal.wait_for("PID USER")


def test_neovim_scrolls_one_half_of_a_split_even_if_it_takes_the_pane_for_xterm(session, terminal, need):
    for name in "ab":
        (session.project / name).write_text("".join(f"{name}{number:03}\n" for number in range(200)))
    terminal.press(f"XTERM_VERSION='XTerm(379)' {need('nvim')} --clean -n -O a b\r")
    terminal.wait_for("a000", "b000")
    terminal.press("3\x05")
    terminal.wait_for("a026")
    assert re.findall(r"[ab]\d{3}", terminal.rows[1]) == ["a003", "b000"]
