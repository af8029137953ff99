"""Watchlists: named lists of agents, each with the columns and order to show them in."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.watchlists import USUAL_COLUMNS, SortKey, WatchlistView
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.journal.journal import TableRow
from tauwatch.runtime.services import Services


class Watchlist(Struct, frozen=True):
    """One list of agents, and how it is shown.

    Stored in the journal: a new field needs a default.
    """

    name: str
    member_ids: tuple[str, ...] = ()
    columns: tuple[str, ...] = USUAL_COLUMNS
    sort: SortKey = "order"


class WatchlistChanged(Struct, frozen=True):
    watchlist: Watchlist


class Watchlists:
    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self._lists: dict[str, Watchlist] = {}

    async def load(self) -> None:
        stored = await self._services.journal.load("watchlists", Watchlist, only_open=True)
        self._lists = {each.name: each for each in stored}

    def __iter__(self) -> Iterator[Watchlist]:
        return iter(self._lists.values())

    def find(self, name: str) -> Watchlist:
        if name not in self._lists:
            raise Failure("not_found", f"There is no watchlist {name[:80]!r}.", "See `watchlist list`.")
        return self._lists[name]

    def put(self, before: Watchlist, **changes: Any) -> WatchlistView:
        watchlist = replace(before, **changes)
        self._lists[watchlist.name] = replace(
            watchlist, member_ids=tuple(dict.fromkeys(watchlist.member_ids))
        )
        return self._store("watchlist_changed", self._lists[watchlist.name])

    def delete(self, name: str) -> WatchlistView:
        return self._store("watchlist_deleted", self._lists.pop(self.find(name).name))

    def _store(self, event: str, watchlist: Watchlist) -> WatchlistView:
        row = TableRow("watchlists", watchlist.name, "", watchlist.name in self._lists, watchlist)
        self._services.journal.record("", event, watchlist, row)
        self._services.bus.publish(WatchlistChanged(watchlist))
        return self.view(watchlist)

    def view(self, watchlist: Watchlist) -> WatchlistView:
        names = (agent.name for each in watchlist.member_ids if (agent := self._roster.get(each)))
        return WatchlistView(watchlist.name, tuple(names), watchlist.columns, watchlist.sort)
