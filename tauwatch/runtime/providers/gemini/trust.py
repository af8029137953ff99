"""Gemini CLI's list of trusted folders: the user's, with one more that only this agent sees."""

import json
import os
import re
from pathlib import Path

TRUST_FILE = "trustedFolders.json"
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def _read(path: Path) -> dict[str, str]:
    try:
        rules = json.loads(_STRING_OR_COMMENT.sub(r"\1", path.read_text("utf-8")))
    except FileNotFoundError:
        return {}
    if not isinstance(rules, dict):
        raise ValueError(f"{path.resolve()} does not hold a JSON object")
    return rules


def _write(path: Path, rules: dict[str, str]) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    draft.touch(0o600)
    draft.write_text(json.dumps(rules, indent=2, ensure_ascii=False), "utf-8")
    draft.replace(path)


class Trust:
    """An agent's copy of the list, whose changes are written back to the user's own."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path  # the list that Gemini uses
        self.users = folder / "users-trust"  # a link to their own
        self._lent = folder / "lent-trust.json"  # what it held before Gemini's changes

    def lend(self, trusted: Path) -> None:
        """Write the agent's list: the user's, and `trusted`."""
        rules = _read(self.users) | {str(trusted): "TRUST_FOLDER"}
        _write(self._lent, rules)
        _write(self.path, rules)

    def hand_back(self) -> None:
        """Add the decisions that the user has made in this agent to their own list."""
        rules = _read(self.path)
        lent = _read(self._lent)
        if decided := {folder: level for folder, level in rules.items() if lent.get(folder) != level}:
            _write(self.users.resolve(), _read(self.users) | decided)
            _write(self._lent, rules)
