"""Runs another program for a check, and reads its output."""

import shutil
import subprocess
from collections.abc import Mapping

_PATIENCE = 15


def output_of(environment: Mapping[str, str], program: str, *words: str) -> str | None:
    """The program's output. None unless it is on the PATH, and succeeds in time."""
    if (found := shutil.which(program, path=environment.get("PATH"))) is None:
        return None
    try:
        return subprocess.run(
            [found, *words],
            env=environment, stdin=subprocess.DEVNULL, capture_output=True,
            text=True, errors="replace", timeout=_PATIENCE, check=True,
        ).stdout  # fmt: skip
    except (OSError, subprocess.SubprocessError):
        return None
