"""What the `watchlist` commands return."""

from typing import Literal

from msgspec import Struct

USUAL_COLUMNS = ("state", "time", "queue", "cpu", "memory", "branch", "title")
COLUMNS = (*USUAL_COLUMNS, "provider", "project", "team", "changes", "checks", "context", "cost")
SortKey = Literal["order", "name", "state", "time", "queue", "cpu", "memory"]


class WatchlistView(Struct, frozen=True):
    name: str
    members: tuple[str, ...]
    columns: tuple[str, ...] = USUAL_COLUMNS
    sort: SortKey = "order"
