"""Reads pi's stored conversations: a transcript for each, in a folder for each project or all in one."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tauwatch.runtime.providers.archive import Archive, Conversation, rows_with
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.pi.transcript import RECORDS, prompt_in
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, RecordedPrompt

CONFIG_VARIABLE = "PI_CODING_AGENT_DIR"
CONFIG_DEFAULT = ".pi/agent"
_USER = b'"role":"user"'


def _described(path: str) -> Conversation | None:
    header = next(rows_with(path, b'"type":"session"'), None)
    prompt = next(filter(None, map(prompt_in, rows_with(path, _USER))), None)
    if header is None or prompt is None:
        return None
    names = [row.get("name") for row in rows_with(path, b'{"type":"session_info"')]
    title = (names and names[-1]) or prompt.text
    return Conversation(str(header["id"]), title, header["cwd"], os.path.getmtime(path), path)


class PiArchive(Archive):
    def _expanded(self, path: str) -> Path:
        return Path(re.sub(r"\A~(?=/|\Z)", lambda _: self.environment.get("HOME", ""), path))

    def _transcripts(self) -> Iterator[Path]:
        config = self._expanded(self.environment.get(CONFIG_VARIABLE) or f"~/{CONFIG_DEFAULT}")
        chosen = self.environment.get("PI_CODING_AGENT_SESSION_DIR")
        with contextlib.suppress(OSError, *UNKNOWN_FORM):
            chosen = chosen or json.loads((config / "settings.json").read_bytes())["sessionDir"]
        if chosen and isinstance(chosen, str):
            folder = self._expanded(chosen)
            return folder.glob("*.jsonl") if folder.is_absolute() else iter(())  # or each project has its own
        return config.glob("sessions/*/*.jsonl")

    def conversations(self) -> Iterator[Conversation]:
        for path in self._transcripts():
            with contextlib.suppress(OSError, *UNKNOWN_FORM):
                if found := _described(str(path.absolute())):
                    yield found

    def exchanges(self, conversation: Conversation) -> Iterator[RecordedPrompt | Said]:
        for row in rows_with(conversation.path, _USER, b'"role":"assistant"'):
            with contextlib.suppress(*UNKNOWN_FORM):
                yield from filter(None, [prompt_in(row)])
                yield from (each for each in RECORDS.entries(row, {}) if isinstance(each, Said))
