"""Lists settings and looks them up by their dotted keys, such as `look.theme`."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct, inspect

from tauwatch.common.errors import Failure
from tauwatch.common.texts import did_you_mean
from tauwatch.config import keymap
from tauwatch.config.provider_files import SHIPPED
from tauwatch.config.settings import Settings
from tauwatch.config.versions import AGENT_CLIS

_ANY = "NAME"


class Setting(Struct, frozen=True):
    """The description of one setting: its key, type, help and default."""

    path: tuple[str, ...]
    kind: inspect.Type
    help: str
    default: Any

    @property
    def key(self) -> str:
        return ".".join(self.path)

    @property
    def choices(self) -> tuple[str, ...]:
        if isinstance(self.kind, inspect.LiteralType):
            return tuple(map(str, self.kind.values))
        return ("true", "false") if isinstance(self.kind, inspect.BoolType) else ()

    def value_in(self, settings: Settings) -> Any:
        value: Any = msgspec.to_builtins(settings)
        for name in self.path:
            if name not in value:
                return self.default
            value = value[name]
        return list(value) if isinstance(value, tuple) else value


def _declared(kind: inspect.Type, path: tuple[str, ...] = (), default: Any = None) -> Iterator[Setting]:
    match kind:
        case inspect.StructType():
            for each in kind.fields:
                given = None if each.default is msgspec.NODEFAULT else each.default
                yield from _declared(each.type, (*path, each.name), [] if given == () else given)
        case inspect.DictType():
            yield from _declared(kind.value_type, (*path, _ANY))
        case inspect.Metadata():
            yield Setting(path, kind.type, (kind.extra_json_schema or {})["description"], default)


def _named(setting: Setting, name: str) -> Setting:
    path = tuple(name if part == _ANY else part for part in setting.path)
    default = setting.default
    if path[0] == "keys":
        keys = next((each.after_prefix for each in keymap.SHORTCUTS if each.command == name), ("",))
        default = list(keys) if keys[1:] else keys[0]
    return Setting(path, setting.kind, setting.help, default)


def every_setting(settings: Settings) -> list[Setting]:
    names = {
        "providers": [*AGENT_CLIS, *SHIPPED, *settings.providers],
        "keys": [each.command for each in keymap.shortcuts(settings.keys.bindings)],
        "prices": list(settings.prices),
    }
    return [
        setting
        for each in _declared(inspect.type_info(Settings))
        for setting in (
            [_named(each, name) for name in dict.fromkeys(names[each.path[0]])]
            if _ANY in each.path
            else [each]
        )
    ]


def known_keys() -> list[str]:
    return [each.key for each in every_setting(Settings()) if " " not in each.key]


def find_setting(key: str) -> Setting:
    for each in _declared(inspect.type_info(Settings)):
        before, is_named, after = each.key.partition(_ANY)
        if not is_named and key == each.key:
            return each
        if is_named and key.startswith(before) and key.endswith(after) and len(key) > len(before + after):
            name = key[len(before) : len(key) - len(after)]
            return _named(each, name[1:-1] if name[0] == name[-1] in "\"'" else name)
    hint = did_you_mean(key, known_keys()) or "See `tauwatch config show`."
    if ending := [each for each in known_keys() if each.endswith(f".{key}")]:
        hint = f"Did you mean `{ending[0]}`?"
    raise Failure("bad_input", f"There is no setting {key[:80]!r}.", hint)
