"""Reads Claude Code's stored conversations: a transcript for each, in a folder for each project."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from tauwatch.runtime.providers.archive import Archive, Conversation, last_row_with, rows_with
from tauwatch.runtime.providers.claude.files import Files
from tauwatch.runtime.providers.claude.transcript import RECORDS, prompt_in
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

_USER = b'"type":"user"'


def _described(path: str) -> Conversation | None:
    for row in rows_with(path, _USER):
        if row.get("isSidechain"):
            break
        if prompt := prompt_in(row):
            named = last_row_with(path, b'"type":"custom-title"').get("customTitle")
            title = named or last_row_with(path, b'"type":"ai-title"').get("aiTitle") or prompt.text
            return Conversation(Path(path).stem, title, row["cwd"], os.path.getmtime(path), path)
    return None


class ClaudeArchive(Archive):
    def conversations(self) -> Iterator[Conversation]:
        for path in Files(self.environment, ".").config.glob("projects/*/*.jsonl"):
            with contextlib.suppress(OSError, *UNKNOWN_FORM):
                if found := _described(str(path.absolute())):
                    yield found

    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        for row in rows_with(conversation.path, _USER, b'"type":"assistant"'):
            with contextlib.suppress(*UNKNOWN_FORM):
                yield from filter(None, [prompt_in(row)])
                yield from (each for each in RECORDS.entries(row, {}) if isinstance(each, Said))
