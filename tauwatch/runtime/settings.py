"""The user's config.toml, followed while the session runs."""

from pathlib import Path

import watchfiles
from msgspec import Struct

from tauwatch.protocol import hosts
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.settings import FILE, Settings, read_settings
from tauwatch.runtime.bus import Bus


class SettingsRead(Struct, frozen=True):
    """With a fault, the settings from before stay in force."""

    fault: str | None


class SettingsFile:
    def __init__(self, directory: Path, bus: Bus) -> None:
        self.directory = directory
        self._path, self._bus = directory / FILE, bus
        self.current = Settings()
        self._version = self._on_disk()

    def _on_disk(self) -> tuple[int, int, int] | None:
        try:
            facts = self._path.stat()
        except OSError:
            return None
        return facts.st_ino, facts.st_mtime_ns, facts.st_size

    def read(self) -> None:
        fault, self._version = None, self._on_disk()
        try:
            self.current = read_settings(self._path)
        except Failure as failure:
            fault = str(failure)
        self._bus.publish(SettingsRead(fault))

    def catch_up(self) -> None:
        """A command may come sooner than the watcher's news, and the watcher misses a linked file."""
        if self._version != self._on_disk():
            self.read()

    async def follow(self) -> None:
        # The directory, because editors save by replacing the file.
        self._path.parent.mkdir(parents=True, exist_ok=True)
        async for _ in watchfiles.awatch(
            self._path.parent,
            recursive=False,
            watch_filter=lambda _, changed: Path(changed).name in (FILE, hosts.FILE),
            step=200,
        ):
            self.read()
