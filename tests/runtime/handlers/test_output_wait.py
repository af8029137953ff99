import shutil

import pytest

from tests.support.waiting import until


def test_neither_old_output_nor_an_echo_counts(session):
    session.shell("sh")
    session.send("sh", "echo all' 'green")
    session.wait_for_text("sh", "all green")
    found = session.wait_for_output("sh", "all green")
    session.send("sh", "read; echo all green")
    session.wait_for_text("sh", "echo all green")
    session.wait("sh", "busy")
    assert session.refusal("agent wait", "sh", "--output", "never", "--timeout", "0.2").code == "timed_out"
    assert not found.done()
    session.call("agent input", "sh", "\r")
    assert found.result()["name"] == "sh"


def test_wait_follows_a_resume_and_fails_at_an_exit(session):
    session.call("agent spawn", "bot", "--provider", "command", "--", "sh", "-c", "echo listening; read x")
    session.wait_for_text("bot", "listening")
    session.call("agent pause", "bot")
    found = session.wait_for_output("bot", "listening")
    session.call("agent resume", "bot")
    assert found.result()["lifecycle"] == "live"
    never = session.wait_for_output("bot", "never")
    session.call("agent input", "bot", "\r")
    assert "exited before it printed 'never'" in never.exception().message


def test_agent_cli_is_heard_by_its_answer_and_not_by_its_screen(session, claude):
    found = session.wait_for_output("bot", "forty-two")
    for answer in ("no idea", "It is\nforty-two."):
        assert not found.done()
        claude.hook("UserPromptSubmit", prompt="say forty-two")
        claude.report("working")
        claude.say("> say forty-two\r\n")
        claude.hook("Stop", last_assistant_message=answer)
        claude.report("done")
        until(lambda answer=answer: [each for each in session.inbox() if each["body"] == answer])
    assert found.result()["name"] == "bot"


def test_bad_waits_are_refused(session):
    session.shell("sh")
    agent = session.puppet()
    for words, code in [
        ((), "bad_usage"),
        (("--until", "ready", "--output", "x"), "bad_usage"),
        (("--output", "x", "--next"), "bad_usage"),
        (("--output", " \n"), "bad_input"),
    ]:
        assert session.refusal("agent wait", "sh", *words).code == code
    assert "1,000" in session.refusal("agent wait", "sh", "--output", "x" * 1001).message
    assert session.refusal("agent wait", "sh", "--output", "x", **agent.identity).code == "unauthorized"


@pytest.mark.system
@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_line_that_another_shell_redraws_or_recalls_is_an_echo(box, shell):
    (box.bin / shell).symlink_to(shutil.which(shell))
    (box.home / ".zshrc").write_text("PS1='$ '\n")
    box.environment["SHELL"] = str(box.bin / shell)
    box.start().shell("sh")
    found = box.wait_for_output("sh", "all green")
    box.send("sh", "test -e flag && echo all green; touch ran")
    until((box.project / "ran").exists)
    box.wait("sh", "ready")
    box.call("agent input", "sh", "\x1b[A")
    until(lambda: box.read("sh").count("echo all green") == 2, lambda: box.read("sh"))
    assert box.refusal("agent wait", "sh", "--output", "never", "--timeout", "0.2").code == "timed_out"
    assert not found.done()
    (box.project / "flag").touch()
    box.call("agent input", "sh", "\r")
    assert found.result()["name"] == "sh"
