"""Commands on the Inbox."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.agents import Timeout
from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results.inbox import ApprovalView, ItemView

GROUPS = {
    "notify": "From an agent: tell the user, or ask for a decision.",
    "inbox": "Read and answer what needs you.",
}

ItemId = Annotated[str, positional("ID", "an item id", Value.ID)]
Body = Annotated[str, positional("TEXT", "up to 4,000 characters", Value.TEXT)]
Title = Annotated[str, option("T", "one line of up to 160 characters")]
Wait = Annotated[bool, flag("return once it is decided or has expired")]


class NotifyUpdate(Command, frozen=True, tag="notify update"):
    """As an agent, put a note in the user's Inbox.

    Use it for what the user should know without opening your terminal. It gets no answer.
    """

    example = '"40 of 90 files done" --title Migration'
    returns = ItemView
    tool = "notify"
    for_agents = True

    text: Body
    title: Title


class NotifyApproval(Command, frozen=True, tag="notify approval"):
    """As an agent, ask the user to choose before you act.

    Only the status `decided` carries a choice. No answer is no approval.
    """

    example = "Done --title Ship --action deploy --risk outage --choice yes --choice no --expires-in 1h"
    returns = ApprovalView
    waits = takes_key = True
    tool = "approval"
    for_agents = True

    text: Body
    title: Title
    action: Annotated[str, option("A", "what you would do, in up to 1,000 characters")]
    risk: Annotated[str, option("R", "what could go wrong, in up to 1,000 characters")]
    choice: Annotated[tuple[str, ...], option("C", "an answer to offer; give two to five")]
    expires_in: Annotated[float, option("D", "how long it may wait for an answer", Value.DURATION)]
    wait: Wait = False


class NotifyResult(Command, frozen=True, tag="notify result"):
    """Show what became of an approval."""

    example = "i.c41d7e09a2 --wait"
    returns = ApprovalView
    only_looks = True
    tool = "approval_result"
    for_agents = True

    id: Annotated[str, positional("ID", "the approval's id", Value.ID)]
    wait: Wait = False
    timeout: Timeout = None


class InboxList(Command, frozen=True, tag="inbox list"):
    """List what needs you, most urgent first."""

    example = "--unread"
    returns = list[ItemView]
    only_looks = True
    for_agents = True

    all: Annotated[bool, flag("include closed items")] = False
    unread: Annotated[bool, flag("leave out what you have read")] = False
    kind: Annotated[
        Literal["action_needed", "approval", "problem", "completion", "update"] | None,
        option("KIND", "only this kind"),
    ] = None
    agent: Annotated[str | None, option("AGENT", "only this agent's", Value.AGENT)] = None


class InboxResolve(Command, frozen=True, tag="inbox resolve"):
    """Answer an Inbox item: a permission request, a question, a plan or a problem."""

    example = "i.c41d7e09a2 allow"
    returns = ItemView

    id: ItemId
    choice: Annotated[str, positional("CHOICE", "one of the item's choices")] = ""
    more: Annotated[
        tuple[str, ...], positional("MORE", "further choices, where a question takes several")
    ] = ()
    text: Annotated[str, option("T", "your own answer, a comment on a plan, or a follow-up")] = ""


class InboxRead(Command, frozen=True, tag="inbox read"):
    """Mark an Inbox item as read."""

    example = "i.c41d7e09a2"
    returns = ItemView

    id: ItemId


class InboxUnread(Command, frozen=True, tag="inbox unread"):
    """Mark an Inbox item as unread."""

    example = "i.c41d7e09a2"
    returns = ItemView

    id: ItemId


class InboxDismiss(Command, frozen=True, tag="inbox dismiss"):
    """Close an Inbox item."""

    example = "i.c41d7e09a2"
    returns = ItemView

    id: ItemId
