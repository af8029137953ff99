"""The Settings screen: every setting, above what the chosen one means."""

import shlex
import textwrap
from collections.abc import Mapping
from functools import partial

from rich.text import Text

from tauwatch.config.settings import FILE
from tauwatch.formatting.presenting import present_value
from tauwatch.protocol.commands import setup as commands
from tauwatch.protocol.results.setup import SettingView
from tauwatch.screens.action_screen import KeyAction
from tauwatch.screens.browser import BrowserRow, SessionBrowser
from tauwatch.screens.editor import open_editor
from tauwatch.widgets.sections import Section, text_sections

_BINDINGS = "keys.bindings."


def _written(value: object) -> str:
    return shlex.join(value) if isinstance(value, list) else present_value(value).rstrip("\n")


class SettingsScreen(SessionBrowser):
    tab_names = ("General", "Keys")
    share = 1.7

    def heading(self, width: int) -> Text:
        where = self.client.short_path(str(self.client.port.config_directory / FILE))
        return Text.assemble((" Settings ", "reverse bold"), (f" {where}", "dim"))

    async def listed(self) -> list[BrowserRow]:
        views = [
            each
            for each in await self.fetch(commands.ConfigShow())
            if each.key.startswith("keys.") == bool(self.tab_number)
        ]
        names = [each.key.removeprefix(_BINDINGS) for each in views]
        width = min(max(map(len, names)), 30)
        return [
            BrowserRow(
                each.key,
                f"{name:<{width}} {_written(each.value) or '-'}",
                each,
                "*" if each.value != each.default else " ",
                "magenta",
            )
            for name, each in zip(names, views, strict=True)
        ]

    async def detail(self, row: BrowserRow) -> list[Section]:
        setting: SettingView = row.value
        choices = f" Choices: {', '.join(setting.choices)}." * bool(setting.choices)
        usual = f"Default: {_written(setting.default) or 'none'}.{choices}"
        wrapped = partial(textwrap.fill, width=max(self.app.size.width - 3, 10))
        return [*text_sections(wrapped(setting.help)), *text_sections(wrapped(usual), "dim")]

    async def _set(self, key: str, value: str) -> None:
        await self.execute(commands.ConfigSet(key, value))
        await self.reload(key)

    async def _change(self) -> None:
        setting: SettingView = self.chosen()
        if choices := setting.choices:
            return await self._set(
                setting.key, choices[(choices.index(_written(setting.value)) + 1) % len(choices)]
            )
        with self.keeping_answer(setting.key, value := await self.ask(setting.key, _written(setting.value))):
            return await self._set(setting.key, value)

    async def _bind(self) -> None:
        command = await self.ask("Which command, as on the : line?")
        await self._set(_BINDINGS + command, await self.ask(f"Its key after {self.client.prefix}"))

    async def _reset(self) -> None:
        await self.execute(commands.ConfigUnset(self.chosen().key))
        await self.reload()

    async def _edit(self, outside: bool = False) -> None:
        (path := self.client.port.config_directory / FILE).open("a").close()
        await open_editor(self, str(path), None, partial(SettingsScreen, self.client), outside)

    def key_actions(self) -> Mapping[str, KeyAction]:
        return {
            "Enter": KeyAction("change", self._change),
            "x": KeyAction("default", self._reset),
            **({"N": KeyAction("bind a command", self._bind)} if self.tab_number else {}),
            "e": KeyAction("edit the file", self._edit),
            "E": KeyAction("$EDITOR", partial(self._edit, outside=True)),
            **self.common_actions(),
        }
