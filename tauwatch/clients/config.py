"""The `config` commands, which show and edit config.toml.

An edit keeps the file's comments, and leaves in it only what was changed.
"""

import os
import re
import shlex
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec import inspect
from tomlkit.items import InlineTable, Item, Table, Whitespace

from tauwatch.common.errors import Failure
from tauwatch.common.files import editing, replace_file
from tauwatch.config.setting_checks import dangling
from tauwatch.config.setting_keys import Setting, every_setting, find_setting
from tauwatch.config.settings import FILE, Settings, read_settings, text_of
from tauwatch.config.spelling import choice_for
from tauwatch.config.toml_files import parse_toml
from tauwatch.protocol.commands import setup as commands
from tauwatch.protocol.results.setup import SettingView


def _value(setting: Setting, text: str) -> Any:
    """The value that `text` stands for. Words need no quotes, and a list is written as in TOML or a shell."""
    if isinstance(setting.kind, inspect.StrType | inspect.LiteralType):
        return choice_for(text, setting.choices or ())
    is_keys = setting.path[0] == "keys"
    is_list = isinstance(setting.kind, inspect.VarTupleType)
    try:
        if re.fullmatch(r"(?s)\[.*\]", text.strip()) or not (is_keys or is_list):
            return parse_toml(f"value = {text}", dict[str, Any], "")["value"]
        if is_list:
            return shlex.split(text)
        return text.split() if len(text.split()) > 1 else text
    except (ValueError, Failure):
        return text if text else None


def _remove(table: Any, path: tuple[str, ...]) -> str:
    """Remove the key at `path`, and return the comment that stood beside it."""
    if not (isinstance(table, dict) and path[0] in table):
        return ""
    inner = table[path[0]]
    if path[1:]:
        comment = _remove(inner, path[1:])
    else:
        line = table.item(path[0]) if hasattr(table, "item") else inner  # `[]` gives a bool bare
        comment = line.trivia.comment if isinstance(line, Item) else ""
    if not path[1:] or (inner == {} and "#" not in tomlkit.dumps({"table": inner})):
        del table[path[0]]
    return comment


def _put(table: Any, name: str, value: Any) -> None:
    """Set a key in a table.

    A comment after the table's last blank line is about the next table, so a new key goes above it.
    """
    body = table.value.body if isinstance(table, Table) and name not in table else []
    tail = [item for _, item in takewhile(lambda entry: entry[0] is None, reversed(body))][::-1]
    moved = list(dropwhile(lambda item: not isinstance(item, Whitespace), tail))
    del body[len(body) - len(moved) :]
    table[name] = value
    body += [(None, item) for item in moved]


def _edited(text: str, setting: Setting, value: Any) -> str:
    document = tomlkit.parse(text)
    if value is None or (value == setting.default and type(value) is type(setting.default)):
        if comment := _remove(document, setting.path):
            after = tomlkit.dumps(document)
            line_start = os.path.commonprefix([text, after]).rfind("\n") + 1
            return f"{after[:line_start]}{comment}\n{after[line_start:]}"
    else:
        table: Any = document
        for depth, name in enumerate(setting.path[:-1], start=2):
            if name not in table:
                is_inline = isinstance(table, InlineTable)
                table[name] = (
                    tomlkit.inline_table() if is_inline else tomlkit.table(depth < len(setting.path))
                )
            table = table[name]
        _put(table, setting.path[-1], value)
    return tomlkit.dumps(document).lstrip("\n")


def _change(path: Path, key: str, text: str | None) -> SettingView:
    setting = find_setting(key)
    with editing(str(path)):
        before = text_of(path)
        parse_toml(before, dict[str, Any], path)
        try:
            after = _edited(before, setting, None if text is None else _value(setting, text))
            settings = parse_toml(after, Settings, path)
        except (Failure, TypeError) as failure:
            parse_toml(before, Settings, path)  # the fault may have been there already
            cause = re.sub(r" - at `\$.*", "", str(getattr(failure, "message", failure)).partition(": ")[2])
            hint = f"Use one of {', '.join(setting.choices)}." if setting.choices else "Nothing was changed."
            raise Failure("bad_input", f"Cannot set {setting.key}: {cause.rstrip('.')}.", hint) from None
        if fault := dangling(settings, path.parent).get(setting.key):
            raise fault
        if after != before:
            uses_crlf = path.exists() and b"\r\n" in path.read_bytes()
            replace_file(str(path), after.replace("\n", "\r\n" if uses_crlf else "\n").encode())
    return _view(setting, settings)


def _view(setting: Setting, settings: Settings) -> SettingView:
    return SettingView(
        setting.key, setting.value_in(settings), setting.default, setting.choices, setting.help
    )


def run_command(command: commands.ConfigCommand, directory: str) -> object:
    path = Path(directory, FILE)
    match command:
        case commands.ConfigPath():
            return str(path)
        case commands.ConfigGet(key):
            return msgspec.to_builtins(find_setting(key).value_in(read_settings(path)))
        case commands.ConfigSet(key, value):
            return _change(path, key, value)
        case commands.ConfigUnset(key):
            return _change(path, key, None)
    assert isinstance(command, commands.ConfigShow)
    settings = read_settings(path)
    views = (_view(each, settings) for each in every_setting(settings))
    return [each for each in views if not command.changed or each.value != each.default]
