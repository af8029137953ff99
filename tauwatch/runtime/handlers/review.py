"""Handlers of the `review` commands. Comments are stored until they go to the agent as one message."""

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_length, one_line
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.git import CommentView
from tauwatch.protocol.results.messages import DeliveryView
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import new_id
from tauwatch.runtime.delivery.service import check_message
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.runtime import Runtime


class _Comment(Struct, frozen=True):
    """One comment on a line of an agent's changes.

    Stored in the journal: a new field needs a default.
    """

    agent_id: str
    view: CommentView

    def row(self, is_open: bool) -> TableRow:
        return TableRow("comments", self.view.id, self.agent_id, is_open, self)


def _message(comments: list[_Comment]) -> str:
    parts = ["Review comments on your changes. Deal with each one."]
    for each in sorted((comment.view for comment in comments), key=lambda view: (view.path, view.line)):
        place = f"{each.path}:{each.line}{' (a line that was removed)' if each.removed else ''}"
        parts.append("\n".join(filter(None, (place, each.quote and f"> {each.quote}", each.text))))
    return "\n\n".join(parts)


def check_reads_words(agent: Agent) -> None:
    if not agent.provider.takes_tasks:
        raise Failure(
            "conflict", f"@{agent.name} is a {agent.provider.name}, and would run that as commands."
        )


async def _unsent(runtime: Runtime, agent: Agent) -> list[_Comment]:
    return await runtime.services.journal.load("comments", _Comment, only_open=True, agent_id=agent.id)


@handles(commands.ReviewAdd)
async def add(runtime: Runtime, caller: Caller, command: commands.ReviewAdd) -> CommentView:
    agent = runtime.roster.find(command.agent)
    if command.line < 1:
        raise Failure("bad_input", "Lines are numbered from 1.")
    path = check_length(command.path, 4096, "The path")
    text = check_length(command.text, 10_000, "The comment")
    view = CommentView(
        new_id("c"), path, command.line, command.removed, one_line(command.quote, 200), text.strip()
    )
    runtime.services.journal.put(_Comment(agent.id, view).row(is_open=True))
    return view


@handles(commands.ReviewList)
async def list_comments(runtime: Runtime, caller: Caller, command: commands.ReviewList) -> list[CommentView]:
    return [each.view for each in await _unsent(runtime, runtime.roster.find(command.agent))]


@handles(commands.ReviewRemove)
async def remove(runtime: Runtime, caller: Caller, command: commands.ReviewRemove) -> CommentView:
    for comment in await runtime.services.journal.load("comments", _Comment, only_open=True, id=command.id):
        runtime.services.journal.put(comment.row(is_open=False))
        return comment.view
    raise Failure("not_found", f"There is no unsent comment {command.id[:80]!r}.", "See `review list`.")


@handles(commands.ReviewSend)
async def send(runtime: Runtime, caller: Caller, command: commands.ReviewSend) -> list[DeliveryView]:
    agent = runtime.roster.find(command.agent)
    deliveries = runtime.deliveries
    check_reads_words(agent)
    async with deliveries.keyed:
        if not (comments := await _unsent(runtime, agent)):
            raise Failure(
                "not_found", f"There is no comment for @{agent.name}.", "Add one with `review add`."
            )
        check_message(text := _message(comments))
        closed = [each.row(is_open=False) for each in comments]
        sent = await deliveries.send(deliveries.draft(agent, text, caller), *closed, refusable=True)
    return [deliveries.view(sent)]
