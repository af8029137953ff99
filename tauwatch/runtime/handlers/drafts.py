"""Handlers of the `file draft` commands."""

import asyncio
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import files as commands
from tauwatch.protocol.results.files import DraftView, Recovered
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.file_content import check_has_text
from tauwatch.runtime.files import drafts
from tauwatch.runtime.handlers.files import opened
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime


@handles(commands.FileDraftKeep)
async def keep(runtime: Runtime, caller: Caller, command: commands.FileDraftKeep) -> DraftView:
    file = drafts.file_of(runtime.drafts.folder, command.draft)
    now = runtime.services.now()
    path = opened(runtime, caller, command.agent, command.path)
    draft = await asyncio.to_thread(drafts.load, file)
    if draft and draft.path != path:
        raise Failure("name_in_use", f"That is a draft of {draft.path}.", "Pick another name.")
    if draft is None or command.revision not in (0, draft.revision):
        base, sha256 = runtime.documents.base(path, command.revision)
        draft = drafts.Draft(path, now, "", base, sha256, command.revision)
    await asyncio.to_thread(drafts.store, file, replace(draft, at=now, text=command.text))
    return DraftView(command.draft, path, iso_time(now))


@handles(commands.FileDraftList)
async def list_drafts(runtime: Runtime, caller: Caller, command: commands.FileDraftList) -> list[DraftView]:
    path = command.path and str(Path(caller.path(command.path)).resolve())
    return [each for each in await runtime.drafts.unsaved() if path in (None, each.path)]


async def _load(runtime: Runtime, name: str) -> drafts.Draft:
    if draft := await asyncio.to_thread(drafts.load, drafts.file_of(runtime.drafts.folder, name)):
        return draft
    raise Failure("not_found", f"There is no draft {name!r}.", "See `file draft list`.")


@handles(commands.FileDraftRestore)
async def restore(runtime: Runtime, caller: Caller, command: commands.FileDraftRestore) -> Recovered:
    draft = await _load(runtime, command.draft)
    try:
        check_has_text(now := await runtime.documents.read(draft.path))
    except Failure:
        if command.merge:
            raise
        return Recovered(draft.path, 0, False, draft.text)
    revision = now.revision or 0
    if not command.merge:
        return Recovered(draft.path, revision if now.sha256 == draft.base_sha256 else 0, False, draft.text)
    text, conflicts = await runtime.services.workers.run(drafts.merge, draft.base, draft.text, now.text or "")
    return Recovered(draft.path, revision, conflicts, text)


@handles(commands.FileDraftDiscard)
async def discard(runtime: Runtime, caller: Caller, command: commands.FileDraftDiscard) -> None:
    drafts.file_of(runtime.drafts.folder, command.draft).unlink(missing_ok=True)
    runtime.inbox.close("", f"draft {command.draft}")
