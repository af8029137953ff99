"""Handlers of the `watchlist` commands."""

from tauwatch.common.errors import Failure
from tauwatch.common.names import check_name
from tauwatch.protocol.commands import watchlists as commands
from tauwatch.protocol.results.watchlists import COLUMNS, WatchlistView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.supervision.watchlists import Watchlist


def _ids(runtime: Runtime, references: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(runtime.roster.find(each).id for each in references)


@handles(commands.WatchlistCreate)
async def create(runtime: Runtime, caller: Caller, command: commands.WatchlistCreate) -> WatchlistView:
    name = check_name(command.watchlist, "watchlist")
    if any(each.name == name for each in runtime.watchlists):
        raise Failure("name_in_use", f"There is already a watchlist named {name!r}.", "Use `watchlist add`.")
    return runtime.watchlists.put(Watchlist(name, _ids(runtime, command.agents)))


@handles(commands.WatchlistAdd)
async def add(runtime: Runtime, caller: Caller, command: commands.WatchlistAdd) -> WatchlistView:
    before = runtime.watchlists.find(command.watchlist)
    return runtime.watchlists.put(before, member_ids=before.member_ids + _ids(runtime, command.agents))


@handles(commands.WatchlistRemove)
async def remove(runtime: Runtime, caller: Caller, command: commands.WatchlistRemove) -> WatchlistView:
    before = runtime.watchlists.find(command.watchlist)
    leaving = _ids(runtime, command.agents)
    return runtime.watchlists.put(
        before, member_ids=[each for each in before.member_ids if each not in leaving]
    )


@handles(commands.WatchlistMove)
async def move(runtime: Runtime, caller: Caller, command: commands.WatchlistMove) -> WatchlistView:
    watchlist = runtime.watchlists.find(command.watchlist)
    order = list(watchlist.member_ids)
    moved, *ahead_of = (
        runtime.roster.find(each) for each in (command.agent, command.before) if each is not None
    )
    for agent in (moved, *ahead_of):
        if agent.id not in order:
            raise Failure("not_found", f"@{agent.name} is not on {watchlist.name}.", "Use `watchlist add`.")
    if ahead_of != [moved]:
        order.remove(moved.id)
        order.insert(order.index(ahead_of[0].id) if ahead_of else len(order), moved.id)
    return runtime.watchlists.put(watchlist, member_ids=order)


@handles(commands.WatchlistSet)
async def configure(runtime: Runtime, caller: Caller, command: commands.WatchlistSet) -> WatchlistView:
    before = runtime.watchlists.find(command.watchlist)
    columns = before.columns
    if command.columns is not None:
        columns = tuple(dict.fromkeys(command.columns.replace(",", " ").split()))
    if unknown := next((each for each in columns if each not in COLUMNS), None):
        raise Failure("bad_input", f"There is no column {unknown[:80]!r}.", f"Use {', '.join(COLUMNS)}.")
    return runtime.watchlists.put(before, columns=columns, sort=command.sort or before.sort)


@handles(commands.WatchlistDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.WatchlistDelete) -> WatchlistView:
    return runtime.watchlists.delete(command.watchlist)


@handles(commands.WatchlistList)
async def list_all(runtime: Runtime, caller: Caller, command: commands.WatchlistList) -> list[WatchlistView]:
    return [runtime.watchlists.view(each) for each in runtime.watchlists]
