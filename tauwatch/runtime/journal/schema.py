"""The journal's tables. A released migration is never edited: append another."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.runtime.journal import tallies

MIGRATIONS = [
    """
    CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        agent_id TEXT NOT NULL,  -- '' for the session's own
        seq INTEGER NOT NULL,    -- 1, 2, 3... for each agent
        at TEXT NOT NULL,
        kind TEXT NOT NULL,
        payload TEXT NOT NULL,
        UNIQUE (agent_id, seq)
    );
    CREATE TABLE agents (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE messages (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE inbox (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    -- Tokens and environments, apart from everything that a report may read.
    CREATE TABLE secrets (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE INDEX messages_by_agent ON messages (agent_id);
    CREATE INDEX open_messages ON messages (n) WHERE is_open;
    CREATE INDEX open_inbox ON inbox (n) WHERE is_open;
    """,
    """
    CREATE TABLE requests (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE teams (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE links (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE edges (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE watchlists (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE usage (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE INDEX usage_by_agent ON usage (agent_id);
    CREATE INDEX open_requests ON requests (n) WHERE is_open;
    """,
    """
    CREATE TABLE progress (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    """,
    tallies.MIGRATION,
    """
    CREATE TABLE runs (  -- a run's events have its id for their agent_id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE comments (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE automations (  -- agent_id is the plan's id; events have the run's id for theirs
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE steps (  -- agent_id is the run's id
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE plans (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE kept (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE schedules (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE INDEX steps_by_run ON steps (agent_id);
    """,
    """
    CREATE TABLE accounts (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE rules (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE TABLE gauges (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    """,
]


def stored_version(path: Path) -> int:
    """The file's schema version, read without changing a byte. A newer one is refused."""
    if not path.exists():
        return 0
    # Even a read-only connection would create the -wal and -shm files.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise Failure(
            "version_mismatch",
            f"{path} was written by a newer tauwatch (format {version}; this one reads {len(MIGRATIONS)}).",
            "Upgrade tauwatch, or use another session with -s. The file is unchanged.",
        )
    return version


def migration_from(version: int) -> str:
    return "".join(
        f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;"
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1)
    )
