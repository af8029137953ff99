"""Saves and restores a client's layout and drafts, so that they survive a restart of the session.

The attach client keeps the bookmark, as text, for the next session process.
"""

import contextlib
from typing import Any

import msgspec

from tauwatch.widgets.client import Client
from tauwatch.widgets.layout import Layout, Split

_LONGEST_DRAFT = 32 * 1024  # it is sent again at every key


class _Bookmark(msgspec.Struct):
    layout: Any = None
    selected_id: str | None = None
    is_zoomed: bool = False
    drafts: dict[str, str] = {}
    addressees: dict[str, str] = {}


def _layout(stored: Any) -> Layout:
    if isinstance(stored, str):
        return stored
    first, second, side_by_side, share = stored
    return Split(_layout(first), _layout(second), bool(side_by_side), min(max(float(share), 0), 1))


def take(client: Client) -> bytes:
    """The client's present bookmark."""
    drafts = {key: text for key, text in client.drafts.items() if 0 < len(text) <= _LONGEST_DRAFT}
    addressees = {key: to for key, to in client.addressees.items() if to and key in drafts}
    mark = _Bookmark(client.layout, client.selected_id, client.is_zoomed, drafts, addressees)
    return msgspec.json.encode(mark)


def restore(client: Client, text: str) -> None:
    """Put the client back where the bookmark says. One that cannot be read is ignored."""
    with contextlib.suppress(ValueError, TypeError, RecursionError, msgspec.DecodeError):  # another version's
        mark = msgspec.json.decode(text, type=_Bookmark)
        client.layout = mark.layout and _layout(mark.layout)
        client.selected_id = mark.selected_id
        client.is_zoomed = mark.is_zoomed
        client.drafts = mark.drafts
        client.addressees = mark.addressees
