"""Finds Codex's transcripts, and keeps the keys and permissions that it was launched with."""

import glob
import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tauwatch.runtime.providers import keybindings
from tauwatch.runtime.providers.keybindings import Keys

_KEYMAP = "keymap.json"
_PERMISSIONS = "permissions.json"
_ID_LENGTH = 36


def home_of(environment: Mapping[str, str], variable: str = "CODEX_HOME") -> Path:
    """Codex's folder, or the one that `variable` puts a part of it in."""
    named = environment.get(variable) or environment.get("CODEX_HOME")
    return Path(named or Path(environment.get("HOME", ""), ".codex"))


def find_transcript(environment: Mapping[str, str], thread: str) -> str | None:
    """The path of a thread's transcript. `thread` is its id, or the start of that."""
    for day in sorted(home_of(environment).glob("sessions/*/*/*"), reverse=True):
        for path in day.glob(f"rollout-*-{glob.escape(thread)}*.jsonl"):
            return str(path)
    return None


def thread_of(transcript: str) -> str:
    return Path(transcript).stem[-_ID_LENGTH:]


def given_since(folder: Path, permissions: list[str]) -> float:
    """When its arguments changed to these permissions; 0 if they have never been others."""
    try:
        before, since = json.loads((folder / _PERMISSIONS).read_text())
    except (OSError, ValueError):
        before = permissions
        since = 0
    if before != permissions:
        since = time.time()
    (folder / _PERMISSIONS).write_text(json.dumps([permissions, since]))
    return float(since)


def save_keymap(folder: Path, keymap: object) -> None:
    (folder / _KEYMAP).write_text(json.dumps(keymap))


def read_keys(folder: Path) -> Keys:
    try:
        keymap: Any = json.loads((folder / _KEYMAP).read_text()) or {}
    except (OSError, ValueError):
        return Keys()

    def key_for(action: str, contexts: tuple[str, ...], usual: bytes) -> bytes:
        bound: str | list[str] = next(
            filter(None, ((keymap.get(each) or {}).get(action) for each in contexts)), []
        )
        return keybindings.choose([bound] if isinstance(bound, str) else bound, usual)

    usual = Keys()
    submit = key_for("submit", ("composer", "global"), usual.submit)
    return Keys(submit, key_for("interrupt_turn", ("chat",), usual.interrupt))
