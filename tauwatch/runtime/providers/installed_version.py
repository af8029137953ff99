"""Finds out which version of an agent CLI a program is."""

import asyncio
import contextlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tauwatch.config.versions import AGENT_CLIS, version_in
from tauwatch.runtime.core import child_process
from tauwatch.runtime.providers import wrappers

_ANSWER_WITHIN = 20.0
_of_binaries: dict[tuple[str, int, int], str] = {}


def _packaged_version(name: str, program: str) -> str | None:
    """Read the version from the program's npm package. Gemini CLI and OpenCode take seconds to say theirs."""
    for folder in Path(os.path.realpath(program)).parents:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            package = json.loads((folder / "package.json").read_bytes())
            if folder.parent.name.startswith(("node_modules", "@")):
                is_its_own = package["name"].startswith(AGENT_CLIS[name].package_prefixes)
                return version_in(package["version"]) if is_its_own else None
    return None


async def _stated_version(program: str, environment: Mapping[str, str], cwd: str) -> str | None:
    # A file, since a wrapper may leave a process behind that would hold a pipe open.
    with contextlib.suppress(OSError), tempfile.TemporaryFile() as output:
        argv = [program, "--version"]
        ended = await child_process.run(argv, _ANSWER_WITHIN, cwd=cwd, env=environment, stdout=output)
        if ended and ended.status == 0:
            output.seek(0)
            return version_in(output.read(4096).decode(errors="replace"))
    return None


async def installed_version(
    name: str, program: str, environment: Mapping[str, str], cwd: str = "/"
) -> str | None:
    """The version of the CLI `name` that the path `program` runs. None if it cannot be told."""
    version = await asyncio.to_thread(_packaged_version, name, program)
    if version is None and wrappers.can_be_asked(program):
        return await _stated_version(program, environment, cwd)
    return version


def _binary_identity(name: str, program: str) -> tuple[str, int, int] | None:
    """What an upgrade changes. None for a script or a version manager's shim, which stay the same."""
    path = os.path.realpath(program)
    with contextlib.suppress(OSError):
        if Path(path).stem == name and not wrappers.is_script(path):
            status = os.stat(path)
            return path, status.st_mtime_ns, status.st_ino
    return None


async def version_to_launch(name: str, program: str, environment: Mapping[str, str], cwd: str) -> str | None:
    """The installed version, for a launch that waits for it. The CLI's own binary is asked only once."""
    identity = _binary_identity(name, program)
    if identity in _of_binaries:
        return _of_binaries[identity]
    version = await installed_version(name, program, environment, cwd)
    if identity and version:
        _of_binaries[identity] = version
    return version
