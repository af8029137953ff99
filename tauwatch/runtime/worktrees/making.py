"""Makes a worktree and its branch."""

import contextlib
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import NO_HOOKS, Git
from tauwatch.runtime.git.staging import add_rules
from tauwatch.runtime.git.status import entries
from tauwatch.runtime.worktrees import intents, removal
from tauwatch.runtime.worktrees.catalog import Worktree, holder_of, private_folders
from tauwatch.runtime.worktrees.project import FILE, Project, read_project


class NewWorktree(NamedTuple):
    path: str
    cwd: str
    setup: str = ""
    digest: str = ""


def same_folder(directory: str, old_root: str, new_root: str) -> str:
    """The directory in another checkout that matches this one, or else its root.

    An agent that works in a subfolder goes on in that one, if the other checkout has it.
    """
    found = os.path.realpath(os.path.join(new_root, os.path.relpath(directory, old_root)))
    return found if os.path.isdir(found) and Path(found).is_relative_to(new_root) else new_root


def _project(checkout: Checkout, source: str) -> Project:
    """Read `.tauwatch.toml`. A bare repository has no files, so there it comes from the base's checkout."""
    if checkout.is_bare and not os.path.lexists(Path(source, FILE)):
        source = holder_of(checkout, checkout.branch) or source
    return read_project(Path(source))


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


def make(git: Git, name: str, agent_id: str, own: tuple[str, ...] | None) -> NewWorktree:
    """Make a worktree and a branch for an agent.

    `own` is the directories of an agent that asks for it. That could have written the hooks, so none runs.
    """
    checkout = Checkout(git, may_be_bare=True)
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())
    if not 0 < len(slug.strip("-")) <= 64:
        raise Failure(
            "bad_input", f"{name[:80]!r} cannot name a worktree.", "Use 1 to 64 letters and digits."
        )
    if own is not None and not any(map(Path(checkout.root).is_relative_to, own)):
        raise Failure("unauthorized", "An agent may not hand on a checkout that it has only a part of.")
    source = checkout.marker.source if checkout.marker else checkout.root
    path = os.path.realpath(f"{source}.wt/{slug}")
    branch = f"tauwatch/{slug}"
    if os.path.exists(f"{path}/.git"):
        marker = Checkout(git.within(path)).marker
        if marker and marker.made_for == agent_id:
            return NewWorktree(path, same_folder(git.directory, checkout.root, path))
    if os.path.lexists(path):
        raise Failure("name_in_use", f"{printable(path)} exists.", "Join it, or pick another name.")
    if checkout.resolve(f"refs/heads/{branch}"):
        raise Failure("name_in_use", f"There is already a branch {branch}.", "Pick another name.")
    start = str(checkout.commit("HEAD").id)
    project = _project(checkout, source)
    intent = intents.Make(path, start, Marker(source, branch, checkout.branch, agent_id))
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
    return NewWorktree(
        path, same_folder(git.directory, checkout.root, path), project.needs.setup.strip(), project.digest
    )
