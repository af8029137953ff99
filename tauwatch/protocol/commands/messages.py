"""Commands on messages and the Inbox."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.agents import Timeout
from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results import DeliveryView, ItemView

MessageId = Annotated[str, positional("ID", "a message id")]


class Send(Command, frozen=True, tag="send"):
    """Deliver a message once the agent is ready for it."""

    returns = list[DeliveryView]

    to: Annotated[str, positional("TO", "an agent, or several as a,b", Value.AGENT)]
    text: Annotated[str, positional("TEXT", "up to 1 MiB", Value.TEXT)]
    policy: Annotated[
        Literal["queue", "live", "mailbox"], option("POLICY", "`live` fails unless the agent is ready now")
    ] = "queue"
    as_command: Annotated[bool, flag("run a slash command instead of sending its text")] = False
    wait: Annotated[
        Literal["accepted", "answered"] | None, option("STAGE", "return at the receipt, or the turn's end")
    ] = None
    timeout: Timeout = None


class MessageList(Command, frozen=True, tag="message list"):
    """List messages, oldest first."""

    returns = list[DeliveryView]
    only_looks = True

    agent: Annotated[str | None, option("AGENT", "only those to this agent", Value.AGENT)] = None


class MessageShow(Command, frozen=True, tag="message show"):
    """Show one message and what became of it."""

    returns = DeliveryView
    only_looks = True

    id: MessageId


class MessageCancel(Command, frozen=True, tag="message cancel"):
    """Withdraw a message that is still queued."""

    returns = DeliveryView

    id: MessageId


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
