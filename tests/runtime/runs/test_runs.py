import json
import os
import re
import shutil
import signal
from pathlib import Path

import psutil
import pytest

from tauwatch.runtime.core import landlock
from tests.support.box import TAUWATCH, is_running
from tests.support.waiting import until

FINISH = "tauwatch run finish"
START = ["run_created", "profile_resolved", "workspace_initialized"]


def run(session, script, *options, more='presentation = "background"'):
    session.profile("job", script, more)
    return session.wait_for_run(session.call("run start", "job", *options))


def held(session, name, script):
    """A run that has done `script`, and finishes when the function that is returned is called."""
    os.mkfifo(gate := session.home / name)
    session.profile(name, f"{script}; cat {gate}; {FINISH}")
    started = session.call("run start", name)
    opened = open(gate, "w")  # noqa: SIM115
    return started, lambda: opened.close() or session.wait_for_run(started)


def memory(view):
    root = Path(view["memory"])
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


def types(session, view):
    return [each["type"] for each in session.call("run events", view["run_id"])]


def test_memory_passes_from_run_to_run_within_its_scope(session, repo):
    script = f"cat >>persist/log; {FINISH}"
    run(session, script, "--prompt", "one ")
    (repo / "sub").mkdir()
    done = session.run(
        "--json", "-s", "other", "run", "start", "job", "--prompt", "two", "--wait", cwd=repo / "sub"
    )
    assert memory(json.loads(done.stdout)) == {"log": "one two"}
    assert memory(run(session, script, "--prompt", "mine", "--scope", "named")) == {"log": "mine"}
    bot = session.puppet()
    delivery = session.send("bot", "the question")
    bot.prompt(1)
    bot.take_turn("the answer")
    session.wait_for_delivery(delivery, answer="the answer")
    remembered = memory(run(session, f"cat input/conversation.md >persist/chat; {FINISH}", "--agent", "bot"))
    assert (
        list(remembered) == ["chat"]
        and "the question" in remembered["chat"]
        and "the answer" in remembered["chat"]
    )


def test_foreground_run_must_commit_and_the_commit_is_in_the_inbox(session):
    done = run(
        session, f"{FINISH} || echo '# Found 3' >output/report.md; tauwatch run commit && {FINISH}", more=""
    )
    assert (done["state"], done["commits"]) == ("completed", 1)
    (item,) = session.inbox()
    assert (item["kind"], item["title"], item["body"]) == ("completion", "run job: Found 3", "# Found 3\n")
    call = ["tool_call_requested", "tool_call_completed"]
    assert types(session, done) == [
        *START,
        *call,
        call[0],
        "output_committed",
        call[1],
        *call,
        "run_completed",
    ]
    assert session.refusal("run finish").code == "unauthorized"


@pytest.mark.parametrize(
    ("ending", "more", "cause"),
    [
        ("echo last words", "", "last words"),
        ("kill -9 $$", "", "without `finish`"),
        ("sleep 1000", 'timeout = "500ms"', "timed out"),
        (f"mkfifo persist/pipe; {FINISH}", "", "not a plain file"),
        (f"yes | head -c 70000000 >output/big; {FINISH}", "", "64 MiB"),
    ],
)
def test_failed_run_writes_nothing_back_and_says_why(session, ending, more, cause):
    session.profile("job", f"echo x >persist/x; {ending}", f'presentation = "background"\n{more}')
    failure = session.refusal("run start", "job", "--wait")
    assert failure.exit_code == 1 and cause in failure.result["error"] and memory(failure.result) == {}
    assert cause in session.inbox("problem")[0]["body"]
    assert [each for each in types(session, failure.result) if each.startswith("run_")] == [
        "run_created",
        "run_failed",
    ]


