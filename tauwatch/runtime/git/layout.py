"""Asks `git` where a directory's checkout is, for a repository that libgit2 cannot read."""

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git


def locate(directory: str) -> tuple[str, str | None, str | None]:
    """The root, the branch or commit, and for a linked worktree the repository."""
    try:
        checkout = Checkout(Git.plain(directory))
        branch = checkout.branch or (checkout.resolve("HEAD") or "")[:7]
    except Failure:
        return directory, None, None
    return (
        checkout.root,
        printable(branch),
        None if checkout.private == checkout.common else str(checkout.common),
    )
