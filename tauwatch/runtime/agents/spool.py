"""The directory in which one launch's hooks wait, a file each."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path


class Spool:
    """Hands out each hook once.

    The hook command writes the file, which stays until the journal has what it caused.
    """

    def __init__(self, directory: Path, applied: Iterable[str]) -> None:
        self._directory = directory
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.taken: set[str] = set()
        self.remove(applied)

    def take(self, up_to: Callable[[bytes], bool]) -> Iterator[bytes]:
        """The new hooks, oldest first, stopping before the first for which `up_to` is true.

        A name starts with a dot while its file is being written.
        """
        for name in sorted(os.listdir(self._directory)):
            if name not in self.taken and not name.startswith("."):
                if up_to(hook := (self._directory / name).read_bytes()):
                    return
                self.taken.add(name)
                yield hook

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self._directory / name).unlink(missing_ok=True)
            self.taken.discard(name)

    def discard(self) -> None:
        shutil.rmtree(self._directory, ignore_errors=True)
