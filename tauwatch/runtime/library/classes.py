"""Agent classes as commands and the UI show them."""

import contextlib

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.library import ClassView
from tauwatch.runtime.library.store import COMMON, LibraryStore


def class_view(store: LibraryStore, name: str, default: bool = False) -> ClassView:
    found = store.agent_class(name, default)
    return ClassView(name, found.description, found.provider, found.model, found.instructions)


def class_views(store: LibraryStore) -> list[ClassView]:
    views = []
    for entry in store.entries("classes"):
        with contextlib.suppress(Failure):  # the Inbox and `library list` name its fault
            views += [class_view(store, entry.name)] if entry.name != COMMON else []
    return views
