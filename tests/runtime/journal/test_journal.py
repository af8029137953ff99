import asyncio
import sqlite3
import stat
from contextlib import closing

import msgspec
import pytest

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.bus import Bus
from tauwatch.runtime.journal import schema
from tauwatch.runtime.journal.journal import Journal, TableRow


class Note(msgspec.Struct):
    text: str


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


async def test_sequence_numbers_have_no_gap_across_failures_and_restarts(tmp_path):
    path = tmp_path / "journal.sqlite3"
    for _ in range(2):
        journal = await Journal.open(path, Bus(), lambda: 0)
        for agent in "aba":
            await journal.record(agent, "noted", {})
        with pytest.raises(Failure):
            await journal.record("a", "noted", {}, TableRow("messages", None, "a", True, Note("has no id")))
        await journal.close()
    assert query(path, "SELECT agent_id || seq FROM events ORDER BY id") == [
        (each,) for each in ("a1", "b1", "a2", "a3", "b2", "a4")
    ]
    assert query(path, "PRAGMA journal_mode") == [("wal",)]


async def test_older_journal_is_migrated_whole_or_not_at_all(tmp_path, monkeypatch):
    path = tmp_path / "journal.sqlite3"
    journal = await Journal.open(path, Bus(), lambda: 0)
    await journal.record("a", "noted", {}, TableRow("messages", "m", "a", True, Note("kept")))
    await journal.close()
    released = list(schema.MIGRATIONS)

    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE later (x); NOT SQL"])
    with pytest.raises(Failure):
        await Journal.open(path, Bus(), lambda: 0)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE later (x)"])
    journal = await Journal.open(path, Bus(), lambda: 0)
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


async def test_entry_that_cannot_be_stored_fails_alone(tmp_path):
    journal = await Journal.open(path := tmp_path / "journal.sqlite3", Bus(), lambda: 0)
    first = journal.record("a", "before", {})
    with pytest.raises(Failure, match="not UTF-8"):
        journal.record("a", "odd", {}, TableRow("messages", "caf\udce9", "a", True, Note("")))
    with pytest.raises(Failure, match="not UTF-8"):
        await journal.load("messages", Note, id="caf\udce9")
    batch = [
        journal.record("a", "refused", {}, TableRow("messages", None, "a", True, Note("has no id"))),
        journal.record("a", "after", {}),
    ]
    outcomes = await asyncio.gather(first, *batch, return_exceptions=True)
    await journal.close()
    assert [type(each) for each in outcomes] == [type(None), Failure, type(None)]
    assert query(path, "SELECT seq, kind FROM events") == [(1, "before"), (2, "after")]


def test_id_that_is_not_utf8_fails_only_its_command(session):
    for command in ("message show", "inbox read", "request show"):
        done = session.run(*command.split(), "caf\udce9")
        assert (done.returncode, "not UTF-8" in done.stderr) == (2, True), done.stderr
    assert session.shell("sh")


@pytest.mark.parametrize(
    "damage", ["'[' || substr(record, 2)", "replace(record, 'first', CAST(x'ff' AS TEXT))"]
)
def test_damaged_message_is_named_and_left_out(session, damage):
    session.puppet(ready=False)
    first, _ = session.send("bot", "first"), session.send("bot", "second")
    session.stop()
    session.query(f"UPDATE messages SET record = {damage} WHERE n = 1")
    session.start()
    assert [each["text"] for each in session.call("message list")] == ["second"]
    (item,) = session.inbox("problem")
    assert "journal.sqlite3 has a damaged record: row 1 of the table messages" in item["body"]
    assert session.refusal("message show", first["message_id"]).code == "corrupt_journal"


def test_start_that_fails_on_the_journal_says_so_and_frees_the_lock(session):
    session.shell("sh")
    session.stop()
    path = session.session_directory / "journal.sqlite3"
    whole = path.read_bytes()
    path.write_bytes(b"not a database" * 100)
    for command in ("session start", "journal prune --before 1d --yes", "session start"):
        done = session.run(*command.split())
        assert done.returncode != 0
    assert f"Cannot open {path}" in done.stderr
    path.write_bytes(whole)
    assert session.start().agent("sh")["lifecycle"] == "paused"


def test_lock_that_another_program_holds_is_named_as_the_cause(session):
    session.puppet(ready=False)
    with closing(sqlite3.connect(session.session_directory / "journal.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        refusal = str(session.refusal("send", "bot", "refused"))
    assert "another program holds its lock" in refusal
    assert "space" not in refusal
    session.send("bot", "taken")
    assert [each["text"] for each in session.call("message list")] == ["taken"]
