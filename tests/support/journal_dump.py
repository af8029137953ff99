"""A small journal of this version, as text, for later versions to open."""

import json
import sqlite3
from contextlib import closing

from tests.support.box import approval
from tests.support.waiting import until

LISTS = (
    *("agent list", "message list", "request list", "inbox list", "team list", "watchlist list"),
    *("graph list", "run list", "automation runs", "schedule list"),
)


def _fill(box):
    bot = box.start().puppet("bot")
    amy = box.puppet("amy")
    first = box.send("bot", "first")
    bot.prompt(1)
    bot.take_turn("the answer")
    box.wait_for_delivery(first, delivery_phase="finished")
    (request,) = box.call("ask", "bot", "why?", "--no-wait")
    bot.prompt(2)
    box.call("reply", request["request_id"], "because", **bot.identity)
    bot.take_turn("replied")
    box.wait("bot", "ready")
    box.call(*approval(expires_in="1s"), **amy.identity)
    box.call("team create", "web", "bot", "amy")
    box.call("watchlist create", "mine", "bot")
    box.call("graph add", "amy", "bot", "--quiet")
    box.profile("note", "tauwatch run finish")
    box.wait_for_run(box.call("run start", "note", "--prompt", "Take a note"))
    box.wait_for_automation(box.automate({"greet": {"run": "printf hello"}}), "completed")
    box.call("schedule create", "nightly", "flow", "--cron", "0 3 * * *", "--zone", "UTC")
    box.call("schedule pause", "nightly")
    for name in ("bot", "amy"):
        box.call("agent pause", name)
    for text in ("second", "third, with 日本語"):
        box.send("bot", text)


def _statements(database):
    """`iterdump` cannot write a full-text table that reads a view."""
    schema = database.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL").fetchall()
    for kind, name, sql in schema:
        if kind == "table" and not name.startswith(("search", "sqlite_")):
            yield sql
            columns = database.execute("SELECT name FROM pragma_table_info(?)", (name,))
            values = " || ',' || ".join(f'quote("{column}")' for (column,) in columns)
            for (row,) in database.execute(f'SELECT {values} FROM "{name}"'):
                yield f'INSERT INTO "{name}" VALUES({row})'
    yield from (sql for kind, name, sql in schema if kind != "table" or name == "search")
    yield "INSERT INTO search (search) VALUES ('rebuild')"
    yield f"PRAGMA user_version = {database.execute('PRAGMA user_version').fetchone()[0]}"


def write_dump(box, dump):
    _fill(box)
    until(lambda: not box.inbox("approval"))
    box.stop()
    box.start()
    listed = {command: box.call(command) for command in LISTS}
    for agent in listed["agent list"]:
        del agent["input"]  # seen anew at each start
    box.stop()
    with closing(sqlite3.connect(box.session_directory / "journal.sqlite3")) as database:
        sql = "".join(f"{statement};\n" for statement in _statements(database))
    for path, text in ((dump, sql), (dump.with_suffix(".json"), json.dumps(listed, indent=1) + "\n")):
        path.write_text(text.replace(str(box.home), "{home}"))
