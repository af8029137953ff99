import pytest

from tests.support.repository import Repository

WAYS = pytest.mark.parametrize("way", ["merge", "squash", "rebase"])


@WAYS
def test_landing_spares_other_work_and_cleans_up(session, repo, tree, way):
    tree.commit({"one": "1"}, "add one")
    tree.commit({"two": "2"}, "add two")
    repo.commit({"theirs": ""}, "theirs")
    repo.write({"a.txt": "not committed"})
    landed = session.call("worktree land", "bot", "--by", way, "--clean-up")
    assert landed["commit"] == repo.head and (repo / "two").read_text() == "2"
    subjects = {
        "merge": ["Merge branch 'tauwatch/bot'"],
        "squash": ["add one"],
        "rebase": ["add two", "add one"],
    }
    assert repo.git("log", "--first-parent", "--format=%s").split("\n") == [*subjects[way], "theirs", "first"]
    assert repo.git("status", "--short") == "M a.txt"
    assert (repo.git("branch"), len(repo.git("worktree", "list").split("\n"))) == ("* main", 1)
    assert session.agent("bot")["cwd"] == str(repo.path)


@WAYS
def test_conflict_changes_neither_side_and_can_go_to_the_agent(session, repo, bot, tree, way):
    before = tree.commit({"a.txt": "mine"}), repo.commit({"a.txt": "theirs"})
    failure = session.refusal("worktree land", "bot", "--by", way)
    assert (failure.code, failure.result["conflicts"], session.call("message list")) == (
        "merge_conflict",
        ["a.txt"],
        [],
    )
    session.refusal("worktree land", "bot", "--by", way, "--hand-over")
    assert "- a.txt" in bot.prompt(1)
    assert (tree.head, repo.head) == before
    assert tree.git("status", "--short") == repo.git("status", "--short") == ""
    assert len(repo.git("worktree", "list").split("\n")) == 2


def test_refusals(session, repo, tree):
    def refused(*options):
        head, failure = repo.head, session.refusal("worktree land", "bot", *options)
        assert repo.head == head
        return str(failure)

    assert "nothing to land" in refused()
    tree.write({"new": "theirs"})
    assert "uncommitted" in refused()
    tree.commit({})
    repo.write({"new": "mine", ".git/info/exclude": "new"})
    assert "was not moved" in refused() and (repo / "new").read_text() == "mine"
    (repo / "new").unlink()
    repo.script(".git/hooks/commit-msg", "echo no ticket; exit 1")
    assert "no ticket" in refused() and "no ticket" in refused("--by", "squash")
    assert "no branch" in refused("--into", "nowhere")
    session.call("worktree land", "bot", "--by", "squash", "--no-verify", "--message", "Done")
    assert "nothing to land" in refused()
    tree.git("checkout", "--detach")
    assert "detached" in refused()


def test_worktree_made_on_a_detached_head_lands_in_a_branch_that_is_not_checked_out(session, repo):
    repo.git("checkout", "--detach")
    session.shell("a", "--worktree")
    Repository(session, session.home / "shop.wt/a").commit({"new": ""})
    assert "--into" in session.refusal("worktree land", "a").hint
    assert session.call("worktree land", "a", "--into", "main")["commit"] == repo.git("rev-parse", "main")
    assert not (repo / "new").exists()


@pytest.mark.parametrize("first", ["squash", "rebase"])
@WAYS
def test_work_goes_on_after_a_landing_and_lands_again(session, repo, tree, first, way):
    tree.commit({"a.txt": "one\n"}, "one")
    repo.commit({"theirs": ""})
    session.call("worktree land", "bot", "--by", first)
    assert session.call("git diff", "--base", "--agent", "bot") == []
    tree.commit({"a.txt": "two\n"}, "two")
    session.call("worktree land", "bot", "--by", way, "--clean-up")
    assert ((repo / "a.txt").read_text(), repo.git("branch")) == ("two\n", "* main")
    assert way == "merge" or repo.git("log", "--format=%B").split() == ["two", "one", "change", "first"]


def test_squash_that_was_reverted_lands_again(session, repo, tree):
    tree.commit({"new": "1"})
    session.call("worktree land", "bot", "--by", "squash", "--message", "Squashed")
    repo.git("revert", "--no-edit", "HEAD")
    session.call("worktree land", "bot", "--by", "squash")
    assert (repo / "new").exists()
