"""Open files: who may reach them, their revisions, and one watcher for each that is on a screen."""

import asyncio
import contextlib
import itertools
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.files import FileView
from tauwatch.runtime.core.folder_watch import changes_in
from tauwatch.runtime.files import disk
from tauwatch.runtime.services import Services

_MOST_IDLE = 1000
_REMEMBERED = 64 * 1024 * 1024  # characters


@dataclass
class Document:
    """An open file: its latest revision, and the screens that follow it."""

    revision: int = 0
    sha256: str | None = None
    views: list[Callable[[int], object]] = field(default_factory=list)
    watcher: asyncio.Task[None] | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # so that revisions follow the disk's order


def within(path: str, roots: Sequence[str]) -> str:
    if not any(map(Path(path).is_relative_to, roots)):
        hint = "`file open PATH`, without --agent, picks one exact file."
        raise Failure("unauthorized_path", f"{path[:300]!r} is outside the agent's directories.", hint)
    return path


class Documents:
    """The open files, by real path. Each new content of one gets a revision number."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._open: dict[str, Document] = {}  # by real path
        self._picked: dict[str, str] = {}  # where each picked path led at that moment
        self._texts: dict[
            tuple[str, int], tuple[str, str | None]
        ] = {}  # the latest, for drafts to start from
        self._revisions = itertools.count(time.time_ns() // 1000)  # none comes again after a restart

    def pick(self, path: str) -> str:
        """Allow access to this exact file from now on, and return its real path."""
        real = os.path.realpath(path)
        self._picked |= {path: real, real: real}
        return real

    def picked(self, path: str) -> str:
        """The real path of a file that was picked, if it still leads there."""
        if self._picked.get(path) != (real := os.path.realpath(path)):
            cause = "now leads somewhere else" if path in self._picked else "has not been opened"
            raise Failure("unauthorized_path", f"{path[:300]!r} {cause}.", "Pick it with `file open`.")
        return real

    def __contains__(self, path: str) -> bool:
        return path in self._open

    def __getitem__(self, path: str) -> Document:
        self._open[path] = document = self._open.pop(path, None) or Document()
        for old in list(self._open)[:-_MOST_IDLE]:
            if not self._open[old].views:
                del self._open[old]
        return document

    def note(self, path: str, sha256: str | None, text: str | None = None) -> int:
        """Note the file's present content, and return the revision that it is at."""
        document = self[path]
        if sha256 != document.sha256 or not document.revision:
            document.revision = next(self._revisions)
            document.sha256 = sha256
            for view in document.views:
                view(document.revision)
        if text is not None:
            self._texts.pop(key := (path, document.revision), None)
            self._texts[key] = text.replace("\r\n", "\n"), sha256
            while (
                len(self._texts) > _MOST_IDLE
                or sum(len(each) for each, _ in self._texts.values()) > _REMEMBERED
            ):
                del self._texts[next(iter(self._texts))]
        return document.revision

    async def read(self, path: str, with_text: bool = True) -> FileView:
        async with self[path].turn:
            try:
                view = await self._services.workers.run(disk.read, path, with_text)
            except (Failure, OSError):
                self.note(path, None)
                raise
            return replace(view, revision=self.note(path, view.sha256, view.text))

    def base(self, path: str, revision: int) -> tuple[str, str | None]:
        """That revision's text and hash. If it is forgotten, a merge shows both sides whole."""
        return self._texts.get((path, revision), ("", None))

    def follow(self, path: str, changed: Callable[[int], object]) -> Callable[[], None]:
        """Call `changed` with each new revision of the file. Returns the function that stops it.

        This is not on the bus, where each write to a busy file would redraw every client. The file is
        watched only while it has a follower.
        """
        document = self[path]
        document.views.append(changed)
        document.watcher = document.watcher or self._services.tasks.keep_going(
            f"watching {os.path.basename(path)!r}", lambda: self._watch(path)
        )

        def stop() -> None:
            document.views.remove(changed)
            if document.watcher and not document.views:
                document.watcher.cancel()
                document.watcher = None

        return stop

    async def _watch(self, path: str) -> None:
        # The folder, because a file is often saved by replacing it.
        async with contextlib.aclosing(changes_in([os.path.dirname(path)], step=100)) as changes:
            async for paths in changes:
                if paths is None or path in paths:
                    with contextlib.suppress(Failure, OSError):
                        await self.read(path, with_text=False)
