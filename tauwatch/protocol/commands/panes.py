"""Commands on one client's panes and their scrollback."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.base import Value, positional
from tauwatch.protocol.commands.screens import ScreenCommand

Beside = Annotated[str | None, positional("AGENT", "the agent to show there instead of a shell", Value.AGENT)]
Way = Annotated[Literal["left", "right", "up", "down"], positional("WAY", "which way")]


class EnterCopyMode(ScreenCommand, frozen=True, tag="copy-mode"):
    """Scroll back and copy."""


class PageBack(ScreenCommand, frozen=True, tag="page-back"):
    """Scroll back a page."""


class Find(ScreenCommand, frozen=True, tag="find"):
    """Search the scrollback."""


class PasteCopied(ScreenCommand, frozen=True, tag="paste"):
    """Paste the last copy."""


class SplitRight(ScreenCommand, frozen=True, tag="split-right"):
    """A shell to the right."""

    agent: Beside = None


class SplitDown(ScreenCommand, frozen=True, tag="split-down"):
    """A shell below."""

    agent: Beside = None


class ClosePane(ScreenCommand, frozen=True, tag="close-pane"):
    """Close the pane, not its agent."""


class Zoom(ScreenCommand, frozen=True, tag="zoom"):
    """Zoom the pane, or back."""


class FocusPane(ScreenCommand, frozen=True, tag="focus-pane"):
    """Go to another pane."""

    example = "left"

    way: Way


class ResizePane(ScreenCommand, frozen=True, tag="resize-pane"):
    """Move the pane's divider."""

    example = "left"

    way: Way


class Broadcast(ScreenCommand, frozen=True, tag="broadcast"):
    """Mark the pane for broadcast."""


class BroadcastAll(ScreenCommand, frozen=True, tag="broadcast-all"):
    """Broadcast to all, or stop."""
