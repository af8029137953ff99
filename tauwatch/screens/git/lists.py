"""The Git screen's tabs for commits, branches, stashes and worktrees."""

from collections.abc import Mapping

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import git as commands
from tauwatch.protocol.commands import worktrees
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.git import BranchView, CommitView, StashView, WorktreeView
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow
from tauwatch.screens.git import actions
from tauwatch.screens.git.tab import Tab
from tauwatch.widgets import labels
from tauwatch.widgets.sections import Section, diff_sections, text_sections


def _subject(commit: CommitView) -> str:
    return commit.message.partition("\n")[0]


class LogTab(Tab):
    title = "Log"
    empty = "There is no commit yet."
    _limit = 200

    async def rows(self) -> list[BrowserRow]:
        return [
            BrowserRow(
                each.commit,
                _subject(each),
                each,
                each.commit[:7],
                "cyan",
                f"{each.author} {labels.local_time(each.at)}",
            )
            for each in await self.screen.fetch(commands.GitLog(limit=self._limit))
        ]

    async def detail(self, value: CommitView) -> list[Section]:
        try:
            diff = diff_sections(await self.screen.fetch(commands.GitDiff(commit=value.commit)))
        except Failure as failure:
            diff = text_sections(failure.message, "dim")
        return [
            *text_sections(f"{value.commit} {value.author}", "dim"),
            *text_sections(f"{value.message}\n"),
            *diff,
        ]

    async def _more(self) -> None:
        self._limit = min(self._limit * 2, 20_000)
        await self.screen.reload()

    async def _compare(self) -> None:
        commit = self.screen.chosen().commit
        diffs = await self.screen.execute(commands.GitDiff(against=commit, agent=self.screen.agent_id))
        self.screen.show_aside(
            [*text_sections(f"From {commit[:7]} to the files on disk", "bold"), *diff_sections(diffs)]
        )

    def key_actions(self) -> Mapping[str, KeyAction]:
        return self.diff_actions(lambda commit: commit.commit[:10]) | {
            "d": KeyAction("diff to now", self._compare),
            "+": KeyAction("older commits", self._more),
        }


class BranchesTab(Tab):
    title = "Branches"
    empty = "There is no branch before the first commit."

    async def rows(self) -> list[BrowserRow]:
        return [
            BrowserRow(
                f"{each.remote} {each.branch}",
                each.branch,
                each,
                "*" if each.current else " ",
                "green",
                each.subject[:40],
            )
            for each in await self.screen.fetch(commands.GitBranchList())
        ]

    async def detail(self, value: BranchView) -> list[Section]:
        commits = await self.screen.fetch(commands.GitLog(value.commit, 50))
        return text_sections("\n".join(f"{each.commit[:7]} {_subject(each)}" for each in commits))

    async def _create(self) -> None:
        name = await self.screen.ask("Name of the new branch")
        await self.screen.do(commands.GitBranchCreate(name, switch=True))

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {
            "Space": self.act("switch", lambda branch: commands.GitBranchSwitch(branch.branch)),
            "N": KeyAction("new branch", self._create),
        }


class StashesTab(Tab):
    title = "Stashes"
    empty = "There is no stash. s makes one."

    async def rows(self) -> list[BrowserRow]:
        return [
            BrowserRow(f"stash {each.commit}", each.message, each, str(each.index), "cyan")
            for each in await self.screen.fetch(commands.GitStashList())
        ]

    async def detail(self, value: StashView) -> list[Section]:
        return diff_sections(await self.screen.fetch(commands.GitStashShow(value.commit)))

    async def _drop(self) -> None:
        stash = self.screen.chosen()
        await self.screen.confirm(f"Drop “{stash.message}” and its changes?")
        await self.screen.do(commands.GitStashDrop(stash.commit))

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {
            "a": self.act("apply", lambda stash: commands.GitStashApply(stash.commit)),
            "p": self.act("pop", lambda stash: commands.GitStashPop(stash.commit)),
            "x": KeyAction("drop", self._drop),
            "X": self.act("drop all", lambda _: commands.GitStashDropAll()),
        }


class WorktreesTab(Tab):
    title = "Worktrees"
    empty = "There is no worktree. N gives the agent one."

    async def rows(self) -> list[BrowserRow]:
        return [
            BrowserRow(
                each.path,
                self.screen.short_path(each.path),
                each,
                " " if each.managed else "external",
                "dim",
                " ".join(f"@{name}" for name in each.agents),
            )
            for each in await self.screen.fetch(worktrees.WorktreeList())
        ]

    async def detail(self, value: WorktreeView) -> list[Section]:
        facts = {
            "Branch": value.branch,
            "Base": value.base,
            "Source": value.source,
            "Agents": ", ".join(value.agents),
        }
        return text_sections("\n".join(f"{name:<8}{fact or 'none'}" for name, fact in facts.items()))

    async def _move(self, where: str, command: Command) -> None:
        await self.screen.confirm(f"Move {self.screen.agent_name} {where}? It starts a fresh conversation.")
        await self.screen.do(command)

    async def _enable(self) -> None:
        name = await self.screen.ask("Name of the new worktree", self.screen.agent_name[1:].partition("@")[0])
        await self._move("there", worktrees.WorktreeEnable("", name))

    async def _join(self) -> None:
        path = self.screen.chosen().path
        await self._move(f"to {self.screen.short_path(path)}", worktrees.WorktreeJoin("", path))

    async def _delete(self) -> None:
        path = self.screen.chosen().path
        if self.screen.is_remote:
            raise Failure("bad_usage", "That is on another host.", "Use `tauwatch --host H worktree delete`.")
        await self.screen.confirm(f"Delete {path}, with the files in it that Git ignores?")
        actions.say_deleted(self.screen, await self.screen.do(worktrees.WorktreeDelete(path)))

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {
            "N": KeyAction("new", self._enable),
            "Space": KeyAction("join", self._join),
            "D": KeyAction(
                "leave", lambda: self._move("to the source checkout", worktrees.WorktreeDisable(""))
            ),
            "x": KeyAction("delete", self._delete),
            "W": KeyAction("clean up", lambda: actions.clean_up(self.screen, self.screen.chosen().path)),
        }
