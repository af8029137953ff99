"""A project's `.tauwatch.toml`: what its worktrees need beyond the tracked files, and its check."""

import glob
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint
from tauwatch.common.texts import decode_text
from tauwatch.config.toml_files import parse_toml, read_text
from tauwatch.runtime.core.ids import sha256
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.worktrees.catalog import holder_of

FILE = ".tauwatch.toml"
LONGEST_COMMAND = 1000


def _check_command(name: str, command: str) -> None:
    if len(command) > LONGEST_COMMAND or "\0" in command:
        raise ValueError(f"{name} must be a command of at most {LONGEST_COMMAND:,} characters")


def check_command_line(command: str | None) -> None:
    """Refuse a `--check` that the file would not take either."""
    try:
        _check_command("The check", command or "")
    except ValueError as error:
        raise Failure("bad_input", f"{error}.", "Put a longer one in a script.") from None


class _Needs(Struct, frozen=True, forbid_unknown_fields=True):
    copy: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    setup: str = ""
    teardown: str = ""

    def __post_init__(self) -> None:
        for pattern in (*self.copy, *self.link):
            parts = Path(pattern).parts
            if not parts or parts[0] == "/" or {"..", ".git"} & set(parts) or "\0" in pattern:
                raise ValueError(f"{pattern[:80]!r} is not a path inside the project")
        _check_command("setup", self.setup)
        _check_command("teardown", self.teardown)


class _Land(Struct, frozen=True, forbid_unknown_fields=True):
    check: str = ""

    def __post_init__(self) -> None:
        _check_command("check", self.check)


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    worktree: _Needs = _Needs()
    land: _Land = _Land()


class Project(NamedTuple):
    """A source checkout, and what its `.tauwatch.toml` asks for."""

    root: Path
    needs: _Needs
    check: str
    digest: str  # of the file's place and content

    def _matches(self, patterns: tuple[str, ...]) -> list[str]:
        found = (
            path for each in patterns for path in glob.glob(each, root_dir=self.root, include_hidden=True)
        )
        return [os.path.normpath(path) for path in found if ".git" not in Path(path).parts]

    def bring(self, worktree: Path) -> dict[str, str]:
        """Copy and link, replacing nothing. Returns each new file's fingerprint."""
        brought = {}

        def is_free(path: str) -> bool:
            folders = (top / folder for top in (self.root, worktree) for folder in Path(path).parents[:-1])
            if os.path.lexists(worktree / path) or any(
                each.is_symlink() or each.is_file() for each in folders
            ):
                return False
            (worktree / path).parent.mkdir(parents=True, exist_ok=True)
            return True

        for path in filter(is_free, self._matches(self.needs.link)):
            (worktree / path).symlink_to(self.root / path)
            brought[path] = fingerprint(worktree / path)
        for top in (self.root / each for each in self._matches(self.needs.copy)):
            for file in top.rglob("*") if top.is_dir() and not top.is_symlink() else [top]:
                if (file.is_symlink() or file.is_file()) and is_free(
                    path := str(file.relative_to(self.root))
                ):
                    shutil.copy2(file, worktree / path, follow_symlinks=False)
                    brought[path] = fingerprint(worktree / path)
        return brought


def read_project(checkout: Checkout) -> Project:
    """Read the file of the source checkout, where no agent in a worktree has changed it.

    A bare repository has no files, so there it comes from the base's checkout.
    """
    root = Path(checkout.marker.source if checkout.marker else checkout.root)
    if checkout.is_bare and not os.path.lexists(root / FILE):
        root = Path(holder_of(checkout, checkout.branch) or root)
    return _parsed(root, read_text(root / FILE) if os.path.lexists(root / FILE) else "")


def _parsed(root: Path, text: str) -> Project:
    file = parse_toml(text, _File, root / FILE)
    return Project(root, file.worktree, file.land.check.strip(), sha256(os.fsencode(f"{root}\0{text}")))


def project_at(git: Git) -> Project:
    return read_project(Checkout(git, may_be_bare=True))


def project_to_check(git: Git, base: str | None) -> Project:
    """The project whose check guards a base. The source checkout may be on another branch, or be bare."""
    checkout = Checkout(git, may_be_bare=True)
    on_disk = read_project(checkout)
    if base is None or (on_disk.check and checkout.branch == base):
        return on_disk
    if not (blob := checkout.git.maybe("rev-parse", "--verify", f"refs/heads/{base}:{FILE}")):
        return on_disk
    text = decode_text(checkout.git.output("cat-file", "blob", blob), f"{base}:{FILE}")
    committed = _parsed(on_disk.root, text.replace("\r\n", "\n"))  # as from the disk, so one approval serves
    return committed if committed.check else on_disk
