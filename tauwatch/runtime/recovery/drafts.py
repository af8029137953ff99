"""Offers a person's unsaved texts in the Inbox after a crash."""

import asyncio
from pathlib import Path

from tauwatch.common import paths
from tauwatch.protocol.results.files import DraftView
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.files import drafts
from tauwatch.runtime.inbox.inbox import Inbox


class DraftRecovery:
    """The session's drafts, and the Inbox item for each that an earlier session process left."""

    def __init__(self, session_directory: Path, inbox: Inbox) -> None:
        self.folder = session_directory / "drafts"
        self._inbox = inbox

    async def unsaved(self) -> list[DraftView]:
        return await asyncio.to_thread(drafts.listed, self.folder)

    async def offer_drafts(self) -> None:
        for each in await self.unsaved():
            body = f"Open it in Files, or with `:file edit {each.path}`, to restore, merge or discard them."
            await self._offer(each.draft, f"unsaved changes to {each.path}", body)

    async def offer_kept_edits(self) -> None:
        for link in Path(paths.edits_directory()).glob(f"*/{paths.KEPT_EDIT}"):
            if (copy := link.resolve()).exists():
                title = f"what you wrote to {copy.name} in $EDITOR was not saved"
                await self._offer(digest(link), title, f"It is kept in {copy}, until you delete that.")

    async def _offer(self, name: str, title: str, body: str) -> None:
        item_id = f"i.draft{name}"
        if await self._inbox.stored(item_id) is None:  # so it is offered once
            self._inbox.post("", f"draft {name}", ItemKind.PROBLEM, title, body, "editor", id=item_id)
