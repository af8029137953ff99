"""Works out what a confined run may write, and starts its program under that rule."""

import contextlib
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.ancestry import CONFINED
from tauwatch.common.errors import Failure
from tauwatch.runtime.core import landlock
from tauwatch.runtime.core.detached import Program
from tauwatch.runtime.runs.folder import Folder

_TEMPORARY = ("TMPDIR", "TMP", "TEMP", "CLAUDE_CODE_TMPDIR")
_DEVICES = ("null", "zero", "full", "tty", "ptmx", "pts")


def check_available(profile: str) -> None:
    if not landlock.is_available():
        message = f"{profile} asks to be confined, and this system cannot do that."
        raise Failure("failed", message, "It takes Linux 6.2 or later, with Landlock turned on.")


def confine(program: Program, folder: Folder, roots: tuple[str, ...], state: list[Path]) -> Program:
    """The program, able to write only in these roots, in its CLI's `state` and in a TMPDIR of its own."""
    for path in state:
        if path.suffix != ".json":
            with contextlib.suppress(OSError):  # then its CLI could not have made it either
                path.mkdir(0o700, parents=True, exist_ok=True)
    folder.temporary.mkdir()
    writable = [
        *(folder.workspace / name for name in roots),
        *(folder.private, folder.temporary, folder.log, *state),
        *(Path("/dev", name) for name in _DEVICES),
    ]
    temporary = dict.fromkeys(_TEMPORARY, str(folder.temporary))
    return replace(
        program,
        argv=landlock.confined(program.argv, writable),
        environment=program.environment | temporary | {CONFINED: "1"},
        keeps_orphans=True,
    )
