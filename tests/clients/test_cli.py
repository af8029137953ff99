"""The installed command, as a script sees it."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.box import TAUWATCH, is_running
from tests.support.limits import lengthen
from tests.support.puppet import pasted

BAD_INPUT = {
    "": 2,  # no terminal
    "demo": 2,
    "agent lisst": 2,
    "agent show nobody": 3,
    "agent spawn bot --provider shell": 6,
    "agent spawn a/b --provider shell": 2,
    f"agent spawn {'x' * 65} --provider shell": 2,
    "agent spawn new --provider claude": 3,
    "agent spawn new --provider nonesuch": 3,
    "agent spawn new --provider command -- nonesuch": 3,
    "agent spawn new --provider command": 2,
    "agent spawn new --provider shell --cwd missing": 2,
    "agent spawn new --provider shell --env NOVALUE": 2,
    "agent rename bot é": 2,
    "agent set bot colour=red": 2,
    "agent wait bot --until busy --timeout 10ms": 5,
    "agent wait bot --until busy --timeout soon": 2,
    "agent delete bot": 6,
    "send bot": 2,
    "send bot,nobody hi": 3,
    "send bot --file missing": 3,
    "send bot --file big": 2,
    "send bot --file latin": 2,
    "message show m.0": 3,
    "-s other agent list": 4,
    "-s ../x agent list": 2,
    "session kill other": 4,
}


def test_bad_input_gets_a_sentence_and_its_exit_code_and_changes_nothing(session):
    session.puppet()
    (session.project / "big").write_text("x" * (2**20 + 1))
    (session.project / "latin").write_text("café", "latin-1")
    results = {line: session.run("--json", *line.split()) for line in BAD_INPUT}
    assert {line: done.returncode for line, done in results.items()} == BAD_INPUT
    for done in results.values():
        error = json.loads(done.stderr)["error"]
        assert (set(error), error["message"][-1], done.stdout) == ({"code", "message", "hint"}, ".", "")
    assert (len(session.call("agent list")), session.call("message list")) == (1, [])
    plain = session.run("agent", "show", "nobody").stderr
    assert plain == "tauwatch: There is no agent 'nobody'. See `tauwatch agent list`.\n"


def test_simultaneous_starts_give_one_session(box):
    lengthen(box, "clients.sessions._PROBE_TIMEOUT")
    with ThreadPoolExecutor() as pool:
        pids = set(
            pool.map(lambda _: json.loads(box.run("session", "start", "--json").stdout)["pid"], range(4))
        )
    (pid,) = pids
    listed = json.loads(box.run("session", "list", "--json").stdout)
    assert listed == [{"session_id": "main", "project_root": str(box.project), "pid": pid}]
    assert box.run("session", "list", "--dir", "..").stdout == ""


def test_spawn_starts_the_session_and_kill_ends_it_with_its_agents(box):
    agent = json.loads(box.run("agent", "spawn", "sh", "--json", "--provider", "shell").stdout)
    killed = json.loads(box.run("session", "kill", "main", "--json").stdout)
    assert not is_running(agent["pid"])
    assert not is_running(killed["pid"])
    row = box.start().run("agent", "list", "main").stdout
    assert row == f"{agent['id']}\tsh\tpaused\tunavailable\tunreported\tactive\tshell\t-\t-\t-\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_text_comes_from_a_file_as_people_save_it_or_from_stdin(session, encoding):
    first, second = session.puppet("a"), session.puppet("b")
    data = "café\r\n\r\nau lait\r\n".encode(encoding)
    (session.project / "task.md").write_bytes(data)
    session.run("send", "a", "--file", "task.md")
    session.run("send", "@b", "--stdin", stdin=data)
    for puppet in (first, second):
        puppet.wait_for(pasted("café\n\nau lait"))


def test_input_passes_every_byte(session):
    bot = session.puppet()
    session.run("agent", "input", "bot", stdin=bytes(range(256)))
    bot.wait_for(bytes(range(256)))


def test_closed_output_pipe_is_success(session):
    session.shell("sh")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [TAUWATCH, "agent", "list"], stdout=writing, stderr=subprocess.PIPE, env=session.environment
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_state_directory_may_be_deeper_than_a_socket_address(box):
    box.environment["TAUWATCH_HOME"] = str(box.home / ("deep" * 40))
    assert box.run("agent", "spawn", "sh", "--provider", "shell").returncode == 0
    assert box.run("agent", "wait", "sh", "--until", "ready").returncode == 0


@pytest.mark.parametrize("client", ["cli", "attach"])
def test_clients_import_nothing_heavy(client):
    code = f"import sys, tauwatch.__main__, tauwatch.clients.{client}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"textual", "rich", "asyncio", "pyte", "tauwatch.runtime"}
    assert client == "cli" or "msgspec" not in loaded


def test_typos_get_suggestions_and_help_has_an_example(session):
    session.shell("review")
    for line, hint in {
        "agent lisst": "`agent list`",
        "agnet list": "`agent list`",
        "spawn api": "`agent spawn`",
        "version": "`tauwatch --version`",
        "sned review hi": "`send`",
        "send review hi --wiat answered": "`--wait`",
        "send review hi --wait anwsered": "`answered`",
        "agent show reveiw": "`review`",
    }.items():
        assert f"Did you mean {hint}?" in session.run(*line.split()).stderr
    assert "example:\n  tauwatch agent spawn api" in session.run("help", "agent", "spawn").stdout
    assert "schedule run-now" in session.run("schedule").stderr
    assert len(session.run("--help").stdout.splitlines()) < 80


def test_terminal_gets_a_table_and_progress_that_is_wiped(session):
    bot = session.puppet()
    session.call("status", "working", "[red]limits", **bot.identity)
    script = f"{TAUWATCH} agent wait bot --until busy >/dev/null; {TAUWATCH} agent list; cat"
    terminal = session.terminal("sh", "-c", script)
    terminal.until(lambda: re.search(r"agent wait \d+\.\ds", terminal.text))
    bot.report("working")
    terminal.wait_for("[red]limits")
    assert terminal.rows[0].split() == ["ID", "NAME", "INPUT", "WORK", "PROVIDER", "TITLE"]
    assert terminal.rows[0].index("NAME") == terminal.rows[1].index("bot")


@pytest.mark.parametrize("columns", [80, 45])
def test_narrow_terminal_gets_ids_and_names_whole(session, columns):
    agent = session.shell("rate-limit-the-login")
    terminal = session.terminal("sh", "-c", f"{TAUWATCH} agent list; cat", size=(columns, 20))
    terminal.wait_for(agent["id"], agent["name"], "ready", "shell")
    assert ("NAME" in terminal.rows[0]) == (columns == 80)


def test_values_are_offered_for_completion(session):
    for line, word in {
        "-s ": "main",
        "agent spawn x --provider cod": "codex",
        "config set look.theme l": "light",
    }.items():
        assert session.run("--complete", *line.split(" ")).stdout == f"{word}\n"


def test_command_from_a_deleted_directory_is_refused_where_the_directory_matters(session):
    session.shell("sh")

    def run(line):
        script = f"/bin/mkdir gone && cd gone && /bin/rmdir ../gone && {TAUWATCH} {line}"
        options = {"cwd": session.project, "env": session.environment, "capture_output": True, "text": True}
        return subprocess.run(["/bin/sh", "-c", script], **options)

    for line in (
        "agent spawn new --provider shell",
        "agent spawn new --provider shell --cwd ../../..",
        "git status",
        "file list",
        "send sh --file etc/passwd",
        "journal backup",
        "-s other session start",
    ):
        done = run(line)
        assert (done.returncode, "directory has been deleted" in done.stderr) == (2, True), (
            line,
            done.stderr,
        )
    for line in ("agent list", f"agent spawn new --provider shell --cwd {session.project}"):
        assert run(line).returncode == 0


def test_sequence_in_a_file_is_text_on_a_terminal_and_whole_in_a_pipe(session):
    text = "before \x1b]52;c;aGk=\x07 after\n"
    session.library_file("library/prompts/odd.md", text)
    words = ("library", "read", "prompts/odd")
    assert session.run(*words).stdout == text
    session.terminal(TAUWATCH, *words).wait_for("before ␛]52;c;aGk=␇ after")
