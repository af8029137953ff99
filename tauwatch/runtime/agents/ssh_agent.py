"""Gives agents one lasting address for the user's ssh agent, while ssh connections come and go."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tauwatch.common.sockets import LONGEST_ADDRESS

VARIABLE = "SSH_AUTH_SOCK"


class SshAgent:
    """A symbolic link to the ssh agent of the client that attached last, or else of the last that spawned."""

    def __init__(self, directory: Path) -> None:
        self._link = directory / "ssh-agent"
        self._attached: list[str] = []
        self._spawners = ""

    def linked(self, environment: Mapping[str, str]) -> dict[str, str]:
        """`environment`, with the link in place of its ssh agent if it has one."""
        if not (theirs := environment.get(VARIABLE)) or len(bytes(self._link)) > LONGEST_ADDRESS:
            return dict(environment)
        if theirs != str(self._link):
            self._spawners = theirs
            self._follow()
        return {**environment, VARIABLE: str(self._link)}

    @contextlib.contextmanager
    def attached(self, environment: Mapping[str, str]) -> Iterator[None]:
        self._attached.append(theirs := environment.get(VARIABLE, ""))
        self._follow()
        try:
            yield
        finally:
            self._attached.remove(theirs)
            self._follow()

    @property
    def variables(self) -> dict[str, str]:
        return {VARIABLE: str(self._link)} if self._link.exists() else {}

    def _follow(self) -> None:
        for address in (*reversed(self._attached), self._spawners):
            if address != str(self._link) and os.path.isabs(address) and os.path.exists(address):
                with contextlib.suppress(OSError):  # a full disk must not keep a client out
                    (new := self._link.with_suffix(".new")).unlink(missing_ok=True)
                    new.symlink_to(address)
                    new.replace(self._link)
                return
