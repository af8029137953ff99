"""Keeps when a person was last at a full client, so that they can be told what has happened since."""

import asyncio
import contextlib
from collections.abc import Callable

import msgspec
from msgspec import Struct

from tauwatch.common.files import replace_file
from tauwatch.protocol.results.agents import UsageView
from tauwatch.runtime.services import Services

_AWAY_AFTER = 30 * 60.0  # seconds with no key
_STORED_EVERY = 60.0


class Absence(Struct, frozen=True):
    """When a person was last seen, and what the session had spent by then.

    Stored in a file: a new field needs a default.
    """

    since: float
    usage: UsageView


class Presence:
    def __init__(self, services: Services, total: Callable[[], UsageView]) -> None:
        self._services = services
        self._total = total
        self._file = services.directory / "presence.json"
        self._seen = Absence(services.now(), UsageView())
        self._stored_at = 0.0
        self.latest = self._seen  # the last absence that a person has come back from, or the session's start

    async def load(self) -> None:
        """Call it once the session's spending has been added up."""
        try:
            self._seen = msgspec.json.decode(await asyncio.to_thread(self._file.read_bytes), type=Absence)
        except (OSError, msgspec.DecodeError):
            self._note(self._services.now())
        self.latest = self._seen

    def _note(self, now: float) -> None:
        self._seen = Absence(now, self._total())
        if now - self._stored_at > _STORED_EVERY:
            self._stored_at = now
            self._services.tasks.start(asyncio.to_thread(self._store, self._seen))

    def _store(self, seen: Absence) -> None:
        with contextlib.suppress(OSError):  # the next summary then begins earlier
            replace_file(str(self._file), msgspec.json.encode(seen))

    def seen(self) -> bool:
        """Note that a person is here. Returns whether they have just come back from an absence."""
        now = self._services.now()
        is_back = now - self._seen.since > _AWAY_AFTER
        if is_back:
            self.latest = self._seen
        self._note(now)
        return is_back
