"""Which request a key would answer, with a puppet that draws Claude Code's dialogs when a test says so."""

from tests.support.waiting import until

RULE, DASHES = "─" * 60, "╌" * 60


def show(session, claude, command):
    rows = RULE, DASHES, f" {command}", DASHES, " Do you want to proceed?", " ❯ 1. Yes", " 2. No"
    claude.say("\x1b[2J\x1b[H" + "\r\n".join(rows))
    session.wait_for_text("bot", f" {command}\n")


def ask(claude, *commands):
    claude.report("blocked")
    for command in commands:
        claude.hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})


def offered(session, command):
    return until(lambda: [each for each in session.inbox() if each["choices"] and each["body"] == command])[0]


def test_of_several_requests_the_one_on_screen_is_offered(session, claude):
    show(session, claude, "rm a b")
    ask(claude, "rm a", "rm a b", "ls")
    first = offered(session, "rm a b")
    session.call("inbox resolve", first["id"], "deny")
    show(session, claude, "rm a")
    second = offered(session, "rm a")
    assert session.refusal("inbox resolve", first["id"], "allow").code == "conflict"
    session.call("inbox resolve", second["id"], "allow")
    claude.wait_for(b"\x1b1")


def test_nothing_is_sent_once_the_dialog_has_changed_unannounced(session, claude):
    show(session, claude, "rm a")
    ask(claude, "rm a")
    item = offered(session, "rm a")
    show(session, claude, "rm a -rf /")
    assert session.refusal("inbox resolve", item["id"], "allow").code == "conflict"
    assert [(each["kind"], each["choices"]) for each in session.inbox()] == [("action_needed", [])]
    assert claude.received == b""


def test_key_that_is_not_taken_is_not_repeated_and_the_dialog_returns_to_the_inbox(session, claude):
    show(session, claude, "rm a")
    ask(claude, "rm a")
    session.call("inbox resolve", offered(session, "rm a")["id"], "allow")
    assert (until(session.inbox)[0]["choices"], claude.received) == ([], b"1")
