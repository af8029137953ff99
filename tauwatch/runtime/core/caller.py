"""Who is running a command."""

import os
from collections.abc import Callable, Mapping

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.paths import from_directory
from tauwatch.protocol import roles
from tauwatch.runtime.core.ids import digest, new_id


class Caller(Struct, frozen=True):
    """The person or agent that runs a command, with its directory and environment."""

    cwd: str
    environment: Mapping[str, str]
    agent_id: str | None = None
    is_agent: bool = False  # also one with no id here: deleted, of another session, or any MCP client
    key: str | None = None  # the same when a client repeats a request whose answer it never got
    device: str | None = None  # the paired key that it came in with
    inbox_only: bool = False
    note: Callable[[str], object] | None = None  # shows it a line while its command waits
    is_confined: bool = False  # it is part of a confined run

    @property
    def may_type(self) -> bool:
        return not self.inbox_only or roles.may_type(self.environment)

    def id_for(self, prefix: str, subject: str = "") -> str:
        """Make an id for what this request creates. A repeat of the request gets the same one."""
        return new_id(prefix) if self.key is None else f"{prefix}.{digest(prefix, self.key, subject)[:10]}"

    def path(self, path: str, start: str | None = None) -> str:
        """Make a path absolute as the caller's own shell would, following no link."""
        if "\0" in path:
            raise Failure("bad_input", "A path cannot hold a NUL character.")
        home = self.environment.get("HOME")
        return from_directory(
            start or self.cwd, home + path[1:] if home and f"{path}/".startswith("~/") else path
        )

    def directory(self, path: str) -> str:
        """An existing directory, by its real path."""
        found = os.path.realpath(self.path(path))
        if not os.path.isdir(found):
            fault = "is not a directory" if os.path.exists(found) else "does not exist"
            raise Failure("bad_input", f"{path!r} {fault}.", "Give a directory that exists.")
        return found
