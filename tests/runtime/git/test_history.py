"""Commits, branches, stashes and remotes, on real repositories."""

import http.server
import subprocess
import threading

import pytest

from tests.support.repository import Repository


def test_commit_flags_and_the_users_hooks(session, repo):
    repo.script(".git/hooks/pre-commit", "echo lint is unhappy; exit 1")
    assert "Nothing is staged" in session.refusal("git commit", "x").message
    assert session.refusal("git commit", " ", "--empty").code == "bad_input"
    repo.write({"a.txt": "two"})
    assert "lint is unhappy" in session.refusal("git commit", "second", "--all").message
    session.call("git commit", "--all", "--no-verify", "--sign-off", "--", "-second\n\n# kept\nbody")
    assert (
        session.call("git log")[0]["message"]
        == "-second\n\n# kept\nbody\n\nSigned-off-by: Test <test@example.invalid>"
    )
    session.call("git commit", "reworded", "--amend", "--no-verify")
    session.call("git commit", "nothing", "--empty", "--no-verify")
    assert [each["message"] for each in session.call("git log")] == ["nothing", "reworded", "first"]
    session.call("git undo-commit")
    session.call("git undo-commit")
    assert repo.git("status", "--short") == "M  a.txt"


@pytest.mark.parametrize("passphrase", ["", "secret words"])
def test_signing_works_or_fails_and_never_waits_for_a_passphrase(session, repo, passphrase):
    key = session.home / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", key], check=True)
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "user.signingKey", key)
    done = session.run("git", "commit", "signed", "--empty", "--signed")
    assert (done.returncode, "gpgsig" in repo.git("cat-file", "commit", "HEAD")) == (
        (1, False) if passphrase else (0, True)
    )


def test_hook_that_never_ends_is_stopped_and_leaves_no_lock(box):
    box.configure('[git]\ntimeout = "3s"')
    repo = Repository.create(box.start())
    repo.commit({"a": "1"})
    repo.write({"a": "2"})
    repo.script(".git/hooks/pre-commit", "sleep 1000")
    assert box.refusal("git commit", "x", "--all").code == "timed_out"
    assert not (repo / ".git/index.lock").exists()


def test_branches_and_a_detached_head(session, repo):
    session.call("git branch create", "café/one")
    assert session.refusal("git branch create", "café/one").code == "name_in_use"
    assert session.refusal("git branch create", "--", "--force").code == "bad_input"
    repo.commit({"a.txt": "on main"})
    repo.write({"a.txt": "unsaved"})
    assert session.refusal("git branch switch", "café/one").code == "git_failed"
    repo.git("checkout", "--force", "--detach")
    repo.commit({"b": "only here"})
    assert session.call("git status")["branch"] is None
    assert "detached" in session.refusal("git branch switch", "main").message
    session.call("git branch create", "saved", "--switch")
    session.call("git branch switch", "café/one")
    listed = [(each["branch"], each["current"]) for each in session.call("git branch list")]
    assert listed == [("café/one", True), ("main", False), ("saved", False)]


def test_stashes(session, repo):
    assert "nothing to stash" in session.refusal("git stash push").message
    repo.write({"staged": "1\n", "new": "2\n", "a.txt": "3\n"})
    repo.git("add", "staged")
    session.call("git stash push", "only staged", "--staged")
    session.call("git stash push", "the rest", "--untracked")
    assert repo.git("status", "--short") == ""
    rest, staged = session.call("git stash list")
    assert (rest["message"], staged["index"]) == ("On main: the rest", 1)
    assert [each["path"] for each in session.call("git stash show")] == ["a.txt", "new"]
    session.call("git stash apply", "1")
    assert (repo / "staged").exists()
    session.call("git stash drop", staged["commit"])
    repo.commit({"a.txt": "in the way\n"})
    assert "kept" in session.refusal("git stash pop").hint
    repo.git("reset", "--hard", "HEAD~")
    repo.git("clean", "-f")
    session.call("git stash pop")
    assert ((repo / "new").read_text(), session.call("git stash list")) == ("2\n", [])
    session.call("git stash push")
    assert session.run("git", "stash", "drop-all", stdin=b"n\n").returncode == 6
    assert session.run("git", "stash", "drop-all", stdin=b"y\n").returncode == 0
    assert session.refusal("git stash drop").code == "not_found"


