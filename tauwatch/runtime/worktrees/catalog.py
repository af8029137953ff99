"""A repository's linked worktrees, whoever made them."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import Git, shown


class Worktree(NamedTuple):
    path: str
    branch: str | None
    main: str  # the repository's first checkout
    marker: Marker | None  # None for an external one

    @property
    def source(self) -> str:
        return self.marker.source if self.marker and os.path.isdir(self.marker.source) else self.main

    def holds(self, directory: str) -> bool:
        return Path(directory).is_relative_to(self.path)


def checkouts(checkout: Checkout) -> dict[str, str | None]:
    """Each one's branch by its path, the main one first."""
    found: dict[str, str | None] = {}
    for key, _, value in (
        each.partition(" ") for each in checkout.git.entries("worktree", "list", "--porcelain", "-z")
    ):
        if key == "worktree":
            # In a submodule, git gives its own folder for the main checkout.
            is_mistaken = not found and (
                inside := checkout.git.maybe("--git-dir", value, "config", "core.worktree")
            )
            found[path := os.path.realpath(os.path.join(value, str(inside)) if is_mistaken else value)] = None
        elif key == "branch":
            found[path] = value.removeprefix("refs/heads/")
    return found


def linked(checkout: Checkout) -> list[Worktree]:
    markers = {
        os.path.realpath((note.parent / os.fsdecode(note.read_bytes()).rstrip("\n")).parent): Marker.read(
            note.parent
        )
        for note in checkout.common.glob("worktrees/*/gitdir")
    }
    (main, _), *others = checkouts(checkout).items()
    return [Worktree(path, branch, main, markers.get(path)) for path, branch in others]


def around(git: Git, directories: list[str]) -> list[Worktree]:
    """Those of every repository that holds one of the directories."""
    found: dict[Path, list[Worktree]] = {}
    for directory in dict.fromkeys(directories):
        with contextlib.suppress(Failure):
            checkout = Checkout(git.within(directory))
            if checkout.common not in found:
                found[checkout.common] = linked(checkout)
    return [worktree for worktrees in found.values() for worktree in worktrees]


def find(git: Git, path: str) -> Worktree:
    """The one that holds `path`, even if its folder has been removed by hand."""
    source = [str(folder).removesuffix(".wt") for folder in Path(path).parents if folder.name.endswith(".wt")]
    if holders := [each for each in around(git, [path, *source, git.directory]) if each.holds(path)]:
        return max(holders, key=lambda each: len(each.path))
    try:
        root = Checkout(git.within(path)).root
    except Failure:
        raise Failure(
            "not_found", f"There is no worktree at {shown(path)[:300]}.", "See `worktree list`."
        ) from None
    raise Failure("conflict", f"{shown(root)} is a source checkout, not a worktree.")
