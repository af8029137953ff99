import os
import signal

import psutil
import pytest

from tests.support.box import is_running
from tests.support.puppet import Puppet, request_in
from tests.support.waiting import until

GATE = {"kind": "approval", "prompt": "Ship?"}
ME = psutil.Process().username()


def states(run):
    return {path: step["state"] for path, step in run["steps"].items()}


def outputs(run):
    return {path: step["output"] for path, step in run["steps"].items()}


def pid_in(path):
    return int(until(lambda: path.exists() and path.read_text()))


def kill_holder(pid):
    holder = psutil.Process(pid).parent()
    holder.kill()
    until(lambda: not is_running(holder.pid))


def test_values_reach_a_shell_as_data_and_an_approval_as_text(session):
    title = 'a  b\'; touch hacked; "$(touch hacked)" {{ inputs.title }} *'
    steps = {
        "test": {"run": "printf %s {{ inputs.title }}"},
        "gate": {"kind": "approval", "needs": ["test"], "prompt": "Ship {{ steps.test.output }}?"},
        "after": {"needs": ["gate"], "run": "pwd; echo '{{ steps.test.output }}'"},
    }
    run_id = session.automate(steps, "--input", f"title={title}", inputs={"title": "untitled"})
    waiting = session.wait_for_automation(run_id, "awaiting_approval")
    assert states(waiting) == {"test": "completed", "gate": "awaiting_approval", "after": "pending"}
    assert session.inbox("approval")[0]["body"].startswith(f"Ship {title}?")
    session.blueprint("flow", {"other": {"run": "false"}})
    session.call("automation approve", run_id)
    done = session.report("automation", "show", run_id, "--wait")
    assert outputs(done) == {"test": title, "gate": "approved", "after": f"{session.project}\n{title}"}
    assert os.listdir(session.project) == [] and session.inbox() == []
    assert "after\tcompleted" in session.run("automation", "show", run_id).stdout
    assert all(each["ok"] for each in session.report("journal", "check"))


def test_independent_steps_run_at_once(session):
    os.mkfifo(session.project / "pipe")
    run_id = session.automate({"read": {"run": "cat pipe"}, "write": {"run": "echo met >pipe"}})
    assert outputs(session.wait_for_automation(run_id, "completed"))["read"] == "met"


def test_branch_that_is_not_taken_is_skipped_as_far_as_the_join(session):
    steps = {
        "join": {"needs": ["fine2", "fix"], "run": "echo {{ steps.fix.output }}{{ steps.fine.output }}"},
        "test": {"run": "echo 2 failed; exit 1", "allow_failure": True},
        "fine": {"needs": ["test"], "when": "{{ steps.test.state }} == completed", "run": "echo fine"},
        "fine2": {"needs": ["fine"], "run": "false"},
        "fix": {"needs": ["test"], "when": "{{ steps.test.output }} contains failed", "run": "echo fixed"},
    }
    done = session.wait_for_automation(session.automate(steps), "completed")
    assert list(states(done).values()) == ["failed", "skipped", "skipped", "completed", "completed"]
    assert outputs(done)["join"] == "fixed" and session.inbox() == []


def test_failure_goes_to_the_inbox_and_a_resume_repeats_only_what_failed(session):
    steps = {
        "first": {"run": "echo first >>log"},
        "flaky": {"needs": ["first"], "run": "echo flaky >>log; cat mended", "retries": 1},
        "last": {"needs": ["flaky"], "run": "echo last >>log"},
    }
    failure = session.refusal("automation show", run_id := session.automate(steps), "--wait")
    assert failure.exit_code == 1 and states(failure.result)["last"] == "pending"
    (item,) = session.inbox("problem")
    assert "flaky: It exited with status 1" in item["title"] and "No such file" in item["body"]
    (session.project / "mended").touch()
    session.call("inbox resolve", item["id"], "resume")
    assert session.wait_for_automation(run_id, "completed")["steps"]["flaky"]["attempts"] == 3
    assert (session.project / "log").read_text().split() == ["first", "flaky", "flaky", "flaky", "last"]
    assert {session.refusal(f"automation {verb}", run_id).code for verb in ("resume", "cancel")} == {
        "conflict"
    }