def test_init_clone_push_fetch_pull_and_an_aborted_rebase(session, repo):
    assert session.refusal("git push").code == "not_found"
    assert session.refusal("git init").code == "conflict"
    session.call("git init", "~/fresh")
    assert (session.home / "fresh/.git").is_dir()
    hub = Repository.create(session, session.home / "hub", "--bare")
    repo.git("remote", "add", "origin", hub.path)
    session.call("git push")
    session.call("git clone", "~/hub", "~/other one")
    other = Repository(session, session.home / "other one")
    other.commit({"b": "1"})
    other.git("push", "origin", "main", "main:side")
    session.call("git fetch")
    assert session.call("git status")["behind"] == 1
    session.call("git pull")
    session.call("git branch switch", "origin/side")
    assert (repo.head, session.call("git status")["upstream"]) == (other.head, "origin/side")
    other.commit({"b": "theirs"})
    other.git("push", "origin", "main:side")
    mine = repo.commit({"b": "mine"})
    assert "rejected" in session.refusal("git push").message
    assert session.refusal("git abort-rebase").code == "conflict"
    session.refusal("git pull", "--rebase")
    status = session.call("git status")
    assert (status["operation"], status["files"][0]["unstaged"]) == ("rebase", "conflicted")
    assert session.refusal("git discard", "b").code == "conflict"
    repo.write({"b": "half resolved"})
    session.call("git abort-rebase")
    assert repo.head == mine
    session.call("git undo-discard")
    assert (repo / "b").read_text() == "half resolved"


def test_remote_that_wants_a_password_is_an_error_and_no_prompt(session, repo):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    repo.script("askpass", "sleep 1000")
    with http.server.HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        repo.git("remote", "add", "origin", f"http://127.0.0.1:{server.server_port}/x")
        failure = session.refusal("git fetch", GIT_ASKPASS=str(repo / "askpass"))
        server.shutdown()
    assert "credential helper" in failure.hint


def test_review_comments_survive_a_restart_and_go_once_as_one_message(session, repo):
    bot = session.puppet()
    session.call("review add", "bot", "b.py", "7", "Why?", "--removed", "--quote", "check()")
    session.call("review add", "bot", "a.py", "3", "Rename this")
    session.call("review remove", session.call("review add", "bot", "a.py", "4", "Never mind")["id"])
    session.restart().call("review send", "bot")
    assert bot.prompt(1).endswith(
        "\n\na.py:3\nRename this\n\nb.py:7 (a line that was removed)\n> check()\nWhy?"
    )
    assert session.refusal("review send", "bot").code == "not_found"
    session.shell("sh")
    session.call("review add", "sh", "a.py", "3", "rm this")
    assert session.refusal("review send", "sh").code == "conflict"


def test_stash_and_pull_overwrite_nothing_that_git_does_not_hold(session, repo):
    repo.git("clone", ".", "../upstream")
    Repository(session, session.home / "upstream").commit({".env": "theirs"})
    repo.git("remote", "add", "-f", "origin", "../upstream")
    repo.git("branch", "--set-upstream-to", "origin/main")
    repo.write({".git/info/exclude": ".env", ".env": "mine"})
    assert ".env" in session.refusal("git pull").message
    (repo / "a.txt").unlink()
    repo.write({"a.txt/new": "precious"})
    assert session.refusal("git stash push").code == "conflict"
    assert session.refusal("git discard", "").code == "bad_input"
    assert ((repo / ".env").read_text(), (repo / "a.txt/new").read_text()) == ("mine", "precious")


def test_unsupported_repository_is_refused_clearly(session):
    Repository.create(session, None, "--object-format=sha256").commit({"a": "1"})
    assert "SHA-256" in session.refusal("git log").message


def test_clone_is_judged_by_what_it_left(session, repo):
    hub = Repository.create(session, session.home / "hub.git", "--bare")
    repo.git("push", hub.path, "main")
    repo.script("../hooks/post-checkout", "echo the hook objects; exit 1")
    repo.git("config", "--global", "core.hooksPath", session.home / "hooks")
    assert "the hook objects" in session.call("git clone", "~/hub.git")["output"]
    assert Repository(session, repo / "hub").head == repo.head
    assert session.call("git clone", "~/hub.git", "~/named")["summary"] == "Cloned."
    assert "already exists" in session.refusal("git clone", "~/hub.git").message

    outer = Repository.create(session, session.home / "outer")
    outer.git("-c", "core.hooksPath=/dev/null", "submodule", "add", hub.path)
    outer.commit({})
    assert session.refusal("git clone", "~/outer").code == "git_failed"  # its submodule is missing


def test_push_is_judged_by_what_the_remote_has(session, repo):
    hub = Repository.create(session, session.home / "hub", "--bare")
    repo.git("remote", "add", "origin", hub.path)
    repo.script("../receive", 'git receive-pack "$@"; exit 1')  # as a connection that drops at the end
    repo.git("config", "remote.origin.receivepack", session.home / "receive")
    hub.script(
        "hooks/post-receive", f"cd {repo.path}; git --git-dir .git config --unset remote.origin.receivepack"
    )
    done = session.call("git push")
    assert (done["summary"], "git push failed" in done["output"]) == ("Pushed main to origin.", True)
    assert hub.head == repo.head == repo.git("rev-parse", "@{upstream}")

    repo.commit({"b": "1"})
    hub.script("hooks/pre-receive", "exit 1")
    assert "declined" in session.refusal("git push").message
