"""Each file in `formats/` is the dump of a journal that a release wrote, beside what that release listed."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.puppet import Puppet


@pytest.mark.parametrize(
    "dump", sorted(Path(__file__).with_name("formats").glob("*.sql")), ids=lambda p: p.stem
)
def test_released_journal_opens_whole_and_its_queue_goes_on(box, dump):
    script, listed = (
        path.read_text().replace("{home}", str(box.home)) for path in (dump, dump.with_suffix(".json"))
    )
    box.session_directory.mkdir(parents=True)
    with closing(sqlite3.connect(box.session_directory / "journal.sqlite3")) as database:
        database.executescript(script)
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
