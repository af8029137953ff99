import pytest

from tests.support.tasks import at_gate
from tests.support.waiting import until


def subjects(repo):
    return repo.git("log", "--first-parent", "--format=%s").split("\n")


@pytest.mark.parametrize(
    ("options", "subject"),
    [
        ([], "Do one"),
        (["--by", "rebase"], "Do one"),
        (["--by", "merge"], "Merge branch 'tauwatch/one'"),
        (["--message", "Hats"], "Hats"),
    ],
)
def test_finish_takes_everything_and_leaves_nothing(session, repo, tasks, options, subject):
    tree = tasks.done("one", "mkdir new; echo 1 >'new/a b*'; rm a.txt")
    repo.commit({"theirs": ""}, "theirs")
    assert tasks.said("agent", "finish", "one", *options) == f"Landed in main as {repo.head[:7]}."
    assert subjects(repo) == [subject, "theirs", "first"]
    assert repo.git("ls-files").split("\n") == ["new/a b*", "theirs"]
    assert (tasks.names, session.inbox(), repo.git("branch")) == ([], [], "* main") and not tree.path.exists()


def test_finish_from_the_inbox_says_what_landed(session, repo, tasks):
    tasks.done("one", "echo 1 >one")
    tasks.choose("one", "finish")
    tasks.wait_until_gone("one")
    (item,) = until(session.inbox)
    assert (item["kind"], item["title"]) == ("update", f"Landed in main as {repo.head[:7]}.")


def test_any_agent_in_a_worktree_can_be_finished(session, repo, tasks):
    session.puppet("bot", "--worktree")
    tasks.tree("bot").commit({"one": "1"}, "Add one")
    session.call("agent finish", "bot")
    assert subjects(repo) == ["Add one", "first"] and tasks.names == []


def test_task_that_changed_nothing_asks_and_can_be_finished(session, repo, tasks):
    tasks.give("one", "echo Nothing to do.", "--then", "land")
    assert tasks.item("one")["title"] == "no changes · Nothing to do."
    assert session.call("agent finish", "one")["commit"] is None
    assert subjects(repo) == ["first"] and tasks.names == []


def test_blocked_task_asks(session, repo, tasks):
    tasks.give("one", f"echo 1 >one; echo $TAUWATCH_TOKEN >~/token; {at_gate('one')}", "--then", "land")
    token = until(lambda: (session.home / "token").exists() and (session.home / "token").read_text().strip())
    session.call("status", "blocked", "which key?", TAUWATCH_TOKEN=token)
    tasks.open_gate("one")
    assert "blocked" in tasks.item("one")["title"] and len(tasks.items("one")) == 1
    assert subjects(repo) == ["first"]


def test_finish_refuses_an_agent_in_mid_turn_but_discard_does_not(session, repo, tasks):
    tasks.give("one", f"echo 1 >one; {at_gate('never')}")
    until((tasks.tree("one") / "one").exists)
    assert "middle of a turn" in str(session.refusal("agent finish", "one"))
    assert repo.git("show", f"{session.call('agent discard', 'one', '--yes')['ref']}:one") == "1"


@pytest.mark.parametrize("command", [("agent finish",), ("agent discard", "--yes")], ids=lambda each: each[0])
def test_both_refuse_to_lose_what_git_cannot_keep(session, repo, tasks, command):
    def refused(name="one"):
        return str(session.refusal(command[0], name, *command[1:]))

    repo.commit({".tauwatch.toml": '[worktree]\ncopy = [".env"]'})
    repo.write({".env": "KEY=1"})
    tree = tasks.done("one", "echo 1 >one")
    head = repo.head
    tree.write({".env": "KEY=2"})
    assert ".env" in refused()
    tree.write({".env": "KEY=1"})
    tree.git("init", "nested")
    assert "nested" in refused()
    (tree / "nested").rename(session.home / "nested")
    session.shell("sh", "--cwd", tree.path)
    assert "also used by @sh" in refused()
    session.call("agent delete", "sh", "--force")
    session.puppet("home")
    assert "no worktree of tauwatch's" in refused("home")
    repo.git("worktree", "add", session.home / "mine")
    session.puppet("mine", "--cwd", session.home / "mine")
    assert "no worktree of tauwatch's" in refused("mine")
    assert repo.head == head and session.agent("one")["lifecycle"] == "live"
    session.call(command[0], "one", *command[1:])
    assert not tree.path.exists()