def test_persist_comes_in_only_if_visible_and_goes_back_only_if_writable(session):
    def with_roots(visible, writable, script):
        roots = f"[workspace]\nvisible_roots = {visible}\nwritable_roots = {writable}"
        done = run(session, f"{script} && {FINISH}", more=f'presentation = "background"\n{roots}')
        assert done["state"] == "completed"
        return memory(done)

    assert with_roots(["persist"], ["persist"], "echo 1 >persist/a") == {"a": "1\n"}
    assert with_roots(["persist"], [], "cat persist/a && echo 2 >persist/a") == {"a": "1\n"}
    assert with_roots(["scratch"], ["scratch"], "test -d scratch && ! test -e persist") == {"a": "1\n"}
    assert with_roots([], ["persist"], "! test -e persist/a && echo 3 >persist/b") == {"a": "1\n", "b": "3\n"}
    assert with_roots([], ["persist"], "echo 4 >persist/b") == {"a": "1\n", "b": "4\n"}


def test_memory_can_be_seeded_by_hand_and_keeps_a_file_executable(session):
    (folder := Path(run(session, "false")["memory"])).mkdir(parents=True)
    (folder / "say").write_text("echo hello")
    assert run(session, f"{shutil.which('chmod')} +x persist/say; {FINISH}")["state"] == "completed"
    assert memory(run(session, f"persist/say >persist/said; {FINISH}"))["said"] == "hello\n"


def test_commit_of_a_folder_names_what_is_not_text(session):
    script = rf"printf '\211PNG\0' >output/c.png; echo found >output/a.md; tauwatch run commit && {FINISH}"
    done = run(session, script, more="")
    assert "found\n\n## output/c.png\n\nNot text" in session.inbox("completion")[0]["body"]
    assert session.run("run", "read", done["run_id"], "output/c.png").returncode == 2


def test_parallel_runs_land_unless_they_conflict_and_a_rollback_undoes_only_its_own(session):
    run(session, f"echo 0 >persist/a; echo 0 >persist/gone; {FINISH}")
    scripts = (
        "echo 1 >persist/a; rm persist/gone",
        "echo 2 >persist/b",
        "echo 3 >persist/a; echo 3 >persist/c",
        "mkdir persist/b; echo 4 >persist/b/d",
    )
    finishers = [held(session, f"p{number}", script)[1] for number, script in enumerate(scripts)]
    one, two, three, four = (finish() for finish in finishers)
    assert [each["state"] for each in (one, two, three, four)] == [
        "completed",
        "completed",
        "failed",
        "failed",
    ]
    assert "persist/a" in three["error"] and session.call("run read", three["run_id"], "persist/c") == "3\n"
    assert memory(one) == {"a": "1\n", "b": "2\n"}
    diff = {each["path"]: each["hunks"][0]["lines"] for each in session.call("run diff", one["run_id"])}
    assert diff == {"persist/a": ["-0", "+1"], "persist/gone": ["-0"]}
    assert session.call("run rollback", one["run_id"])["rolled_back"]
    assert memory(one) == {"a": "0\n", "gone": "0\n", "b": "2\n"}
    run(session, f"echo 5 >persist/b; {FINISH}")
    for refused in (one, two, three):
        assert session.refusal("run rollback", refused["run_id"]).code == "conflict"
    session.call("run delete", three["run_id"])
    assert not Path(three["workspace"]).exists() and len(session.call("run list")) == 5


def test_cancel_ends_the_tree_and_keeps_commits_while_followers_miss_nothing(session):
    script = (
        "echo x >persist/x; echo said >output/o; tauwatch run commit; setsid sleep 1000 & echo $! >output/pid"
    )
    started, _ = held(session, "job", script)
    follower = session.run_later("--json", "run", "events", started["run_id"], "--after", 2, "--follow")
    pid = int(session.call("run read", started["run_id"], "output/pid"))
    session.restart()
    assert session.call("run cancel", started["run_id"])["state"] == "cancelled"
    assert not is_running(pid) and memory(started) == {} and session.inbox()[0]["body"] == "said\n"
    followed = [json.loads(line) for line in follower.result().stdout.splitlines()]
    assert [each["seq"] for each in followed] == list(range(3, 8)) and followed[-1]["type"] == "run_cancelled"
    assert all(each["ok"] for each in session.report("journal", "check"))
    assert session.report("session", "stats")["complete"]


