"""The real `gh`, against a mock API."""

import pytest

from tests.support.github import HOST, GitHub
from tests.support.limits import lengthen
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.system


@pytest.fixture
def remote(session, repo):
    made = Repository.create(session, session.home / "remote.git", "--bare")
    repo.git("remote", "add", "origin", made.path)
    repo.git("remote", "add", "named", f"git@{HOST}:acme/shop.git")  # for gh; Git never uses it
    repo.git("push", "--set-upstream", "origin", "main")
    return made


@pytest.fixture
def github(session, remote, need):
    (session.bin / "gh").symlink_to(need("gh"))
    lengthen(session, "runtime.tasks.pull_requests._LONGEST_PAUSE", 0.2)
    session.stop()
    session.start()
    with GitHub(remote) as server:
        session.environment |= server.environment
        yield server


def conclude(github, conclusion):
    github.pulls[0]["checks"][github.remote.git("rev-parse", "tauwatch/one")] = conclusion


def wait_for_checks(session, state):
    until(lambda: (session.agent("one")["pull_request"] or {}).get("checks") == state, session.inbox)


def test_from_opening_to_merged(session, repo, remote, github, tasks):
    tasks.done("one", "echo 1 >one; echo Added one.")
    url = "http://github.localhost/acme/shop/pull/1"
    assert tasks.said("worktree", "pr", "one") == f"Pushed tauwatch/one. Its pull request is {url}"
    (pull,) = github.pulls
    assert (pull["title"], pull["baseRefName"]) == ("Do one", "main") and pull["body"].endswith("Added one.")
    assert remote.git("show", "tauwatch/one:one") == "1" and tasks.items("one") == []
    session.attach(size=(140, 30)).wait_for("#1 open · checks")

    conclude(github, "FAILURE")
    tasks.mend_with("echo 2 >>one")
    tasks.choose("one", "hand back", "fails its checks")
    tasks.choose("one", "pull request", "+2")
    wait_for_checks(session, "pending")
    assert "unit http://github.localhost/runs/1" in tasks.prompts("one")[1] and len(github.pulls) == 1

    conclude(github, "SUCCESS")
    pull["comments"].append({"path": "one", "line": 2, "body": "Why two?", "pull_request_review_id": 7})
    pull["reviews"].append({"id": 7, "state": "CHANGES_REQUESTED", "user": {"login": "reviewer"}})
    tasks.item("one", "has reviewed")
    session.restart()
    tasks.mend_with("")
    tasks.choose("one", "hand back", "has reviewed")
    tasks.item("one", "+2")
    assert "one:2\nWhy two?" in tasks.prompts("one")[2]

    pull["state"] = "MERGED"
    assert tasks.item("one", "was merged")["choices"] == ["finish"] and len(tasks.items("one")) == 1
    tasks.choose("one", "finish")
    tasks.wait_until_gone("one")
    assert (repo.git("log", "--format=%s"), repo.git("branch")) == ("first", "* main")


def test_task_opens_it_and_mends_its_checks_by_itself(session, remote, github, tasks):
    tasks.mend_with("echo 2 >>one")
    tasks.give("one", "echo 1 >one", "--then", "pr")
    for lines in (1, 2, 3):
        until(lambda lines=lines: len(remote.git("show", "tauwatch/one:one", check=False).split()) == lines)
        until(lambda: github.pulls)
        conclude(github, "FAILURE")
    item = tasks.item("one", "fails its checks")
    assert tasks.items("one") == [item] and len(tasks.prompts("one")) == 3 and len(github.pulls) == 1


def test_gh_that_is_signed_out(session, github, tasks):
    tasks.done("one", "echo 1 >one")
    github.refuses = True
    assert "is pushed, but gh pr failed. HTTP 401" in str(session.refusal("worktree pr", "one"))
    github.refuses = False
    assert session.call("worktree pr", "one")["pull_request"]["number"] == 1
    github.refuses = True
    until(lambda: [each for each in tasks.items("one") if "cannot be followed" in each["title"]])
    github.refuses = False
    until(lambda: not tasks.items("one"))


def test_without_gh_it_pushes_and_gives_the_link(session, repo, remote, tasks):
    repo.git("remote", "set-url", "origin", f"git@{HOST}:acme/shop.git")
    repo.git("remote", "set-url", "--push", "origin", remote.path)
    tasks.done("one", "echo 1 >one")
    link = "https://github.localhost/acme/shop/compare/main...tauwatch/one?expand=1"
    assert session.call("worktree pr", "one")["url"] == link and remote.git("show", "tauwatch/one:one") == "1"


def test_failure_that_the_agent_leaves_as_it_is_asks_in_the_end(github, tasks):
    tasks.give("one", "echo 1 >one", "--then", "pr")
    until(lambda: github.pulls)
    conclude(github, "FAILURE")
    assert tasks.item("one", "fails its checks") and len(tasks.prompts("one")) == 3


def test_conflict_is_with_the_remotes_base_and_a_merge_is_the_end(session, repo, remote, github, tasks):
    tasks.mend_with("cat one >~/conflict; echo both >one")
    tasks.give("one", "echo mine >one", "--then", "pr")
    until(lambda: github.pulls)
    repo.git("push", remote.path, f"{repo.commit({'one': 'theirs'})}:main")
    repo.git("reset", "--hard", "HEAD^")
    github.pulls[0]["conflicts_at"] = remote.git("rev-parse", "tauwatch/one")
    until(lambda: remote.git("show", "tauwatch/one:one") == "both", tasks.describe)
    assert "theirs" in (session.home / "conflict").read_text()
    tasks.wait_for_stage("one", None)
    github.pulls[0]["state"] = "MERGED"
    tasks.item("one", "#1 was merged")
    session.send("one", "What did you do? [[echo Little.]]")
    assert tasks.item("one", "its pull request was merged") and len(github.pulls) == 1
