"""Repositories that are not a plain, full clone with a `.git` folder."""

import pytest

from tauwatch.runtime.agents.workspace import Workspace
from tests.support.repository import Repository
from tests.support.waiting import until


@pytest.fixture
def origin(session):
    made = Repository.create(session, session.home / "origin")
    for number in range(3):
        made.commit({"a.txt": str(number)})
    return made


def work_in(session, name):
    session.shell(name, "--worktree")
    tree = Repository(session, session.home / "shop.wt" / name)
    tree.commit({name: ""}, name)
    return tree


def test_shallow_clone(session, origin):
    repo = Repository(session, session.project)
    repo.git("clone", "--depth", "1", f"file://{origin.path}", ".")
    for count, way in enumerate(("squash", "rebase", "merge"), 2):
        work_in(session, way)
        assert len(session.call("git log", "--agent", way)) == count
        assert session.call("worktree land", way, "--by", way, "--clean-up")["commit"] == repo.head
    assert repo.git("branch") == "* main"


@pytest.mark.parametrize("is_checked_out", [False, True])
def test_root_of_a_bare_layout(session, origin, is_checked_out):
    repo = Repository(session, session.project)
    repo.git("clone", "--bare", origin.path, ".bare")
    repo.write({".git": "gitdir: ./.bare\n"})
    if is_checked_out:
        repo.git("worktree", "add", "main")
    tree = work_in(session, "a")
    assert str(tree.path) in [each["path"] for each in session.call("worktree list")]
    assert session.call("worktree land", "a", "--clean-up")["commit"] == repo.git("rev-parse", "main")
    assert (repo / "main/a").exists() == is_checked_out and session.agent("a")["cwd"] == str(repo.path)
    assert "git init" not in str(session.refusal("git status"))


def test_separate_git_folder(session):
    repo = Repository.create(session, None, f"--separate-git-dir={session.home}/elsewhere")
    repo.commit({"a.txt": ""})
    work_in(session, "a")
    session.call("worktree land", "a", "--clean-up")
    assert (repo / "a").exists() and repo.git("status", "--short") == ""


def test_submodule_that_is_no_longer_checked_out_goes_unless_it_holds_work(session, repo, origin):
    repo.git("submodule", "add", origin.path, "vendor")
    repo.commit({})
    tree = work_in(session, "a")
    vendor = Repository(session, tree / "vendor")
    tree.git("submodule", "update", "--init")
    unpushed = vendor.commit({"mine": ""})
    tree.git("submodule", "deinit", "--force", "vendor")
    assert "no remote has" in session.refusal("worktree clean-up", "a").message
    tree.git("submodule", "update", "--init")
    vendor.git("push", "origin", f"{unpushed}:refs/heads/mine")
    tree.git("submodule", "deinit", "vendor")
    vendor.write({"notes": ""})
    assert "vendor" in session.refusal("worktree clean-up", "a").message
    (vendor / "notes").unlink()
    session.call("worktree clean-up", "a")
    assert not tree.path.exists()


@pytest.mark.parametrize(
    ("name", "option"), [("SHA-256", "--object-format=sha256"), ("reftable", "--ref-format=reftable")]
)
def test_format_that_libgit2_cannot_read_keeps_branches_and_overlaps_and_is_named(session, name, option):
    if name == "reftable" and "ref-format" not in Repository(session, session.project).git(
        "init", "-h", check=False
    ):
        repo = Repository.create(session)  # this Git is too old for it, and must say so
        repo.write(
            {".git/config": "[core]\nrepositoryformatversion = 1\n[extensions]\nrefStorage = reftable\n"}
        )
        assert name in session.refusal("git status").message
        return
    repo = Repository.create(session, None, option)
    repo.commit({"a.txt": ""})
    for each in "ab":
        repo.git("worktree", "add", f"../{each}")
        session.shell(each, "--cwd", f"../{each}")
    assert Workspace.discover(str(session.home / "a")).branch == "a"
    Repository(session, session.home / "a").commit({"a.txt": "one"})
    Repository(session, session.home / "b").write({"a.txt": "two"})
    assert until(lambda: session.inbox("problem"))[0]["title"] == "@a and @b both change a.txt"
    session.call("git stage", "a.txt", "--agent", "b")
    session.call("git unstage", "a.txt", "--agent", "b")
    assert name in session.refusal("worktree land", "a").message
    assert name in session.refusal("agent spawn", "c", "--provider", "shell", "--worktree").message
