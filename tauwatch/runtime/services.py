"""What every subject of the runtime is given."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.in_flight import InFlight
from tauwatch.runtime.core.pacing import Pacing
from tauwatch.runtime.core.settings_file import SettingsFile
from tauwatch.runtime.core.tasks import Tasks
from tauwatch.runtime.core.workers import Workers
from tauwatch.runtime.journal.journal import Journal


@dataclass(frozen=True)
class Services:
    """The journal, bus, tasks, workers, settings and clock of one session."""

    session: SessionView
    directory: Path
    journal: Journal
    bus: Bus
    tasks: Tasks
    workers: Workers
    settings: SettingsFile
    now: Callable[[], float]
    pacing: Pacing = field(default_factory=Pacing)
    in_flight: InFlight = field(default_factory=InFlight)
    stop_requested: asyncio.Event = field(default_factory=asyncio.Event)
    handing_over: asyncio.Event = field(default_factory=asyncio.Event)  # to the next session process