def test_stopping_the_session_cancels_a_run(session):
    started, _ = held(session, "job", "echo x >persist/x; echo $$ >output/pid")
    pid = int(session.call("run read", started["run_id"], "output/pid"))
    follower = session.terminal(TAUWATCH, "run", "events", started["run_id"], "--follow", size=(200, 30))
    follower.wait_for("workspace_initialized")
    client = psutil.Process(follower.process.pid)  # which connects anew to ask for what follows
    until(lambda: client.net_connections("unix") and client.status() == psutil.STATUS_SLEEPING)
    session.call("run list")  # by now it waits for more
    session.stop()
    follower.wait_for("run_cancelled")
    assert not is_running(pid) and memory(started) == {}
    assert session.start().call("run show", started["run_id"])["state"] == "cancelled"


def test_runs_go_on_while_no_session_does_and_the_next_one_settles_each(session):
    os.mkfifo(gate := session.home / "gate")
    hand_in = f"echo x >persist/x; echo said >output/o; tauwatch run commit && {FINISH}"
    scripts = {
        "done": (f"cat <&3; {hand_in}", ""),
        "exits": ("cat <&3; echo last words; exit 7", ""),
        "late": ("sleep 1000", 'timeout = "1h"'),
        "older": ("sleep 1000", ""),
    }
    runs = {}
    for name, (script, more) in scripts.items():
        session.profile(name, f"exec 3<{gate}; echo $$ >output/pid; {script}", more)
        runs[name] = session.call("run start", name)
    with open(gate, "w"):
        files = {name: Path(each["workspace"], "output/pid") for name, each in runs.items()}
        pids = {name: int(until(lambda f=file: f.exists() and f.read_text())) for name, file in files.items()}
        session.stop(signal.SIGKILL)
    until(lambda: not is_running(pids["exits"]))
    until(files["done"].with_name("o").exists)
    change = "UPDATE runs SET record = {} WHERE id = ?".format
    an_hour_ago = "json_set(record, '$.deadline', record ->> 'deadline' - 3600)"
    session.query(change(an_hour_ago), runs["late"]["run_id"])
    # As a release left it whose runs had no holder.
    session.query(change("json_remove(record, '$.deadline', '$.is_supervised')"), runs["older"]["run_id"])
    shutil.rmtree(Path(runs["older"]["workspace"]).with_name("holder"))

    session.start()
    done, exits, late, older = map(session.wait_for_run, runs.values())
    assert (done["state"], done["commits"], memory(done)) == ("completed", 1, {"x": "x\n"})
    assert "status 7" in exits["error"] and "last words" in exits["error"]
    assert "timed out after 3600s" in late["error"] and "cut off" in older["error"]
    until(lambda: not any(map(is_running, pids.values())))
    until(lambda: not list(session.session_directory.glob("runs/*/holder")))


def test_commit_and_finish_that_are_repeated_after_a_restart_count_once(session):
    started, _ = held(session, "job", "echo said >output/o; echo $TAUWATCH_TOKEN >output/token")
    token = session.call("run read", started["run_id"], "output/token").strip()
    first = session.call("run commit", "output/o", key="one", TAUWATCH_TOKEN=token)
    assert session.restart().call("run commit", "output/o", key="one", TAUWATCH_TOKEN=token) == first
    for _ in range(2):
        done = session.call("run finish", key="two", TAUWATCH_TOKEN=token)
        assert (done["state"], done["commits"]) == ("completed", 1)
    assert types(session, done).count("tool_call_requested") == 2


