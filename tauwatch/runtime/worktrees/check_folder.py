"""The checkout in which a merged tree is checked.

It lies beside the worktree and gets copies of what that was given, so a check can harm nothing.
"""

import contextlib
import os
import shutil
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.files import fingerprint
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import NO_HOOKS, Git
from tauwatch.runtime.git.status import entries
from tauwatch.runtime.worktrees.catalog import CHECK_SUFFIX, Worktree, private_folders

# The files of a Python environment that name its checkout by an absolute path.
_NAME_THE_CHECKOUT = (
    "bin/*",
    "lib/*/site-packages/*.pth",
    "lib/*/site-packages/*.egg-link",
    "lib/*/site-packages/__editable__*.py",
)


def check_folder(worktree: Worktree) -> str:
    return worktree.path + CHECK_SUFFIX


def ignored_paths(checkout: Checkout) -> list[str]:
    """What the checkout has beside what Git tracks or would add. A whole folder is one path."""
    words = "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    brought = checkout.marker.brought if checkout.marker else {}
    return [*(path.rstrip("/") for path in checkout.git.entries(*words)), *brought]


def note_set_up(git: Git) -> None:
    """Note what a worktree's set-up has left, to tell that from the agent's work."""
    checkout = Checkout(git)
    if marker := checkout.marker:
        written = {each.path: fingerprint(Path(checkout.root, each.path)) for each in entries(checkout)}
        generated = {path: was for path, was in written.items() if was and path == printable(path)}
        set_up = tuple(map(printable, ignored_paths(checkout)))
        replace(marker, set_up=set_up, generated=generated).write(checkout.private)


def _repoint_environment(environment: Path, old: str, new: str) -> None:
    """Without this, an editable install would have the check import the worktree's code."""
    for file in (each for pattern in _NAME_THE_CHECKOUT for each in environment.glob(pattern)):
        content = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        if os.fsencode(old) in content and b"\0" not in content:
            file.write_bytes(content.replace(os.fsencode(old), os.fsencode(new)))


def _copy(path: str, old: str, new: str) -> None:
    """Copy a file, link or folder between checkouts, replacing nothing."""
    source = Path(old, path)
    target = Path(new, path)
    if target.is_symlink() or target.is_file():
        return
    with contextlib.suppress(FileNotFoundError, FileExistsError):  # a server may be at work there
        if source.is_symlink():
            link = source.readlink()
            target.symlink_to(Path(new, link.relative_to(old)) if link.is_relative_to(old) else link)
        elif source.is_dir():
            target.mkdir(exist_ok=True)
            for name in os.listdir(source):
                _copy(f"{path}/{name}", old, new)
            if (source / "pyvenv.cfg").exists():
                _repoint_environment(target, old, new)
        elif source.is_file() and not target.exists():
            shutil.copy2(source, target)


def add_check_folder(git: Git, worktree: Worktree, commit: str) -> None:
    remove_check_folder(git, worktree)
    git.do(*NO_HOOKS, "worktree", "add", "--quiet", "--detach", check_folder(worktree), commit)


def fill_check_folder(git: Git, worktree: Worktree) -> list[str]:
    """Give it the worktree's submodules, and what was copied, linked and set up. It needs no lock.

    Returns the other ignored paths. They would not land, so the check must pass without them.
    """
    checkout = Checkout(git.within(worktree.path))
    folder = check_folder(worktree)
    if (checkout.private / "modules").exists():
        git.within(folder).do("submodule", "update", "--quiet", "--init", "--recursive")
    given = ignored = ignored_paths(checkout)
    if (marker := checkout.marker) and marker.set_up is not None:
        given = [*marker.set_up, *marker.brought, *marker.generated]
    for path in given:
        parents = [Path(folder, each) for each in Path(path).parents]
        is_wanted = os.path.isdir(folder)  # it goes at once when a check is stopped
        if is_wanted and not any(each.is_symlink() or each.is_file() for each in parents):
            parents[0].mkdir(parents=True, exist_ok=True)
            _copy(path, checkout.root, folder)
    return [printable(path) for path in ignored if not os.path.lexists(Path(folder, path))]


def changed_by_check(git: Git, worktree: Worktree, commit: str) -> list[str]:
    """The tracked files that are no longer as in the commit."""
    words = "diff", "--name-only", "-z", "--ignore-submodules", commit, "--"
    return list(map(printable, git.within(check_folder(worktree)).entries(*words)))


def remove_check_folder(git: Git, worktree: Worktree) -> None:
    folder = check_folder(worktree)
    if private := private_folders(Checkout(git, may_be_bare=True)).get(folder):
        shutil.rmtree(private)
    delete_files(folder)


def delete_files(folder: str) -> None:
    """Also those in read-only folders, such as Go makes for its modules."""
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with contextlib.suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
