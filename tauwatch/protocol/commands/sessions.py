"""Commands on sessions."""

from typing import Annotated

from tauwatch.protocol.commands.base import Command, Place, flag, option, positional
from tauwatch.protocol.results.sessions import SessionView

GROUPS = {"session": "Start, list, restart and stop sessions, and count their usage."}


class Demo(Command, frozen=True, tag="demo"):
    """Try tauwatch with scripted agents, in a session that is removed on exit."""

    place = Place.CLIENT
    for_agents = True


class Mcp(Command, frozen=True, tag="mcp"):
    """Serve the agents' tools over MCP, on standard input and output."""

    place = Place.CLIENT
    for_agents = True

    run: Annotated[bool, flag("a run's tools instead: commit and finish")] = False


class SessionStart(Command, frozen=True, tag="session start"):
    """Start the session without attaching. Starting twice is harmless."""

    returns = SessionView
    starts_session = True
    stores = False
    for_agents = True


class SessionRestart(Command, frozen=True, tag="session restart"):
    """Replace the session's process, as after an upgrade. Agents keep running."""

    returns = SessionView
    place = Place.CLIENT
    stores = False


class SessionList(Command, frozen=True, tag="session list"):
    """List the running sessions."""

    example = "--dir ."
    returns = list[SessionView]
    only_looks = True
    place = Place.CLIENT
    for_agents = True

    dir: Annotated[str | None, option("DIR", "only those started in this directory")] = None


class SessionKill(Command, frozen=True, tag="session kill"):
    """Stop a session and pause its agents. Its history stays."""

    example = "main"
    returns = SessionView
    place = Place.CLIENT
    stores = False

    id: Annotated[str, positional("ID", "the session")]
