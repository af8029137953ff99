"""A project's `.tauwatch.toml`: what a new worktree needs beyond the tracked files."""

import glob
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tauwatch.common.files import fingerprint
from tauwatch.config.toml_files import parse_toml, read_text
from tauwatch.runtime.core.ids import sha256

FILE = ".tauwatch.toml"


class _Needs(Struct, frozen=True, forbid_unknown_fields=True):
    copy: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    setup: str = ""

    def __post_init__(self) -> None:
        for pattern in (*self.copy, *self.link):
            parts = Path(pattern).parts
            if not parts or parts[0] == "/" or {"..", ".git"} & set(parts) or "\0" in pattern:
                raise ValueError(f"{pattern[:80]!r} is not a path inside the project")
        if len(self.setup) > 1000 or "\0" in self.setup:
            raise ValueError("setup must be a command of at most 1,000 characters")


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    worktree: _Needs = _Needs()


class Project(NamedTuple):
    """A source checkout, and what its `.tauwatch.toml` asks for."""

    root: Path
    needs: _Needs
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


def read_project(root: Path) -> Project:
    text = read_text(root / FILE) if os.path.lexists(root / FILE) else ""
    return Project(
        root, parse_toml(text, _File, root / FILE).worktree, sha256(os.fsencode(f"{root}\0{text}"))
    )
