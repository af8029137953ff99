"""Remembers which attached client was used last."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tauwatch.widgets.client import Client


class LatestClient:
    """A client starts where the one that was used last left off, so a dropped connection loses no layout."""

    def __init__(self) -> None:
        self.client: Client | None = None
