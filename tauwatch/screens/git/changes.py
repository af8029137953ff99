"""The Git screen's tabs for reviewing: what is uncommitted, all that the branch changes, and comments."""

from collections.abc import Mapping
from functools import partial

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, some_of
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.results.git import Change, CommentView
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow
from tauwatch.screens.editor import open_editor
from tauwatch.screens.git.tab import Tab
from tauwatch.widgets import labels
from tauwatch.widgets.sections import Section, diff_sections, text_sections

File = tuple[str, bool]  # a path, and whether this is its staged change


def _row(file: File, change: Change, old_path: str | None, where: str = "") -> BrowserRow:
    letter, style = labels.CHANGES[change]
    return BrowserRow(
        repr(file), f"{old_path} → {file[0]}" if old_path else file[0], file, where + letter, style
    )


class _Files(Tab):
    async def _edit(self) -> None:
        screen = self.screen
        assert screen.status
        back = partial(type(screen), screen.client, screen.agent_id, screen.tab_number)
        path = f"{screen.status.root}/{screen.chosen()[0]}"
        is_picked = not path.startswith(f"{screen.directory}/") and not screen.is_remote
        await open_editor(screen, path, None if is_picked else screen.agent_id, back)


class ChangesTab(_Files):
    title = "Changes"
    empty = "Nothing is uncommitted. 2 shows all that the branch changes."

    async def rows(self) -> list[BrowserRow]:
        files = self.screen.status.files if self.screen.status else []
        return [
            _row((each.path, False), each.unstaged, None, "       ") for each in files if each.unstaged
        ] + [_row((each.path, True), each.staged, each.old_path, "staged ") for each in files if each.staged]

    async def detail(self, value: File) -> list[Section]:
        return diff_sections(await self.screen.fetch(commands.GitDiff((value[0],), staged=value[1])))

    def _hunk(self) -> str | None:
        if not self.screen.view.has_focus:
            return None
        if (here := self.screen.view.here) and here[0].hunk:
            return here[0].hunk.hunk
        raise Failure("bad_input", "Move to a hunk first; ] goes to the next.")

    async def _discard(self) -> None:
        path, is_staged = self.screen.chosen()
        if is_staged:
            raise Failure("conflict", "That change is staged.", "Space unstages it first.")
        done = await self.screen.do(commands.GitDiscard((path,), self._hunk()))
        self.screen.say(f"{done.summary} u brings it back.", "green")

    async def _undo_older(self) -> None:
        kept = dict(zip("123456789", await self.screen.fetch(commands.GitDiscards()), strict=False))
        if not kept:
            raise Failure("not_found", "Nothing has been discarded.")
        options = {
            key: one_line(f"{labels.local_time(each.at)[5:]} {some_of(each.paths, 2)}", 60)
            for key, each in kept.items()
        }
        await self.screen.do(
            commands.GitUndoDiscard(kept[await self.screen.choose("Bring back", options)].discard)
        )

    def key_actions(self) -> Mapping[str, KeyAction]:
        row = self.screen.rows.current
        what = " hunk" if self.screen.view.has_focus else ""
        verb, toggle = (
            ("unstage", commands.GitUnstage) if row and row.value[1] else ("stage", commands.GitStage)
        )
        diff_actions = self.diff_actions(lambda _: "HEAD")
        show_file = diff_actions.pop("v")
        return {
            "Space": self.act(verb + what, lambda file: toggle((file[0],), self._hunk())),
            **diff_actions,
            "x": KeyAction(f"discard{what}", self._discard),
            "A": self.act("stage all", lambda _: commands.GitStage((".",))),
            "U": self.act("unstage all", lambda _: commands.GitUnstage((".",))),
            "u": KeyAction("undo discard", lambda: self.screen.do(commands.GitUndoDiscard())),
            "H": KeyAction("older discards", self._undo_older),
            "I": self.act("ignore", lambda file: commands.GitIgnore(file[0])),
            "e": KeyAction("edit", self._edit),
            "v": show_file,
        }


class BaseTab(_Files):
    """All that the branch changes, compared with its base branch."""

    title = "Base"
    empty = "The branch changes nothing."

    async def rows(self) -> list[BrowserRow]:
        diffs = await self.screen.fetch(commands.GitDiff(base=True, names=True))
        return [_row((each.path, False), each.change, each.old_path) for each in diffs]

    async def detail(self, value: File) -> list[Section]:
        return diff_sections(await self.screen.fetch(commands.GitDiff((value[0],), base=True)))

    def key_actions(self) -> Mapping[str, KeyAction]:
        base = self.screen.status and self.screen.status.base
        return self.diff_actions(lambda _: base or "HEAD") | {"e": KeyAction("edit", self._edit)}


class ReviewTab(Tab):
    """The comments that have yet to be sent to the agent."""

    title = "Review"
    empty = "No comment yet. In a diff, c makes one."

    async def rows(self) -> list[BrowserRow]:
        return [
            BrowserRow(each.id, each.text.partition("\n")[0], each, note=f"{each.path}:{each.line}")
            for each in self.screen.comments
        ]

    async def detail(self, value: CommentView) -> list[Section]:
        return [
            *text_sections(f"{value.path}:{value.line}", "bold"),
            *text_sections(value.quote, "dim"),
            *text_sections(value.text),
        ]

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {"x": self.act("remove", lambda comment: commands.ReviewRemove(comment.id))}
