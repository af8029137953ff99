"""Counts a run's tokens, from what its agent CLI records of its conversation.

No position is stored: a session that adopts the run reads it all again, and the meter drops the repeats.
"""

import asyncio
import contextlib
import glob
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from tauwatch.runtime.providers import PROVIDERS
from tauwatch.runtime.providers.evidence import Entry, Gap, Used
from tauwatch.runtime.providers.transcript import Records
from tauwatch.runtime.runs.run import Run
from tauwatch.runtime.usage.meter import Meter
from tauwatch.runtime.usage.transcripts import TranscriptPosition, read_on


class RunUsage:
    """Hands one run's model calls to the meter, and keeps their sum in its view."""

    def __init__(self, run: Run, records: Path, meter: Meter) -> None:
        self._run = run
        self._records = records
        self._meter = meter
        self._provider = PROVIDERS[run.view.provider]
        self._positions: dict[Path, TranscriptPosition] = {}
        self._gaps = Counter[str]()  # by reason

    async def count(self, conversation_id: str) -> None:
        run = self._run
        entries = await asyncio.to_thread(self._read, conversation_id)
        self._gaps.update(each.name for each in entries if isinstance(each, Gap))
        if calls := [each for each in entries if isinstance(each, Used)]:
            usage = await self._meter.take_calls(run.id, calls)
            if usage != run.view.usage:
                run.store(view=replace(run.view, usage=usage))

    def note_gaps(self, has_answered: bool) -> None:
        """Put in the run's record what could not be counted."""
        self._gaps["answers_without_usage"] = int(has_answered and not self._run.view.usage.tokens)
        self._run.note(usage_gaps=dict(+self._gaps))

    def _read(self, conversation_id: str) -> list[Entry]:
        provider = self._provider
        if provider.records is None:
            return [*provider.calls_in_database(self._records, conversation_id)]
        pattern = provider.run_transcript.format(id=glob.escape(conversation_id))
        paths = list(self._positions or self._records.glob(pattern))
        entries: list[Entry] = []
        for path in paths:
            with contextlib.suppress(OSError):
                paths += [
                    each for each in self._read_on(path, provider.records, entries) if each not in paths
                ]
        return entries

    def _read_on(self, path: Path, records: Records, entries: list[Entry]) -> list[Path]:
        """Add what is new in one transcript to `entries`, and return the transcripts that it leads to."""
        self._positions.setdefault(path, TranscriptPosition(self._run.id, str(path)))
        branches = []
        has_more = True
        while has_more:
            added = read_on(self._positions[path], records)
            self._positions[path] = added.after
            self._gaps["skipped_rows"] += added.skipped
            entries += (each for each in added.entries if isinstance(each, Used | Gap))
            branches += added.branches
            has_more = added.has_more
        return list(dict.fromkeys(branches))
