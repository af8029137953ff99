"""Commands on messages."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.agents import Timeout
from tauwatch.protocol.commands.base import Command, Value, flag, for_people, option, positional
from tauwatch.protocol.results.messages import DeliveryView

MessageId = Annotated[str, positional("ID", "a message id", Value.ID)]
Targets = Annotated[str, positional("TO", "an agent, several as a,b, `all`, class:X or team:X", Value.AGENT)]
Text = Annotated[str, positional("TEXT", "up to 1 MiB", Value.TEXT)]
Key = Annotated[str | None, option("KEY", "repeating the command with the same key sends nothing twice")]


class Send(Command, frozen=True, tag="send"):
    """Deliver a message once the agent is ready for it.

    It returns once the message is queued. To get an answer, use `ask`.
    """

    returns = list[DeliveryView]
    waits = takes_key = True
    tool = "send"
    for_agents = True

    to: Targets
    text: Text
    policy: Annotated[
        Literal["queue", "live", "mailbox"], option("POLICY", "`live` fails unless the agent is ready now")
    ] = "queue"
    as_command: Annotated[bool, for_people(flag("run a slash command instead of sending its text"))] = False
    wait: Annotated[
        Literal["accepted", "answered"] | None, option("STAGE", "return at the receipt, or the turn's end")
    ] = None
    timeout: Timeout = None
    idempotency_key: Key = None


class MessageList(Command, frozen=True, tag="message list"):
    """List messages, oldest first."""

    returns = list[DeliveryView]
    only_looks = True
    for_agents = True

    agent: Annotated[str | None, option("AGENT", "only those to this agent", Value.AGENT)] = None
    latest: Annotated[int | None, option("N", "only the last N, and those that are queued")] = None


class MessageShow(Command, frozen=True, tag="message show"):
    """Show one message and what became of it."""

    returns = DeliveryView
    only_looks = True
    for_agents = True

    id: MessageId


class MessageCancel(Command, frozen=True, tag="message cancel"):
    """Withdraw a message that is still queued."""

    returns = DeliveryView
    for_agents = True

    id: MessageId


class MessageEdit(Command, frozen=True, tag="message edit"):
    """Replace the text of a message that is still queued."""

    returns = DeliveryView
    for_agents = True

    id: MessageId
    text: Text


class MessageMove(Command, frozen=True, tag="message move"):
    """Change a queued message's place; by default, to the front."""

    returns = DeliveryView

    id: MessageId
    before: Annotated[str | None, option("ID", "the message to go ahead of", Value.ID)] = None
    after: Annotated[str | None, option("ID", "the message to follow", Value.ID)] = None


class MessageRetry(Command, frozen=True, tag="message retry"):
    """Queue a failed or cancelled message again."""

    returns = DeliveryView
    for_agents = True

    id: MessageId
    force: Annotated[bool, for_people(flag("even if it may have arrived, and so may be doubled"))] = False
