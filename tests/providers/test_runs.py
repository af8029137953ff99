"""Classes, skills and runs on the real agent CLIs."""

import json
import os
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from tauwatch.reports.spending import read_groups
from tests.providers.clis import DRIVERS
from tests.providers.test_usage import TOKENS
from tests.support.model_server import in_turn
from tests.support.waiting import until

pytestmark = pytest.mark.providers
CONFINED = "[workspace]\nconfined = true"


@pytest.mark.needs("a package")
def test_instructions_and_skills_reach_the_model_and_touch_no_file_of_the_users(cli, box, model):
    box.call("class edit", "common", "--instructions", "Mind the aardvark.")
    box.call("class create", "zoo", "--provider", cli.name, "--instructions", "Feed the bison.")
    for name, animal in (("care/wash", "capybara"), ("spare", "dingo")):
        heading = f"name: {name.rpartition('/')[2]}\r\ndescription: Handles a {animal}"
        box.library_file(f"library/skills/{name}/SKILL.md", f"\ufeff---\r\n{heading}\r\n---\r\nGently.\r\n")
    box.call("skill deploy", "care/wash", "class:zoo")
    cli.start("--class", "zoo", "--instructions", "Avoid the emu.")
    cli.ask("hello")
    seen = json.dumps(model.requests[-1].body)
    assert seen.index("the aardvark") < seen.index("the bison") < seen.index("the emu")
    assert "a dingo" not in seen and "a capybara" in seen
    assert not box.inbox("update")
    assert not list(box.project.iterdir()) and "bison" not in (box.home / cli.config).read_text()


def start(box, cli, steps, presentation="background", more=""):
    """Each step is a directive of the mock model."""
    text = f'provider = "{cli.name}"\npresentation = "{presentation}"\ninstructions = "Count the yaks."'
    box.library_file("profiles/job.toml", f"{text}\n{more}")
    return box.call("run start", "job", "--prompt", in_turn(steps) if steps[1:] else steps[0])


def outcome(box, run, choice="allow"):
    def answer_and_look():
        for item in box.inbox("action_needed"):
            asked.append(box.call("inbox resolve", item["id"], choice))
        return (now := box.call("run show", run["run_id"]))["state"] != "running" and now

    asked = []
    return until(answer_and_look, lambda: box.call("run events", run["run_id"])), asked


def check_tokens(box, model):
    """The session's figures are those that the mock reported, and all belong to runs."""
    until(lambda: not box.query("SELECT 1 FROM runs WHERE is_open"))
    reported = [sum(counts) for counts in zip(*(each.usage for each in model.requests), strict=True)]
    stats = box.report("session", "stats")
    assert [stats["totals"][name] for name in TOKENS] == reported
    assert sum(each["model_calls"] for each in stats["runs"]) == len(model.requests)
    assert sum(each["usage"]["tokens"] for each in box.call("run list")) == sum(reported)
    assert {each["reason"] for each in stats["missing_data"]} <= {"unknown_price"}


@pytest.mark.needs("a package")
def test_one_run_updates_persist_and_the_next_reads_it_though_confined(cli, box, model):
    first = start(box, cli, [cli.write_file("persist/notes.md", "seven yaks\n"), cli.tool("finish")])
    done, _ = outcome(box, first)
    events = box.call("run events", first["run_id"])
    assert done["state"] == "completed", events
    assert "Count the yaks." in json.dumps(model.requests[0].body)
    calls = [(each["type"], each["data"]["tool"] == "finish") for each in events if "tool" in each["data"]]
    assert calls == [
        (f"tool_call_{stage}", is_ours) for is_ours in (False, True) for stage in ("requested", "completed")
    ], events
    steps = [
        f"[[run touch output/inside && touch {box.home}/outside]]",
        cli.read_file("persist/notes.md"),
        cli.tool("commit", path="persist/notes.md"),
        cli.tool("finish"),
    ]
    done, _ = outcome(box, start(box, cli, steps, "foreground", CONFINED))
    assert done["state"] == "completed", done["error"]
    assert Path(done["workspace"], "output/inside").exists() and not (box.home / "outside").exists()
    assert any("Permission denied" in (each.tool_output or "") for each in model.requests)
    assert any((each.tool_output or "").count("seven yaks") for each in model.requests[-3:])
    assert box.inbox("completion")[0]["body"] == "seven yaks\n"
    check_tokens(box, model)


@pytest.mark.parametrize("choice", ["allow", "deny"])
@pytest.mark.needs("a package")
def test_runs_tool_approval_is_in_the_inbox_and_a_run_without_finish_fails(cli, box, model, choice):
    run = start(box, cli, [f"[[run touch {box.home}/outside]]"])
    if choice == "allow":
        until(lambda: box.inbox("action_needed"))
        box.restart()
    done, asked = outcome(box, run, choice)
    events = Counter(each["type"] for each in box.call("run events", run["run_id"]))
    assert (
        len({each["title"] for each in asked}) == events["approval_requested"] == events["approval_decided"]
    )
    assert len(model.prompts) == events["tool_call_requested"] == 1
    assert f"touch {box.home}/outside" in asked[0]["body"]
    assert (box.home / "outside").exists() == (choice == "allow")
    assert done["state"] == "failed" and "finish" in done["error"]
    check_tokens(box, model)


