"""Handlers of the `class` commands."""

import asyncio

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import library as commands
from tauwatch.protocol.results.library import ClassView, EntryView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.library import delete
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.library.classes import class_view, class_views
from tauwatch.runtime.library.store import COMMON, LibraryEntry, LibraryStore
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.runtime import Runtime


@handles(commands.ClassList)
async def list_classes(runtime: Runtime, caller: Caller, command: commands.ClassList) -> list[ClassView]:
    return await asyncio.to_thread(class_views, runtime.library.store)


@handles(commands.ClassShow)
async def show(runtime: Runtime, caller: Caller, command: commands.ClassShow) -> ClassView:
    return class_view(runtime.library.store, command.name, command.default)


ClassChange = commands.ClassCreate | commands.ClassEdit


def _text_to_change(store: LibraryStore, entry: LibraryEntry, command: ClassChange) -> str:
    """The class's file as it is now, if the command may change it."""
    if isinstance(command, commands.ClassEdit):
        store.agent_class(entry.name)
    elif store.has(entry):
        raise Failure("name_in_use", f"There is already a class {entry.name!r}.", "See `class edit`.")
    if command.provider:
        find_provider(command.provider, store.config)
    return store.text(entry) if store.has(entry) else ""


def _changed_text(before: str, command: ClassChange) -> str:
    """The file with the command's values, and its own comments. tomlkit is slow, so use a thread."""
    import tomlkit

    document = tomlkit.parse(before)
    if command.provider not in (None, document.get("provider")):
        document.pop("model", None)  # it was the other provider's
    for key in ("description", "provider", "model", "instructions"):
        if value := getattr(command, key):
            text = value.replace("\r\n", "\n")
            document[key] = tomlkit.string(text, multiline="\n" in text)
        elif value is not None:
            document.pop(key, None)
    return tomlkit.dumps(document)


@handles(commands.ClassCreate)
@handles(commands.ClassEdit)
async def change(runtime: Runtime, caller: Caller, command: ClassChange) -> ClassView:
    store = runtime.library.store
    entry = LibraryEntry.named("classes", command.name)
    while True:
        before = _text_to_change(store, entry, command)
        after = await asyncio.to_thread(_changed_text, before, command)
        if _text_to_change(store, entry, command) == before:  # or another command came between
            store.save(entry, after)
            return class_view(store, entry.name)


@handles(commands.ClassDelete)
async def delete_class(runtime: Runtime, caller: Caller, command: commands.ClassDelete) -> EntryView:
    if (entry := LibraryEntry.named("classes", command.name)).shipped:
        raise Failure(
            "conflict", f"{entry.name} is shipped with tauwatch.", "`class reset` drops your changes."
        )
    return await delete(runtime, caller, commands.LibraryDelete(str(entry), yes=True))


@handles(commands.ClassReset)
async def reset(runtime: Runtime, caller: Caller, command: commands.ClassReset) -> list[ClassView]:
    store = runtime.library.store
    if (command.name is None) != command.all:
        raise Failure("bad_usage", "Give a class or --all.", "See `class reset --help`.")
    names = [each.name for each in store.entries("classes") if each.shipped and each.name != COMMON]
    views = [
        class_view(store, name, default=True) for name in (names if command.name is None else [command.name])
    ]
    for each in views:
        store.delete(LibraryEntry("classes", each.name))
    return views
