"""Reads Codex's stored conversations: a database lists them, and each has a transcript."""

import contextlib
import sqlite3
from collections.abc import Iterator

from tauwatch.runtime.providers.archive import Archive, Conversation, read_only, rows_with
from tauwatch.runtime.providers.codex.files import home_of
from tauwatch.runtime.providers.codex.transcript import RECORDS, prompt_in
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

_THREADS = """
    SELECT id, substr(coalesce(nullif(name, ''), nullif(title, ''), first_user_message), 1, 1000),
        cwd, updated_at, rollout_path
    FROM threads WHERE NOT archived AND first_user_message <> '' AND source NOT LIKE '%subagent%'
"""


class CodexArchive(Archive):
    def conversations(self) -> Iterator[Conversation]:
        folder = home_of(self.environment, "CODEX_SQLITE_HOME")
        versions = sorted(folder.glob("state_*.sqlite"), key=lambda path: (len(path.name), path.name))
        for path in versions[-1:]:
            with contextlib.suppress(sqlite3.Error), read_only(path) as database:
                yield from map(Conversation._make, database.execute(_THREADS).fetchall())

    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        for row in rows_with(conversation.path, b'"UserMessage"', b'"role":"assistant"'):
            with contextlib.suppress(*UNKNOWN_FORM):
                yield from filter(None, [prompt_in(row)])
                yield from (each for each in RECORDS.entries(row, {}) if isinstance(each, Said))