@pytest.mark.needs("a package")
def test_failed_turn_fails_the_run_with_its_cause(cli, box):
    assert "400" in outcome(box, start(box, cli, ["[[error]]"]))[0]["error"]


@pytest.mark.needs("a package")
def test_run_that_meets_a_limit_fails_with_that_cause(cli, box, model):
    cli.give_up_soon()
    model.tells_reset = False
    assert "at a usage limit" in outcome(box, start(box, cli, ["[[limit 900]]"]))[0]["error"]


def test_run_works_on_while_its_session_is_dead_and_finishes_with_the_next(install, box, model):
    cli = install("claude")
    os.mkfifo(gate := box.home / "gate")
    steps = [f"[[run cat {gate}; touch output/a]]", cli.write_file("persist/a", "x"), cli.tool("finish")]
    run = start(box, cli, steps)
    box.call("inbox resolve", until(lambda: box.inbox("action_needed"))[0]["id"], "allow")
    with open(gate, "w"):
        box.stop(signal.SIGKILL)
    until(lambda: len(model.requests) == len(steps))
    assert box.start().wait_for_run(run)["state"] == "completed" and len(model.prompts) == 1
    events = box.call("run events", run["run_id"])
    tools = [each["data"]["tool"] for each in events if "tool" in each["data"]]
    assert tools == ["Bash", "Bash", "Write", "Write", "finish", "finish"]
    assert (Path(run["memory"]) / "a").read_text() == "x"


def test_run_that_passes_the_sessions_budget_holds_an_automations_next_run(install, box, model):
    cli = install("claude")
    box.configure("[budget]\nsession = 0.000001")
    box.library_file("profiles/job.toml", 'provider = "claude"\npresentation = "background"')
    step = {"kind": "task", "profile": "job", "prompt": cli.tool("finish")}
    flow = box.automate({"one": step, "two": step | {"needs": ["one"]}})
    assert "passed its budget" in until(lambda: box.inbox("problem"))[0]["title"]
    check_tokens(box, model)
    assert len(box.restart().call("run list")) == 1
    assert box.call("automation show", flow)["steps"]["two"]["state"] == "running"
    box.configure("")
    box.wait_for_automation(flow, "completed")
    check_tokens(box, model)
    for by, name in (("agent", "run job"), ("project", "shop")):
        total, group = read_groups(box.session_directory, by, 0, {})
        assert (group.name, group.own.view) == (name, total.own.view)


def test_summarizer_keeps_a_summary_of_an_agents_conversation(install, box, model):
    cli = install("claude")
    cli.start()
    cli.ask("The gnu is called Gus. [[say Noted.]]")
    steps = [
        cli.read_file("input/conversation.md").replace("5", "50"),
        cli.write_file("persist/summary.md", "Gus"),
        cli.tool("finish"),
    ]
    run = box.call("run start", "summarizer", "--agent", "bot", "--prompt", in_turn(steps), "--wait")
    assert any("called Gus" in (each.tool_output or "") for each in model.requests)
    assert (Path(run["memory"]) / "summary.md").read_text() == "Gus"


def test_agent_reads_its_projects_memory_unasked_and_its_output_can_be_waited_for(cli, box, model):
    box.profile("note", "echo Ferns need shade >persist/notes.md; tauwatch run finish")
    box.wait_for_run(box.call("run start", "note"))
    box.library_file("classes/common.toml", "reads_memory = true")
    cli.start()
    cli.ask("[[say Ferns need shade]]")
    folder = re.search(r"/[\w/.-]+/persist", json.dumps(model.requests[-1].body))[0]
    found = box.wait_for_output("bot", "Ferns need shade")
    cli.ask("Is it so that Ferns need shade?")
    assert not found.done()
    assert "Ferns need shade" in cli.ask(cli.read_file(f"{folder}/notes.md"))["answer"]
    assert found.result()["name"] == "bot"


# OpenCode 2 stands for version 1, which has the same folders and is slow to start.
@pytest.mark.parametrize("cli", [f"{name} lived" for name in DRIVERS if name != "opencode"], indirect=True)
@pytest.mark.needs("a package")
def test_confined_run_finds_its_clis_state_where_the_user_has_moved_it(cli, box, model):
    cli.hook_log.symlink_to(os.devnull)  # the user's hook is confined too
    steps = [
        *(cli.write_file(path, "x\n") for path in (box.home / "outside", "persist/inside")),
        cli.tool("finish"),
    ]
    done, _ = outcome(box, start(box, cli, steps, more=CONFINED))
    assert done["state"] == "completed", done["error"]
    assert Path(done["memory"], "inside").exists() and not (box.home / "outside").exists()
    check_tokens(box, model)
