"""Works out from the repository where a new task will start and land, and under what names."""

import itertools
from typing import NamedTuple

from tauwatch.common.errors import Failure
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.worktrees.making import obstacle, slug_of
from tauwatch.runtime.worktrees.project import Project, project_to_check


class Plan(NamedTuple):
    start: str  # a ref that is read when the task begins, or a commit
    base: str
    names: list[str]
    project: Project


def _start_and_base(checkout: Checkout, given: str | None) -> tuple[str, str | None]:
    # Another task's branch would be gone before this one could land in it.
    usual = (checkout.marker and checkout.marker.base) or checkout.branch
    name = usual if given is None else given
    if name and checkout.git.maybe("show-ref", "--verify", f"refs/heads/{name}"):
        return f"refs/heads/{name}", name
    commit = str(checkout.commit(given or "HEAD").id)
    if name and checkout.git.maybe("show-ref", "--verify", f"refs/remotes/{name}"):
        local = name.partition("/")[2]
        if not checkout.resolve(f"refs/heads/{local}"):
            hint = f"Make it with `git branch {local} {name}`."
            raise Failure("not_found", f"There is no local branch for {name} to land in.", hint)
        return f"refs/remotes/{name}", local
    return commit, usual


def plan(git: Git, base: str | None, stem: str, endings: list[str], taken: set[str] | None) -> Plan:
    """Each name is `stem` with one of the `endings`.

    A number is put in between while one of them is in use or among `taken`. With None, that is refused.
    """
    checkout = Checkout(git, may_be_bare=True)
    checkout.commit("HEAD")
    start, branch = _start_and_base(checkout, base)
    if branch is None:
        raise Failure("conflict", "HEAD is detached, so the task has no branch to land in.", "Name a base.")
    for number in itertools.count(1):
        names = [f"{stem}{f'-{number}' if number > 1 else ''}{ending}" for ending in endings]
        if taken and taken.intersection(names):
            continue
        if not (refusal := next(filter(None, (obstacle(checkout, slug_of(each)) for each in names)), None)):
            break
        if taken is None:
            raise refusal
    source = checkout.marker.source if checkout.marker else checkout.root
    return Plan(start, branch, names, project_to_check(git.within(source), branch))
