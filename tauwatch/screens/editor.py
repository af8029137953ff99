"""The file editor. What is typed is checkpointed, and a save never overwrites what an agent wrote."""

import asyncio
import os
import re
import secrets
from collections.abc import Callable, Mapping

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import files as commands
from tauwatch.protocol.results.files import REASONS, FileView, Recovered, Saved
from tauwatch.screens.action_screen import ActionScreen, KeyAction
from tauwatch.screens.dialog import Dialog
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Area
from tauwatch.widgets.line import Line

_CHECKPOINT_AFTER = 0.4
# Laying out more would stall every terminal.
_MOST_CHARACTERS = 500_000
_MOST_LINES = 10_000
_MISREAD = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")  # as a line end, or by the terminal
Back = Callable[[], Dialog] | None


async def open_editor(
    screen: ActionScreen, path: str, agent: str | None, back: Back, outside: bool = False
) -> None:
    """Replace a screen with the editor. `back` makes the screen to return to; `outside` uses $EDITOR."""
    editor = await editor_for(screen.client, path, agent, back, outside)
    if screen.is_active:
        await screen.app.switch_screen(editor)


async def editor_for(
    client: Client, path: str, agent: str | None, back: Back = None, outside: bool = False
) -> "Editor":
    """An editor for the file, or for its draft if only that is left."""
    try:
        file = await client.port.execute(commands.FileOpen(path, agent=agent))
    except Failure as failure:
        path = os.path.normpath(client.port.caller.path(path))
        if failure.code != "not_found" or not await client.port.execute(
            commands.FileDraftList(path, agent=agent)
        ):
            raise
        file = FileView(path=path, size=0, media_type="text/plain", text="")  # only its draft is left
    assert isinstance(file, FileView)
    if file.reason:
        raise Failure(file.reason, f"{file.path} cannot be edited.", REASONS[file.reason])
    return Editor(client, file, agent, back, outside)


class _Area(Area):
    def on_key(self, event: events.Key) -> None:
        if event.key == "escape":
            event.prevent_default()  # or it would only move the focus