def test_output_is_capped_and_what_is_left_running_holds_nothing_up(session):
    steps = {
        "flood": {"run": r"printf '\377\0'; yes é | head -c 5000000"},
        "reuse": {"needs": ["flood"], "run": "printf %s {{ steps.flood.output }}"},
        "daemon": {"run": "{ cat go; echo more; touch alive; } & echo started"},
    }
    os.mkfifo(session.project / "go")
    done = session.wait_for_automation(session.automate(steps), "completed")
    (session.project / "go").write_text("")
    until((session.project / "alive").exists)
    flood = done["steps"]["flood"]
    assert flood["truncated"] and 65530 < len(flood["output"].encode()) <= 65536
    assert outputs(done)["reuse"] == flood["output"].rstrip("\n")


def test_timeout_ends_the_processes_and_the_approvals_inside_a_step(session):
    inner = {"slow": {"run": "setsid sleep 1000 & echo $! >pid; wait"}, "gate": GATE}
    run_id = session.automate({"all": {"kind": "loop", "max": 1, "timeout": "5s", "steps": inner}})
    failed = session.wait_for_automation(run_id, "failed")
    assert "timed out" in failed["error"] and not is_running(pid_in(session.project / "pid"))
    assert list(states(failed).values()) == ["failed", "cancelled", "cancelled"] and not session.inbox(
        "approval"
    )


@pytest.mark.parametrize("way", ["command", "inbox", "dismiss"])
def test_only_the_first_decision_counts_and_both_places_agree(session, way):
    run_id = session.automate({"gate": GATE, "push": {"needs": ["gate"], "run": "touch pushed"}})
    session.wait_for_automation(run_id, "awaiting_approval")
    (item,) = session.inbox()
    assert session.refusal("automation approve", run_id, **session.puppet().identity).code == "unauthorized"
    ways = {
        "command": ("automation approve", run_id, "--reject"),
        "inbox": ("inbox resolve", item["id"], "reject"),
        "dismiss": ("inbox dismiss", item["id"]),
    }
    session.call(*ways[way])
    assert session.refusal("inbox resolve", item["id"], "approve").code == "conflict"
    assert f"rejected by {ME}" in session.refusal("automation approve", run_id).hint
    assert session.wait_for_automation(run_id, "failed")["steps"]["gate"]["decided_by"] == ME
    assert session.inbox() == [] and os.listdir(session.project) == []
    session.call("automation resume", run_id)
    session.call("inbox resolve", until(session.inbox)[0]["id"], "approve")
    session.wait_for_automation(run_id, "completed")


def test_several_approvals_are_told_apart_and_one_can_time_out(session):
    run_id = session.automate({"a": GATE, "b": GATE, "c": GATE | {"timeout": "100ms"}})
    until(lambda: session.inbox("problem"))
    assert (
        len(session.inbox("approval")) == 2 and session.refusal("automation approve", run_id).exit_code == 2
    )
    assert states(session.call("automation approve", run_id, "--step", "b")) == {
        "a": "awaiting_approval",
        "b": "completed",
        "c": "failed",
    }


def test_loop_ends_on_its_condition_or_fails_at_its_bound(session):
    body = {"grow": {"run": "echo {{ previous.grow.output }}{{ loop.round }}"}}
    loop = {"kind": "loop", "max": 2, "until": "{{ steps.grow.output }} == 123", "steps": body}
    run_id = session.automate(
        {"more": loop, "tell": {"kind": "notify", "needs": ["more"], "text": "got {{ steps.more.output }}"}}
    )
    assert "did not hold after round 2" in session.wait_for_automation(run_id, "failed")["error"]
    done = session.call("automation resume", run_id, "--wait")
    assert list(done["steps"]) == ["more", "more/1/grow", "more/2/grow", "more/3/grow", "tell"]
    assert [item["title"] for item in session.inbox()] == ["flow: got 123"]


def test_state_passes_between_runs_and_a_call_takes_inputs(session):
    add = {"sum": {"run": "n={{ inputs.n }}; echo $((n + 1))"}}
    session.blueprint("add", add, inputs={"n": {"required": True}})
    steps = {
        "old": {"kind": "state", "key": "count", "default": "0"},
        "new": {
            "kind": "automation",
            "needs": ["old"],
            "blueprint": "add",
            "inputs": {"n": "{{ steps.old.output }}"},
        },
        "keep": {"kind": "state", "needs": ["new"], "key": "count", "value": "{{ steps.new.output }}"},
    }
    session.wait_for_automation(session.automate(steps), "completed")
    done = session.restart().call("automation run", "flow", "--wait")
    assert outputs(done) == {"old": "1", "new": "2", "new/sum": "2", "keep": "2"}
    session.call("journal prune", "--before", "2100-01-01", "--yes")
    assert (
        session.call("automation runs")
        == []
        == session.query("SELECT 1 FROM steps UNION SELECT 1 FROM plans")
    )
    assert outputs(session.call("automation run", "flow", "--wait"))["keep"] == "3"


