"""Remembers which attached client was used last."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tauwatch.widgets.client import Client


class LatestClient:
    """Holds the client that was used last.

    A new client starts where that one left off, so a dropped connection loses no layout.
    """

    def __init__(self) -> None:
        self.client: Client | None = None
