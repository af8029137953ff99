"""The `config` commands. An edit keeps the file's comments, and leaves in it only what was changed."""

import re
import shlex
import tomllib
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec import inspect

from tauwatch.protocol.commands import setup as commands
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.files import editing, replace_file
from tauwatch.protocol.results import SettingView
from tauwatch.protocol.setting_keys import Setting, every_setting, find_setting
from tauwatch.protocol.settings import FILE, Settings, read_settings, text_of
from tauwatch.protocol.toml_files import parse_toml


def _value(setting: Setting, text: str) -> Any:
    """Words need no quotes, and a list is written as in TOML or as in a shell."""
    if isinstance(setting.kind, inspect.StrType | inspect.LiteralType):
        return text
    is_keys, is_list = setting.path[0] == "keys", isinstance(setting.kind, inspect.VarTupleType)
    try:
        if re.fullmatch(r"(?s)\[.*\]", text.strip()) or not (is_keys or is_list):
            return tomllib.loads(f"value = {text}")["value"]
        return shlex.split(text) if is_list else text.split() if len(text.split()) > 1 else text
    except (ValueError, RecursionError):
        return text if text else None


def _remove(table: Any, path: tuple[str, ...]) -> None:
    if isinstance(table, dict) and path[0] in table:
        inner = table[path[0]]
        if path[1:]:
            _remove(inner, path[1:])
        if not path[1:] or (inner == {} and "#" not in tomlkit.dumps({"table": inner})):
            del table[path[0]]


def _edited(text: str, setting: Setting, value: Any) -> str:
    document = tomlkit.parse(text)
    if value is None or (value == setting.default and type(value) is type(setting.default)):
        _remove(document, setting.path)
    else:
        table: Any = document
        for depth, name in enumerate(setting.path[:-1], start=2):
            if name not in table:
                is_inline = isinstance(table, tomlkit.items.InlineTable)
                table[name] = (
                    tomlkit.inline_table() if is_inline else tomlkit.table(depth < len(setting.path))
                )
            table = table[name]
        table[setting.path[-1]] = value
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
        if after != before:
            uses_crlf = path.exists() and b"\r\n" in path.read_bytes()
            replace_file(str(path), after.replace("\n", "\r\n" if uses_crlf else "\n").encode())
    return _view(setting, settings)


def _view(setting: Setting, settings: Settings) -> SettingView:
    return SettingView(
        setting.key, setting.value_in(settings), setting.default, setting.choices, setting.help
    )


def carry_out(command: commands.ConfigCommand, directory: str) -> object:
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
    views = (_view(each, settings) for settings in [read_settings(path)] for each in every_setting(settings))
    return [each for each in views if not command.changed or each.value != each.default]
