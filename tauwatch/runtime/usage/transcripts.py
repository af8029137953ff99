"""Reads what has been added to a transcript since the last look."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.texts import well_formed_json
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.providers.evidence import Entry, Finding, GaugeReading, SubagentSeen
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, Context, Records

_AT_A_TIME = 512 * 1024  # bytes, so that an old conversation holds up no commit
_LATEST_READINGS = 3  # not only the last, which may tell of one gauge alone


class TranscriptPosition(Struct, frozen=True):
    """How far one transcript has been read.

    Stored in the journal, with the entries before its offset: a new field needs a default.
    """

    agent_id: str
    path: str
    offset: int = 0
    inode: int = 0
    context: Context = {}

    def row(self, is_followed: bool) -> TableRow:
        return TableRow("transcripts", f"{self.agent_id} {self.path}", self.agent_id, is_followed, self)


class Addition(NamedTuple):
    """What one read of a transcript found."""

    after: TranscriptPosition
    findings: list[Finding]
    skipped: int
    branches: list[Path]
    has_more: bool
    is_cut: bool  # it ends in half a line

    @property
    def entries(self) -> list[Entry]:
        return [each for each in self.findings if isinstance(each, Entry)]

    @property
    def readings(self) -> list[GaugeReading]:
        return [each for each in self.findings if isinstance(each, GaugeReading)][-_LATEST_READINGS:]


def _checked(entry: Finding) -> Finding:
    return msgspec.convert(msgspec.to_builtins(entry), type(entry))


def read_on(before: TranscriptPosition, records: Records) -> Addition:
    """Read the next part of a transcript. It blocks, so call it in a thread. Raises OSError."""
    offset = before.offset
    context = dict(before.context)
    status = os.stat(before.path)
    if status.st_size < offset or status.st_ino != before.inode:  # it has been written anew
        offset = 0
        context = {}
    lines: list[bytes] = []
    if status.st_size > offset:
        with open(before.path, "rb") as file:
            file.seek(offset)
            lines = [line for line in file.readlines(_AT_A_TIME) if line.endswith(b"\n")]  # half a line waits
    found: list[Finding] = []
    skipped = 0
    for line in filter(bytes.strip, lines):
        try:
            found += [*map(_checked, records.entries(json.loads(well_formed_json(line)), context))]
        except (*UNKNOWN_FORM, msgspec.ValidationError):
            skipped += 1
    offset += sum(map(len, lines))
    branches = records.branches(Path(before.path), context)
    after = TranscriptPosition(before.agent_id, before.path, offset, status.st_ino, context)
    is_short = offset < status.st_size
    for index, each in enumerate(found):
        if isinstance(each, SubagentSeen) and each.task:
            found[index] = replace(each, task=records.task_of(Path(before.path)) or each.task)
    return Addition(after, found, skipped, branches, is_short and bool(lines), is_short and not lines)