def answer(session, bot, number, text, *options):
    prompt = bot.prompt(number)
    bot.report("working")
    session.call("reply", request_in(prompt), text, *options, **bot.identity)
    bot.report("idle")
    return prompt


def test_task_ends_on_a_reply_and_a_decision_on_one_of_its_choices(session):
    bot = session.puppet()
    ask = {"agent": "bot", "retries": 1}
    steps = {
        "work": {"kind": "task", "prompt": "/fix it", **ask},
        "judge": {
            "kind": "decision",
            "needs": ["work"],
            "prompt": "{{ steps.work.output }}?",
            "choices": ["Yes", "no"],
            **ask,
        },
    }
    run_id = session.automate(steps)
    assert answer(session, bot, 1, "no access", "--status", "blocked").startswith(
        "[from automation flow] /fix it"
    )
    answer(session, bot, 2, "fixed")
    assert 'fixed?\n\nYour answer must be exactly one of: "Yes", "no"' in answer(session, bot, 3, "maybe")
    answer(session, bot, 4, "**yes.**")
    assert outputs(session.wait_for_automation(run_id, "completed")) == {"work": "fixed", "judge": "Yes"}
    assert session.inbox() == [] and session.agent("bot")["lifecycle"] == "live"


def test_task_can_be_done_by_a_profile(session):
    session.profile("shout", "tr a-z A-Z >output/a && tauwatch run finish")
    session.profile("broken", "exit 3")
    steps = {name: {"kind": "task", "profile": name, "prompt": "hello"} for name in ("shout", "broken")}
    failed = session.wait_for_automation(session.automate(steps), "failed")
    assert outputs(failed)["shout"] == "HELLO" and "status 3" in failed["error"] and len(session.inbox()) == 1


def test_cancel_stops_processes_and_withdraws_messages_and_approvals(session):
    bot = session.puppet(ready=False)
    session.profile("slow", f"echo $$ >{session.project}/run; sleep 1000")
    steps = {
        "shell": {"run": "setsid sleep 1000 & echo $! >pid; wait"},
        "ask": {"kind": "task", "agent": "bot", "prompt": "never"},
        "run": {"kind": "task", "profile": "slow", "prompt": "go"},
        "gate": GATE,
        "later": {"needs": ["shell"], "run": "touch later"},
    }
    run_id = session.automate(steps)
    pids = [pid_in(session.project / name) for name in ("pid", "run")]
    until(lambda: session.call("message list"))
    assert set(states(session.call("automation cancel", run_id)).values()) == {"cancelled"}
    assert not any(map(is_running, pids)) and session.inbox() == []
    bot.report("idle")
    session.send("bot", "next")
    assert bot.prompt(1) == "next" and session.call("message list")[0]["delivery_state"] == "cancelled"
    assert session.query("SELECT record ->> 'environment' FROM secrets WHERE id = ?", run_id) == [("{}",)]


