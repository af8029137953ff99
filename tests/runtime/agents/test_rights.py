"""tauwatch is no way round an agent's sandbox or its permission dialogs."""

import shlex
from pathlib import Path

import pytest

from tests.support.puppet import Puppet


@pytest.fixture
def bot(session):
    """An agent, on a box where a puppet stands in for Claude Code."""
    with Puppet(session.home / "claude") as session.claude:
        (session.bin / "claude").symlink_to(session.claude.program)
        yield session.puppet()


def test_agent_is_refused_all_that_is_a_persons(session, bot):
    session.shell("sh")
    other = session.puppet("other", ready=False)
    session.provider("repl", 'program = "cat"\nready = ">"')
    session.call("agent spawn", "repl", "--provider", "repl")
    (session.project / "up").symlink_to(session.home)
    theirs = session.send("other", "from a person")["message_id"]
    spawn = "agent spawn child --provider"
    forbidden = [
        *("agent input other y", "agent interrupt other", "inbox dismiss i.1", "session kill main"),
        *("send other /clear --as-command", "send sh ls", "send other,sh ls", "ask sh ls", "send repl 1"),
        *("agent delete other --force", "agent delete bot --force", "agent pause other", "agent clear other"),
        *("agent watch sh", "agent watch repl --raw", "agent spawn all --provider claude", "inbox read i.1"),
        *("agent mode other suspended", "watchlist create mine", "team link bot other"),
        *("agent resume other", "agent rename other x", "agent set bot args=--yolo", "team create mine bot"),
        *(f"message cancel {theirs}", f"message edit {theirs} x", f"message move {theirs}"),
        *(f"message retry {theirs}", "status done --agent other"),
        *(f"{spawn} shell", f"{spawn} command", f"{spawn} repl", f"{spawn} claude -- --yolo"),
        *(f"{spawn} claude --env A=1", f"{spawn} claude --model=--yolo", f"{spawn} claude --parent other"),
        *(f"{spawn} claude --cwd ..", f"{spawn} claude --cwd up", f"{spawn} claude --add-dir /"),
    ]
    codes = {line: session.refusal("", *shlex.split(line), **bot.identity).code for line in forbidden}
    assert codes == dict.fromkeys(forbidden, "unauthorized")
    assert [each["text"] for each in session.call("message list")] == ["from a person"]
    assert (len(session.call("agent list")), other.received) == (4, b"")


def test_agent_cannot_open_the_ui(session, bot):
    terminal = session.terminal(**bot.identity)
    assert terminal.wait_for_exit() == 6


def test_what_a_deleted_agent_left_running_is_no_person(session, bot):
    session.shell("sh")
    session.call("agent delete", "bot", "--force")
    assert session.refusal("send", "sh", "ls", **bot.environment).code == "unauthorized"


def test_child_gets_its_parents_variables_and_class_and_is_its_to_delete(session, bot):
    words = ("child", "--provider", "claude", "--class", "reviewer")
    child = session.call("agent spawn", *words, **bot.identity, LD_PRELOAD="/chosen/by/the/agent")
    assert (child["parent"], child["class"]) == ("bot", "reviewer")
    session.claude.wait_for_launch()
    assert "LD_PRELOAD" not in session.claude.environment
    (given,) = (each.partition("=")[2] for each in session.claude.arguments if "system-prompt" in each)
    assert "You review changes" in Path(given).read_text()
    session.call("agent delete", "child", "--force", **bot.identity)
    assert [each["name"] for each in session.call("agent list")] == ["bot"]


def test_spawn_limit_holds_for_spawns_at_once_and_not_for_a_person(box, request):
    box.configure("[agents]\nmax_spawned = 2")
    bot = request.getfixturevalue("bot")
    spawns = [box.later("agent spawn", f"c{n}", "--provider", "claude", **bot.identity) for n in range(5)]
    assert [each.exception().code for each in spawns if each.exception()] == ["spawn_limit"] * 3
    assert box.call("agent spawn", "mine", "--provider", "claude")["lifecycle"] == "live"


def test_update_comes_only_from_an_agent_and_cannot_flood_the_inbox(session, bot):
    note = ("notify update", "All green", "--title", "Tests")
    assert session.refusal(*note).code == "unauthorized"
    for _ in range(20):
        session.call(*note, **bot.identity)
    assert session.refusal(*note, **bot.identity).code == "rate_limited"
    assert {(each["agent"], each["title"], each["body"]) for each in session.inbox("update")} == {
        ("bot", "Tests", "All green")
    }


def test_child_of_an_agent_asks_even_if_its_cli_never_would(session):
    bot = session.puppet()
    with Puppet(session.home / "pi") as pi:
        (session.bin / "pi").symlink_to(pi.program)
        session.call("agent spawn", "child", "--provider", "pi", **bot.identity)
        pi.wait_for_launch()
        assert "--tauwatch-mode ask" in " ".join(pi.arguments)
