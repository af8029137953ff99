"""Makes a worktree and its branch."""

import contextlib
import itertools
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint
from tauwatch.common.texts import printable
from tauwatch.runtime.agents.task import Task
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import NO_HOOKS, Git
from tauwatch.runtime.git.staging import add_rules
from tauwatch.runtime.git.status import entries
from tauwatch.runtime.worktrees import intents, removal
from tauwatch.runtime.worktrees.catalog import Worktree, private_folders
from tauwatch.runtime.worktrees.project import Project, read_project


class NewWorktree(NamedTuple):
    path: str
    cwd: str
    project: Project | None = None  # none for one that was there already, and has been set up
    branch: str | None = None  # the same


def same_folder(directory: str, old_root: str, new_root: str) -> str:
    """The directory in another checkout that matches this one, or else its root.

    An agent that works in a subfolder goes on in that one, if the other checkout has it.
    """
    found = os.path.realpath(os.path.join(new_root, os.path.relpath(directory, old_root)))
    return found if os.path.isdir(found) and Path(found).is_relative_to(new_root) else new_root


def _brought_so_far(new: Checkout, source: str) -> dict[str, str]:
    """The new files that are copies of the source checkout's, or links to them."""
    found = {}
    for each in entries(new):
        here = Path(new.root, each.path)
        there = Path(source, each.path)
        if fingerprint(here) == fingerprint(there) or here.resolve() == there.resolve():
            found[each.path] = fingerprint(here)
    return found


def undo(source: Checkout, intent: intents.Make) -> None:
    """Remove what a making that was cut short has left. If anyone has worked there since, it stays."""
    private = private_folders(source).get(intent.path)
    branch = intent.marker.branch
    if private and Marker.read(private):
        return
    if private and (private / "index").exists() and os.path.exists(intent.path):
        new = Checkout(source.git.within(intent.path))
        marker = replace(intent.marker, brought=_brought_so_far(new, intent.marker.source))
        marker.write(private)
        try:
            removal.check_removable(source.git, Worktree(intent.path, branch, source.root, marker))
        except Failure:
            return
    if private:
        shutil.rmtree(intent.path, ignore_errors=True)
        shutil.rmtree(private)
    for folder in (intent.path, os.path.dirname(intent.path)):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    if source.resolve(f"refs/heads/{branch}") == intent.start:
        source.git.maybe("branch", "-D", branch)


def slug_of(name: str) -> str:
    """The name of an agent's worktree, and of its branch after `tauwatch/`."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())
    if not 0 < len(slug.strip("-")) <= 64:
        raise Failure(
            "bad_input", f"{name[:80]!r} cannot name a worktree.", "Use 1 to 64 letters and digits."
        )
    return slug


def _source(checkout: Checkout) -> str:
    return checkout.marker.source if checkout.marker else checkout.root


def _path(checkout: Checkout, slug: str) -> str:
    return os.path.realpath(f"{_source(checkout)}.wt/{slug}")


def _is_made_for(git: Git, path: str, agent_id: str) -> bool:
    marker = os.path.exists(f"{path}/.git") and Checkout(git.within(path)).marker
    return bool(marker and marker.made_for == agent_id)


def obstacle(checkout: Checkout, slug: str) -> Failure | None:
    """Why no worktree can be made under that name."""
    if os.path.lexists(path := _path(checkout, slug)):
        return Failure("name_in_use", f"{printable(path)} exists.", "Join it, or pick another name.")
    if checkout.resolve(f"refs/heads/tauwatch/{slug}"):
        return Failure("name_in_use", f"There is already a branch tauwatch/{slug}.", "Pick another name.")
    return None


def make(git: Git, name: str, agent_id: str, own: tuple[str, ...] | None, task: Task | None) -> NewWorktree:
    """Make a worktree and a branch for an agent, or for its waiting `task`.

    `own` is the directories of an agent that asks for it. That could have written the hooks, so none runs.
    """
    checkout = Checkout(git, may_be_bare=True)
    slug = slug_of(name)
    if own is not None and not any(map(Path(checkout.root).is_relative_to, own)):
        raise Failure("unauthorized", "An agent may not hand on a checkout that it has only a part of.")
    # Nobody is there to pick another name for a task, if its own has been taken while it waited.
    for each in itertools.chain([slug], (f"{slug}-{number}" for number in itertools.count(2))):
        path = _path(checkout, each)
        if _is_made_for(git, path, agent_id):
            cwd = same_folder(git.directory, checkout.root, path)
            return NewWorktree(path, cwd, read_project(checkout) if task else None)
        if (refusal := obstacle(checkout, each)) is None:
            break
        if task is None:
            raise refusal
    branch = f"tauwatch/{each}"
    start = str(checkout.commit(task.start if task else "HEAD").id)
    project = read_project(checkout)
    base = task.base if task else checkout.branch
    ahead = start if task and not checkout.git.is_ancestor(start, f"refs/heads/{base}") else None
    marker = Marker(_source(checkout), branch, base, agent_id, set_up=(), ahead=ahead)
    intent = intents.Make(path, start, marker)
    intent.record(checkout.common)
    try:
        checkout.git.do("branch", branch, start)
        checkout.git.do(*(() if own is None else NO_HOOKS), "worktree", "add", "--quiet", path, branch)
        new = Checkout(git.within(path))
        brought = project.bring(Path(path))
        if brought:  # or the agent's first `git add -A` would commit them
            unignored = [
                each.path for each in entries(new) if each.path in brought and each.path.isprintable()
            ]
            add_rules(new.common / "info" / "exclude", unignored)
        replace(intent.marker, brought=brought).write(new.private)  # last, since it says that all is done
    except (Failure, OSError):
        checkout.git.maybe("worktree", "remove", "--force", path)  # nobody has been sent there yet
        undo(checkout, intent)
        intents.clear(checkout.common)
        raise
    intents.clear(checkout.common)
    return NewWorktree(path, same_folder(git.directory, checkout.root, path), project, branch)
