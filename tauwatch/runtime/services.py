"""What every subject of the runtime is given."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.bus import Bus
from tauwatch.runtime.journal.journal import Journal
from tauwatch.runtime.settings import SettingsFile
from tauwatch.runtime.tasks import Tasks
from tauwatch.runtime.terminal.pacing import Pacing
from tauwatch.runtime.workers import Workers


@dataclass(frozen=True)
class Services:
    session: SessionView
    directory: Path
    journal: Journal
    bus: Bus
    tasks: Tasks
    workers: Workers
    settings: SettingsFile
    now: Callable[[], float]
    pacing: Pacing = field(default_factory=Pacing)
    handing_over: asyncio.Event = field(default_factory=asyncio.Event)  # to the next session process
