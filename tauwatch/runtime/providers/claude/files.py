"""Reads the files in which Claude Code keeps its settings, its keys and its own state."""

import contextlib
import glob
import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from tauwatch.runtime.providers import keybindings
from tauwatch.runtime.providers.keybindings import Keys
from tauwatch.runtime.providers.processes import with_descendants

_MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
_USUAL_KEYS = {"enter": "chat:submit", "escape": "chat:cancel"}


class SessionFile(msgspec.Struct, frozen=True, rename="camel"):
    """What a running Claude Code says of itself, in a file named after its process."""

    session_id: str
    cwd: str
    status: str = ""  # idle, busy, waiting, or shell: at rest, with a command in the background
    status_updated_at: float = 0  # milliseconds


def read_json(path: Path) -> dict[str, Any]:
    """The object in a file. Empty if that is missing or faulty: Claude Code itself says what is wrong."""
    try:
        return dict(json.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError, TypeError):
        return {}


class Files:
    """Claude Code's files, as a launch with this environment and directory finds them."""

    def __init__(self, environment: Mapping[str, str], cwd: str) -> None:
        home = Path(environment.get("HOME", ""), ".claude")
        self.config = Path(cwd, environment.get("CLAUDE_CONFIG_DIR") or home)
        self._session: Path | None = None

    def session(self, pid: int) -> SessionFile | None:
        """The session file of the Claude Code that is `pid`, or that a wrapper has started below it."""
        if self._session is None:
            files = (self.config / "sessions" / f"{each}.json" for each in _candidate_pids(pid))
            self._session = next(filter(Path.exists, files), None)
        with contextlib.suppress(msgspec.ValidationError):
            return msgspec.convert(read_json(self._session), SessionFile) if self._session else None
        return None

    def transcript(self, session_id: str) -> str | None:
        found = next(self.config.glob(f"projects/*/{glob.escape(session_id)}.jsonl"), None)
        return str(found) if found else None

    def keys(self) -> Keys:
        bound: dict[bytes | None, tuple[str, object]] = {}
        blocks = read_json(self.config / "keybindings.json").get("bindings")
        for block in [
            {"context": "Chat", "bindings": _USUAL_KEYS},
            *(blocks if isinstance(blocks, list) else ()),
        ]:
            match block:
                case {"context": "Chat", "bindings": dict(bindings)}:
                    bound |= {keybindings.encode(name): (name, action) for name, action in bindings.items()}

        def key_for(wanted: str, usual: bytes) -> bytes:
            return keybindings.choose((name for name, action in bound.values() if action == wanted), usual)

        usual = Keys()
        return Keys(key_for("chat:submit", usual.submit), key_for("chat:cancel", usual.interrupt))

    @property
    def forbids_sideloading(self) -> bool:
        """Whether its organisation forbids plugins and MCP servers on the command line."""
        drop_ins = sorted(_MANAGED.glob("managed-settings.d/*.json"))
        policies = [_MANAGED / "managed-settings.json", *drop_ins, self.config / "remote-settings.json"]
        return any(read_json(each).get("disableSideloadFlags") for each in policies)

    @property
    def has_managed_servers(self) -> bool:
        return (_MANAGED / "managed-mcp.json").exists()


def _candidate_pids(pid: int) -> Iterable[int]:
    """Its own comes first, which as a rule spares the search of every process."""
    yield pid
    yield from (each.pid for each in with_descendants(pid)[1:])
