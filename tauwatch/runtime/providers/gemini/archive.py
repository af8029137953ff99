"""Reads Gemini CLI's stored conversations: a transcript for each, in a folder for each project."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from tauwatch.runtime.providers.archive import Archive, Conversation, last_row_with, rows_with
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.gemini.transcript import RECORDS, prompt_in, read_conversation_id
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

_USER = b'"type":"user"'


def _described(path: str, directory: str) -> Conversation | None:
    prompt = next(filter(None, map(prompt_in, rows_with(path, _USER))), None)
    if not (prompt and (conversation_id := read_conversation_id(path))):
        return None
    title = last_row_with(path, b'"summary":').get("$set", {}).get("summary") or prompt.text
    return Conversation(conversation_id, title, directory, os.path.getmtime(path), path)


class GeminiArchive(Archive):
    def conversations(self) -> Iterator[Conversation]:
        home = Path(self.environment.get("GEMINI_CLI_HOME") or self.environment.get("HOME", "")).absolute()
        for mark in home.glob(".gemini/tmp/*/.project_root"):
            for path in mark.parent.glob("chats/session-*.jsonl"):
                with contextlib.suppress(OSError, *UNKNOWN_FORM):
                    if found := _described(str(path), mark.read_text("utf-8").strip()):
                        yield found

    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        for row in rows_with(conversation.path, _USER, b'"type":"gemini"'):
            with contextlib.suppress(*UNKNOWN_FORM):
                yield from filter(None, [prompt_in(row)])
                yield from (each for each in RECORDS.entries(row, {}) if isinstance(each, Said))
