"""Makes a worktree and its branch."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import NO_HOOKS, Git, shown
from tauwatch.runtime.git.staging import add_rules
from tauwatch.runtime.git.status import entries
from tauwatch.runtime.worktrees.project import read_project


class Made(NamedTuple):
    path: str
    cwd: str
    setup: str = ""
    digest: str = ""


def same_folder(directory: str, old_root: str, new_root: str) -> str:
    """An agent that works in a subfolder goes on in that one, if the other checkout has it."""
    found = os.path.realpath(os.path.join(new_root, os.path.relpath(directory, old_root)))
    return found if os.path.isdir(found) and Path(found).is_relative_to(new_root) else new_root


def make(git: Git, name: str, agent_id: str, own: tuple[str, ...] | None) -> Made:
    """`own` is the directories of an agent that asks. It could have written the hooks, so none runs."""
    checkout, slug = Checkout(git), re.sub(r"[^a-z0-9]+", "-", name.lower())
    if not 0 < len(slug.strip("-")) <= 64:
        raise Failure(
            "bad_input", f"{name[:80]!r} cannot name a worktree.", "Use 1 to 64 letters and digits."
        )
    if own is not None and not any(map(Path(checkout.root).is_relative_to, own)):
        raise Failure("unauthorized", "An agent may not hand on a checkout that it has only a part of.")
    source = checkout.marker.source if checkout.marker else checkout.root
    path, branch = os.path.realpath(f"{source}.wt/{slug}"), f"tauwatch/{slug}"
    if os.path.exists(f"{path}/.git"):
        marker = Checkout(git.within(path)).marker
        if marker and marker.made_for == agent_id:
            return Made(path, same_folder(git.directory, checkout.root, path))
    if os.path.lexists(path):
        raise Failure("name_in_use", f"{shown(path)} exists.", "Join it, or pick another name.")
    if checkout.resolve(f"refs/heads/{branch}"):
        raise Failure("name_in_use", f"There is already a branch {branch}.", "Pick another name.")
    start, project = str(checkout.commit("HEAD").id), read_project(Path(source))
    checkout.git.do("branch", branch, start)  # on its own, so that what is undone below is surely ours
    try:
        checkout.git.do(*(() if own is None else NO_HOOKS), "worktree", "add", "--quiet", path, branch)
        marker = Marker(source, branch, checkout.branch, agent_id, project.bring(Path(path)))
        marker.write((new := Checkout(git.within(path))).private)
        if marker.brought:  # or the agent's first `git add -A` would commit them
            unignored = [
                each.path for each in entries(new) if each.path in marker.brought and each.path.isprintable()
            ]
            add_rules(new.common / "info" / "exclude", unignored)
    except (Failure, OSError):
        checkout.git.maybe("worktree", "remove", "--force", path)
        checkout.git.maybe("branch", "-D", branch)
        raise
    return Made(
        path, same_folder(git.directory, checkout.root, path), project.needs.setup.strip(), project.digest
    )
