"""The private home that Gemini CLI is given: links to all of the user's, and one more extension.

It takes hooks for a single launch in no other way. It saves a file by renaming a new one over it, which
replaces the link, so whatever it saves here is handed back to the user's home.
"""

import contextlib
import logging
import os
import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from tauwatch.runtime.providers.gemini.trust import TRUST_FILE, Trust

log = logging.getLogger(__name__)

EXTENSION = "tauwatch"
_STATE = ("tmp", "history")  # it makes these at every start, and is using them before it shows anything
# Linked even while missing, so that a sign-in in one agent serves them all.
_LOGINS = ("oauth_creds.json", "gemini-credentials.json", "mcp-oauth-tokens.json")
# Gemini crashes if this stops being a link as it looks, which its own saves bring about. So it gets a copy.
# Nothing is lost with that: each project's folder also says whose it is.
_REGISTRY = "projects.json"
_UNFINISHED = re.compile(r"\.(?:tmp|lock)\b")
_CLOCK_TICK = 1.0  # two changes within so many seconds may leave the same time on a folder


def _link(path: Path, target: Path) -> None:
    """Replace `path` without a moment in which it is missing."""
    link = path.with_name(f"{path.name}.link.tmp")
    link.unlink(missing_ok=True)
    link.symlink_to(target)
    link.replace(path)


def _hand_back(saved: Path, theirs: Path, merging: bool) -> None:
    """Move what Gemini has saved to the user's home, and link to it again."""
    real = Path(os.path.realpath(theirs))  # their own link, such as one into their dotfiles, stays
    real.parent.mkdir(parents=True, exist_ok=True)
    if not saved.is_dir():
        # As between two Geminis, the later one wins.
        if not real.exists() or real.stat().st_mtime_ns <= saved.stat().st_mtime_ns:
            copy = real.with_name(f".{real.name}.{os.getpid()}.tmp")
            try:
                copy.hardlink_to(saved)  # which also gets what is still being written
            except OSError:
                shutil.copy2(saved, copy)
            copy.replace(real)
    elif not real.exists():
        shutil.move(saved, real)
    elif merging:
        shutil.copytree(saved, real, dirs_exist_ok=True, ignore_dangling_symlinks=True)
        shutil.rmtree(saved)
    else:
        return  # an extension's update, which may be half done
    _link(saved, theirs)


class Home:
    """One agent's private home, and the files beside it that mark how far its launch has got."""

    def __init__(self, folder: Path) -> None:
        self.root = folder / "gemini"
        self.path = self.root / "home"
        self.config = self.path / ".gemini"
        self.extension = self.config / "extensions" / EXTENSION
        self.start_mark = self.root / "started"  # not empty while it runs, for a session that adopts it
        self.session_mark = self.root / "session"  # made at a launch, with the id of a resumed conversation
        # Made as our MCP server starts. Like our command, it is left out in an untrusted folder.
        self.server_mark = self.root / "served"
        self.trust = Trust(self.config / TRUST_FILE, self.root)
        self.fault: str | None = None
        self._users = self.root / "users-home"  # a link
        self._levels = (self.path, self.config, self.extension.parent)
        self._changed: list[float] = []

    def build(self, environment: Mapping[str, str], cwd: str, trusted: Path) -> None:
        """Make the links for a launch. `trusted` is a folder that only this agent is to trust."""
        self.extension.mkdir(parents=True, exist_ok=True)
        home = Path(cwd, environment.get("GEMINI_CLI_HOME") or environment.get("HOME") or Path.home())
        trust_file = environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home / ".gemini" / TRUST_FILE
        _link(self._users, home)
        _link(self.trust.users, Path(cwd, trust_file))
        self._hand_back_all(merging=True)  # what it saved while no session was watching
        for name in _STATE:
            (home / ".gemini" / name).mkdir(parents=True, exist_ok=True)
        (self.config / _REGISTRY).unlink(missing_ok=True)
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(home / ".gemini" / _REGISTRY, self.config / _REGISTRY)
        for level in self._levels:
            for entry in level.iterdir():
                if not entry.exists():
                    entry.unlink()
            theirs = self._theirs(level)
            names = os.listdir(theirs) if theirs.is_dir() else []
            for name in (*names, *(_LOGINS if level == self.config else ())):
                if not (os.path.lexists(level / name) or name == TRUST_FILE or _UNFINISHED.search(name)):
                    (level / name).symlink_to(theirs / name)
        self.trust.lend(trusted)

    def sync(self) -> None:
        """Hand back what Gemini has saved since the last call. If that is nothing, it costs three stats."""
        try:
            changed = [level.stat().st_mtime for level in self._levels]
            if changed != self._changed:
                self._changed = changed if abs(time.time() - max(changed)) > _CLOCK_TICK else []
                self._hand_back_all(merging=False)
        except OSError as error:
            self._note(error)

    def _theirs(self, ours: Path) -> Path:
        return self._users.readlink() / ours.relative_to(self.path)

    def _hand_back_all(self, merging: bool) -> None:
        kept = (*self._levels, self.extension, self.trust.path, self.config / _REGISTRY)
        for entry in [entry for level in self._levels for entry in level.iterdir()]:
            if not (entry.is_symlink() or entry in kept or _UNFINISHED.search(entry.name)):
                try:
                    _hand_back(entry, self._theirs(entry), merging)
                except OSError as error:
                    self._note(error)
        try:
            self.trust.hand_back()
        except (OSError, ValueError) as error:
            self._note(error)

    def _note(self, error: Exception) -> None:
        if self.fault is None:
            log.warning("What Gemini CLI saved could not be handed back: %s", error)
        self.fault = str(error)
