"""Finds the files that Qwen Code keeps of its conversations and its running processes."""

import contextlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from tauwatch.runtime.providers.commented_json import read_commented
from tauwatch.runtime.providers.processes import with_descendants
from tauwatch.runtime.providers.transcript import UNKNOWN_FORM


class Files:
    """Qwen Code's folders, as a launch with this environment finds them."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._config = self._expanded(environment.get("QWEN_HOME") or "~/.qwen")

    def _expanded(self, path: str) -> Path:
        if path.partition("/")[0] == "~":
            path = (self._environment.get("HOME") or os.path.expanduser("~")) + path[1:]
        return Path(path)

    @property
    def projects(self) -> Path:
        """The folder that has one for each directory in which it has worked."""
        moved = self._environment.get("QWEN_RUNTIME_DIR")
        with contextlib.suppress(OSError, *UNKNOWN_FORM):
            settings = read_commented((self._config / "settings.json").read_text("utf-8-sig"))
            moved = moved or str(settings["advanced"]["runtimeOutputDir"] or "")
        return (self._expanded(moved) if moved else self._config) / "projects"

    def transcript(self, directory: str, conversation_id: str) -> Path:
        """Where the transcript of a conversation in this directory is, or will be."""
        # It replaces each half of a character that takes two in UTF-16.
        name = re.sub(r"[^a-zA-Z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", directory)
        return self.projects / name / "chats" / f"{conversation_id}.jsonl"

    def open_transcript(self, pid: int) -> Path | None:
        """The transcript of the conversation that this process, or one below it, has open."""
        for process in with_descendants(pid):
            with contextlib.suppress(OSError, *UNKNOWN_FORM):
                session = json.loads((self._config / "sessions" / f"{process.pid}.json").read_bytes())
                return self.transcript(session["cwd"], session["sessionId"])
        return None
