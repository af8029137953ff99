"""Every command in the table, tried as an agent."""

import json
import shlex

import pytest

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import Place
from tests.support.box import TAUWATCH, approval
from tests.support.waiting import until

# Agents rely on these. One that is added here is a decision about what agents may do.
OPEN_TO_AGENTS = {
    *("agent clear", "agent delete", "agent explain", "agent export chat", "agent list"),
    *("agent mode", "agent move", "agent pause", "agent read", "agent rename"),
    *("agent resume", "agent show", "agent spawn", "agent timeline", "agent trace"),
    *("agent wait", "agent watch", "ask", "automation validate", "class list"),
    *("class show", "completion", "demo", "graph add", "graph list"),
    *("graph remove", "graph rows", "graph talk", "inbox list", "journal check"),
    *("mcp", "message cancel", "message edit", "message list", "message retry"),
    *("message show", "notify approval", "notify result", "notify update", "reply"),
    *("request cancel", "request list", "request show", "run commit", "run diff"),
    *("run events", "run files", "run finish", "run list", "run read"),
    *("run show", "search", "send", "session list", "session start"),
    *("session stats", "status", "team links", "team list", "watchlist list"),
    *("ls", "session status", "agent metrics"),
}
SECRET = "hunter2"


def words_of(command):
    return shlex.split(command.example_call().partition(" > ")[0])


def test_only_the_listed_commands_are_open_to_agents():
    assert {name for name, command in TABLE.items() if command.for_agents} == OPEN_TO_AGENTS


def test_agent_is_refused_every_other_command(session):
    bot = session.puppet("api")
    for name in ("new.md", "review.md", "phone.pub"):
        (session.project / name).write_text("text")
    as_an_agent = {name: value for name, value in bot.environment.items() if name.startswith("TAUWATCH_")}
    outcomes = {}
    for name, command in TABLE.items():
        if command.for_agents or command.place is Place.SCREEN:  # an agent cannot open the UI at all
            continue
        if command.place is Place.SESSION:  # the session refuses it, whatever the client does
            outcomes[name] = session.refusal("", *words_of(command), **bot.identity).code
        else:
            done = session.run("--json", *words_of(command), **as_an_agent)
            outcomes[name] = json.loads(done.stderr)["error"]["code"]
    assert len(outcomes) > 100
    assert outcomes == dict.fromkeys(outcomes, "unauthorized")


@pytest.mark.parametrize("is_deleted", [False, True])
def test_no_command_shows_an_agent_a_persons_shell(session, is_deleted):
    bot = session.puppet()
    session.shell("api")
    sent = session.send("api", f"printf '\\033]9;{SECRET}\\a'; echo {SECRET}", "--wait", "answered")
    session.profile(
        "copy",
        "cat input/* >output/all && tauwatch run commit output/all && tauwatch run finish",
    )
    run_id = session.call("run start", "copy", "--agent", "api", "--wait")["run_id"]
    if is_deleted:
        session.call("agent delete", "api", "--force")
        session.restart()
    as_an_agent = {name: value for name, value in bot.environment.items() if name.startswith("TAUWATCH_")}
    in_the_session = [
        *(
            "agent list",
            "agent show api",
            "agent explain api",
            "agent read api --scrollback",
            "inbox list --all",
        ),
        *("message list", "message list --agent api", f"message show {sent['message_id']}", "request list"),
        *("graph rows api", f"run events {run_id}", f"run read {run_id} output/all"),
    ]
    from_the_journal = [
        *("agent trace api --mode full", "agent timeline api", "agent export chat api", "search echo"),
        *("session stats", "agent trace bot --mode full"),
    ]

    def shown(**environment):
        for line in in_the_session:
            try:
                yield line, json.dumps(session.call("", *line.split(), **environment))
            except Failure as failure:
                yield line, str(failure)
        for line in from_the_journal:
            done = session.run(*line.split(), **environment)
            yield line, done.stdout + done.stderr

    assert len([line for line, text in shown() if SECRET in text]) >= 7
    assert [line for line, text in shown(**as_an_agent) if SECRET in text] == []


def without_its_variables(session, bot, *words, through=""):
    """Has the agent's own process run a command with only what a person's shell has, and gives its status."""
    status = session.home / "status"
    status.unlink(missing_ok=True)
    variables = (f"{name}={value}" for name, value in session.environment.items())
    line = f"{through} env -i {shlex.join([*variables, TAUWATCH, *words])}; echo $? > {status}"
    session.call("agent input", bot, "--", f"{line}\n")
    return int(until(lambda: status.exists() and status.read_text()))


@pytest.mark.parametrize("through", ["", "setsid -w"])
def test_agent_that_drops_its_variables_is_still_that_agent(session, through):
    session.call("agent spawn", "bot", "--provider", "command", "--", "sh")
    session.shell("sh")

    def status(*words):
        return without_its_variables(session, "bot", *words, through=through)

    name, *words = approval()
    assert status(*name.split(), *words) == 0
    (item,) = session.inbox("approval")
    assert item["agent"] == "bot"
    assert status("inbox", "resolve", item["id"], "ship") == 6
    assert status("agent", "read", "sh") == 6
    assert status("agent", "trace", "sh") == 6
    assert status("config", "set", "look.theme", "light") == 6
    assert session.inbox("approval") == [item]


def test_shell_in_a_session_that_an_agent_started_is_a_persons(session):
    session.call("agent spawn", "bot", "--provider", "command", "--", "sh")
    session.call("agent input", "bot", "--", f"{TAUWATCH} -s other session start\n")
    until(lambda: len(session.report("session", "list")) == 2)
    session.report("-s", "other", "agent", "spawn", "sh", "--provider", "shell")
    line = "tauwatch config set look.theme light && tauwatch team create web sh"
    session.report("-s", "other", "send", "sh", line, "--wait", "answered")
    assert [each["name"] for each in session.report("-s", "other", "team", "list")] == ["web"]
