"""Handlers of the `class` commands."""

from __future__ import annotations

import asyncio
import contextlib
from typing import TYPE_CHECKING

from tauwatch.protocol.commands import library as commands
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.library_results import ClassView, EntryView
from tauwatch.runtime.dispatch import Caller, handles
from tauwatch.runtime.library.commands import delete
from tauwatch.runtime.library.shelf import COMMON, Entry, Shelf
from tauwatch.runtime.providers import find_provider

if TYPE_CHECKING:
    from tauwatch.runtime.runtime import Runtime


def _view(shelf: Shelf, name: str, default: bool = False) -> ClassView:
    found = shelf.agent_class(name, default)
    return ClassView(name, found.description, found.provider, found.model, found.instructions)


def class_views(shelf: Shelf) -> list[ClassView]:
    views = []
    for entry in shelf.entries("classes"):
        with contextlib.suppress(Failure):  # the Inbox and `library list` name its fault
            views += [_view(shelf, entry.name)] if entry.name != COMMON else []
    return views


@handles(commands.ClassList)
async def list_classes(runtime: Runtime, caller: Caller, command: commands.ClassList) -> list[ClassView]:
    return await asyncio.to_thread(class_views, runtime.library.shelf)


@handles(commands.ClassShow)
async def show(runtime: Runtime, caller: Caller, command: commands.ClassShow) -> ClassView:
    return _view(runtime.library.shelf, command.name, command.default)


@handles(commands.ClassCreate)
@handles(commands.ClassEdit)
async def change(
    runtime: Runtime, caller: Caller, command: commands.ClassCreate | commands.ClassEdit
) -> ClassView:
    import tomlkit

    shelf, entry = runtime.library.shelf, Entry.named("classes", command.name)
    if isinstance(command, commands.ClassEdit):
        shelf.agent_class(entry.name)
    elif shelf.has(entry):
        raise Failure("name_in_use", f"There is already a class {entry.name!r}.", "See `class edit`.")
    if command.provider:
        find_provider(command.provider, shelf.config)
    document = tomlkit.parse(shelf.text(entry) if shelf.has(entry) else "")
    if command.provider not in (None, document.get("provider")):
        document.pop("model", None)  # it was the other provider's
    for key in ("description", "provider", "model", "instructions"):
        if value := getattr(command, key):
            text = value.replace("\r\n", "\n")
            document[key] = tomlkit.string(text, multiline="\n" in text)
        elif value is not None:
            document.pop(key, None)
    shelf.save(entry, tomlkit.dumps(document))
    return _view(shelf, entry.name)


@handles(commands.ClassDelete)
async def delete_class(runtime: Runtime, caller: Caller, command: commands.ClassDelete) -> EntryView:
    if (entry := Entry.named("classes", command.name)).shipped:
        raise Failure(
            "conflict", f"{entry.name} is shipped with tauwatch.", "`class reset` drops your changes."
        )
    return await delete(runtime, caller, commands.LibraryDelete(str(entry), yes=True))


@handles(commands.ClassReset)
async def reset(runtime: Runtime, caller: Caller, command: commands.ClassReset) -> list[ClassView]:
    shelf = runtime.library.shelf
    if (command.name is None) != command.all:
        raise Failure("bad_usage", "Give a class or --all.", "See `class reset --help`.")
    names = [each.name for each in shelf.entries("classes") if each.shipped and each.name != COMMON]
    views = [_view(shelf, name, default=True) for name in (names if command.name is None else [command.name])]
    for each in views:
        shelf.delete(Entry("classes", each.name))
    return views
