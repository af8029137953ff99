"""The Files screen: the viewed agent's directories as a tree, above a preview."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import PurePath
from typing import cast

from rich.text import Text
from textual.app import ComposeResult

from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted
from tauwatch.protocol.commands import files as commands
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.files import DraftView, FileEntry, FileView
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow, WorkspaceBrowser
from tauwatch.screens.editor import open_editor
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.fields import Field
from tauwatch.widgets.sections import Section, file_sections


class FilesScreen(WorkspaceBrowser):
    share = 2

    def __init__(self, client: Client, agent_id: str, at: str | None = None) -> None:
        super().__init__(client, agent_id, at)
        self._query = Field(placeholder="a few letters of a path", max_length=200, classes="inset")
        self._expanded = set(map(str, PurePath(at).parents)) if at else set()
        self._roots: list[FileEntry] = []
        self._drafts: set[str] = set()
        self._as_source = False
        self._listed_query = ""

    def heading(self, width: int) -> Text:
        unsaved = f"✎ {counted(len(self._drafts), 'file')} with unsaved changes" if self._drafts else ""
        return Text.assemble(
            (" Files ", "reverse bold"), (f" {self.agent_name} ", "bold cyan"), (unsaved, "magenta")
        )

    def above(self) -> ComposeResult:
        self._query.display = False
        yield from (*super().above(), self._query)

    async def _entries(self, command: Command) -> list[FileEntry]:
        return cast(list[FileEntry], await self.client.port.execute(command))

    def _root_of(self, path: str) -> str | None:
        return next((root.path for root in self._roots if PurePath(path).is_relative_to(root.path)), None)

    def _row(self, entry: FileEntry, label: str, key: str) -> BrowserRow:
        mark, style = labels.CHANGES[entry.change] if entry.change else (" ", "")
        return BrowserRow(key, label + " ✎" * (entry.path in self._drafts), entry, mark, style)

    def _branch(
        self, entry: FileEntry, inside: Mapping[str, list[FileEntry]], depth: int
    ) -> Iterator[BrowserRow]:
        is_open = entry.kind == "directory" and entry.path in self._expanded
        arrow = "▾" if is_open else {"directory": "▸", "link": "→", "file": " "}[entry.kind]
        name = os.path.basename(entry.path) if depth else self.short_path(entry.path)
        yield self._row(entry, f"{'  ' * depth}{arrow} {name}", entry.path)
        for each in inside[entry.path] if is_open else ():
            yield from self._branch(each, inside, depth + 1)

    async def listed(self) -> list[BrowserRow]:
        agent = self.agent_id
        known = self._roots
        self._roots = await self._entries(commands.FileList(agent=agent))
        self._expanded |= {root.path for root in self._roots if root not in known}
        drafts = await self.client.port.execute(commands.FileDraftList(agent=agent))
        self._drafts = {each.path for each in cast(list[DraftView], drafts) if self._root_of(each.path)}
        self.empty = "Nothing matches."
        query = self._query.value
        rows = await (self._found(query) if query.strip() else self._tree())
        self._listed_query = query  # only now, since the next letter cancels a search that is under way
        return rows

    async def _found(self, query: str) -> list[BrowserRow]:
        found = await self._entries(commands.FileFind(query, agent=self.agent_id))
        root = self._roots[0].path
        return [self._row(each, os.path.relpath(each.path, root), f"{query} {each.path}") for each in found]

    async def _expanded_entries(self) -> list[FileEntry]:
        folders = [each for each in self._expanded if self._root_of(each)]
        if not self.is_remote:
            folders = [each for each in folders if not os.path.islink(each)]
        try:
            return await self._entries(commands.FileList(tuple(folders), agent=self.agent_id))
        except Failure as failure:
            if failure.code != "unauthorized_path":
                raise
        self._expanded = {root.path for root in self._roots}  # one has become a link that leads outside
        return await self._entries(commands.FileList(tuple(self._expanded), agent=self.agent_id))

    async def _tree(self) -> list[BrowserRow]:
        inside = defaultdict[str, list[FileEntry]](list)
        for entry in await self._expanded_entries():
            inside[os.path.dirname(entry.path)].append(entry)
        return [row for root in self._roots for row in self._branch(root, inside, 0)]

    async def detail(self, row: BrowserRow) -> list[Section]:
        if row.value.kind == "directory":
            return []
        file = await self.client.port.execute(commands.FileOpen(row.value.path, agent=self.agent_id))
        return await file_sections(
            self.client.port, cast(FileView, file), self.size.width - 2, as_source=self._as_source
        )

    async def _search(self) -> None:
        async with self.fetching:
            if self._listed_query == self._query.value:
                return
        await self.reload()

    def on_input_changed(self, event: Field.Changed) -> None:
        self.rows.action_move(-len(self.rows.rows))
        self.run_worker(self._search, group="search", exclusive=True)  # type: ignore[arg-type]

    async def _find(self) -> None:
        self._query.display = True
        self.set_focus(self._query)
        self.rows.can_focus = False  # so that its cursor shows

    async def _end_search(self, reveals: bool) -> None:
        await self._search()
        at = self.rows.current.value.path if reveals and self.rows.current else None
        self._expanded |= set(map(str, PurePath(at).parents)) if at else set()
        self.rows.can_focus = True
        self._query.display = False
        with self._query.prevent(Field.Changed):
            self._query.value = ""
        self.set_focus(self.rows)
        await self.reload(at)

    async def _move(self, rows: int) -> None:
        self.rows.action_move(rows)

    async def _open(self) -> None:
        if (entry := self.chosen()).kind == "directory":
            self._expanded ^= {entry.path}
            await self.reload()
        else:
            await self.swap_focus()

    async def _fold(self) -> None:
        path = self.chosen().path
        self._expanded.discard(folder := path if path in self._expanded else os.path.dirname(path))
        await self.reload(folder)

    async def _edit(self, outside: bool = False) -> None:
        back = partial(FilesScreen, self.client, self.agent_id, path := self.chosen().path)
        await open_editor(self, path, self.agent_id, back, outside=outside)

    async def _pick(self) -> None:
        path = await self.ask("Edit exactly this file")
        agent = self.agent_id if self.is_remote else None  # or it would be this machine's file
        await open_editor(self, path, agent, partial(FilesScreen, self.client, self.agent_id))

    async def _delete(self) -> None:
        await self.execute(commands.FileDelete(self.chosen().path, agent=self.agent_id))
        await self.reload()

    async def _toggle_source(self) -> None:
        self._as_source ^= True
        await self.reload()

    def key_actions(self) -> Mapping[str, KeyAction]:
        if self._query.has_focus:
            return {
                "Enter": KeyAction("go to it", partial(self._end_search, True)),
                "Esc": KeyAction("back", partial(self._end_search, False)),
                "Down": KeyAction("next", partial(self._move, 1)),
                "Up": KeyAction("previous", partial(self._move, -1)),
            }
        common = self.common_actions()
        del common["/"]  # it searches the whole tree, of which the list is only a part
        return {
            "Enter": KeyAction("open", self._open),
            "/": KeyAction("find", self._find),
            "e": KeyAction("edit", self._edit),
            "E": KeyAction("$EDITOR", partial(self._edit, outside=True)),
            "x": KeyAction("delete", self._delete),
            "h": KeyAction("fold", self._fold),
            "s": KeyAction("Markdown source", self._toggle_source),
            "p": KeyAction("another path", self._pick),
            **common,
        }
