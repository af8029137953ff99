"""The Library screen: classes, prompts, skills and profiles."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from rich.text import Text

from tauwatch.common.texts import counted, one_line, some_of
from tauwatch.protocol.commands import library as commands
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.automations import BlueprintView
from tauwatch.protocol.results.library import Deployment, EntryView, Kind
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import Browser, BrowserRow, SessionBrowser
from tauwatch.screens.editor import Back, open_editor
from tauwatch.screens.runs import RunsScreen, start_run
from tauwatch.widgets.client import Client
from tauwatch.widgets.sections import Section, text_sections

_TEMPLATES: dict[Kind, str] = {
    "classes": 'description = ""\n# provider = "claude"\n# model = ""\ninstructions = """\n"""\n',
    "prompts": "",
    "skills": "---\nname: {name}\ndescription: Say when to use this skill\n---\n",
    "profiles": 'description = ""\nprovider = "claude"\ninstructions = """\n"""\n',
}
_KINDS = list(_TEMPLATES)


def _deployment(each: Deployment) -> str:
    missed = (
        f"; not {some_of([f'@{name}' for name in each.unsupported])}, whose CLI takes none"
        if each.unsupported
        else ""
    )
    return f"{each.skill} → {each.target}{missed}"


async def edit_entry(
    screen: Browser, entry: str, file: EntryView | BlueprintView, back: Back, outside: bool
) -> None:
    """Open a library entry in the editor. A shipped one is copied first."""
    if file.origin == "shipped":
        await screen.execute(
            commands.LibrarySave(entry, (await screen.fetch(commands.LibraryRead(entry))).text)
        )
    await open_editor(screen, file.path, None, back, outside)


class LibraryScreen(SessionBrowser):
    tab_names = ("Classes", "Prompts", "Skills", "Profiles")

    def __init__(self, client: Client, at: str = "classes/") -> None:
        super().__init__(client, at=at)
        self.tab_number = next(number for number, kind in enumerate(_KINDS) if at.startswith(kind))

    @property
    def _kind(self) -> Kind:
        return _KINDS[self.tab_number]

    def heading(self, width: int) -> Text:
        where = self.client.short_path(str(self.client.port.config_directory))
        return Text.assemble((" Library ", "reverse bold"), (f" {where}", "dim"))

    async def listed(self) -> list[BrowserRow]:
        self.empty = f"There are no {self._kind} yet. N makes one."
        return [
            BrowserRow(
                each.entry,
                " ".join(
                    [
                        each.entry.partition("/")[2],
                        *(f"#{tag}" for tag in each.tags),
                        "(edited)" * (each.origin == "edited"),
                    ]
                ),
                each,
                *(("!", "bold red") if each.fault else ("★" if each.starred else " ", "magenta")),
                one_line(each.description, 50),
                each.description,
            )
            for each in await self.fetch(commands.LibraryList(self._kind))
        ]

    async def detail(self, row: BrowserRow) -> list[Section]:
        entry: EntryView = row.value
        notes = text_sections(entry.fault, "red") if entry.fault else []
        if entry.kind in ("skills", "classes"):
            query = (
                {"skill": entry.entry}
                if entry.kind == "skills"
                else {"target": entry.entry.replace("classes/", "class:")}
            )
            for each in await self.fetch(commands.SkillDeployments(**query)):
                notes += text_sections(_deployment(each), "cyan")
        text = (await self.fetch(commands.LibraryRead(entry.entry))).text
        return [*notes, Section(text.removesuffix("\n").split("\n"), path=entry.path, is_code=True)]

    async def _do(self, command: Command, at: str | None = None) -> Any:
        result = await self.execute(command)
        await self.reload(at)
        return result

    async def _edit(self, entry: EntryView | None = None, outside: bool = False) -> None:
        entry = entry or self.chosen()
        await edit_entry(self, entry.entry, entry, partial(LibraryScreen, self.client, entry.entry), outside)

    async def _new(self) -> None:
        kind = self._kind
        name = await self.ask("Its name" + ", with any folders" * (self._kind in ("prompts", "skills")))
        text = _TEMPLATES[kind].format(name=name.rpartition("/")[2])
        await self._edit(await self.execute(commands.LibrarySave(f"{kind}/{name}", text, new=True)))

    async def _rename(self) -> None:
        entry = self.chosen()
        new = f"{entry.kind}/{await self.ask('Its new name', entry.entry.partition('/')[2])}"
        await self._do(commands.LibraryRename(entry.entry, new), new)

    async def _tag(self) -> None:
        entry = self.chosen()
        tags = await self.ask(f"Tags of {entry.entry}", " ".join(entry.tags))
        await self._do(commands.LibraryTag(entry.entry, tuple(tags.replace("#", " ").split())))

    async def _deploy(self, kind: type[commands.SkillDeploy | commands.SkillWithdraw], question: str) -> None:
        skill = self.chosen().entry
        await self._do(kind(skill, await self.ask(f"{question} all, class:NAME or an agent", "all")))
        self.say("That applies from each agent's next launch.", "green")

    async def _orphans(self) -> None:
        if found := await self.fetch(commands.LibraryOrphans()):
            self.show_aside(
                text_sections("\n".join(f"{each.entry} {each.target or ''}: {each.why}" for each in found))
            )
            await self.confirm(f"Remove {counted(len(found), 'orphan')}?")
            await self.execute(commands.LibraryOrphans(remove=True))
            await self.back()
        self.say("There is no orphan.", "green")

    async def _show_default(self) -> None:
        self.show_aside(
            text_sections((await self.fetch(commands.LibraryRead(self.chosen().entry, default=True))).text)
        )

    async def _reset_all(self) -> None:
        await self.confirm("Drop your changes to every shipped class?")
        await self._do(commands.ClassReset(all=True))

    async def _run(self) -> None:
        run = await start_run(self, self.chosen().entry.partition("/")[2])
        await self.app.switch_screen(RunsScreen(self.client, run.run_id))

    def key_actions(self) -> Mapping[str, KeyAction]:
        is_shipped = bool(self.rows.current and self.rows.current.value.origin != "yours")
        own = {
            "classes": {"Z": KeyAction("reset all", self._reset_all)},
            "skills": {
                "d": KeyAction("deploy", partial(self._deploy, commands.SkillDeploy, "Deploy it to")),
                "w": KeyAction("withdraw", partial(self._deploy, commands.SkillWithdraw, "Withdraw it from")),
            },
            "profiles": {"r": KeyAction("run", self._run)},
        }
        return {
            "e": KeyAction("edit", self._edit),
            "N": KeyAction("new", self._new),
            **own.get(self._kind, {}),
            "x": KeyAction(
                "reset" if is_shipped else "delete",
                lambda: self._do(commands.LibraryDelete(self.chosen().entry)),
            ),
            **(
                {"v": KeyAction("as shipped", self._show_default)}
                if is_shipped
                else {"R": KeyAction("rename", self._rename)}
            ),
            "*": KeyAction(
                "star", lambda: self._do(commands.LibraryStar(self.chosen().entry, self.chosen().starred))
            ),
            "t": KeyAction("tags", self._tag),
            "E": KeyAction("$EDITOR", partial(self._edit, outside=True)),
            "O": KeyAction("orphans", self._orphans),
            "Enter": KeyAction("read", self.swap_focus),
            **self.common_actions(),
        }
