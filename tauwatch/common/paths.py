"""Where tauwatch keeps its files.

Paths are plain strings, not `Path`s, because this module is on every command's start-up path.
"""

import os

from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name

SOCKET = "session.sock"
KEPT_EDIT = ".tauwatch-kept"  # a link, beside a copy that $EDITOR changed and no session got
RUNNING = "running"  # holds the project root, from a session's start until it is asked to stop
# Stands for a working directory that has been deleted. Nothing can be there, so no session acts in it.
DELETED = "/dev/null/(deleted directory)"


def check_directory(cwd: str) -> str:
    if cwd == DELETED:
        raise Failure("bad_input", "The current directory has been deleted.", "Change to one that exists.")
    return cwd


def from_directory(cwd: str, path: str) -> str:
    """What `path` means to a caller in `cwd`."""
    return path if os.path.isabs(path) else os.path.join(check_directory(cwd), path)


def _directory(variable: str, default: str, inside_home: str) -> str:
    if home := os.environ.get("TAUWATCH_HOME"):
        return os.path.abspath(os.path.join(os.path.expanduser(home), inside_home))
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(default), "tauwatch")


def config_directory() -> str:
    return _directory("XDG_CONFIG_HOME", "~/.config", "")


def state_directory() -> str:
    return _directory("XDG_STATE_HOME", "~/.local/state", "state")


def edits_directory() -> str:
    return os.path.join(state_directory(), "edits")


def sessions_directory() -> str:
    return os.path.join(state_directory(), "sessions")


def session_directory(session_id: str) -> str:
    return os.path.join(sessions_directory(), check_name(session_id, "session"))


def default_session() -> str:
    return os.environ.get("TAUWATCH_SESSION") or "main"


def nearest_directory(path: str) -> str:
    """The directory itself, or if that is gone, the closest one above it."""
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return path


def checkout_around(directory: str) -> str | None:
    """The nearest folder with a `.git`, from this absolute one upwards."""
    while not os.path.exists(os.path.join(directory, ".git")):
        if directory == (directory := os.path.dirname(directory)):
            return None
    return directory
