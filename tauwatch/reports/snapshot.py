"""Opens a journal read-only, as it was at one moment, whatever its session writes meanwhile."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tauwatch.common.errors import Failure
from tauwatch.runtime.journal import schema

_GAPS = "SELECT agent_id FROM events GROUP BY agent_id HAVING max(seq) - min(seq) + 1 <> count(*)"
_METERED_RUNS = """
    SELECT id, record FROM runs
    WHERE id IN (SELECT agent_id FROM spend WHERE hour = '') OR json_extract(record, '$.usage_gaps') <> '{}'
    ORDER BY n
"""
_UNREADABLE = "SELECT id FROM events WHERE iif(json_valid(payload), json_type(payload), '') <> 'object'"


class StoredAgent(msgspec.Struct, frozen=True):
    """The fields of an agent's record that reports need."""

    id: str
    name: str
    provider: str
    cwd: str
    model: str | None = None
    parent_id: str | None = None
    deleted: bool = False


class StoredRun(NamedTuple):
    """The fields of a run's record that reports need."""

    id: str
    profile: str
    provider: str
    project: str
    gaps: dict[str, int]  # what could not be counted, by reason


class StoredEvent(NamedTuple):
    """One row of the journal's `events` table."""

    id: int
    agent_id: str
    seq: int
    at: str
    kind: str
    payload: Any


def damaged(path: Path, cause: object) -> Failure:
    return Failure(
        "corrupt_journal",
        f"{path} is damaged: {cause}.",
        "See `tauwatch journal check`, or restore a backup.",
    )


class Snapshot:
    """Queries on one unchanging view of a journal. `open_snapshot` makes one."""

    def __init__(self, database: sqlite3.Connection, path: Path, for_an_agent: bool = False) -> None:
        self._for_an_agent = for_an_agent
        self.path = path
        self.session_id = path.parent.name
        self.rows = database.execute
        records = self.rows("SELECT record FROM agents ORDER BY n")
        self.agents = {
            each.id: each for each in (msgspec.convert(json.loads(row), StoredAgent) for (row,) in records)
        }

    def agent(self, reference: str) -> StoredAgent:
        """The agent with that id or name.

        Of several that have had a name, it is the one that has it now, or else the last.
        """
        name = reference.removeprefix("@")
        found = [each for each in self.agents.values() if name in (each.id, each.name)]
        if not found:
            raise Failure(
                "not_found", f"There has been no agent {reference[:80]!r}.", "See `tauwatch session stats`."
            )
        if not self.shows(agent := min(reversed(found), key=lambda each: each.deleted)):
            message = f"An agent may not look into @{agent.name}, which is a person's shell."
            raise Failure("unauthorized", message, "Ask a person.")
        return agent

    def metered_runs(self) -> dict[str, StoredRun]:
        """The runs that have used tokens, by id. Deleted ones count too."""
        runs = {}
        for run_id, text in self.rows(_METERED_RUNS):
            record = json.loads(text)
            view = record["view"]
            runs[run_id] = StoredRun(
                run_id, view["profile"], view["provider"], record["project"], record["usage_gaps"]
            )
        return runs

    def shows(self, agent: StoredAgent) -> bool:
        """Whether the reader may see this agent. An agent may not look into a person's shell."""
        return not (self._for_an_agent and agent.provider == "shell")

    def name_of(self, agent_id: str | None) -> str | None:
        return self.agents[agent_id].name if agent_id in self.agents else None

    def family(self, root: StoredAgent) -> list[StoredAgent]:
        """`root` and all its descendants that the reader may see."""
        family = [root]
        for member in family:
            family += [
                each for each in self.agents.values() if each.parent_id == member.id and each not in family
            ]
        return list(filter(self.shows, family))

    def events(self, where: str, *values: object) -> Iterator[StoredEvent]:
        for *columns, payload in self.rows(
            f"SELECT id, agent_id, seq, at, kind, payload FROM events {where}", values
        ):
            yield StoredEvent(*columns, json.loads(payload))  # type: ignore[call-arg]

    def record(self, table: str, record_id: str) -> dict[str, Any]:
        """The stored record with that id; empty once it has been pruned."""
        row = self.rows(f"SELECT record FROM {table} WHERE id = ?", (record_id,)).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def faults(self, thorough: bool = False) -> Iterator[tuple[str, str | None]]:
        """Each check's name, and what it found wrong."""
        (verdict,) = self.rows(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)").fetchone()
        yield "pages", None if verdict == "ok" else " ".join(verdict.split())
        gap = self.rows(_GAPS).fetchone()
        yield "sequence", gap and f"events of {self.name_of(gap[0]) or 'the session'} are missing"
        unreadable = self.rows(_UNREADABLE).fetchone()
        yield "events", unreadable and f"event {unreadable[0]} is not a JSON object"

    def validate(self) -> None:
        for _, fault in self.faults():
            if fault:
                raise damaged(self.path, fault)


def connect(directory: Path) -> sqlite3.Connection:
    if not (path := directory / "journal.sqlite3").is_file():
        raise Failure("not_found", f"Session {directory.name!r} has no journal.", "Check its name.")
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, isolation_level=None)


@contextlib.contextmanager
def open_snapshot(directory: Path, for_an_agent: bool = False) -> Iterator[Snapshot]:
    """Open the journal in `directory`. Database errors inside the block become `Failure`s."""
    path = directory / "journal.sqlite3"
    with contextlib.ExitStack() as closing:
        try:
            database = closing.enter_context(contextlib.closing(connect(directory)))
            if not (version := schema.stored_version(path)):
                raise damaged(path, "it is empty")
            if version < len(schema.MIGRATIONS):  # only a session may migrate the file itself
                original = database
                database = closing.enter_context(contextlib.closing(sqlite3.connect("")))
                original.backup(database)
                database.executescript(schema.migration_from(version))
            database.text_factory = lambda text: text.decode(errors="replace")
            database.execute("BEGIN")
            yield Snapshot(database, path, for_an_agent)
        except sqlite3.OperationalError as error:
            raise Failure("failed", f"Cannot read {path}: {error}.") from None
        except KeyError as error:
            raise damaged(path, f"an event lacks {error}") from None
        except (sqlite3.DatabaseError, json.JSONDecodeError, msgspec.ValidationError) as error:
            raise damaged(path, error) from None
