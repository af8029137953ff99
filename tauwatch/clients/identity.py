"""Checks whether whoever runs this client, a person, an agent or a paired device, may do what they ask.

This covers only what a client does by itself. The session checks the rest.
"""

import os
from typing import TYPE_CHECKING

from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.protocol import roles

if TYPE_CHECKING:
    from tauwatch.protocol.commands.base import Command


def is_inbox_only() -> bool:
    return roles.device_of(os.environ)[1]


def is_agent() -> bool:
    from tauwatch.common import ancestry  # too slow an import for every command

    is_marked = os.environ.get("TAUWATCH_ROLE") == "agent"
    return is_marked or ancestry.has_an_agent(ancestry.lineage(os.getpid()), paths.sessions_directory())


def check_command(command: "Command") -> None:
    from tauwatch.protocol.commands.base import Place

    if is_inbox_only() and not command.is_of_the_inbox:
        raise roles.inbox_only()
    if command.for_agents:
        return
    if os.environ.get("TAUWATCH_ROLE") == "agent" or (command.place is Place.CLIENT and is_agent()):
        raise Failure("unauthorized", f"An agent may not run `{command.words()}`.", "Ask a person.")


def check_session(session_id: str) -> str:
    if is_inbox_only() and session_id != paths.default_session():
        raise Failure("unauthorized", f"This device is paired with session {paths.default_session()!r} only.")
    return session_id
