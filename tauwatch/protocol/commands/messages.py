"""Commands on messages."""

from typing import Annotated, Literal

from tauwatch.protocol.attachments import Attachment
from tauwatch.protocol.commands.agents import Timeout
from tauwatch.protocol.commands.base import Command, Value, flag, for_people, option, positional
from tauwatch.protocol.results.messages import DeliveryView

GROUPS = {"message": "See and change agents' queues."}

MessageId = Annotated[str, positional("ID", "a message id", Value.ID)]
Targets = Annotated[str, positional("TO", "an agent, several as a,b, `all`, class:X or team:X", Value.AGENT)]
Text = Annotated[str, positional("TEXT", "up to 1 MiB", Value.TEXT)]
Key = Annotated[str | None, option("KEY", "repeating the command with the same key sends nothing twice")]


class Send(Command, frozen=True, tag="send"):
    """Deliver a message once the agent is ready for it.

    It returns once the message is queued. To get an answer, use `ask`.
    """

    example = 'api "Now cover it with tests" --wait answered'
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
    attach: Annotated[
        tuple[Attachment, ...],
        for_people(option("FILE", "a picture or other file; 5 MiB in all", Value.FILE)),
    ] = ()


class MessageList(Command, frozen=True, tag="message list"):
    """List messages, oldest first."""

    example = "--agent api"
    returns = list[DeliveryView]
    only_looks = True
    for_agents = True

    agent: Annotated[str | None, option("AGENT", "only those to this agent", Value.AGENT)] = None
    latest: Annotated[int | None, option("N", "only the last N, and those that are queued")] = None


class MessageShow(Command, frozen=True, tag="message show"):
    """Show one message and what became of it."""

    example = "m.3f9a1c22b0"
    returns = DeliveryView
    only_looks = True
    for_agents = True

    id: MessageId


class MessageCancel(Command, frozen=True, tag="message cancel"):
    """Withdraw a message that is still queued."""

    example = "m.3f9a1c22b0"
    returns = DeliveryView
    for_agents = True

    id: MessageId


class MessageEdit(Command, frozen=True, tag="message edit"):
    """Replace the text of a message that is still queued."""

    example = 'm.3f9a1c22b0 "Cover only /login"'
    returns = DeliveryView
    for_agents = True

    id: MessageId
    text: Text


class MessageMove(Command, frozen=True, tag="message move"):
    """Change a queued message's place; by default, to the front."""

    example = "m.3f9a1c22b0 --before m.81d07e4a55"
    returns = DeliveryView

    id: MessageId
    before: Annotated[str | None, option("ID", "the message to go ahead of", Value.ID)] = None
    after: Annotated[str | None, option("ID", "the message to follow", Value.ID)] = None


class MessageRetry(Command, frozen=True, tag="message retry"):
    """Queue a failed or cancelled message again."""

    example = "m.3f9a1c22b0"
    returns = DeliveryView
    for_agents = True

    id: MessageId
    force: Annotated[bool, for_people(flag("even if it may have arrived, and so may be doubled"))] = False
