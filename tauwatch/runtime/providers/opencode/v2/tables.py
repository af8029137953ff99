"""Reads conversations from version 2's tables, which are in the same database as version 1's."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from tauwatch.runtime.providers.errors import classify
from tauwatch.runtime.providers.evidence import Activity, Said
from tauwatch.runtime.providers.transcript import Ending, LastTurn, RecordedPrompt

# Each one's id, its title or else its first prompt, its directory, and when it last changed.
SESSIONS = """
    SELECT id, (
        SELECT coalesce(title, substr(json_extract(data, '$.text'), 1, 1000)) FROM session_message
        WHERE session_id = session_v2.id AND type = 'user' ORDER BY seq LIMIT 1
    ), directory, time_updated / 1000.0
    FROM session_v2 WHERE parent_id IS NULL AND time_archived IS NULL
"""
_RECENT = """
    SELECT id FROM session_v2 WHERE directory = ? AND parent_id IS NULL
    AND max(time_updated, coalesce(time_busy, 0), coalesce(time_idle, 0)) >= ?
"""
_MESSAGES = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"


def _texts(reply: Any) -> list[str]:
    return [part["text"] for part in reply["content"] if part["type"] == "text"]


def exchanges(database: sqlite3.Connection, conversation: str) -> Iterator[RecordedPrompt | Said]:
    for key, kind, data in database.execute(_MESSAGES, (conversation,)).fetchall():
        message = json.loads(data)
        at = message["time"]["created"] / 1000
        if kind == "user":
            yield RecordedPrompt(key, at, message["text"])
        elif kind == "assistant":
            yield from (Said(f"{key} text {index}", at, text) for index, text in enumerate(_texts(message)))


def _ending(rest: Any, answer: str | None) -> Ending:
    """How a turn ended, by the message of the type `idle` that follows it."""
    at = rest["time"]["created"] / 1000
    if error := rest.get("error"):
        return Ending(at, Activity.ERROR, error=classify(error["message"], error.get("status")))
    if rest["outcome"] == "succeeded" and answer is not None:
        return Ending(at, Activity.DONE, answer)
    return Ending(at, Activity.IDLE)


def _last_turn(database: sqlite3.Connection, conversation: str) -> LastTurn:
    prompt = rest = answer = None
    for key, kind, data in database.execute(f"{_MESSAGES} DESC LIMIT 500", (conversation,)):
        message = json.loads(data)
        if kind == "user":
            prompt = RecordedPrompt(key, message["time"]["created"] / 1000, message["text"])
            break
        if kind == "idle" and answer is None:
            rest = rest or message
        elif kind == "assistant" and answer is None:
            answer = "\n\n".join(_texts(message))
    return LastTurn(prompt, _ending(rest, answer) if rest else None)


def last_turns(database: sqlite3.Connection, directory: str, since: float) -> dict[str, LastTurn]:
    recent = database.execute(_RECENT, (directory, since * 1000)).fetchall()
    return {conversation: _last_turn(database, conversation) for (conversation,) in recent}
