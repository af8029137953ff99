"""Six worktrees land at once while the session is killed at random. The choices are seeded."""

import os
import random
import signal
import time
from collections import Counter

import pytest

from tests.support.box import is_running
from tests.support.processes import end, helpers
from tests.support.repository import Repository
from tests.support.waiting import until

pytestmark = pytest.mark.faults

NAMES = [f"w{number}" for number in range(6)]
WAYS = ("merge", "squash", "rebase")


class Team:
    """Six agents, each of which adds a file and rewrites another in every round."""

    def __init__(self, session, repo):
        self.session = session
        self.repo = repo
        self.counts = Counter()
        self.trees = {}
        self.files = {name: {} for name in NAMES}
        for name in NAMES:
            session.shell(name, "--worktree")
            self.trees[name] = Repository(session, session.home / "shop.wt" / name)

    def has_landed(self, name):
        return all(
            (self.repo / path).exists() and (self.repo / path).read_text() == text
            for path, text in self.files[name].items()
        )

    def kill(self, chance, landings):
        """During a landing. Half of the time its workers die too, and what they were running goes on."""
        finished = chance.randrange(3)
        until(
            lambda: (
                all(each.done() for each in landings)
                or (
                    sum(each.done() for each in landings) >= finished
                    and (self.repo / ".git/tauwatch-intent.json").exists()
                )
            ),
            longest_gap=0.01,
        )
        time.sleep(chance.uniform(0, 0.3))
        workers = helpers(self.session, "workers")
        self.session.stop(signal.SIGKILL)
        if chance.random() < 0.5:
            end(workers)
            self.counts["kills of the workers too"] += 1
            self.counts["changes cut short"] += (self.repo / ".git/tauwatch-intent.json").exists()
        return workers

    def round(self, number):
        chance = random.Random(number)
        before = self.repo.head
        tips = {}
        for name, tree in self.trees.items():
            self.files[name] |= (new := {f"{name}/{number}": "new", f"{name}/latest": str(number)})
            tips[name] = tree.commit(new)
        landings = {
            name: self.session.later("worktree land", name, "--by", chance.choice(WAYS)) for name in NAMES
        }
        workers = self.kill(chance, landings.values())
        acknowledged = [name for name, each in landings.items() if not each.exception()]
        self.session.start()
        until(lambda: not any(is_running(each.pid) for each in workers))
        until(lambda: not list((self.session.session_directory / "repositories").iterdir()))

        self.counts["landings acknowledged"] += len(acknowledged)
        assert [str(each.exception()) for each in landings.values() if is_refusal(each.exception())] == []
        assert self.repo.git("status", "--short") == ""
        assert self.repo.git("merge-base", before, "HEAD") == before
        assert [name for name in acknowledged if not self.has_landed(name)] == []
        assert {name: tree.head for name, tree in self.trees.items()} == tips
        assert len(self.repo.git("worktree", "list").split("\n")) == 1 + len(NAMES)
        assert list(self.repo.path.glob(".git/landing-*")) == []


def is_refusal(error):
    return getattr(error, "code", None) in ("conflict", "merge_conflict", "git_failed", "internal_error")


@pytest.mark.timeout(7200)
@pytest.mark.parametrize(
    "rounds", [3, pytest.param(int(os.environ.get("SOAK_LANDINGS", 200)), marks=pytest.mark.soak)]
)
def test_no_commit_or_file_is_lost_and_the_base_stays_clean(session, repo, rounds, request, capsys):
    team = Team(session, repo)
    for number in range(rounds):
        team.round(number)
    for name, tree in team.trees.items():
        if not team.has_landed(name):
            session.call("worktree land", name)
        assert team.has_landed(name) and tree.git("status", "--short") == ""
    assert repo.git("status", "--short") == "" and session.inbox("problem") == []
    repo.git("fsck", "--connectivity-only")
    if request.node.get_closest_marker("soak"):
        with capsys.disabled():
            print(f"\n{rounds} kills: {', '.join(f'{count} {name}' for name, count in team.counts.items())}")
