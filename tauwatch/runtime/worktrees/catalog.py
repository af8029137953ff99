"""Lists and finds a repository's linked worktrees, whoever made them."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.marker import Marker
from tauwatch.runtime.git.program import Git

SCRATCH = "landing-"  # how the name of a landing's scratch checkout begins
CHECK_SUFFIX = ".tauwatch-check"  # after a worktree's path, for the checkout in which its work is checked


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


def _main_folder(checkout: Checkout, listed: str) -> str:
    """The folder of the main checkout.

    In a submodule, and after --separate-git-dir, git lists its own folder as the main checkout.
    """
    if checkout.private == checkout.common and not checkout.is_bare:
        return checkout.root
    return os.path.join(listed, checkout.git.maybe("--git-dir", listed, "config", "core.worktree") or "")


def checkouts(checkout: Checkout) -> dict[str, str | None]:
    """Each checkout's branch by its path, the main one first."""
    found: dict[str, str | None] = {}
    words = "worktree", "list", "--porcelain", "-z"
    # It fails if it reads a worktree, such as a landing's, in the instant when that is half made.
    listing = checkout.git.maybe(*words) or checkout.git.text(*words)
    for key, _, value in (each.partition(" ") for each in listing.split("\0")):
        if key == "worktree":
            path = os.path.realpath(value if found else _main_folder(checkout, value))
            found[path] = None
        elif key == "branch":
            found[path] = value.removeprefix("refs/heads/")
    return found


def holder_of(checkout: Checkout, branch: str | None) -> str | None:
    """The checkout that is on that branch."""
    return next((path for path, each in checkouts(checkout).items() if branch and each == branch), None)


def private_folders(checkout: Checkout) -> dict[str, Path]:
    """Git's own folder for each linked worktree, by the worktree's path."""
    found = {}
    for note in checkout.common.glob("worktrees/*/gitdir"):
        with contextlib.suppress(FileNotFoundError):  # it is being removed
            link = note.parent / os.fsdecode(note.read_bytes()).rstrip("\n")
            found[os.path.realpath(link.parent)] = note.parent
    return found


def linked(checkout: Checkout) -> list[Worktree]:
    (main, _), *others = checkouts(checkout).items()
    markers = {path: Marker.read(folder) for path, folder in private_folders(checkout).items()}
    scratch = os.path.join(os.path.realpath(checkout.common), SCRATCH)
    return [
        Worktree(path, branch, main, markers.get(path))
        for path, branch in others
        if not (path.startswith(scratch) or path.endswith(CHECK_SUFFIX))
    ]


def around(git: Git, directories: list[str]) -> list[Worktree]:
    """The linked worktrees of every repository that holds one of the directories."""
    found: dict[Path, list[Worktree]] = {}
    for directory in dict.fromkeys(directories):
        with contextlib.suppress(Failure):
            checkout = Checkout(git.within(directory), may_be_bare=True)
            if checkout.common not in found:
                found[checkout.common] = linked(checkout)
    return [worktree for worktrees in found.values() for worktree in worktrees]


def find(git: Git, path: str) -> Worktree:
    """The worktree that holds `path`, even if its folder has been removed by hand."""
    source = [str(folder).removesuffix(".wt") for folder in Path(path).parents if folder.name.endswith(".wt")]
    if holders := [each for each in around(git, [path, *source, git.directory]) if each.holds(path)]:
        return max(holders, key=lambda each: len(each.path))
    try:
        root = Checkout(git.within(path), may_be_bare=True).root
    except Failure:
        raise Failure(
            "not_found", f"There is no worktree at {printable(path)[:300]}.", "See `worktree list`."
        ) from None
    raise Failure("conflict", f"{printable(root)} is a source checkout, not a worktree.")
