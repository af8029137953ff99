"""Rewinding, bringing in, forking, sleeping and attaching, on the real CLIs."""

import json
import re
import subprocess

import pytest

from tests.support.box import is_running
from tests.support.model_server import call, together
from tests.support.pictures import png
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.providers


def last_request(model):
    return json.dumps(model.requests[-1].body)


@pytest.mark.needs("a package")
def test_rewind_attach_sleep_and_fork(box, model, cli):
    repo = Repository.create(box)
    repo.commit({"a.txt": ""})
    cli.trust_worktrees()
    cli.start(args=cli.allow_all)
    cli.ask(f"the aardvark {cli.run_unasked('echo 1 >one')}")
    assert [each["path"] for each in box.call("git diff", "--turn", "last", "--agent", "bot")] == ["one"]
    box.call("agent rewind", "bot", "--yes")
    assert not (repo / "one").exists()

    (box.home / "red.png").write_bytes(png())
    (box.home / "blue shot.png").write_bytes(png(b"\0\0\xff"))
    (box.home / "notes.txt").write_text("the zebra")
    files = [f"--attach={box.home / name}" for name in ("red.png", "blue shot.png", "notes.txt")]
    assert box.send("bot", "Look at @a.txt", *files, "--wait", "answered")["answer"] == "ok"
    sent = last_request(model)
    assert "taken back" in sent and ("the zebra" in sent or "-notes.txt" in sent)
    paths = re.findall(r"Attached: (\S+png)", model.prompts[-1])
    if cli.name == "gemini":  # which is only told the paths
        cli.ask(together(*(call("read_file", file_path=path) for path in paths)))
    elif "pictures" in cli.lacks:
        cli.ask(together(*map(cli.read_file, paths)))
    assert len(set(re.findall(r"iVBOR[\w+/]+|/9j/[\w+/]+", last_request(model)))) == 2

    pid = box.wait("bot", "ready")["pid"]
    assert box.call("agent sleep", "bot")["lifecycle"] == "asleep" and not is_running(pid)
    assert re.search("Look at|Tool said", box.read("bot"))
    assert cli.ask("[[say awake]]")["answer"] == "awake" and "the aardvark" in last_request(model)

    repo.write({"two": "2"})
    for name, options in {"near": [], "far": ["--worktree"]}.items():
        box.call("agent fork", "bot", name, *options)
        box.send(name, f"{name} {cli.run_unasked('pwd >where')}", "--wait", "answered", "--timeout", "60")
        assert "the aardvark" in last_request(model)
        box.call("agent pause", name)
    agents = box.call("agent list")
    assert len({each["conversation_id"] for each in agents}) == 3
    far = Repository(box, box.home / "shop.wt/far")
    assert [(each / "where").read_text().strip() for each in (repo, far)] == [str(repo.path), str(far.path)]
    assert (far / "two").exists()
    cli.ask("still mine")
    assert "pwd >where" not in last_request(model)
    calls = box.query(
        "SELECT count(*) FROM events WHERE kind = 'model_called' AND agent_id = ?", agents[1]["id"]
    )
    assert calls == [(2,)]


def test_key_wakes_it_and_a_job_keeps_it_awake(box, model, cli):
    cli.start(args=cli.allow_all)
    cli.ask("the aardvark")
    box.wait("bot", "ready")
    box.call("agent sleep", "bot")
    cli.press("typed asleep")
    until(lambda: box.agent("bot")["pid"] and "typed asleep" in box.read("bot"), lambda: box.read("bot"))
    cli.submit()
    until(lambda: model.prompts[-1:] == ["typed asleep"], lambda: box.read("bot"))
    assert "the aardvark" in last_request(model)
    cli.ask(cli.start_job("sleep 600"))
    box.wait("bot", "ready")
    assert re.search("background job|left a command", str(box.refusal("agent sleep", "bot")))


@pytest.mark.needs("a package")
def test_conversation_that_began_in_a_script_is_brought_in(box, model, cli):
    subprocess.run(
        [box.bin / cli.name, *cli.one_shot, "the aardvark [[say an old answer]]"],
        env=box.environment | {"PWD": str(box.project)},
        cwd=box.project,
        stdin=subprocess.DEVNULL,
        check=True,
        timeout=90,
    )
    (found,) = box.report("conversation", "list", "--dir", ".")
    assert (found["provider"], found["directory"]) == (cli.name, str(box.project))
    assert re.search("the aardvark|A task", found["title"])
    done = box.run("agent", "spawn", "bot", "--conversation", found["id"], cwd=box.home)
    assert (done.returncode, done.stderr) == (0, "")
    cli.ask("and now [[say a new answer]]")
    assert "the aardvark" in last_request(model) and box.agent("bot")["conversation_id"] == found["id"]
    until(lambda: box.agent("bot")["usage"]["tokens"])
    box.call("agent pause", "bot")
    chat = box.run("agent", "export", "chat", "bot").stdout
    assert re.findall("the aardvark|^an old answer|and now|^a new answer", chat, re.MULTILINE) == [
        *("the aardvark", "an old answer", "and now", "a new answer")
    ]
    said = [each["text"] for each in box.report("agent", "timeline", "bot") if each["kind"] == "prose"]
    assert said == ["an old answer", "a new answer"] and box.report("search", "aardvark")
    assert box.query("SELECT count(*) FROM events WHERE kind = 'model_called'") == [(1,)]


@pytest.mark.parametrize(
    ("first", "second"),
    [("claude", "codex"), ("codex", "gemini"), ("gemini", "opencode"), ("opencode", "claude")],
)
def test_continue_with_another_cli_at_a_limit(box, model, install, first, second):
    cli = install(first).give_up_soon()
    install(second)
    cli.start()
    cli.ask("the aardvark [[say an old answer]]")
    cut = box.send("bot", "the zebra [[limit 3600]]")
    queued = box.send("bot", "behind [[say at last]]")
    (item,) = until(lambda: [each for each in box.inbox() if each["evidence_source"] == "limit"], box.inbox)
    assert item["choices"] == ["try now", f"continue with {second}"] and box.agent("bot")["provider"] == first
    both = [box.later("inbox resolve", item["id"], item["choices"][1]) for _ in range(2)]
    assert sorted(each.exception() is None for each in both) == [False, True]
    box.wait_for_delivery(queued, answer="at last")
    assert box.call("message show", cut["message_id"])["answer"] and box.agent("bot")["provider"] == second
    _, brief, behind = model.prompts
    assert all(
        words in brief for words in ("the aardvark", "an old answer", "the zebra", "Continue the task")
    )
    assert behind.startswith("behind")
