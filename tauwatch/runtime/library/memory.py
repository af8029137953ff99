"""Stores the files in persist/, which the runs of one scope pass on to each other.

Each state of it is a whole folder, and one link says which is current.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.common.files import editing
from tauwatch.common.texts import printable, some_of
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.files.trees import copy_files, fingerprints, flush, sizes, version_of

_REMEMBERED = 10_000  # changes


def scope_files(folder: str) -> str:
    """Where the persist/ of the scope with this folder is kept."""
    return os.path.join(paths.state_directory(), "memory", folder, "current", "persist")


def project_files(project: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "-", os.path.basename(project))[:64]
    return scope_files(f"projects/{name}-{digest(project)}")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


class Memory:
    """One scope's persist/, which changes all at once or not at all."""

    def __init__(self, files: str) -> None:
        self.files = Path(files)  # SCOPE/current/persist
        self._current = self.files.parent
        self._scope = self.files.parents[1]

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        with editing(str(self._current)):  # against other sessions too
            yield

    def _applied(self) -> list[str]:
        log = self._current / "applied"
        return log.read_text().split() if log.exists() else []

    def copy_to(self, folder: Path) -> None:
        with self._locked():
            copy_files(self.files, folder)

    def mirror_in(self, folder: Path) -> None:
        """Make `folder` a fresh copy. It is written elsewhere, since an agent could lay links there."""
        new = self._scope / "copy"
        with self._locked():
            _remove(new)
            copy_files(self.files, new)
            _remove(folder)
            shutil.move(new, folder)

    def has_applied(self, change: str) -> bool:
        with self._locked():
            return change in self._applied()

    def settle(self, change: str, veto: Path) -> bool:
        """Whether the change has been applied. If not, then from now on it never will be."""
        with self._locked():
            veto.touch()
            return change in self._applied()

    def apply(self, change: str, before: Path, after: Path, veto: Path | None = None) -> None:
        """Make the changes that lead from `before` to `after`: all of them, or on a conflict, none."""
        old = fingerprints(before)
        new = fingerprints(after)
        changed = sorted(path for path in old | new if old.get(path) != new.get(path))
        with self._locked():
            if change in self._applied():
                return
            if veto and veto.exists():
                raise Failure("conflict", "The run has been given up.")
            sources = {path: self.files / path for path in sizes(self.files) if path not in changed}
            sources |= {path: after / path for path in changed if path in new}
            conflicts = [
                path
                for path in changed
                if version_of(self.files / path) not in (old.get(path, ""), new.get(path, ""))
            ]
            conflicts += (
                str(folder) for path in sources for folder in Path(path).parents if str(folder) in sources
            )
            if conflicts:
                names = some_of([f"persist/{printable(path)}" for path in dict.fromkeys(conflicts)])
                raise Failure("conflict", f"{names} changed meanwhile, so nothing was written back.")
            self._switch_to(change, sources)

    def _switch_to(self, change: str, sources: dict[str, Path]) -> None:
        version = self._scope / change
        link = self._scope / "next"
        shutil.rmtree(version, ignore_errors=True)
        (version / "persist").mkdir(parents=True)
        for path, source in sources.items():
            (target := version / "persist" / path).parent.mkdir(parents=True, exist_ok=True)
            if source.is_relative_to(self.files):
                os.link(source, target)
            else:
                shutil.copy(source, target)
        sizes(version / "persist")  # what two runs add may be too much together
        (version / "applied").write_text("\n".join([*self._applied()[-_REMEMBERED:], change]))
        flush(*version.rglob("*"), version)
        if self._current.is_dir() and not self._current.is_symlink():  # it was made by hand
            self._current.rename(self._scope / "first")
            self._current.symlink_to("first")
        link.unlink(missing_ok=True)
        link.symlink_to(change)
        link.replace(self._current)
        with contextlib.suppress(OSError):  # it has taken effect, whatever follows
            flush(self._scope)
            for each in set(self._scope.iterdir()) - {version, self._current}:
                shutil.rmtree(each)
