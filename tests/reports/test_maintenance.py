"""`journal check`, `backup` and `prune`, and what a damaged journal gets."""

import stat
import time

import pytest

from tauwatch.common.dates import iso_time
from tests.support.box import approval
from tests.support.transcript import Transcript, response
from tests.support.waiting import until

REPORTS = ("session stats", "agent trace bot", "agent trace bot --format otlp-json", "agent export chat bot")


def overwrite(box, start, count):
    with (box.session_directory / "journal.sqlite3").open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * count)


DAMAGE = {
    "header": lambda box: overwrite(box, 0, 100),
    "page": lambda box: overwrite(
        box, 4096 * (box.query("SELECT rootpage FROM sqlite_master WHERE name = 'inbox'")[0][0] - 1), 4096
    ),
    "emptied": lambda box: (box.session_directory / "journal.sqlite3").write_bytes(b""),
    "gap": lambda box: box.query("DELETE FROM events WHERE seq = 2"),
    "payload": lambda box: box.query("UPDATE events SET payload = '{' WHERE seq = 3"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_journal_fails_every_report_with_nothing_on_stdout(session, damage):
    session.puppet()
    session.stop()
    assert session.run("journal", "check").returncode == 0
    DAMAGE[damage](session)
    for line in REPORTS:
        done = session.run("--json", *line.split())
        assert (done.returncode, done.stdout, "corrupt_journal" in done.stderr) == (1, "", True)
    assert session.run("journal", "check").returncode == 1


def test_backup_made_while_the_session_writes_is_whole_private_and_restores(history):
    def keep_sending():
        while not copying.done():
            history.send("stranger", "more")

    copying = history.run_later("journal", "backup", "copy")
    keep_sending()
    copy = history.project / "copy"
    assert (stat.S_IMODE(copy.stat().st_mode), list(history.project.iterdir())) == (0o600, [copy])
    assert history.run("journal", "backup", "copy").returncode == 6
    (restored := history.session_directory.with_name("restored")).mkdir()
    copy.rename(restored / "journal.sqlite3")
    assert history.run("-s", "restored", "journal", "check").returncode == 0
    assert history.run("-s", "restored", "session", "start").returncode == 0
    assert history.report("-s", "restored", "agent", "show", "bot")["usage"]["tokens"] == 4400


@pytest.mark.parametrize("is_running", [True, False])
def test_prune_asks_erases_the_old_and_keeps_totals_queues_and_keys(history, is_running):
    history.call("agent pause", "stranger")
    waiting = history.send("stranger", "still queued")
    keyed = history.send("stranger", "once only", "--idempotency-key", "k")
    history.call("message cancel", keyed["message_id"])
    time.sleep(0.002)
    before = iso_time(time.time())
    history.transcript.turn("later words")
    until(lambda: history.agent("bot")["usage"]["tokens"] == 5500)
    if not is_running:
        history.stop()
    stats = history.report("session", "stats")

    assert history.run("journal", "prune", "--before", before, stdin=b"n\n").returncode == 6
    assert history.report("search", "musing")
    done = history.run("journal", "prune", "--before", before, stdin=b"y\n")
    assert (done.returncode, "Go ahead?" in done.stderr) == (0, True)
    assert (history.report("search", "musing"), len(history.report("search", "later"))) == ([], 1)
    assert not any(b"musing" in path.read_bytes() for path in history.session_directory.glob("journal*"))
    assert (history.report("session", "stats"), history.run("journal", "check").returncode) == (stats, 0)
    assert [history.run(*line.split()).returncode for line in REPORTS] == [0] * 4

    history.start().wait_for_delivery(waiting, delivery_state="queued", text="still queued")
    assert (
        history.refusal("send", "stranger", "once only", "--idempotency-key", "k").code == "delivery_failed"
    )
    assert history.run("journal", "check").returncode == 0


def test_prune_keeps_what_later_events_refer_to_and_erases_old_rows_that_came_late(session, claude):
    transcript = Transcript(session, claude)
    claude.report("working")
    session.wait("bot", "busy")
    item, _ = session.call(*approval(), **claude.identity), session.send("bot", "queued before")
    ancient = response("ancient words")
    time.sleep(0.002)
    before = iso_time(time.time())
    time.sleep(0.002)
    session.call("inbox resolve", item["id"], "ship")
    claude.hook("Stop", last_assistant_message="to whom?")
    claude.report("done")
    transcript.turn(claude.prompt(1), lambda: ancient, answer="answered after")
    until(lambda: session.report("search", "ancient") and session.report("search", "deploy"))

    assert session.run("journal", "prune", "--before", before, "--yes").returncode == 0
    assert (session.report("search", "ancient"), session.run("journal", "check").returncode) == ([], 0)
    chat = session.run("agent", "export", "chat", "bot").stdout
    assert [words in chat for words in ("queued before", "answered after", "to whom?")] == [True, True, False]
    assert "ship" in [each["status"] for each in session.report("agent", "timeline", "bot")]
