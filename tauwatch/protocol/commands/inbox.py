"""Commands on the Inbox."""

from typing import Annotated

from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results import ItemView


class NotifyUpdate(Command, frozen=True, tag="notify update"):
    """As an agent, put a note in the user's Inbox.

    Use it for what the user should know without opening your terminal. It gets no answer.
    """

    returns = ItemView
    tool = "notify"

    text: Annotated[str, positional("TEXT", "up to 4,000 characters", Value.TEXT)]
    title: Annotated[str, option("T", "one line of up to 160 characters")]


class InboxList(Command, frozen=True, tag="inbox list"):
    """List what needs you, most urgent first."""

    returns = list[ItemView]
    only_looks = True

    all: Annotated[bool, flag("include closed items")] = False


class InboxDismiss(Command, frozen=True, tag="inbox dismiss"):
    """Close an Inbox item."""

    returns = ItemView
    people_only = True

    id: Annotated[str, positional("ID", "an item id")]