def test_read_gives_text_and_stays_in_the_workspace(session):
    done = run(session, rf"printf 'caf\303\251' >output/a; printf '\377' >output/b; {FINISH}")
    (Path(done["workspace"]) / "link").symlink_to(session.home / ".bashrc")
    assert session.run("run", "read", done["run_id"], "output/a").stdout == "café"
    codes = [
        session.refusal("run read", done["run_id"], path).code
        for path in ("output/b", "link", "../log", "/etc/hostname", "none")
    ]
    assert codes == ["unsupported_content", *["unauthorized_path"] * 3, "not_found"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('presentaton = "background"', "line 3"),
        ('presentation = "sideways"', "line 3"),
        ('timeout = "soon"', "line 3"),
        ('model = "big"', "no model"),
        ('[workspace]\nvisible_roots = ["../up"]', "line 4"),
        ("= broken", "line 3"),
    ],
)
def test_invalid_profile_is_refused_by_file_and_line(session, line, cause):
    session.profile("job", "true", line)
    failure = session.refusal("run start", "job")
    assert failure.exit_code == 2 and "job.toml" in failure.message and cause in failure.message
    assert session.call("run list") == []


def test_what_a_run_needs_is_checked_before_it_exists(session):
    bot = session.puppet()
    assert session.refusal("run start", "nothing").exit_code == 3
    assert session.refusal("run start", "summarizer").exit_code == 2
    assert "'claude' was not found" in session.refusal("run start", "summarizer", "--agent", "bot").message
    assert session.refusal("run start", "summarizer", **bot.identity).code == "unauthorized"
    done = run(session, f"touch persist/a; {FINISH}")
    os.truncate(Path(done["memory"]) / "a", 1 << 40)
    assert session.refusal("run start", "job").code == "too_large"
    assert len(session.call("run list")) == len(os.listdir(session.session_directory / "runs")) == 1


# Loaded by every Python process of the session. It counts what a worker does to the memory's files.
SABOTEUR = """
import os, signal, sys
def hook(event, arguments):
    plan = os.environ["HOME"] + "/kill-at"
    if event in "os.mkdir os.link os.symlink os.rename os.remove os.rmdir shutil.copyfile".split():
        is_begun.append(any(is_begun) or str(arguments[0]).endswith("/after"))
        if is_begun[-1] and os.path.exists(plan) and sum(is_begun) == int(open(plan).read()):
            os.kill(os.getppid(), signal.SIGKILL)
            if VICTIMS == "both":
                os.kill(os.getpid(), signal.SIGKILL)
is_begun = []
if "tauwatch.runtime.core.workers" in sys.orig_argv:
    sys.addaudithook(hook)
"""


@pytest.mark.faults
@pytest.mark.timeout(300)
@pytest.mark.parametrize("victims", ["session", "both"])
def test_run_completes_though_the_session_is_killed_at_each_step_of_promotion(box, victims):
    (box.home / "sitecustomize.py").write_text(SABOTEUR.replace("VICTIMS", repr(victims)))
    box.environment["PYTHONPATH"] = str(box.home)
    script = f"cat input/prompt.md >persist/a; cat input/prompt.md >persist/b; {FINISH}"
    old = memory(run(box.start(), script, "--prompt", "0"))
    for step in range(1, 100, 2 if victims == "both" else 5):
        box.restart()
        (box.home / "kill-at").write_text(str(step))
        started = box.call("run start", "job", "--prompt", step)
        until(
            lambda started=started: (
                not is_running(box.pid)
                or box.query("SELECT 1 FROM runs WHERE id = ? AND NOT is_open", started["run_id"])
            )
        )
        if is_running(box.pid):
            break
        (box.home / "kill-at").unlink()
        new = dict.fromkeys("ab", str(step))
        assert victims == "session" or memory(started) in (old, new), step
        assert box.start().wait_for_run(started)["state"] == "completed", step
        assert memory(started) == (old := new), step
        assert types(box, started)[3:] == ["tool_call_requested", "tool_call_completed", "run_completed"]
    assert step > 10


