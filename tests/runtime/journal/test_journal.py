import sqlite3
import stat
from contextlib import closing

import msgspec
import pytest

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.journal import schema
from tauwatch.runtime.journal.journal import Journal, Row


class Note(msgspec.Struct):
    text: str


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


async def test_sequence_numbers_have_no_gap_across_failures_and_restarts(tmp_path):
    path = tmp_path / "journal.sqlite3"
    for _ in range(2):
        journal = await Journal.open(path, lambda: 0)
        for agent in "aba":
            await journal.record(agent, "noted", {})
        with pytest.raises(Failure):
            await journal.record("a", "noted", {}, Row("messages", None, "a", True, Note("has no id")))
        await journal.close()
    assert query(path, "SELECT agent_id || seq FROM events ORDER BY id") == [
        (each,) for each in ("a1", "b1", "a2", "a3", "b2", "a4")
    ]
    assert query(path, "PRAGMA journal_mode") == [("wal",)]


async def test_older_journal_is_migrated_whole_or_not_at_all(tmp_path, monkeypatch):
    path = tmp_path / "journal.sqlite3"
    journal = await Journal.open(path, lambda: 0)
    await journal.record("a", "noted", {}, Row("messages", "m", "a", True, Note("kept")))
    await journal.close()
    released = list(schema.MIGRATIONS)

    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE later (x); NOT SQL"])
    with pytest.raises(Failure):
        await Journal.open(path, lambda: 0)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE later (x)"])
    journal = await Journal.open(path, lambda: 0)
    assert await journal.load("messages", Note) == [Note("kept")]
    await journal.close()
    assert query(path, "PRAGMA user_version") == [(len(released) + 1,)]


def test_journal_from_a_newer_version_is_refused_untouched(session):
    session.stop()
    session.query("PRAGMA user_version = 999")

    def files():
        return {path.name: path.read_bytes() for path in session.session_directory.glob("journal*")}

    before = files()
    done = session.run("session", "start")
    assert (done.returncode, "newer tauwatch" in done.stderr) == (6, True)
    assert files() == before


def test_file_that_is_no_journal_is_named_and_kept(box):
    box.session_directory.mkdir(parents=True)
    (box.session_directory / "journal.sqlite3").write_text("precious " * 100)
    done = box.run("session", "start")
    assert (done.returncode, "journal.sqlite3" in done.stderr) == (1, True)
    assert (box.session_directory / "journal.sqlite3").read_text() == "precious " * 100


def test_environment_is_private_and_in_no_event(session):
    session.shell("sh", "--env", "API_KEY=hunter2")
    assert session.query("SELECT * FROM events WHERE payload LIKE '%hunter2%'") == []
    assert stat.S_IMODE(session.session_directory.stat().st_mode) == 0o700
    assert stat.S_IMODE((session.session_directory / "journal.sqlite3").stat().st_mode) == 0o600
