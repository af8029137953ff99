"""Tasks on the real CLIs."""

import json
import signal

import pytest

from tests.providers.clis import MAIN
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers

# It fails on conflict markers, and when a file says that it is broken.
CHECK = (
    'sleep 0.5; for f in *.txt; do case "$(cat $f)" in *broken*|*"<<<<"*) echo "$f is bad"; exit 1;; esac; '
    "done"
)


@pytest.mark.timeout(900)
def test_twelve_tasks_three_at_a_time(box, model, install):
    clis = [install(name) for name in MAIN]
    claude = next(cli for cli in clis if cli.name == "claude")
    repo = Repository.create(box)
    repo.commit({"shared.txt": "first\n", ".tauwatch.toml": f"[land]\ncheck = {json.dumps(CHECK)}"}, "first")
    for cli in clis:
        cli.trust_worktrees()
    claude.set(skipDangerousModePermissionPrompt=True)
    box.environment["IS_SANDBOX"] = "1"  # or Claude Code refuses that mode to root
    box.call("config set", "agents.max_working", 3)

    gate = "until [ -e ~/gate ]; do sleep 0.1; done"
    work = {f"t{number}": f"echo {number} >t{number}.txt" for number in range(12)}
    work |= {"t0": f"{gate}; echo t0 >shared.txt", "t1": "echo t1 >shared.txt", "t6": "echo broken >t6.txt"}
    model.replies_to["it conflicts with main"] = claude.run_unasked("echo t0 and t1 >shared.txt")
    for (name, command), cli in zip(work.items(), clis * 3, strict=True):
        text = f"Do {name}\n{cli.run_unasked(command)}"
        box.call("task", text, "--provider", cli.name, "--name", name, "--mode", "all", "--then", "land")
    (approval,) = box.inbox("approval")
    box.call("inbox resolve", approval["id"], "allow")

    def describe():
        agents = [f"{each}\n{box.read(each['id']).strip()}" for each in box.call("agent list") if each["pid"]]
        return "\n".join([*agents, *map(str, box.inbox())])

    def at_work():
        """Those that have begun and do not wait for a person."""
        asking = {each["agent"] for each in box.inbox() if each["evidence_source"] == "task"}
        agents = box.call("agent list")
        begun = [each for each in agents if each["pid"] and each["name"] not in asking]
        counts.append(len([each for each in begun if each["input"]["state"] in ("busy", "booting")]))
        return [each for each in agents if each["name"] not in asking]

    def wait(condition):
        until(lambda: condition(at_work()), describe, patience=400, longest_gap=0.2)

    counts = []
    wait(lambda _: (repo / "shared.txt").read_text() == "t1\n")
    (box.home / "gate").touch()
    # While one lands and no prompt is about to be typed, which a kill would leave to a person.
    wait(
        lambda agents: (
            any(each["stage"] == "checking" for each in agents)
            and not any(
                each["pid"] and each["task"]["added"] is None and not each["conversation_id"]
                for each in agents
            )
        )
    )
    box.stop(signal.SIGKILL)
    box.start()
    wait(lambda agents: not agents)

    assert [each["name"] for each in box.call("agent list")] == ["t6"], describe()
    (item,) = [each for each in box.inbox() if each["kind"] != "update"]
    assert item["agent"] == "t6" and "t6.txt is bad" in item["body"] and max(counts) == 3
    subjects = repo.git("log", "--format=%s").split("\n")
    assert sorted(subjects) == sorted(["first", *(f"Do {name}" for name in work if name != "t6")])
    assert (repo / "shared.txt").read_text() == "t0 and t1\n"
    for name in work:
        assert len([each for each in model.prompts if f"Do {name}\n" in each]) == 1
    for commit in repo.git("rev-list", "HEAD").split():
        assert (
            repo.git("-c", f"alias.check=!git checkout -q {commit} && {CHECK}; echo green", "check")
            == "green"
        )


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "pi", "qwen"])
def test_modes_decide_whether_an_edit_asks(box, install, name):
    cli = install(name)
    repo = Repository.create(box)
    repo.commit({"a.txt": ""})
    cli.trust_worktrees()
    for mode, kind in {"ask": "action_needed", "edit": "completion"}.items():
        text = cli.write_file(box.home / "shop.wt" / mode / "hat.txt", "hat\n")
        box.call("task", text, "--provider", name, "--name", mode, "--mode", mode)
        until(lambda mode=mode, kind=kind: mode in [each["agent"] for each in box.inbox(kind)], box.inbox)
    box.call("agent finish", "edit")
    assert (repo / "hat.txt").read_text() == "hat\n"