def test_shell_steps_outlive_a_restart_and_a_crash_with_their_output_and_status(session):
    def held(name, ending):
        os.mkfifo(session.project / name)
        return {"run": f"echo $$ >>{name}.pid; echo before; cat {name}; {ending}", "allow_failure": True}

    steps = {"ends": held("ends", "echo why >&2; exit 7"), "lasts": held("lasts", "echo after")}
    run_id = session.automate(steps)
    ends, lasts = (pid_in(session.project / f"{name}.pid") for name in steps)
    session.restart().stop(signal.SIGKILL)
    (session.project / "ends").write_text("alone")
    until(lambda: not is_running(ends))
    session.start()
    (session.project / "lasts").write_text("")
    done = session.wait_for_automation(run_id, "completed")
    assert outputs(done) == {"ends": "before\nalone", "lasts": "before\nafter"}
    assert done["steps"]["ends"]["error"] == "It exited with status 7.\nwhy"
    assert pid_in(session.project / "lasts.pid") == lasts and session.inbox() == []
    until(lambda: not os.listdir(session.session_directory / "steps"))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_step_whose_outcome_is_unknown_fails_until_it_is_resumed(session, number):
    bot = session.puppet(ready=False)
    steps = {
        "done": {"run": "echo done >>log"},
        "cut": {
            "needs": ["done"],
            "run": "echo cut >>log; cat pid || { echo $$ >pid; sleep 1000; }",
            "retries": 3,
            "allow_failure": True,
        },
        "gate": GATE,
        "ask": {"kind": "task", "agent": "bot", "prompt": "once"},
    }
    run_id = session.automate(steps)
    pid, (item,) = pid_in(session.project / "pid"), session.inbox("approval")
    until(lambda: session.call("message list"))
    session.stop(number)
    if number == signal.SIGKILL:
        kill_holder(pid)
    assert "outcome is unknown" in until(lambda: session.start().inbox("problem"))[0]["body"]
    assert not is_running(pid) and session.inbox("approval") == [item]
    session.call("automation approve", run_id)
    if number == signal.SIGTERM:
        session.call("agent resume", "bot")
        bot.wait_for_launch()
    bot.report("idle")
    answer(session, bot, 1, "here")
    session.wait_for_automation(run_id, "failed")
    assert outputs(session.call("automation resume", run_id, "--wait"))["ask"] == "here"
    assert (session.project / "log").read_text().split() == ["done", "cut", "cut"]
    assert len(session.call("message list")) == 1


def test_unknown_outcome_inside_a_call_is_reported_at_once_and_no_timeout_gets_it_retried(session):
    session.blueprint("child", {"cut": {"run": "echo $$ >>pid; sleep 1000"}, "gate": GATE})
    call = {"kind": "automation", "blueprint": "child", "timeout": "6s", "retries": 1, "allow_failure": True}
    run_id = session.automate({"call": call})
    pid = pid_in(session.project / "pid")
    session.stop(signal.SIGKILL)
    kill_holder(pid)
    assert "call/cut" in until(lambda: session.start().inbox("problem"))[0]["title"]
    session.wait_for_automation(run_id, "failed")
    assert pid_in(session.project / "pid") == pid


def test_failure_inside_a_call_is_reported_while_an_approval_beside_it_waits(session):
    session.blueprint("child", {"bad": {"run": "false"}, "gate": GATE})
    run_id = session.automate({"call": {"kind": "automation", "blueprint": "child"}})
    assert "call/bad" in until(lambda: session.inbox("problem"))[0]["title"]
    session.call("automation approve", run_id)
    session.wait_for_automation(run_id, "failed")
    session.call("journal prune", "--before", "2100-01-01", "--yes")
    assert session.inbox()[0]["choices"] == ["resume"] and session.call("automation runs")


def test_agent_that_a_run_started_is_paused_when_it_is_rejected(session):
    with Puppet(session.home / "own") as bot:
        (session.bin / "claude").symlink_to(bot.program)
        task = {"kind": "task", "class": "coder", "provider": "claude", "prompt": "work"}
        run_id = session.automate({"work": task, "gate": GATE | {"needs": ["work"]}})
        (request,) = until(lambda: session.call("request list"))
        session.call("reply", request["request_id"], "done")
        session.wait_for_automation(run_id, "awaiting_approval")
        session.call("automation approve", run_id, "--reject")
        session.wait(request["agent"], "paused")


def test_runs_that_fail_alike_are_one_item_from_which_each_is_resumed(session):
    runs = []
    for _ in range(4):
        runs.append(session.automate({"check": {"run": "cat mended"}}))
        session.wait_for_automation(runs[-1], "failed")
    (item,) = session.inbox()
    assert (item["count"], item["title"].startswith("4 times: flow failed: check")) == (4, True)
    assert all(run_id in item["body"] for run_id in runs)
    session.call("automation cancel", runs.pop(1))
    session.call("journal prune", "--before", "2999-01-01", "--yes")
    session.restart()
    (session.project / "mended").touch()
    while runs:
        (item,) = session.inbox()
        assert (item["count"], item["evidence_id"]) == (len(runs), runs[-1])
        session.call("inbox resolve", item["id"], "resume")
        session.wait_for_automation(runs.pop(), "completed")
    assert session.inbox() == []

    for status in (1, 2):
        session.wait_for_automation(session.automate({"check": {"run": f"exit {status}"}}), "failed")
    assert [item["count"] for item in session.inbox()] == [1, 1]
