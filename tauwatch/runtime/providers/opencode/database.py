"""Reads a conversation's last turn and model calls from OpenCode's own database, without changing it."""

import contextlib
import json
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tauwatch.runtime.providers.archive import read_only
from tauwatch.runtime.providers.assistant import xdg_folder
from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Activity, Used
from tauwatch.runtime.providers.opencode.v2 import tables
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, Ending, LastTurn, RecordedPrompt

_GOES_ON = ("tool-calls", "unknown")
_RECENT = "SELECT id FROM session WHERE directory = ? AND parent_id IS NULL AND time_updated >= ?"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 500"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
_CALLS = """
    WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT {0}.id FROM {0}, family WHERE parent_id = family.id)
    SELECT id, time_created / 1000.0, json_remove(data, '$.content') FROM {1}
    WHERE session_id IN family
        AND json_extract(data, '$.tokens.input') + json_extract(data, '$.tokens.output')
"""


def database_path(environment: Mapping[str, str]) -> Path:
    return Path(xdg_folder(environment, "DATA"), "opencode", environment.get("OPENCODE_DB") or "opencode.db")


def _text(database: sqlite3.Connection, message_id: str) -> str:
    parts = (json.loads(data) for (data,) in database.execute(_PARTS, (message_id,)))
    return "\n\n".join(each["text"] for each in parts if each["type"] == "text" and not each.get("synthetic"))


def _ending(database: sqlite3.Connection, message_id: str, reply: Any) -> Ending | None:
    if not (at := reply["time"].get("completed", 0) / 1000):
        return None
    if error := reply.get("error"):
        if error["name"] == "MessageAbortedError":
            return Ending(at, Activity.IDLE)
        data = error.get("data", {})
        return Ending(
            at, Activity.ERROR, error=classify(data.get("message", error["name"]), data.get("statusCode"))
        )
    return None if reply.get("finish") in _GOES_ON else Ending(at, Activity.DONE, _text(database, message_id))


def _last_turn(database: sqlite3.Connection, conversation: str) -> LastTurn:
    ending = None
    for index, (message_id, data) in enumerate(database.execute(_MESSAGES, (conversation,))):
        message = json.loads(data)
        if message["role"] == "user":
            return LastTurn(
                RecordedPrompt(message_id, message["time"]["created"] / 1000, _text(database, message_id)),
                ending,
            )
        if index == 0:
            ending = _ending(database, message_id, message)
    return LastTurn(None, ending)


def _last_turns(database: sqlite3.Connection, directory: str, since: float) -> dict[str, LastTurn]:
    recent = database.execute(_RECENT, (directory, since * 1000)).fetchall()
    return {conversation: _last_turn(database, conversation) for (conversation,) in recent}


def last_turns(path: Path, directory: str, since: float) -> dict[str, LastTurn]:
    """The last turn of each conversation in the directory that has changed since then, in either version."""
    found: dict[str, LastTurn] = {}
    for read in (_last_turns, tables.last_turns):
        with contextlib.suppress(sqlite3.Error, *UNKNOWN_FORM), read_only(path, timeout=0) as database:
            found |= read(database, directory, since)
    return found


def _call(key: str, at: float, reply: Any) -> Used:
    model = reply.get("model") or {"id": reply.get("modelID", "unknown"), "variant": reply.get("variant")}
    effort = None if model.get("variant") == "default" else model.get("variant")
    tokens = reply["tokens"]
    cache = tokens["cache"]
    output = tokens["output"] + tokens["reasoning"]
    return Used(key, model["id"], at, tokens["input"], cache["read"], cache["write"], output, effort=effort)


def model_calls(path: Path, conversation: str) -> list[Used]:
    """Those of a conversation and its subagents, in either version."""
    found: list[Used] = []
    for names in (("session", "message"), ("session_v2", "session_message")):
        with contextlib.suppress(sqlite3.Error, *UNKNOWN_FORM), read_only(path) as database:
            rows = database.execute(_CALLS.format(*names), (conversation,)).fetchall()
            found += (_call(key, at, json.loads(data)) for key, at, data in rows)
    return found
