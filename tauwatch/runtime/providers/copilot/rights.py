"""Keeps track of what an agent's conversation may do unasked, since Copilot CLI remembers that itself."""

from collections.abc import Iterable
from pathlib import Path

from tauwatch.runtime.providers.archive import rows_with
from tauwatch.runtime.providers.copilot.switches import permissions_in

EVERYTHING = frozenset({"--allow-all-tools", "--allow-all-paths", "--allow-all-urls"})
_FILE = "rights"  # in the agent's folder


def save_rights(folder: Path, rights: Iterable[str]) -> None:
    (folder / _FILE).write_text(" ".join(sorted(rights)))


def rights_held(folder: Path, transcript: Path) -> frozenset[str]:
    """Those of the agent's last launch, or before its first, of the conversation that it takes over."""
    try:
        return frozenset((folder / _FILE).read_text().split())
    except FileNotFoundError:
        pass
    try:
        changes = list(rows_with(str(transcript), b'"type":"session.permissions_changed"'))
        return EVERYTHING if changes and permissions_in(changes[-1]["data"]) != "manual" else frozenset()
    except FileNotFoundError:
        return frozenset()
    except (OSError, LookupError, TypeError, AttributeError):
        return EVERYTHING
