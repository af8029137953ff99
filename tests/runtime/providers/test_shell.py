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
