"""The user's config.toml, followed while the session runs."""

import contextlib
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.config import hosts
from tauwatch.config.settings import FILE, Settings, read_settings
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.folder_watch import changes_in


class SettingsRead(Struct, frozen=True):
    """The file has been read again.

    With a fault, the settings from before stay in force.
    """

    fault: str | None


def _version_of(path: Path) -> tuple[int, int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_mtime_ns, facts.st_size


class SettingsFile:
    """Holds the settings in force, and reads the file again when it changes."""

    def __init__(self, directory: Path, bus: Bus, last_good: Path) -> None:
        """`last_good` keeps the settings in force, for a session that starts while the file has a fault."""
        self.directory = directory
        self._path = directory / FILE
        self._bus = bus
        self._last_good = last_good
        self.current = Settings()
        with contextlib.suppress(OSError, msgspec.MsgspecError):
            self.current = msgspec.json.decode(last_good.read_bytes(), type=Settings)
        self._version = self._on_disk()

    def _on_disk(self) -> list[tuple[int, int, int] | None]:
        return [_version_of(self._path), _version_of(self.directory / hosts.FILE)]

    def read(self) -> None:
        fault = None
        self._version = self._on_disk()
        try:
            self.current = read_settings(self._path)
        except Failure as failure:
            fault = str(failure)
        with contextlib.suppress(OSError):
            replace_file(str(self._last_good), msgspec.json.encode(self.current))
        self._bus.publish(SettingsRead(fault))

    def catch_up(self) -> None:
        """Read the file if it has changed, since a command may come sooner than the watcher's news."""
        if self._version != self._on_disk():
            self.read()

    async def follow(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        while True:
            self.catch_up()  # with what changed while nothing watched
            await self._follow_while_it_leads_to(os.path.realpath(self._path))

    async def _follow_while_it_leads_to(self, target: str) -> None:
        # The directories, because editors save by replacing the file.
        folders = filter(os.path.isdir, {os.path.realpath(self.directory), os.path.dirname(target)})
        names = (FILE, hosts.FILE, os.path.basename(target))
        async with contextlib.aclosing(changes_in(folders, step=200)) as changes:
            async for paths in changes:
                if paths is None:
                    self.catch_up()
                elif any(os.path.basename(path) in names for path in paths):
                    self.read()
                if os.path.realpath(self._path) != target:
                    return
