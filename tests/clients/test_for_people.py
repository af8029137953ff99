"""What the command line prints on a terminal, and that a pipe gets none of it."""

import json
import re
import types
import typing

import pytest

from tauwatch.formatting import sentences
from tauwatch.formatting.tool_calls import in_words, request_first
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Place
from tauwatch.protocol.overview import EVERYDAY, TOPICS
from tests.support.box import TAUWATCH
from tests.support.transcript import Transcript, response, tool_result, tool_use
from tests.support.waiting import until


def printed(session, *words, columns=120):
    terminal = session.terminal(
        "sh", "-c", '"$@"; echo "exit $?"; cat', "-", TAUWATCH, *words, size=(columns, 40)
    )
    terminal.until(lambda: re.search(r"^exit \d", terminal.text, re.M))
    return terminal.text.rstrip().split("\n")[:-1]


def test_action_prints_a_line_and_a_pipe_gets_the_record(session):
    for name in ("amy", "bob"):
        session.shell(name)
    assert printed(session, "agent", "pause", "amy", "bob") == ["Paused @amy.", "Paused @bob."]
    (line,) = printed(session, "send", "amy", "true")
    assert re.fullmatch(r"@amy waiting: the agent is not running \(m\.\w+\)", line)
    assert re.search(r"^lifecycle +paused$", session.run("agent", "pause", "amy").stdout, re.M)
    assert session.report("agent", "resume", "amy")["name"] == "amy"


def test_answer_that_was_waited_for_is_printed_whole(session, tasks):
    tasks.start("bot")
    said = printed(session, "send", "bot", "[[seq 2]]", "--wait", "answered")
    assert said[0].startswith("@bot ✓ answered") and said[1:] == ["1", "2"]
    heading, row = printed(session, "message", "list")
    assert heading.split() == ["ID", "TO", "STATE", "TEXT", "ANSWER"] and row.endswith("[[seq 2]]  1 2")


def kinds_in(returns):
    if isinstance(returns, types.UnionType | types.GenericAlias):
        return {kind for each in typing.get_args(returns) for kind in kinds_in(each)}
    return {returns} - {None}


def test_every_action_has_its_own_words():
    actions = {words: each for words, each in TABLE.items() if not each.only_looks}
    assert sentences._TEMPLATES.keys() <= actions.keys()
    for words, command in actions.items():
        for kind in kinds_in(command.returns):
            if template := sentences._TEMPLATES.get(words):
                assert set(re.findall(r"\{r\.(\w+)", template)) <= set(kind.__struct_fields__), words
            else:
                assert kind in vars(sentences).values(), words


def test_several_names_are_all_checked_first_and_one_refusal_stops_no_other(session):
    for name in ("amy", "bob", "cat"):
        session.shell(name)
    assert session.refusal("agent pause", "amy", "bbo").code == "not_found"
    assert session.agent("amy")["lifecycle"] == "live"
    assert [each["name"] for each in session.call("agent pause", "amy", "@amy", "cat")] == ["amy", "cat"]
    failure = session.refusal("agent delete", "amy", "bob", "cat")
    assert (failure.code, [each["name"] for each in failure.result]) == ("conflict", ["amy", "cat"])
    assert session.refusal("agent resume", "bob", "bob", "--all").code == "bad_usage"


def test_agent_cannot_stop_others_by_naming_several(session):
    bot = session.puppet()
    session.shell("sh")
    assert session.refusal("agent pause", "sh", "bot", **bot.identity).code == "unauthorized"
    assert {each["lifecycle"] for each in session.call("agent list")} == {"live"}


def test_ls_status_stats_and_timeline_are_for_reading(session, claude):
    steps = (
        lambda: response(tool_use("c", "make test"), tokens=(500_000, 0, 0, 0)),
        lambda: tool_result("c", ""),
    )
    Transcript(session, claude).turn("Fix the login, " + "and more " * 30, *steps)
    until(lambda: session.agent("bot")["usage"]["tokens"] == 501_100)
    heading, row = printed(session, "ls")
    assert heading.split()[:4] == ["AGENT", "STATE", "CLI", "TASK"] and row.endswith("$0.50")
    (_, row) = printed(session, "ls", columns=45)
    assert row.startswith("bot    finished  Fix the login")
    assert printed(session, "status") == ["main: 1 agent · Inbox 1 · $0.50"]
    assert printed(session, "session", "stats")[1].split()[:5] == ["bot", "claude", "1", "1", "502k"]
    assert session.run("session", "stats").stdout.startswith("schema_version: 1")
    assert printed(session, "session", "stats", "--format", "toon")[0] == "schema_version: 1"
    assert "{" not in "".join(printed(session, "agent", "timeline", "bot", columns=200))
    assert session.run("ls").stdout.startswith("bot\tfinished\tclaude\tshop\t")


def test_help_leads_with_ten_commands_and_leaves_none_out(box):
    lines = box.run("--help").stdout.split("everyday:\n")[1].split("\n\n")[0].split("\n")
    assert len([line for line in lines if line[2] != " "]) == 10
    grouped = {word for words in TOPICS.values() for word in words} | set(EVERYDAY)
    assert {words.split()[0] for words, each in TABLE.items() if each.place is not Place.SCREEN} <= grouped


def test_git_diff_of_an_agents_name_says_what_to_use(session, repo):
    repo.commit({"docs/a": "1\n"})
    for name in ("api", "docs"):
        session.shell(name)
    assert "--agent api" in session.refusal("git diff", "api").hint
    assert session.call("git diff", "docs") == []
    repo.git("rm", "-rq", "docs")
    assert session.call("git diff", "docs", "--staged")[0]["path"] == "docs/a"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"description": "Test", "command": "make test", "timeout": None}, "make test\ndescription: Test"),
        ({"command": ["sh", "-c", "a b"]}, "sh -c 'a b'"),
        ({"todos": [{"id": 1, "done": True}]}, "todos: id: 1, done: true"),
        ([1, 2], "[1, 2]"),
    ],
)
def test_tool_call_in_words(given, words):
    assert in_words(json.dumps(given)) == words


def test_request_leads_with_what_it_would_do():
    titles = ("needs approval for Bash: rm -rf a: b", "needs approval for Edit: a.py", "Ship it?")
    assert list(map(request_first, titles)) == ["rm -rf a: b", "a.py (Edit)", "Ship it?"]
