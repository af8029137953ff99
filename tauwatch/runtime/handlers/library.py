"""Handlers of the `library` commands."""

import asyncio

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_length, one_line, some_of
from tauwatch.protocol.commands import library as commands
from tauwatch.protocol.results.library import EntryText, EntryView
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.ids import sha256
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.library.index import Notes
from tauwatch.runtime.library.store import LibraryEntry
from tauwatch.runtime.runtime import Runtime


@handles(commands.LibraryList)
async def list_entries(runtime: Runtime, caller: Caller, command: commands.LibraryList) -> list[EntryView]:
    views = await asyncio.to_thread(runtime.library.views, command.kind)
    return [
        each for each in views if command.tag in (None, *each.tags) and (each.starred or not command.starred)
    ]


@handles(commands.LibraryRead)
async def read(runtime: Runtime, caller: Caller, command: commands.LibraryRead) -> EntryText:
    text = runtime.library.store.text(LibraryEntry.parse(command.entry), command.default)
    return EntryText(command.entry, sha256(text.encode()), text)


@handles(commands.LibrarySave)
async def save(runtime: Runtime, caller: Caller, command: commands.LibrarySave) -> EntryView:
    store = runtime.library.store
    entry = LibraryEntry.parse(command.entry)
    async with runtime.library.saving:
        if command.new and store.has(entry):
            raise Failure("name_in_use", f"There is already {entry}.", "Pick another name.")
        if command.sha256 is not None and sha256(store.text(entry).encode()) != command.sha256:
            raise Failure("stale_revision", f"{entry} has changed, so nothing was written.", "Read it again.")
        await asyncio.to_thread(store.save, entry, command.text)
    return await asyncio.to_thread(runtime.library.view, entry)


def _carry_over(
    runtime: Runtime, notes: dict[str, Notes], entry: LibraryEntry, new: LibraryEntry | None
) -> None:
    """What refers to an entry follows it to its new name, or goes with it."""

    def changed(names: tuple[str, ...], prefix: str = "") -> tuple[str, ...]:
        followed = (new and prefix + new.name if each == prefix + entry.name else each for each in names)
        return tuple(each for each in followed if isinstance(each, str))

    if (own := notes.pop(str(entry), None)) and new:
        notes[str(new)] = own
    if entry.kind == "classes":
        notes |= {key: replace(each, deploy=changed(each.deploy, "class:")) for key, each in notes.items()}
    for agent in runtime.roster:
        if entry.kind == "skills" and entry.name in agent.record.skills:
            runtime.roster.update(agent, "agent_set", skills=changed(agent.record.skills))
        elif new and entry == ("classes", agent.record.agent_class):
            runtime.roster.update(agent, "agent_set", agent_class=new.name)


@handles(commands.LibraryRename)
async def rename(runtime: Runtime, caller: Caller, command: commands.LibraryRename) -> EntryView:
    library = runtime.library
    entry = LibraryEntry.parse(command.entry)
    new = LibraryEntry.parse(command.new)
    with library.index.changing() as notes:
        library.store.rename(entry, new)
        _carry_over(runtime, notes, entry, new)
    return await asyncio.to_thread(library.view, new)


@handles(commands.LibraryDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.LibraryDelete) -> EntryView:
    library = runtime.library
    entry = LibraryEntry.parse(command.entry)
    library.store.source(entry)
    view = await asyncio.to_thread(library.view, entry)
    if view.origin == "shipped":
        raise Failure("conflict", f"{entry} is shipped with tauwatch, and you have not changed it.")
    holders = [f"@{agent.name}" for agent in runtime.roster if entry == ("classes", agent.record.agent_class)]
    if holders and view.origin == "yours":
        raise Failure(
            "conflict", f"That is the class of {some_of(holders)}.", "See `agent set AGENT class=`."
        )
    if not command.yes:
        loss = (
            f"your changes to {entry}"
            if entry.shipped
            else f"{entry}{', with all its files,' * (entry.kind == 'skills')}"
        )
        raise Failure("unconfirmed", f"That deletes {loss} for good.", "Add --yes to go ahead.")
    with library.index.changing() as notes:
        library.store.delete(entry)
        if not entry.shipped:
            _carry_over(runtime, notes, entry, None)
    return view


@handles(commands.LibraryTag)
@handles(commands.LibraryStar)
async def mark(
    runtime: Runtime, caller: Caller, command: commands.LibraryTag | commands.LibraryStar
) -> EntryView:
    library = runtime.library
    entry = LibraryEntry.parse(command.entry)
    library.store.source(entry)
    with library.index.changing() as notes:
        own = notes.get(str(entry), Notes())
        if isinstance(command, commands.LibraryStar):
            notes[str(entry)] = replace(own, star=not command.off)
        else:
            tags = (one_line(check_length(each, 64, "A tag")) for each in command.tags)
            notes[str(entry)] = replace(own, tags=tuple(dict.fromkeys(tags)))
    return await asyncio.to_thread(library.view, entry)
