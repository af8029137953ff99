"""Writes and reads the journal. An event and the rows that it changes commit in one transaction."""

import asyncio
import contextlib
import json
import logging
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

import aiosqlite
import msgspec

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.core.pacing import Pacing
from tauwatch.runtime.core.slices import in_slices
from tauwatch.runtime.journal import faults, schema
from tauwatch.runtime.journal.faults import no_room

log = logging.getLogger(__name__)
T = TypeVar("T")
Table = Literal[
    "agents", "messages", "inbox", "secrets", "requests",
    "teams", "links", "edges", "watchlists", "usage", "progress", "transcripts", "comments", "runs",
    "automations", "steps", "plans", "kept", "schedules", "accounts", "gauges", "rules",
]  # fmt: skip
Statement = tuple[str, dict[str, str] | tuple[object, ...]]
RETRY_EVERY = 1.0
_PAGE = 500  # rows read at a time, so that commits come between

_APPEND = """
    INSERT INTO events (agent_id, seq, at, kind, payload)
    SELECT :agent, coalesce(max(seq), 0) + 1, :at, :kind, :payload FROM events WHERE agent_id = :agent
"""
_PUT = """
    INSERT INTO {} (id, agent_id, is_open, record) VALUES (?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET is_open = excluded.is_open, record = excluded.record
"""


class DiskChanged(msgspec.Struct, frozen=True):
    """The journal can no longer be written, or, with no fault, can be again."""

    fault: str | None


class DamageFound(msgspec.Struct, frozen=True):
    """Another record has been added to `Journal.damage`."""


class TableRow(NamedTuple):
    """The current state of one thing. Open rows are the ones that a starting session loads."""

    table: Table
    id: str
    agent_id: str
    is_open: bool
    record: msgspec.Struct


class JournalEvent(NamedTuple):
    seq: int
    at: str
    kind: str
    payload: Any


class _Entry(NamedTuple):
    statements: list[Statement]
    durable: asyncio.Future[None]
    or_drop: bool


def _encode(value: object) -> str:
    # The standard encoder, because it alone carries the undecodable bytes of an environment.
    return json.dumps(msgspec.to_builtins(value))


def _statement(row: TableRow) -> Statement:
    return _PUT.format(row.table), (row.id, row.agent_id, row.is_open, _encode(row.record))


def _check_text(values: Iterable[object]) -> None:
    """SQLite takes only UTF-8, and a command line or a file's name may hold any bytes."""
    for value in values:
        if isinstance(value, str) and not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise faults.not_text(value) from None


def _is_of_the_file(error: Exception) -> bool:
    """Whether a fault would stop any statement, rather than only the one that met it."""
    return isinstance(error, sqlite3.OperationalError) and error.sqlite_errorname != "SQLITE_ERROR"


