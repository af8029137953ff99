"""Reads Qwen Code's stored conversations: a transcript for each, in a folder for each project."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from tauwatch.runtime.providers.archive import Archive, Conversation, last_row_with, rows_with
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.qwen.files import Files
from tauwatch.runtime.providers.qwen.transcript import prompt_in, said_in
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

_USER = b'"type":"user"'


def _described(path: str) -> Iterator[Conversation]:
    """The conversation in a transcript, if that has had a prompt."""
    for row in rows_with(path, _USER):
        if prompt := prompt_in(row):
            named = last_row_with(path, b'"subtype":"custom_title"').get("systemPayload", {})
            title = named.get("customTitle") or prompt.text
            yield Conversation(Path(path).stem, title, row["cwd"], os.path.getmtime(path), path)
            return


class QwenArchive(Archive):
    def conversations(self) -> Iterator[Conversation]:
        for path in Files(self.environment).projects.absolute().glob("*/chats/*.jsonl"):
            with contextlib.suppress(OSError, *UNKNOWN_FORM):
                yield from _described(str(path))

    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        for row in rows_with(conversation.path, _USER, b'"type":"assistant"'):
            with contextlib.suppress(*UNKNOWN_FORM):
                yield from [prompt] if (prompt := prompt_in(row)) else said_in(row)
