"""Commands that ask agents, and reply."""

from typing import Annotated, Literal

from tauwatch.protocol.commands.agents import Timeout
from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.commands.messages import Targets, Text
from tauwatch.protocol.results.requests import RequestView

GROUPS = {"request": "See and cancel what was asked."}

RequestId = Annotated[str, positional("REQUEST_ID", "as the request gave it", Value.ID)]


class Ask(Command, frozen=True, tag="ask"):
    """Give agents a task, and wait for their replies.

    An agent waits ten minutes unless it says otherwise. A reply that comes later is sent to it as a message.
    """

    example = 'review "Is the change safe to merge?" --timeout 10m'
    returns = list[RequestView]
    waits = takes_key = True
    tool = "ask"
    for_agents = True

    to: Targets
    text: Text
    timeout: Timeout = None
    no_wait: Annotated[bool, flag("return at once, and get the replies later")] = False


class Reply(Command, frozen=True, tag="reply"):
    """Answer a request. Nothing else completes it."""

    example = 'r.5b2e90c7d1 "Yes, the tests pass"'
    returns = RequestView
    tool = "reply"
    for_agents = True

    request_id: RequestId
    text: Text
    status: Annotated[Literal["done", "blocked", "failed"], option("STATUS", "how the task ended")] = "done"


class RequestList(Command, frozen=True, tag="request list"):
    """List requests, oldest first."""

    example = "--agent review"
    returns = list[RequestView]
    only_looks = True
    for_agents = True

    agent: Annotated[str | None, option("AGENT", "only those to this agent", Value.AGENT)] = None


class RequestShow(Command, frozen=True, tag="request show"):
    """Show one request and its reply."""

    example = "r.5b2e90c7d1"
    returns = RequestView
    only_looks = True
    for_agents = True

    request_id: RequestId


class RequestCancel(Command, frozen=True, tag="request cancel"):
    """Withdraw a request that has no reply yet."""

    example = "r.5b2e90c7d1"
    returns = RequestView
    for_agents = True

    request_id: RequestId
