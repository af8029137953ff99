"""`session restart`, `session kill`, a reboot and a dead keeper."""

import json
import os
import signal

import psutil
import pytest

from tauwatch.protocol import framing
from tests.support.box import approval, is_running
from tests.support.processes import end
from tests.support.puppet import pasted, request_in
from tests.support.waiting import until

pytestmark = pytest.mark.faults


def keeper_of(agent):
    return psutil.Process(agent["pid"]).parent()


def test_commands_that_wait_carry_on_across_a_restart(session):
    first, second = session.puppet("first"), session.puppet("second")
    pids = [agent["pid"] for agent in session.call("agent list")]
    name, *words = approval()
    waiting = [
        session.run_later("--json", "send", "first", "go", "--wait", "answered"),
        session.run_later("--json", "ask", "second", "why?"),
        session.run_later("--json", *name.split(), *words, "--wait", **first.identity),
    ]
    request_id = request_in(second.prompt(1))
    first.prompt(1)
    for puppet in (first, second):
        puppet.report("working")
    ((item),) = until(session.inbox)
    session.restart()
    first.report("done", "went")
    session.call("reply", request_id, "because")
    session.call("inbox resolve", item["id"], "ship")
    (sent,), (asked,), decided = (json.loads(each.result().stdout) for each in waiting)
    assert (sent["answer"], asked["reply"], decided["choice"]) == ("went", "because", "ship")
    assert (len(session.call("message list")), [agent["pid"] for agent in session.call("agent list")]) == (
        2,
        pids,
    )


def test_reply_that_comes_before_its_asker_is_back_reaches_it_once(session):
    asker, other = session.puppet("asker"), session.puppet("other")
    asker.report("working")
    session.wait("asker", "busy")
    session.later("ask", "other", "why?", key="the same", **asker.identity)
    request_id = request_in(other.prompt(1))
    session.restart().call("reply", request_id, "because")
    (request,) = session.call("ask", "other", "why?", key="the same", **asker.identity)
    notices = session.call("message list", "--agent", "asker")
    assert (request["reply"], [each["delivery_state"] for each in notices]) == ("because", ["cancelled"])


def test_commands_that_meet_restarts_all_run_once(session):
    session.puppet(ready=False)
    restarts = [session.run_later("session", "restart") for _ in range(3)]
    count = 0
    while not all(each.done() for each in restarts):
        assert session.run("send", "bot", f"m{(count := count + 1)}").returncode == 0
    assert [each.result().returncode for each in restarts] == [0, 0, 0]
    assert [each["text"] for each in session.call("message list")] == [f"m{n + 1}" for n in range(count)]


def test_restart_starts_a_session_that_is_not_running_and_is_not_for_agents(box):
    bot = box.restart().puppet()
    assert box.run("session", "restart", **bot.identity).returncode == 6
    assert is_running(box.pid)


def test_client_of_another_version_is_told_what_to_do_and_can_do_it(session):
    def exchange(kind, **body):
        with session.connect() as connection:
            greeting = {"version": framing.VERSION + 1, "cwd": "/", "environment": {}}
            connection.sendall(framing.json_frame(kind, greeting | body))
            return json.loads(connection.makefile("rb").read()[5:])

    error = exchange(framing.REQUEST, command={"command": "agent list"})["error"]
    assert (error["code"], "session restart" in error["hint"]) == ("version_mismatch", True)
    assert exchange(framing.REQUEST, command={"command": "session start"})["result"]["pid"] == session.pid
    assert exchange(framing.HAND_OVER)["result"]["pid"] == session.pid
    until(lambda: not is_running(session.pid))


@pytest.mark.parametrize("ending", ["session kill", "reboot"])
def test_agents_come_back_paused_and_resume_singly_or_together(session, ending):
    puppets = [session.puppet(name, ready=False) for name in "abc"]
    session.send("b", "kept")
    if ending == "reboot":
        agents = session.call("agent list")
        keeper = keeper_of(agents[0])
        end([psutil.Process(session.pid), keeper, *keeper.children(recursive=True)])
        until(
            lambda: not any(map(is_running, [session.pid, keeper.pid, *(agent["pid"] for agent in agents)]))
        )
    else:
        session.run("session", "kill", "main")
    assert {agent["lifecycle"] for agent in session.start().call("agent list")} == {"paused"}
    assert ["@a, @b, @c" in item["body"] for item in session.inbox()] == [True] * (ending == "reboot")

    session.call("agent resume", "a")
    session.call("agent set", "c", f"cwd={(gone := session.home / 'tmp')}")
    gone.rmdir()
    done = session.run("agent", "resume", "--all")
    assert (done.returncode, done.stdout.split("\t")[1:3], "@c" in done.stderr) == (1, ["b", "live"], True)
    puppets[1].wait_for_launch()
    puppets[1].report("idle")
    puppets[1].wait_for(pasted("kept"))
    assert session.inbox() == []


def test_dead_keeper_is_reported_and_no_restart_ends_its_agents(session):
    bot = session.puppet()
    keeper_of(session.agent("bot")).kill()
    assert ["@bot still run" in item["body"] for item in until(session.inbox)] == [True]
    session.send("bot", "still there?")
    bot.wait_for(pasted("still there?"))
    done = session.run("session", "restart")
    assert (done.returncode, "would end @bot" in done.stderr) == (6, True)

    session.call("agent pause", "bot")
    pid = session.call("agent resume", "bot")["pid"]
    assert session.restart().agent("bot")["pid"] == pid
    assert not any("keeper" in item["title"] for item in session.inbox())


def test_agent_that_outlives_keeper_and_session_is_reported_and_not_run_twice(session):
    agent = session.call(
        "agent spawn",
        "bot",
        "--provider",
        "command",
        "--",
        "sh",
        "-c",
        "trap '' HUP; echo on; exec sleep 300",
    )
    session.wait_for_text("bot", "on")
    (keeper := keeper_of(agent)).kill()
    session.stop(signal.SIGKILL)
    until(lambda: not is_running(keeper.pid))
    assert any(str(agent["pid"]) in item["title"] for item in session.start().inbox())
    session.restart().call("agent resume", "bot")
    assert (is_running(agent["pid"]), session.inbox()) == (False, [])


def test_keeper_that_does_not_answer_is_not_taken_for_dead(session):
    session.puppet()
    keeper = keeper_of(agent := session.agent("bot"))
    session.stop(signal.SIGKILL)
    os.kill(keeper.pid, signal.SIGSTOP)
    done = session.run("session", "start")
    os.kill(keeper.pid, signal.SIGCONT)
    assert (done.returncode, "keeper process does not answer" in done.stderr) == (1, True)
    assert session.start().wait("bot", "ready")["pid"] == agent["pid"]
