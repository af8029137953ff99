"""Each file in `formats/` is the dump of a journal that a release wrote, beside what that release listed."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from tauwatch.protocol.commands.reports import TraceFormat
from tauwatch.runtime.journal.schema import MIGRATIONS
from tests.support.journal_dump import write_dump
from tests.support.puppet import Puppet

FORMATS = Path(__file__).with_name("formats")
DUMPS = pytest.mark.parametrize("dump", sorted(FORMATS.glob("*.sql")), ids=lambda p: p.stem)


def test_present_format_has_a_dump(box):
    dump = FORMATS / f"{len(MIGRATIONS)}.sql"
    if os.environ.get("UPDATE_SNAPSHOTS") and not dump.exists():
        write_dump(box, dump)
    assert dump.exists(), "run `make snapshots`"


def restore(box, dump):
    box.session_directory.mkdir(parents=True)
    with closing(sqlite3.connect(box.session_directory / "journal.sqlite3")) as database:
        database.executescript(dump.read_text().replace("{home}", str(box.home)))


@DUMPS
def test_released_journal_opens_whole_and_its_queue_goes_on(box, dump):
    restore(box, dump)
    listed = dump.with_suffix(".json").read_text().replace("{home}", str(box.home))
    box.start()
    for command, records in json.loads(listed).items():
        for before, now in zip(records, box.call(command), strict=True):
            assert before.items() <= now.items()
    assert "the answer" in [event["text"] for event in box.call("agent watch", "bot")["events"]]

    with Puppet(box.home / "puppet-bot") as bot:
        box.call("ask", "bot", "fourth", "--no-wait")
        box.call("agent resume", "bot")
        bot.report("idle")
        for number, text in enumerate(("second", "third, with 日本語", "fourth"), start=1):
            assert bot.prompt(number).startswith(text)
            bot.take_turn()


@DUMPS
def test_released_journal_is_reported_on_and_left_as_it_is(box, dump):
    restore(box, dump)
    before = (box.session_directory / "journal.sqlite3").read_bytes()
    assert box.report("session", "stats")["agents"][0]["turns"] >= 1
    assert [hit["kind"] for hit in box.report("search", "answer")] == ["answer"]
    assert "first\n\n## Assistant" in box.run("agent", "export", "chat", "bot").stdout
    for form in get_args(TraceFormat):
        assert box.run("agent", "trace", "bot", "--format", form).returncode == 0
    assert (box.session_directory / "journal.sqlite3").read_bytes() == before
