import signal

import pytest


@pytest.mark.parametrize("program", ["bash", "sh"])
def test_messages_wait_for_the_prompt_and_end_at_submitted(session, program):
    session.environment["SHELL"] = str(session.bin / program)
    session.shell("sh")
    session.send("sh", "head -n 1 >taken")
    behind = session.send("sh", "echo $((6 * 7))")
    session.wait("sh", "busy")
    session.wait_for_delivery(behind, delivery_state="queued", reason="busy")

    session.call("agent input", "sh", "typed\r")
    session.wait_for_text("sh", "42")
    session.wait_for_delivery(behind, delivery_state="submitted", delivery_phase="finished")
    assert (session.project / "taken").read_text() == "typed\n"


def test_half_typed_command_holds_a_message(session):
    session.shell("sh")
    session.call("agent input", "sh", "echo abc")
    assert session.send("sh", "echo xyz")["reason"] == "user_draft"
    session.call("agent input", "sh", "\r")
    session.wait_for_text("sh", "$ echo abc\nabc\n$ echo xyz\nxyz\n")


def test_builtin_that_reads_a_line_is_not_a_prompt(session):
    session.shell("sh")
    session.send("sh", "read -p 'sure? ' answer")
    session.wait_for_text("sh", "\nsure?")
    assert session.send("sh", "y")["reason"] == "busy"


@pytest.mark.parametrize(
    ("program", "keys", "shown"),
    [
        ("bash", "echo abc \\\r", "\n>"),
        ("bash", "read -e -p 'Delete all? ' answer\r", "\nDelete all?"),
        ("sh", "printf 'Sure [y/N] '; read answer\r", "\nSure"),
        ("bash", "\x1b", "$"),
    ],
    ids=["continuation", "question", "question without a line editor", "half a key"],
)
def test_message_is_not_typed_where_the_shell_waits_for_something_else(session, program, keys, shown):
    session.environment["SHELL"] = str(session.bin / program)
    session.shell("sh")
    session.call("agent input", "sh", keys)
    session.wait_for_text("sh", shown)
    delivery = session.send("sh", "echo $((6 * 7))")
    assert delivery["reason"] in ("no_evidence", "user_draft")
    session.call("agent input", "sh", "\x03")
    session.wait_for_text("sh", "\n42")


def test_keys_that_a_program_left_unread_are_a_draft(session):
    session.shell("sh")
    session.send("sh", "mkfifo gate; sh -c 'stty -icanon; echo $((1 + 1))nd; cat gate'")
    session.wait_for_text("sh", "2nd")
    session.call("agent input", "sh", "abc")
    (session.project / "gate").write_text("\n")
    session.wait_for_text("sh", "$ abc")
    assert session.send("sh", "xyz")["reason"] == "user_draft"


def test_draft_is_remembered_across_a_crash(session):
    session.shell("sh")
    session.call("agent input", "sh", "abc")
    session.wait_for_text("sh", "abc")
    session.stop(signal.SIGKILL)
    assert session.start().send("sh", "xyz")["reason"] == "user_draft"


@pytest.mark.parametrize("keys", ["abc\x17", "abc\x01\x0b", "exec sh\r"])
def test_empty_prompt_is_ready_however_it_came_about(session, keys):
    session.shell("sh")
    session.call("agent input", "sh", keys)
    session.send("sh", "echo $((6 * 7))")
    session.wait_for_text("sh", "\n42")