class Journal:
    """The session's one connection to its database, and the only writer."""

    def __init__(
        self, database: aiosqlite.Connection, path: Path, bus: Bus, now: Callable[[], float]
    ) -> None:
        self._bus = bus
        self._path = path
        self.pacing = Pacing()  # the session's, by which long reads give way to keys
        self._database = database
        self._now = now
        self._waiting: list[_Entry] = []
        self._followers: list[tuple[str | None, asyncio.Event]] = []
        self._turn = asyncio.Lock()
        self._writer: asyncio.Task[None] | None = None
        self.fault: str | None = None  # why the last commit failed; what waits is kept for `retry`
        self.damage: dict[tuple[Table, str], Failure] = {}  # the records that cannot be read, by id

    @classmethod
    async def open(cls, path: Path, bus: Bus, now: Callable[[], float]) -> Self:
        database = None
        try:
            version = schema.stored_version(path)
            if not path.exists():
                path.touch(0o600)
            database = await aiosqlite.connect(path, isolation_level=None)
            await database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST"
            )
            await database.executescript(schema.migration_from(version))
        except sqlite3.Error as error:
            if database:
                await database.close()
            raise faults.cannot_open(path, error) from None
        return cls(database, path, bus, now)

    def record(
        self,
        agent_id: str,
        kind: str,
        payload: object,
        *rows: TableRow,
        or_drop: bool = False,
        at: float | None = None,
    ) -> asyncio.Future[None]:
        """Append an event, in call order. Await the result to know that it is durable.

        All that is recorded in one turn of the loop commits together. If the disk will not take it, the
        result fails and the event is stored later; with `or_drop`, never.
        """
        event = {
            "agent": agent_id,
            "at": iso_time(self._now() if at is None else at),
            "kind": kind,
            "payload": _encode(payload),
        }
        durable = self._add([(_APPEND, event), *map(_statement, rows)], or_drop)
        for followed, recorded in self._followers:
            if followed in (None, agent_id):
                recorded.set()
        return durable

    def put(self, row: TableRow) -> None:
        """Store a row that no event goes with."""
        self._add([_statement(row)], or_drop=False)

    def reopen(self, row: TableRow) -> None:
        """As `put`, but a row that is already stored keeps its record."""
        sql, values = _statement(row)
        self._add([(sql.removesuffix(", record = excluded.record\n"), values)], or_drop=False)

    def _add(self, statements: list[Statement], or_drop: bool) -> asyncio.Future[None]:
        for _, values in statements:
            _check_text(values.values() if isinstance(values, dict) else values)
        self._waiting.append(entry := _Entry(statements, asyncio.get_running_loop().create_future(), or_drop))
        if or_drop or not self.fault:
            self.retry()
        else:
            self._fail([entry])
        return entry.durable

    def retry(self) -> None:
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._flush())

    @contextlib.contextmanager
    def listening(self, agent_id: str | None) -> Iterator[asyncio.Event]:
        """Give a flag that is set whenever an event of that agent is recorded; with None, of anyone.

        This is not on the bus, where each record would redraw every client and retry every wait.
        """
        recorded = asyncio.Event()
        follower = (agent_id, recorded)
        self._followers.append(follower)
        try:
            yield recorded
        finally:
            self._followers.remove(follower)

    async def _flush(self) -> None:
        await asyncio.sleep(0)  # so that a task which was started in the same turn records in it too
        while self._waiting:
            async with self._turn:
                await self._commit_waiting()
            if self.fault:
                return

    async def _commit_waiting(self) -> None:
        """Everything that waits shares one transaction, and so one fsync."""
        batch = self._waiting
        self._waiting = []
        culprits = batch
        try:
            await self._database.execute("BEGIN IMMEDIATE")
            for entry in batch:
                culprits = [entry]
                for sql, values in entry.statements:
                    await self._database.execute(sql, values)
            culprits = batch
            await self._database.commit()
        except Exception as error:
            with contextlib.suppress(sqlite3.Error):
                await self._database.rollback()
            if isinstance(error, sqlite3.Error) and _is_of_the_file(error):
                self._set_fault(faults.cause_of(error))
                batch += self._waiting
                self._fail(batch)
                self._waiting = [entry for entry in batch if not entry.or_drop]
            else:  # it would never go in, but the rest of its batch will
                log.exception("The journal refused an event")
                self._fail(culprits, Failure("failed", f"The journal could not be written: {error}."))
                refused = {entry.durable for entry in culprits}
                self._waiting[:0] = [entry for entry in batch if entry.durable not in refused]
        else:
            self._set_fault(None)
            for entry in batch:
                if not entry.durable.done():
                    entry.durable.set_result(None)

    def _fail(self, entries: list[_Entry], failure: Failure | None = None) -> None:
        for entry in entries:
            if not entry.durable.done():
                entry.durable.set_exception(failure or no_room(self.fault, is_done=not entry.or_drop))
                entry.durable.exception()  # for the callers that do not wait

    def _set_fault(self, fault: str | None) -> None:
        before = self.fault
        self.fault = fault
        if (before is None) != (fault is None):
            log.warning("The journal %s", f"cannot be written: {fault}" if fault else "is written again")
            self._bus.publish(DiskChanged(fault))

    async def load(
        self,
        table: Table,
        kind: type[T],
        *,
        only_open: bool = False,
        only_closed: bool = False,
        id: str | None = None,
        agent_id: str | None = None,
        latest: int = -1,
        all_or_none: bool = False,
    ) -> list[T]:
        """Records in the order of their creation, with everything recorded before this call.

        A damaged one is noted in `damage` and left out. With `id` or `all_or_none`, it fails the call.
        """
        given = {name: value for name, value in (("id", id), ("agent_id", agent_id)) if value is not None}
        conditions = [f"{name} = :{name}" for name in given]
        conditions += ["is_open"] * only_open + ["NOT is_open"] * only_closed
        # As bytes, since SQLite's own decoding would fail the whole page for one bad byte.
        sql = f"""
            SELECT n, CAST(id AS BLOB), CAST(record AS BLOB) FROM {table}
            WHERE {" AND ".join([*conditions, "n < :below"])}
            ORDER BY n DESC LIMIT :most
        """
        records: list[T] = []
        below = sys.maxsize
        while most := _PAGE if latest < 0 else min(_PAGE, latest - len(records)):
            page = list(await self.read(sql, {**given, "below": below, "most": most}))
            async for number, row_id, record in in_slices(page, self.pacing):
                try:
                    records.append(msgspec.convert(json.loads(record), kind))
                except (ValueError, RecursionError, msgspec.ValidationError):
                    failure = self.note_damage(table, row_id.decode(errors="replace"), number)
                    if id is not None or all_or_none:
                        raise failure from None
            if len(page) < most:
                break
            below = page[-1][0]
        return records[::-1]

    async def require(self, table: Table, kind: type[T], id: str) -> T:
        """Load a record that another one refers to, so that its absence is damage too."""
        if found := await self.load(table, kind, id=id):
            return found[0]
        raise self.note_damage(table, id)

    def note_damage(self, table: Table, id: str, number: int | None = None) -> Failure:
        """Note a record that is unreadable or missing. Returns the failure for whatever needs it."""
        row = f"for {id!a}" if number is None else number
        if (table, id) not in self.damage:
            log.warning("Row %s of the journal's table %s is damaged", row, table)
            self.damage[table, id] = faults.damaged(self._path, table, row)
            self._bus.publish(DamageFound())
        return self.damage[table, id].with_traceback(None)

    async def events(self, agent_id: str, after: int, most: int) -> list[JournalEvent]:
        """An agent's next events, with everything recorded before this call."""
        sql = """
            SELECT id, seq, at, kind, CAST(payload AS BLOB) FROM events WHERE agent_id = ? AND seq > ?
            ORDER BY seq LIMIT ?
        """
        events = []
        for number, seq, at, kind, payload in await self.read(sql, (agent_id, after, most)):
            try:
                events.append(JournalEvent(seq, at, kind, json.loads(payload)))
            except ValueError:
                raise faults.damaged(self._path, "events", number) from None
        return events

    async def last_seq(self, agent_id: str) -> int:
        ((last,),) = await self.read("SELECT max(seq) FROM events WHERE agent_id = ?", (agent_id,))
        return last or 0

    async def read(
        self, sql: str, values: Mapping[str, object] | tuple[object, ...] = ()
    ) -> Iterable[sqlite3.Row]:
        _check_text(values.values() if isinstance(values, Mapping) else values)
        await self.settled()
        async with self._turn:
            return await self._database.execute_fetchall(sql, values)

    async def settled(self) -> None:
        """Return once what has been recorded is committed, or has failed to be."""
        if self._writer:
            await asyncio.shield(self._writer)

    async def stored(self) -> None:
        """Return once everything recorded so far is durable, however long the disk stays full."""
        await self.settled()
        while self.fault:
            await asyncio.sleep(RETRY_EVERY)

    async def close(self) -> None:
        self.retry()
        await self.settled()
        await self._database.close()
