import json

import pytest

from tests.support.scripts import put_script
from tests.support.waiting import until


def arguments(session, name):
    return json.loads((session.home / f"{name}.arguments").read_text())


def test_worktree_has_the_same_files_and_base(session, repo, tasks):
    work = "echo 1 >one; git add one; git commit -qm one; echo 2 >two; rm a.txt"
    tree = tasks.done("one", work, "--model", "big", "--", "--verbose", "first prompt")
    before = tree.git("status", "--short")
    tree.git("init", "nested")
    session.call("agent fork", "one", "two", "--worktree")
    session.wait("two", "ready")
    fork = tasks.tree("two")
    assert (fork.head, fork.git("status", "--short")) == (tree.head, before)
    assert arguments(session, "two")[-6:] == [
        "--model",
        "big",
        "--resume",
        "one",
        "--fork-session",
        "--verbose",
    ]
    tasks.turn("two", "echo 3 >three")
    tasks.choose("two", "finish", "4 files")
    tasks.wait_until_gone("two")
    assert repo.git("ls-files").split() == ["one", "three", "two"]


def test_another_provider_gets_a_brief(session, tasks):
    session.provider("other", "program = 'sh'\nargs = ['-c', 'exec cat']\nready = 'never'\nassistant = true")
    tasks.start("old", "--worktree")
    tasks.turn("old", "echo forgotten")
    session.call("agent clear", "old")
    tasks.turn("old", "echo 1 >one; echo Made one.")
    tasks.turn("old", "echo Tested it.")
    session.call("agent fork", "old", "between")
    tasks.turn("old", "echo after the fork")
    assert "could not be resumed" in str(
        session.wait("between", "ready") and session.refusal("agent sleep", "between")
    )
    session.call("agent fork", "between", "new", "--provider", "other")
    (brief,) = until(lambda: [each["text"] for each in session.call("message list", "--agent", "new")])
    assert (
        "The task:\n> [[echo 1 >one" in brief and "> Agent: Made one.\n> User: [[echo Tested it.]]" in brief
    )
    assert "- one (+1 −0)" in brief and "forgotten" not in brief and "after the fork" not in brief


def test_mode_that_the_other_cli_lacks_is_told_of(session, tasks):
    session.provider("other", "program = 'sh'\nargs = ['-c', 'exec cat']\nready = 'never'\nassistant = true")
    tasks.start("careful", "--", "--permission-mode", "manual")
    tasks.start("plain")
    for name in ("careful", "plain"):
        session.call("agent fork", name, f"{name}2", "--provider", "other")
    told = [(each["agent"], each["title"]) for each in session.inbox("update")]
    assert told == [("careful2", "is not in the mode `ask`")]


def test_refusals(session, tasks):
    session.shell("sh")
    tasks.start("bot")
    assert "no conversation" in str(session.refusal("agent fork", "sh", "new"))
    assert "Choose an agent CLI" in str(session.refusal("agent fork", "bot", "new", "--provider", "shell"))
    assert session.refusal("agent fork", "bot", "sh").code == "name_in_use"
    assert (
        session.refusal("agent fork", "bot", "new", "--provider", "codex", "--worktree").code == "not_found"
    )
    assert tasks.names == ["sh", "bot"] and not (session.home / "shop.wt").exists()


@pytest.fixture
def limited(session, claude):
    """The message that a limit has cut short, on a machine whose other CLI cannot start."""
    put_script(session, "gemini", "echo Please sign in; exit 1")
    message = session.send("bot", "one")
    prompt = claude.prompt(1)
    claude.report("working")
    claude.hook("UserPromptSubmit", prompt=prompt)
    claude.report("error", "You've hit your weekly limit")
    until(lambda: session.inbox("problem"))
    return message


def test_cli_that_cannot_take_over_loses_no_work(session, limited):
    session.call("inbox resolve", session.inbox("problem")[0]["id"], "continue with gemini")
    assert session.wait("bot", "paused")["provider"] == "gemini"
    assert "Please sign in" in session.inbox("problem")[0]["body"]
    assert session.call("message show", limited["message_id"])["delivery_phase"] == "in_turn"


def test_paused_agent_stays_paused_and_the_others_keep_their_item(session, limited):
    session.call("agent pause", "bot")
    session.call("agent spawn", "idle", "--provider", "claude")
    session.call("inbox resolve", session.inbox("problem")[0]["id"], "continue with gemini")
    bot, idle = session.call("agent list")
    assert (bot["provider"], bot["input"]["generation"], idle["provider"]) == ("gemini", 1, "claude")
    (item,) = session.inbox("problem")
    assert "No work waits" in str(session.refusal("inbox resolve", item["id"], "continue with gemini"))
