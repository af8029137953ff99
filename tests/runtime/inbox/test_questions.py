"""Questions in the Inbox, with a puppet that draws Claude Code's dialog."""

from tests.support.terminal import PREFIX
from tests.support.waiting import until

OPTIONS = [{"label": "Postgres", "description": "a server"}, {"label": "[b]SQLite"}]
DOWN = b"\x1b[B"


def draw(claude, question, pointer=1, own="Type something else"):
    labels = [*(each["label"] for each in OPTIONS), own]
    rows = [f"  {'❯' if n == pointer else ' '} {n}. {label}" for n, label in enumerate(labels, start=1)]
    claude.say("\x1b[2J\x1b[H" + "\r\n".join(["─" * 40, "  Ask · DB", f"  {question}", *rows]))


def ask(session, claude, question="Which one?", several=False):
    claude.report("working")
    claude.report("blocked")
    given = {"questions": [{"question": question, "options": OPTIONS, "multiSelect": several}]}
    claude.hook("PermissionRequest", tool_name="AskUserQuestion", tool_input=given)
    draw(claude, question)
    return until(lambda: [each for each in session.inbox() if each["choices"]])[0]


def test_no_key_follows_one_after_which_another_dialog_shows(session, claude):
    item = ask(session, claude)
    answering = session.later("inbox resolve", item["id"], "[b]SQLite")
    claude.wait_for(DOWN)
    draw(claude, "Delete everything?", pointer=2)
    assert answering.exception().code == "conflict"
    (other,) = until(lambda: [each for each in session.inbox() if "Delete everything?" in each["body"]])
    assert (other["choices"], claude.received) == ([], DOWN)


def test_inbox_device_may_choose_but_not_type(session, claude):
    item, phone = ask(session, claude), {"TAUWATCH_DEVICE": "phone:inbox"}
    assert session.refusal("inbox resolve", item["id"], "--text", "rm -rf", **phone).code == "unauthorized"
    answering = session.later("inbox resolve", item["id"], "Postgres", **phone)
    claude.wait_for(b"\r")
    claude.say("\x1b[2J")
    claude.report("working")
    assert (answering.result()["choice"], answering.result()["device"]) == ("Postgres", "phone")


def test_answer_is_typed_on_the_inbox_screen_and_stays_text(session, claude):
    ask(session, claude)
    terminal = session.attach()
    terminal.press(PREFIX + "i")
    terminal.wait_for("2 [b]SQLite")
    terminal.press("t")
    terminal.wait_for("your answer")
    terminal.press("my dy\r")
    for pointer in (2, 3):
        claude.wait_for(DOWN * (pointer - 1))
        draw(claude, "Which one?", pointer)
    claude.wait_for(DOWN * 2 + b"\x1b[200~my dy\x1b[201~")


def test_several_answers_are_ticked_on_the_inbox_screen(session, claude):
    ask(session, claude, several=True)
    terminal = session.attach()
    terminal.press(PREFIX + "i")
    terminal.wait_for("1 [ ] Postgres")
    terminal.press("1")
    terminal.wait_for("1 [x] Postgres")
    assert claude.received == b""
    terminal.press("s")
    claude.wait_for(b" ")


def test_ticks_that_a_person_has_begun_are_left_to_them(session, claude):
    ask(session, claude, several=True)
    session.call("agent input", "bot", " ")
    draw(claude, "Which one?", pointer=2)
    until(lambda: [each["choices"] for each in session.inbox()] == [[]])
