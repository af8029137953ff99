"""The Library and Runs screens, and saved prompts, by keyboard."""

import os

from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until


def test_prompt_is_written_in_the_library_and_sent_from_the_composer(session):
    bot, terminal = session.puppet(), session.attach()
    terminal.press(PREFIX, "L", "2", "N", "daily/standup\r")
    terminal.wait_for("Edit")
    terminal.press("What is [left]?", "\x13")
    terminal.wait_for("Saved.")
    terminal.press(ESCAPE)
    terminal.wait_for("Library", "What is [left]?")
    terminal.press("*", "t", "team\r")
    terminal.wait_for("★ daily/standup #team")
    session.library_file("library/prompts/by-hand.md", "Written elsewhere")
    terminal.wait_for("by-hand")
    terminal.press(PREFIX, "m", "Hello.", "\x0f", "#team\r")
    terminal.wait_for("Message", "What is [left]?")
    terminal.press("\r")
    assert bot.prompt(1) == "Hello.\nWhat is [left]?"


def test_class_is_edited_and_reset_and_a_skill_deployed(session):
    session.shell("sh")
    terminal = session.attach()
    terminal.press(PREFIX, "L", "e")
    terminal.wait_for("Edit")
    terminal.press("# mine\r", "\x13")
    terminal.wait_for("Saved.")
    terminal.press(ESCAPE)
    terminal.wait_for("architect (edited)")
    terminal.press("xy")
    terminal.wait_until_gone("(edited)")
    terminal.press("3", "N", "pdf\r")
    terminal.wait_for("Edit")
    terminal.press(ESCAPE, "d\r")
    terminal.wait_for("pdf → all")


def test_run_is_started_followed_read_and_rolled_back(session):
    os.mkfifo(gate := session.home / "gate")
    session.profile("note", f"cat >persist/n.md; cat {gate}; tauwatch run finish")
    session.shell("sh")
    terminal = session.attach()
    terminal.press(PREFIX, "r", "N", "note\r", "p", "buy milk\r")
    terminal.wait_for("1 running", "workspace initialized")
    gate.write_text("")
    terminal.wait_for("run completed")
    terminal.press("2\tj\r")
    terminal.wait_for("1 buy milk")
    terminal.press("3")
    terminal.wait_for("added persist/n.md", "+ buy milk")
    terminal.press("uy")
    until(lambda: session.call("run list")[0]["rolled_back"])