def test_refused_commit_loses_nothing_and_can_be_run_again(session, repo, tasks):
    tree = tasks.done("one", "echo 1 >one")
    repo.script(".git/hooks/pre-commit", "echo no ticket; exit 1")
    assert "no ticket" in str(session.refusal("agent finish", "one")) and (tree / "one").exists()
    (repo / ".git/hooks/pre-commit").unlink()
    repo.write({"one": "mine"})
    assert "was not moved" in str(session.refusal("agent finish", "one"))
    (repo / "one").unlink()
    session.call("agent finish", "one")
    assert subjects(repo) == ["Do one", "first"]


def test_discard_asks_and_its_command_brings_all_the_work_back(session, repo, tasks):
    work = "echo 1 >one; git add one; git commit -qm one; echo 2 >two; git add two; echo 3 >two; echo 4 >four"
    tree = tasks.done("one", work)
    assert session.refusal("agent discard", "one").code == "unconfirmed" and tree.path.exists()
    said = tasks.said("agent", "discard", "one", "--yes")
    assert (tasks.names, session.inbox(), repo.git("branch")) == ([], [], "* main") and not tree.path.exists()
    repo.git("gc", "--prune=now")
    repo.git(*said.partition(": git ")[2].split())
    kept = [repo.git("show", f"tauwatch/one{each}") for each in (":one", ":two", ":four", "^2:two")]
    assert kept == ["1", "3", "4", "2"]


def test_discarded_work_goes_after_thirty_days(session, repo, tasks):
    session.environment["GIT_COMMITTER_DATE"] = "2001-01-01T00:00:00Z"
    old = repo.git("commit-tree", "-m", "old", "HEAD^{tree}")
    del session.environment["GIT_COMMITTER_DATE"]
    repo.git("update-ref", "refs/tauwatch/discarded/old", old)
    repo.git("update-ref", "refs/tauwatch/discarded/new", "HEAD")
    tasks.done("one", "echo 1 >one")
    ref = session.call("agent discard", "one", "--yes")["ref"]
    left = repo.git("for-each-ref", "--format=%(refname)", "refs/tauwatch/discarded")
    assert left.split() == ["refs/tauwatch/discarded/new", ref]


def test_reviewer_passes_on_its_findings_and_goes_with_the_task(session, tasks):
    tree = tasks.done("one", "echo 1 >one")
    options = "--provider", "claude", "--class", "reviewer", "--parent", "one", "--cwd", tree.path
    session.call("agent spawn", "critic", *options, "--prompt", "[[echo It lacks a test.]]")
    (item,) = until(lambda: [each for each in tasks.items("critic") if each["choices"]])
    tasks.mend_with("echo 1 >test")
    session.call("inbox resolve", item["id"], "pass on")
    tasks.item("one", "2 files")
    assert "It lacks a test." in tasks.prompts("one")[-1]
    session.call("agent finish", "one")
    assert tasks.names == []


def test_teardown_needs_approval_and_a_failure_keeps_the_worktree(session, repo, tasks):
    repo.commit({".tauwatch.toml": "[worktree]\nteardown = 'cat one >>~/torn; [ -e ~/may ]'"})
    tree = tasks.done("one", "echo 1 >one")
    assert session.refusal("agent finish", "one").code == "unapproved" and not (repo / "one").exists()
    tasks.answer("teardown", "allow")
    assert "has landed, but the worktree stays" in str(session.refusal("agent finish", "one"))
    (session.home / "may").touch()
    assert session.call("agent finish", "one")["commit"] == repo.head
    assert subjects(repo).count("Do one") == 1
    assert (session.home / "torn").read_text() == "1\n1\n" and not tree.path.exists()


