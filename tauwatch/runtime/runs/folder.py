"""The files of one run: its workspace, and copies of persist/ from before and after it."""

import itertools
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.files import editing
from tauwatch.common.texts import MAX_TEXT_BYTES, printable
from tauwatch.protocol.results.files import REASONS
from tauwatch.protocol.results.git import Change, FileDiff
from tauwatch.protocol.results.runs import RunFile, RunView
from tauwatch.runtime.files import disk, trees
from tauwatch.runtime.git.diffs import diff_of_bytes
from tauwatch.runtime.library.formats import Roots
from tauwatch.runtime.library.memory import Memory

_UNSEEN = "unseen"  # the memory as it was, of a run that may write it but not see it


class Folder:
    """Reads and writes one run's folder. Its methods block, so a worker or a thread runs them."""

    def __init__(self, view: RunView) -> None:
        self._id = view.run_id
        self._memory = Memory(view.memory)
        self.workspace = Path(view.workspace)
        self.root = self.workspace.parent
        self.log = self.root / "log"
        self.private = self.root / "provider"
        self.temporary = self.root / "tmp"  # of a confined run
        self.holder = self.root / "holder"
        self.briefing = self.root / "briefing.json"
        self._before = self.root / "before"
        self._after = self.root / "after"
        self._veto = self.root / "given-up"

    def set_up(self, roots: Roots, inputs: Mapping[str, str], session_id: str, agent_id: str | None) -> None:
        self.remove()
        for folder in (
            self.private,
            *(self.workspace / name for name in ("input", *roots.visible_roots, *roots.writable)),
        ):
            folder.mkdir(parents=True, exist_ok=True)
        if "persist" in roots.visible_roots:
            self._memory.copy_to(self._before)
            trees.copy_files(self._before, self.workspace / "persist")
        elif "persist" in roots.writable:
            self._memory.copy_to(self.root / _UNSEEN)
        for name, text in inputs.items():
            (self.workspace / "input" / name).write_text(text, "utf-8")
        if agent_id:
            with open(self.workspace / "input" / "conversation.md", "wb") as file:
                words = (
                    sys.executable,
                    "-P",
                    "-m",
                    "tauwatch",
                    "-s",
                    session_id,
                    "agent",
                    "export",
                    "chat",
                    agent_id,
                )
                done = subprocess.run(
                    words, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE, text=True
                )
            if done.returncode:
                raise Failure("failed", f"The conversation cannot be read. {done.stderr.strip()}")
        trees.sizes(self.workspace)

    def remove(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def files(self) -> list[RunFile]:
        found = itertools.islice(trees.walk(self.workspace), trees.MOST_FILES)
        return [RunFile(printable(path), facts.st_size) for path, facts in found]

    def _inside(self, path: str) -> Path:
        if not (real := Path(os.path.realpath(self.workspace / path))).is_relative_to(self.workspace):
            raise Failure("unauthorized_path", f"{path[:200]!r} leads out of the run's workspace.")
        return real

    def read(self, path: str) -> str:
        view = disk.read(str(self._inside(path)))
        if view.reason:
            raise Failure(view.reason, f"{printable(path)} cannot be read as text.", REASONS[view.reason])
        return view.text or ""

    def output(self, path: str) -> str:
        """What a commit of this file or folder publishes."""
        sizes = trees.sizes(self.workspace)
        real = self._inside(path)
        names = [each for each in sizes if (self.workspace / each).is_relative_to(real)]
        if not names:
            raise Failure(
                "not_found", f"There is nothing to commit at {path[:200]!r}.", "Write a file there first."
            )
        if sum(sizes[name] for name in names) > MAX_TEXT_BYTES:
            raise Failure("too_large", "A commit holds at most 1 MiB.", "Commit a summary.")
        if len(names) == 1:
            return self.read(names[0])
        views = {name: disk.read(str(self._inside(name))) for name in names}
        return "\n\n".join(
            f"## {printable(name)}\n\n"
            + (f"Not text: see {view.path}" if view.text is None else view.text.rstrip())
            for name, view in views.items()
        )

    def write_back(self, is_writable: bool) -> None:
        """Apply what the run changed in persist/ to its scope's memory, unless that has been done."""
        trees.sizes(self.workspace)
        if not is_writable:
            return
        with editing(str(self._after)):  # the worker of a session that was killed may still be at it
            if self._memory.has_applied(self._id):
                return
            shutil.rmtree(self._after, ignore_errors=True)
            trees.copy_files(self.workspace / "persist", self._after)  # its processes may go on writing
            unseen = self.root / _UNSEEN
            for path in trees.sizes(unseen).keys() & trees.sizes(self._after).keys():
                (self._before / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(unseen / path, self._before / path)
            self._memory.apply(self._id, self._before, self._after, self._veto)

    def was_written_back(self) -> bool:
        """Whether a write-back that was cut off took effect. If not, it now never will."""
        return self.root.exists() and self._memory.settle(self._id, self._veto)

    def roll_back(self) -> None:
        if trees.fingerprints(self._before) == trees.fingerprints(self._after) or not self._after.exists():
            raise Failure("conflict", "That run wrote nothing back.")
        self._memory.apply(f"undo.{self._id}", self._after, self._before)

    def diff(self, is_completed: bool) -> list[FileDiff]:
        after = self._after if is_completed else self.workspace / "persist"
        if is_completed and not after.exists():
            return []
        old = trees.fingerprints(self._before)
        new = {} if after.is_symlink() else trees.fingerprints(after)

        def content(root: Path, known: dict[str, str], path: str) -> bytes:
            is_plain = (root / path).is_file() and not (root / path).is_symlink()
            return (root / path).read_bytes() if path in known and is_plain else b""

        return [
            diff_of_bytes(
                f"persist/{path}",
                Change.ADDED if path not in old else Change.MODIFIED if path in new else Change.DELETED,
                content(self._before, old, path),
                content(after, new, path),
            )
            for path in sorted(old | new)
            if old.get(path) != new.get(path)
        ]
