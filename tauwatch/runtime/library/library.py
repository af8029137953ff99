"""The library as it is on disk now, and an Inbox item for each file of it that is broken."""

import asyncio
import contextlib
import os
from pathlib import Path

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.files import fingerprint
from tauwatch.protocol.results.library import EntryView, Kind
from tauwatch.runtime.agents.record import AgentRecord
from tauwatch.runtime.core.folder_watch import changes_in
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.library import formats, launch_files
from tauwatch.runtime.library.index import Index, Notes
from tauwatch.runtime.library.store import LibraryEntry, LibraryStore
from tauwatch.runtime.providers import find_provider
from tauwatch.runtime.services import Services

_SUBJECT = "library "


class LibraryChanged(Struct, frozen=True):
    pass


class Library:
    """Describes the library's entries, and watches their files for faults."""

    def __init__(self, services: Services, inbox: Inbox) -> None:
        self._bus = services.bus
        self._journal = services.journal
        self._inbox = inbox
        self.store = LibraryStore(services.settings.directory)
        self.index = Index(services.settings.directory)
        self.saving = asyncio.Lock()  # held from looking at an entry to writing it, which a thread does
        self._versions: dict[str, str] = {}  # of the user's entries, at the last look

    def instructions_for(self, record: AgentRecord, memory: Path) -> str:
        return launch_files.instructions_for(record, self.store, memory)

    def copy_memory(self, record: AgentRecord, folder: Path) -> list[str]:
        """Returns why it could not be copied, if so."""
        try:
            launch_files.copy_memory(record, self.store, folder)
        except (Failure, OSError) as error:
            return [f"Its project's persist/ could not be copied: {error}"]
        return []

    def copy_skills(self, record: AgentRecord, folder: Path, can_take: bool) -> list[str]:
        return launch_files.copy_skills(record, self.store, folder, can_take)

    def describe_skills(self, folder: Path) -> dict[str, str]:
        return launch_files.describe_skills(folder)

    def notes(self) -> dict[str, Notes]:
        with contextlib.suppress(Failure):  # it is reported, and the entries work without it
            return self.index.read()
        return {}

    def view(self, entry: LibraryEntry, notes: dict[str, Notes] | None = None) -> EntryView:
        store = self.store
        mine = (self.notes() if notes is None else notes).get(str(entry), Notes())
        summary = ""
        fault = None
        try:
            summary = formats.description(
                entry.kind, store.text(LibraryEntry.named(*entry)), store.path(entry)
            )
            if entry.kind == "classes" and (provider := store.agent_class(entry.name).provider):
                find_provider(provider, store.config)
        except Failure as failure:
            fault = str(failure)
        return EntryView(
            *(str(entry), entry.kind, summary, mine.star, mine.tags),
            origin=store.origin(entry),
            path=str(store.path(entry)),
            fault=fault,
        )

    def views(self, kind: Kind | None = None) -> list[EntryView]:
        """Describe every entry, starred ones first. It reads every file, so call it in a thread."""
        notes = self.notes()
        return sorted(
            (self.view(each, notes) for each in self.store.entries(kind)), key=lambda each: not each.starred
        )

    def _faults(self) -> dict[str, str]:
        faults = {each.entry: each.fault for each in self.views() if each.fault}
        try:
            self.index.read()
        except Failure as failure:
            faults[self.index.path.name] = str(failure)
        return faults

    def _own_versions(self) -> dict[str, str]:
        store = self.store
        versions = {}
        for entry in filter(store.has_own, store.entries()):
            with contextlib.suppress(OSError):
                versions[str(entry)] = fingerprint(os.path.realpath(store.path(entry)))
        return versions

    async def load(self) -> None:
        self._versions = await asyncio.to_thread(self._own_versions)

    async def _note_changes(self) -> None:
        before = self._versions
        self._versions = after = await asyncio.to_thread(self._own_versions)
        for entry in sorted(before | after):
            if before.get(entry) != after.get(entry):
                change = "added" if entry not in before else "edited" if entry in after else "removed"
                self._journal.record("", "library_changed", {"entry": entry, "change": change})

    async def _check(self) -> None:
        await self._note_changes()
        faults = await asyncio.to_thread(self._faults)
        known = [
            item.subject.removeprefix(_SUBJECT)
            for item in self._inbox.items_of("")
            if item.subject.startswith(_SUBJECT)
        ]
        for name in (*known, *faults):
            self._inbox.note_file_fault(_SUBJECT + name, name, faults.get(name))
        self._bus.publish(LibraryChanged())

    async def follow(self) -> None:
        folders = [self.store.config / name for name in ("classes", "library", "profiles", "automations")]
        while True:
            for folder in folders:
                with contextlib.suppress(OSError):
                    folder.mkdir(parents=True, exist_ok=True)
            await self._check()
            if not (watched := [folder.resolve() for folder in folders if folder.is_dir()]):
                return
            async with contextlib.aclosing(changes_in(watched, step=300, recursive=True)) as changes:
                async for paths in changes:
                    if any(not folder.is_dir() or str(folder) in (paths or ()) for folder in watched):
                        break  # one of the folders itself has been replaced
                    await self._check()