def test_skipped_teardown_does_not_run(session, repo, tasks):
    repo.commit({".tauwatch.toml": "[worktree]\nteardown = 'touch ~/torn'"})
    tasks.done("one", "echo 1 >one")
    tasks.answer("teardown", "skip")
    session.call("agent discard", "one", "--yes")
    assert not (session.home / "torn").exists()


def test_two_finishes_at_once_land_once(session, repo, tasks):
    tasks.done("one", "echo 1 >one")
    first = session.later("agent finish", "one", "--check", at_gate("check"))
    tasks.wait_for_stage("one", "checking")
    assert "already checking" in str(session.refusal("agent finish", "one"))
    tasks.open_gate("check")
    assert first.result()["commit"] == repo.head and subjects(repo) == ["Do one", "first"]


def test_work_done_during_the_check_is_not_lost(session, repo, tasks):
    tree = tasks.done("one", "echo 1 >one")
    finishing = session.later("agent finish", "one", "--check", at_gate("check"))
    tasks.wait_for_stage("one", "checking")
    tree.write({"later": "2"})
    tasks.open_gate("check")
    assert "the worktree stays" in str(finishing.exception()) and not (repo / "later").exists()
    session.call("agent finish", "one")
    assert (repo / "later").read_text() == "2"


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ("echo >.tauwatch.toml", "changes .tauwatch.toml"),
        ("git checkout -q other; echo 1 >one", "has left its branch"),
        ("git checkout -q next; echo 1 >one", "has left its branch"),
    ],
)
def test_task_that_changes_the_rules_asks(session, repo, tasks, work, words):
    for branch in ("next", "other"):
        repo.git("branch", branch)
    tasks.give("one", work, "--then", "land", "--base", "next")
    tasks.item("one", words)
    if "next" in work:
        assert "would land unchecked" in str(session.refusal("agent finish", "one"))
    assert repo.git("log", "--all", "--format=%s") == "first"


def test_what_the_set_up_wrote_is_not_the_tasks_work(repo, tasks):
    repo.commit({".tauwatch.toml": "[worktree]\nsetup = 'echo $TAUWATCH_PORT >ports.env; echo >>a.txt'"})
    tasks.give("idle", "true", "--then", "land")
    tasks.answer("set-up", "run")
    tasks.item("idle", "only its set-up")
    tasks.give("one", "echo 1 >one", "--then", "land", "--check", "cat ports.env")
    tasks.wait_until_gone("one")
    assert (repo / "one").exists() and not (repo / "ports.env").exists()


def test_missing_identity_is_not_handed_to_the_agent(session, tasks):
    (session.home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    tasks.give("one", "echo 1 >one", "--then", "land")
    assert "hand back" not in tasks.item("one")["choices"] and len(tasks.prompts("one")) == 1


def test_hook_that_refuses_the_tasks_message_gets_the_agents(repo, tasks):
    repo.script(".git/hooks/commit-msg", 'case "$(cat $1)" in feat:*) ;; *) echo "use feat:"; exit 1;; esac')
    tasks.mend_with("git commit -qm 'feat: one'")
    tasks.give("one", "echo 1 >one", "--then", "land")
    tasks.wait_until_gone("one")
    assert "use feat:" in tasks.prompts("one")[1] and subjects(repo) == ["feat: one", "first"]


def test_failed_discard_leaves_the_branch_as_it_was(session, repo, tasks):
    repo.commit({".tauwatch.toml": "[worktree]\nteardown = 'false'"})
    tree = tasks.done("one", "echo 1 >one")
    tasks.answer("teardown", "allow")
    assert "teardown" in str(session.refusal("agent discard", "one", "--yes"))
    assert (tree.head, tree.git("status", "--short")) == (repo.head, "?? one")
