"""Commands that act on one client's screen."""

from typing import ClassVar

from tauwatch.protocol.commands.base import Command, Place


class ScreenCommand(Command, frozen=True):
    place: ClassVar[Place] = Place.SCREEN


class New(ScreenCommand, frozen=True, tag="new"):
    """Start a new agent."""


class AgentNew(New, frozen=True, tag="agent new"):
    """Start a new agent."""


class PickAgent(ScreenCommand, frozen=True, tag="pick-agent"):
    """Pick an agent."""


class NextAgent(ScreenCommand, frozen=True, tag="next-agent"):
    """Next agent."""


class PreviousAgent(ScreenCommand, frozen=True, tag="previous-agent"):
    """Previous agent."""


class LastAgent(ScreenCommand, frozen=True, tag="last-agent"):
    """Back to the last agent."""


class UrgentAgent(ScreenCommand, frozen=True, tag="urgent-agent"):
    """The agent that needs you."""


class Compose(ScreenCommand, frozen=True, tag="compose"):
    """Write or queue a message."""


class ShowInbox(ScreenCommand, frozen=True, tag="inbox"):
    """Open the Inbox."""


class ToggleSidebar(ScreenCommand, frozen=True, tag="toggle-sidebar"):
    """Show or hide the sidebar."""


class CommandLine(ScreenCommand, frozen=True, tag="command-line"):
    """Type a command."""


class Help(ScreenCommand, frozen=True, tag="help"):
    """Keys and commands."""


class Detach(ScreenCommand, frozen=True, tag="detach"):
    """Detach; agents keep running."""


class QuitSession(ScreenCommand, frozen=True, tag="quit-session"):
    """Stop the session and pause its agents."""