class Editor(ActionScreen):
    def __init__(self, client: Client, file: FileView, agent: str | None, back: Back, outside: bool) -> None:
        super().__init__(client)
        self._path = file.path
        self._agent = agent
        self._back = back
        self._outside = outside
        self._saved: str | None = file.text or ""  # the text at `_revision`, if that is known
        self._revision = self._on_disk = file.revision or 0
        self._unshown: str | None = None  # a text that only $EDITOR can take
        self._area = _Area(
            compact=True,
            show_line_numbers=True,
            soft_wrap=False,
            tab_behavior="indent",
            highlight_cursor_line=False,
        )
        self._area.cursor_blink = False
        self._draft = secrets.token_hex(6)
        self._has_draft = False
        self._is_dirty = False
        self._is_outside = False  # $EDITOR has the text
        self._storing = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._unfollow: Callable[[], object] = lambda: None

    def compose(self) -> ComposeResult:
        yield from (Line(self._heading, id="title"), self._area, *self.foot())

    def _heading(self, width: int) -> Text:
        state = " ✎ unsaved" * self._is_dirty + " changed on disk" * (self._on_disk != self._revision)
        path = self.client.short_path(self._path)
        room = max(width - 8 - len(state), 8)
        return Text.assemble(
            (" Edit ", "reverse bold"),
            " ",
            path if len(path) <= room else f"…{path[1 - room :]}",
            (state, "magenta"),
        )

    @property
    def _text(self) -> str:
        return self._area.text if self._unshown is None else self._unshown

    def _fill(self, text: str) -> None:
        fits = len(text) <= _MOST_CHARACTERS and text.count("\n") <= _MOST_LINES and not _MISREAD.search(text)
        self._unshown = None if fits else text
        self._area.read_only = not fits
        cursor = self._area.cursor_location
        self._area.load_text(
            text if fits else "Too long to edit here, or it has control characters.\nCtrl-g opens $EDITOR."
        )
        self._area.indent_type = "tabs" if fits and "\n\t" in text else "spaces"
        self._area.move_cursor(cursor)
        self.on_text_area_changed()

    def on_mount(self) -> None:
        self._fill(self._saved or "")
        self._follow()
        self.begin(self._start)

    def _follow(self) -> None:
        self._unfollow()
        self._unfollow = self.client.port.files.follow_file(
            self._agent, self._path, lambda revision: self.call_later(self._changed, revision)
        )

    def on_unmount(self) -> None:
        self._unfollow()
        if self._timer:
            self._timer.cancel()
            self.client.port.start(self._checkpoint())

    async def _start(self) -> None:
        for draft in await self.execute(commands.FileDraftList(self._path, agent=self._agent)):
            question = f"There are unsaved changes from {labels.local_time(draft.at)}."
            key = await self.choose(
                question, {"r": "restore", "m": "merge with the file", "d": "discard", "k": "keep for later"}
            )
            if key == "d":
                await self.confirm("Discard them for good?")
                await self.execute(commands.FileDraftDiscard(draft.draft, agent=self._agent))
            elif key != "k":
                return await self._recover(draft.draft, merge=key == "m")
        if self._outside:
            await self._edit_outside()
            await self._leave()
        return None

    async def _recover(self, draft: str, merge: bool) -> None:
        found: Recovered = await self.execute(commands.FileDraftRestore(draft, merge, agent=self._agent))
        self._draft = draft
        self._has_draft = True
        self._revision = found.revision
        self._saved = None
        self._on_disk = max(self._on_disk, found.revision)
        self._fill(found.text)
        if merge:
            outcome = "Merged, with conflict markers." if found.conflicts else "Merged."
            self.say(f"{outcome} Nothing is written until you save.", "magenta")

    def on_text_area_changed(self) -> None:
        self._is_dirty = self._text != self._saved
        if self._timer is None and (self._is_dirty or self._has_draft):
            self._timer = asyncio.get_running_loop().call_later(
                _CHECKPOINT_AFTER, lambda: self.client.port.start(self._checkpoint())
            )
        self.redraw()

    async def _checkpoint(self) -> bool:
        async with self._storing:
            self._timer = None
            text = self._text
            is_unsaved = text != self._saved  # a save may end while the draft is being stored
            try:
                if is_unsaved:
                    await self.client.port.execute(
                        commands.FileDraftKeep(
                            self._draft, self._path, text, self._revision, agent=self._agent
                        )
                    )
                elif self._has_draft:
                    await self.client.port.execute(commands.FileDraftDiscard(self._draft, agent=self._agent))
            except Failure as failure:
                self.say(f"Your changes are not checkpointed. {failure}")
                return False
            self._has_draft = is_unsaved
            return True

    def _changed(self, revision: int) -> None:
        self._on_disk = max(self._on_disk, revision)
        self.redraw()
        if self._on_disk != self._revision and not self._is_dirty:
            self.run_worker(self._catch_up())

    async def _catch_up(self) -> None:
        try:
            await self._reload(unless_dirty=True)
        except Failure as failure:
            self.say(failure.message)

    async def _reload(self, unless_dirty: bool = False) -> None:
        file: FileView = await self.execute(commands.FileRead(self._path, agent=self._agent))
        if not (unless_dirty and (self._is_dirty or self._is_outside)):
            self._saved = file.text or ""
            self._revision = file.revision or 0
            self._on_disk = max(self._on_disk, self._revision)
            self._fill(self._saved)

    async def _note_saved(self, saved: Saved, text: str) -> None:
        self._saved = text
        self._revision = saved.revision or 0
        self._on_disk = self._revision
        self.on_text_area_changed()
        await self._checkpoint()
        self.say("Saved." if saved.outcome == "saved" else "Nothing has changed.", "green")

    async def _save(self) -> None:
        text = self._text
        try:
            saved = await self.execute(commands.FileSave(self._path, text, self._revision, agent=self._agent))
        except Failure as failure:
            # No question is asked, since what is typed next would answer it.
            if failure.code == "stale_revision":
                failure.message = "The file has changed or gone, so nothing was written."
                failure.hint = "^T merges, ^O saves as, ^R reloads."
            elif failure.code in ("unauthorized_path", "not_found"):
                failure.hint = "^O saves it elsewhere."
            raise
        await self._note_saved(saved, text)

    async def _merge(self) -> None:
        if not self._is_dirty:
            await self._reload()
        elif await self._checkpoint():
            await self._recover(self._draft, merge=True)

    async def _revert(self) -> None:
        if self._is_dirty:
            await self.confirm("Drop your changes, and read the file again?")
        await self._reload()

    async def _save_as(self) -> None:
        text = self._text
        agent = self._agent if "@" in (self._agent or "") else None
        new = os.path.join(os.path.dirname(self._path), await self.ask("Save as", self._path))
        saved: Saved = await self.execute(commands.FileSaveAs(self._path, new, text, agent=agent))
        await self._note_saved(saved, text)
        self._path = saved.path
        self._agent = agent
        self._follow()
        self.redraw()

    async def _edit_outside(self) -> None:
        self._is_outside = True
        try:
            self._fill(
                (await self.client.edit(self._text, os.path.basename(self._path))).replace("\r\n", "\n")
            )
        finally:
            self._is_outside = False
        if self._is_dirty:
            await self._checkpoint()
            await self._save()

    async def _leave(self) -> None:
        if self._is_dirty:
            key = await self.choose(
                "There are unsaved changes.", {"s": "save", "k": "keep for later", "d": "discard"}
            )
            if key == "s":
                await self._save()
            elif key == "d":
                await self.confirm("Discard them for good?")
                self._saved = self._text
        if await self._checkpoint() and self.is_active:
            await (self.app.switch_screen(self._back()) if self._back else self.app.pop_screen())

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {
            "^S": KeyAction("save", self._save),
            "^G": KeyAction("$EDITOR", self._edit_outside),
            "^O": KeyAction("save as", self._save_as),
            "^T": KeyAction("merge with the file", self._merge),
            "^R": KeyAction("reload", self._revert),
            "Esc": KeyAction("back", self._leave),
        }