def test_commit_goes_to_the_agent_if_the_profile_says_so(session):
    script = f"echo 3 faults >output/report.md; tauwatch run commit && {FINISH}"
    bot = session.puppet()
    run(session, script, "--agent", "bot", more="")
    assert run(session, script, more="tells_agent = true")["state"] == "completed"
    assert session.call("message list") == []
    run(session, script, "--agent", "bot", more="tells_agent = true")
    assert bot.prompt(1).strip() == "[from run job] 3 faults"
    assert [item["body"] for item in session.inbox("completion")] == ["3 faults\n"] * 3

    session.shell("sh")
    assert "would run them" in session.refusal("run start", "job", "--agent", "sh").message


def test_agent_of_a_class_that_reads_memory_has_a_copy_that_runs_renew(session, repo):
    script = f"cat >persist/notes; {FINISH}"
    first = run(session, script, "--prompt", "one")
    session.library_file("classes/scholar.toml", "reads_memory = true")
    plain = session.puppet("plain")
    scholar = session.puppet("scholar", "--class", "scholar", "--worktree")
    assert "persist" not in plain.environment["TAUWATCH_INSTRUCTIONS"]
    notes = Path(re.search(r"/\S+/persist", scholar.environment["TAUWATCH_INSTRUCTIONS"])[0], "notes")
    assert notes.read_text() == "one"

    notes.write_text("scribbled")
    run(session, script, "--prompt", "other", "--scope", "named")
    assert (memory(first), notes.read_text()) == ({"notes": "one"}, "scribbled")
    second = run(session, script, "--prompt", "two")
    assert notes.read_text() == "two"
    session.call("run rollback", second["run_id"])
    assert notes.read_text() == "one"
    assert len(list(session.session_directory.glob("agents/*/messages/persist"))) == 1


CONFINED = 'presentation = "background"\n[workspace]\nconfined = true\nwritable_roots = ["output"]'
needs_landlock = pytest.mark.skipif(not landlock.is_available(), reason="needs Landlock")


@needs_landlock
def test_confined_run_writes_only_its_writable_roots_and_its_tmpdir(session):
    (theirs := session.project / "theirs").write_text("kept")
    allowed = ("echo x >output/a", "mkdir $TMPDIR/d", "mv output/a $TMPDIR/d", "echo >/dev/null >/dev/stderr")
    refused = (
        *(f"touch {each}/new" for each in (".", "..", "input", "persist", "$HOME", "$TAUWATCH_SESSION_DIR")),
        *(f"{verb} {theirs}" for verb in ("rm", "printf x >>", "printf '' >")),
        f"mv {theirs} output",
    )
    script = " && ".join([*allowed, *(f"! ({each})" for each in refused), f"cat {theirs}", FINISH])
    done = run(session, script, more=CONFINED)
    assert done["state"] == "completed", done["error"]
    assert theirs.read_text() == "kept"


@needs_landlock
def test_confined_run_may_look_but_gets_no_work_done_by_an_agent(session):
    session.puppet()
    script = f"""
        tauwatch send bot work 2>output/plain
        setsid -f env -i TAUWATCH_HOME=$TAUWATCH_HOME {TAUWATCH} send bot work 2>&1 | cat >output/daemon
        tauwatch agent list && {FINISH}
    """
    done = run(session, script, more=CONFINED)
    assert done["state"] == "completed" and session.call("message list") == []
    for path in ("output/plain", "output/daemon"):
        assert "A confined run may not run `send`" in session.call("run read", done["run_id"], path)


def test_confined_run_is_refused_where_the_system_cannot_confine(box):
    no_landlock = "import tauwatch.runtime.core.landlock as it; it._version = lambda: 0"
    (box.home / "sitecustomize.py").write_text(no_landlock)
    box.environment["PYTHONPATH"] = str(box.home)
    box.start().profile("job", FINISH, CONFINED)
    assert "cannot do that" in box.refusal("run start", "job").message and box.call("run list") == []
