"""Agent classes as commands and the UI show them."""

import contextlib

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.library import ClassView
from tauwatch.runtime.library.store import COMMON, Shelf


def class_view(shelf: Shelf, name: str, default: bool = False) -> ClassView:
    found = shelf.agent_class(name, default)
    return ClassView(name, found.description, found.provider, found.model, found.instructions)


def class_views(shelf: Shelf) -> list[ClassView]:
    views = []
    for entry in shelf.entries("classes"):
        with contextlib.suppress(Failure):  # the Inbox and `library list` name its fault
            views += [class_view(shelf, entry.name)] if entry.name != COMMON else []
    return views
