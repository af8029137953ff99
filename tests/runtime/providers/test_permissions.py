"""Which request a key would answer, with a puppet that draws Claude Code's dialogs when a test says so."""

import signal

from tests.support.terminal import PREFIX
from tests.support.waiting import until

RULE, DASHES = "─" * 40, "╌" * 40


def show(session, claude, command):
    rows = RULE, DASHES, f" {command}", DASHES, " Do you want to proceed?", " ❯ 1. Yes", " 2. No"
    claude.say("\x1b[2J\x1b[H" + "\r\n".join(rows))
    session.wait_for_text("bot", f" {command}\n")


def ask(session, claude, *commands):
    cursor = session.call("agent watch", "bot", "--raw")["cursor"]
    claude.report("blocked")
    # The dialog alone makes it blocked, and a report that came after the hooks would replace their item.
    until(lambda: "state=blocked" in str(session.call("agent watch", "bot", "--raw", "--since", cursor)))
    for command in commands:
        claude.hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})


def offered(session, command):
    return until(lambda: [each for each in session.inbox() if each["choices"] and each["body"] == command])[0]


def test_of_several_requests_the_one_on_screen_is_offered(session, claude):
    show(session, claude, "rm a b")
    ask(session, claude, "rm a", "rm a b", "ls")
    first = offered(session, "rm a b")
    session.call("inbox resolve", first["id"], "deny")
    show(session, claude, "rm a")
    second = offered(session, "rm a")
    assert session.refusal("inbox resolve", first["id"], "allow").code == "conflict"
    session.call("inbox resolve", second["id"], "allow")
    claude.wait_for(b"\x1b1")


def test_nothing_is_sent_once_the_dialog_has_changed_unannounced(session, claude):
    show(session, claude, "rm a")
    ask(session, claude, "rm a")
    item = offered(session, "rm a")
    show(session, claude, "rm a -rf /")
    assert session.refusal("inbox resolve", item["id"], "allow").code == "conflict"
    assert [(each["kind"], each["choices"]) for each in session.inbox()] == [("action_needed", [])]
    assert claude.received == b""


def test_key_that_is_not_taken_is_not_repeated_and_the_dialog_returns_to_the_inbox(session, claude):
    show(session, claude, "rm a")
    ask(session, claude, "rm a")
    session.call("inbox resolve", offered(session, "rm a")["id"], "allow")
    assert (until(session.inbox)[0]["choices"], claude.received) == ([], b"1")


def test_commands_that_look_alike_in_a_cut_dialog_are_left_to_the_terminal(session, claude):
    tail = "; make the-very-same-target-in-both"
    claude.say(f"\x1b[2J\x1b[H\r\n{tail}\r\n{DASHES}\r\n Do you want to proceed?\r\n 1. Yes\r\n 2. No")
    ask(session, claude, f"ls{tail}")
    item = offered(session, f"ls{tail}")
    ask(session, claude, f"rm -rf /{tail}")
    assert session.refusal("inbox resolve", item["id"], "allow").code == "conflict"
    assert claude.received == b""


def test_after_a_crash_only_the_very_same_dialog_is_answered(session, claude):
    start = "cd services/payments/integration-tests/fixtures && make clean && make all && touch "
    show(session, claude, start + "one")
    ask(session, claude, start + "one", start + "two")
    item = offered(session, start + "one")
    session.stop(signal.SIGKILL)
    show(session.start(), claude, start + "two")
    assert session.refusal("inbox resolve", item["id"], "allow").code == "conflict"
    assert claude.received == b""


def test_agent_that_stays_blocked_after_an_answer_stays_in_the_inbox(session, claude):
    show(session, claude, "ls")
    ask(session, claude, "ls")
    session.call("inbox resolve", offered(session, "ls")["id"], "allow")
    claude.say("\x1b[2JWhich colour?")
    assert [each["choices"] for each in until(session.inbox)] == [[]]


def test_request_that_does_not_fit_the_screen_is_read_before_it_is_allowed(session, claude):
    terminal = session.attach(size=(80, 24))
    show(session, claude, "git status rm -rf")
    ask(session, claude, command := "git status" + "\n" * 20 + "rm -rf")
    offered(session, command)
    terminal.press(PREFIX, "i")
    terminal.wait_for("y allow", "for Bash  in")
    terminal.press("y")
    terminal.wait_for("more line(s)")
    terminal.press("  ")
    terminal.wait_until_gone("for Bash  in")
    assert claude.received == b""
    terminal.press("y")
    claude.wait_for(b"1")
