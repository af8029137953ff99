"""Reads Copilot CLI's stored conversations: a folder for each, with a transcript in it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from tauwatch.runtime.providers.archive import Archive, Conversation, last_row_with, rows_with
from tauwatch.runtime.providers.copilot.files import TRANSCRIPT, conversations_folder
from tauwatch.runtime.providers.copilot.transcript import RECORDS, prompt_in
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

_PROMPT = b'"type":"user.message"'


def _described(transcript: Path) -> Conversation | None:
    path = str(transcript)
    prompt = next(filter(None, map(prompt_in, rows_with(path, _PROMPT))), None)
    start = next(rows_with(path, b'"type":"session.start"'), None)
    if not (prompt and start):
        return None
    resumed = last_row_with(path, b'"type":"session.resume"').get("data", {})
    directory = (resumed.get("context") or start["data"]["context"])["cwd"]
    return Conversation(transcript.parent.name, prompt.text, directory, transcript.stat().st_mtime, path)


class CopilotArchive(Archive):
    def conversations(self) -> Iterator[Conversation]:
        for transcript in conversations_folder(self.environment).glob(f"*/{TRANSCRIPT}"):
            with contextlib.suppress(OSError, *UNKNOWN_FORM):
                if found := _described(transcript):
                    yield found

    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        for row in rows_with(conversation.path, _PROMPT, b'"type":"assistant.message"'):
            with contextlib.suppress(*UNKNOWN_FORM):
                yield from filter(None, [prompt_in(row)])
                said = (each for each in RECORDS.entries(row, {}) if isinstance(each, Said))
                yield from (each for each in said if not each.thread)
