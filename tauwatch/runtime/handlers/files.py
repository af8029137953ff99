"""Handlers of the `file` commands. Each works out anew where its path leads."""

import os
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted, printable
from tauwatch.protocol.commands import files as commands
from tauwatch.protocol.results.files import FileEntry, FileView, Saved
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.file_content import check_has_text
from tauwatch.runtime.files import disk, listing
from tauwatch.runtime.files.documents import within
from tauwatch.runtime.handlers.git import git_for
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime


def _roots(runtime: Runtime, caller: Caller, agent: str | None) -> tuple[str, ...]:
    return runtime.roster.find(agent).record.roots if agent else (caller.directory("."),)


def reach(runtime: Runtime, caller: Caller, agent: str | None, path: str, *, picks: bool = False) -> str:
    """Return a path's real path, if it may be used.

    It must be in the agent's directories, or with no agent, be one that was picked.
    """
    if agent is not None:
        roots = _roots(runtime, caller, agent)
        return within(os.path.realpath(caller.path(path, roots[0])), roots)
    whole = str(Path(caller.path(path)))
    return runtime.documents.pick(whole) if picks else runtime.documents.picked(whole)


def opened(runtime: Runtime, caller: Caller, agent: str | None, path: str) -> str:
    """As `reach`, but any open file will do. It is for commands that write elsewhere.

    A person's text must find a place even if the agent has moved or gone.
    """
    return path if path in runtime.documents else reach(runtime, caller, agent, path)


def _note_change(runtime: Runtime, kind: str, path: str) -> None:
    runtime.services.journal.record("", kind, {"path": printable(path)})


@handles(commands.FileList)
async def list_entries(runtime: Runtime, caller: Caller, command: commands.FileList) -> list[FileEntry]:
    roots = _roots(runtime, caller, command.agent)
    git = git_for(runtime, caller, None)
    if command.agent is None:
        roots = folders = tuple(map(caller.directory, command.folders or ["."]))
    elif not (folders := tuple(reach(runtime, caller, command.agent, each) for each in command.folders)):
        return [FileEntry(root, "directory") for root in dict.fromkeys(roots)]
    return await runtime.services.workers.run(listing.list_folders, git, roots, folders)


@handles(commands.FileFind)
async def find(runtime: Runtime, caller: Caller, command: commands.FileFind) -> list[FileEntry]:
    roots = _roots(runtime, caller, command.agent)
    git = git_for(runtime, caller, None)
    return await runtime.services.workers.run(listing.find, git, roots, command.query)


@handles(commands.FileOpen)
async def open_file(runtime: Runtime, caller: Caller, command: commands.FileOpen) -> FileView:
    return await runtime.documents.read(reach(runtime, caller, command.agent, command.path, picks=True))


@handles(commands.FileRead)
async def read(runtime: Runtime, caller: Caller, command: commands.FileRead) -> FileView:
    check_has_text(view := await runtime.documents.read(reach(runtime, caller, command.agent, command.path)))
    return view


@handles(commands.FileSave)
async def save(runtime: Runtime, caller: Caller, command: commands.FileSave) -> Saved:
    documents = runtime.documents
    path = reach(runtime, caller, command.agent, command.path)
    async with (document := documents[path]).turn:
        expected = document.sha256 if command.revision == document.revision else None
        if outcome := await runtime.services.workers.run(disk.save, path, command.text, expected):
            has_written, sha256 = outcome
            revision = documents.note(path, sha256, command.text)
            if has_written:
                _note_change(runtime, "file_saved", path)
            return Saved(path, "saved" if has_written else "unchanged", revision, sha256)
    message = f"{path} has changed since that revision, so nothing was written."
    hint = "Read it again."
    raise Failure("stale_revision", message, hint, result=Saved(path, "stale_conflict", None, None))


@handles(commands.FileSaveAs)
async def save_as(runtime: Runtime, caller: Caller, command: commands.FileSaveAs) -> Saved:
    path = opened(runtime, caller, command.agent, command.path)
    new = reach(runtime, caller, command.agent, command.new, picks=True)
    sha256 = await runtime.services.workers.run(disk.save_as, path, new, command.text)
    _note_change(runtime, "file_saved", new)
    return Saved(new, "saved", runtime.documents.note(new, sha256, command.text), sha256)


@handles(commands.FileDelete)
async def delete(runtime: Runtime, caller: Caller, command: commands.FileDelete) -> FileEntry:
    roots = _roots(runtime, caller, command.agent)
    given = Path(caller.path(command.path, roots[0]))
    path = given.parent.resolve() / given.name  # a link goes, not what it leads to
    if command.agent is not None:
        within(str(path), roots)
    held = [root for agent in runtime.roster for root in agent.record.roots]
    if given.name in ("", "..") or any(Path(root).is_relative_to(path) for root in (*roots, *held)):
        raise Failure("conflict", f"{path} is in use as a working directory.")
    if not os.path.lexists(path):
        raise Failure("not_found", f"There is no file {path}.")
    entry = FileEntry(str(path), listing.kind_of(path))
    workers = runtime.services.workers
    if not command.yes:
        inside = (
            f" and its {counted(await workers.run(disk.count_files, entry.path), 'file')}"
            if entry.kind == "directory"
            else ""
        )
        raise Failure("unconfirmed", f"That deletes {path}{inside} for good.", "Add --yes to go ahead.")
    await workers.run_long(disk.delete, entry.path)
    _note_change(runtime, "file_deleted", entry.path)
    return entry
