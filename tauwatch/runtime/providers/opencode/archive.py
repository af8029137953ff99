"""Reads OpenCode's stored conversations, which are all in one database."""

import contextlib
import sqlite3
from collections.abc import Iterator

from tauwatch.runtime.providers.archive import Archive, Conversation, read_only
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.opencode.database import database_path
from tauwatch.runtime.providers.opencode.v2 import tables
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

_IS_SPOKEN = (
    "json_extract(part.data, '$.type') = 'text' AND NOT coalesce(json_extract(part.data, '$.synthetic'), 0)"
)
_SESSIONS = f"""
    SELECT id, iif(title LIKE 'New session - %', (
        SELECT substr(json_extract(data, '$.text'), 1, 1000) FROM part
        WHERE session_id = session.id AND {_IS_SPOKEN} ORDER BY time_created, id LIMIT 1
    ), title), directory, time_updated / 1000.0
    FROM session WHERE parent_id IS NULL AND time_archived IS NULL
"""
_PARTS = f"""
    SELECT json_extract(message.data, '$.role'), part.id, part.time_created / 1000.0,
        json_extract(part.data, '$.text')
    FROM message JOIN part ON part.message_id = message.id WHERE message.session_id = ? AND {_IS_SPOKEN}
    ORDER BY message.time_created, message.id, part.id
"""


def _exchanges(database: sqlite3.Connection, conversation: str) -> Iterator[RecordedPrompt | Said]:
    for role, key, at, text in database.execute(_PARTS, (conversation,)).fetchall():
        yield RecordedPrompt(key, at, text) if role == "user" else Said(key, at, text, False, None)


class OpenCodeArchive(Archive):
    """The conversations of both versions. Version 2 copies those of version 1, so some are there twice."""

    def _listed(self, query: str) -> list[Conversation]:
        path = database_path(self.environment)
        with contextlib.suppress(sqlite3.Error), read_only(path) as database:
            return [Conversation._make((*row, str(path))) for row in database.execute(query) if row[1]]
        return []

    def conversations(self) -> Iterator[Conversation]:
        yield from self._listed(_SESSIONS)
        yield from self._listed(tables.SESSIONS)

    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        read = tables.exchanges if conversation in self._listed(tables.SESSIONS) else _exchanges
        path = database_path(self.environment)
        with contextlib.suppress(sqlite3.Error, *UNKNOWN_FORM), read_only(path) as database:
            yield from read(database, conversation.id)
