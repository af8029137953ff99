"""What was ever public still is. `make snapshots` adds what is new to public.txt, and takes nothing out."""

import inspect
import os
from pathlib import Path

from msgspec import inspect as shapes

from tauwatch import sdk
from tauwatch.clients import tools
from tauwatch.common.errors import EXIT_CODES
from tauwatch.config.definition import Definition
from tauwatch.config.setting_keys import every_setting
from tauwatch.config.settings import Settings
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.base import ArgForm
from tauwatch.protocol.parsing import fields
from tauwatch.runtime.library.blueprints.blueprint import COMMON, KINDS, Blueprint
from tauwatch.runtime.library.formats import AgentClass, Profile

LISTING = Path(__file__).with_name("public.txt")


def facts_of(shape, path, inside=()):
    """The keys and the fixed values of a JSON or TOML value."""
    match shape:
        case shapes.StructType() if shape.cls not in inside:
            for field in shape.fields:
                yield f"{path}.{field.encode_name}"
                yield from facts_of(field.type, f"{path}.{field.encode_name}", (*inside, shape.cls))
        case shapes.UnionType():
            for each in shape.types:
                yield from facts_of(each, path, inside)
        case shapes.Metadata():
            yield from facts_of(shape.type, path, inside)
        case shapes.CollectionType():
            yield from facts_of(shape.item_type, f"{path}[]", inside)
        case shapes.DictType():
            yield from facts_of(shape.value_type, f"{path}.*", inside)
        case shapes.EnumType():
            yield from (f"{path}={each.value}" for each in shape.cls)
        case shapes.LiteralType():
            yield from (f"{path}={each}" for each in shape.values)


def offered():
    """Each subject, with the words that are true of it."""
    for words, command in TABLE.items():
        given, positions = [], iter(range(1, 9))
        for field in fields(command):
            name = {ArgForm.OPTION: field.flag, ArgForm.AFTER_DASHES: "--"}.get(
                field.arg.form
            ) or f"${next(positions)}"
            given += [name, *(f"{name}={each}" for each in field.choices or ())]
            given += [] if field.required else [f"[{name}]"]
        yield f"command {words}", given
        if facts := list(facts_of(shapes.type_info(command.returns), "")):
            yield f"result of {words}", facts
    for tool in tools.describe(tools.served(False) | tools.served(True)):
        yield f"tool {tool['name']}", list(tool["inputSchema"]["properties"])
    yield "exit codes", [f"{code}={status}" for code, status in EXIT_CODES.items()]
    yield (
        "bindings",
        [each.path[2].replace(" ", "+") for each in every_setting(Settings()) if each.path[1] == "bindings"],
    )
    for kind in (Settings, AgentClass, Profile, Definition):
        yield f"file {kind.__name__}", list(facts_of(shapes.type_info(kind), ""))
    yield "file Blueprint", list(Blueprint.__struct_fields__)
    for kind, keys in KINDS.items():
        yield f"step {kind}", [*keys.required, *keys.optional, *COMMON]
    for name in sdk.__all__:
        yield f"sdk {name}", list(getattr(getattr(sdk, name), "__struct_fields__", ()))
    for name, function in {"connect": sdk.connect, **vars(sdk.Session)}.items():
        if inspect.isfunction(function) and not name.startswith("_"):
            parameters = enumerate(inspect.signature(function).parameters.values())
            yield (
                f"sdk {name}()",
                [each.name + f"@{n}" * (each.kind != each.KEYWORD_ONLY) for n, each in parameters],
            )


def test_all_that_was_public_still_is_and_all_that_is_public_is_listed():
    now = dict(offered())
    listed = {
        line.partition(":")[0]: line.partition(":")[2].split() for line in LISTING.read_text().splitlines()
    }
    if os.environ.get("UPDATE_SNAPSHOTS"):
        listed = {key: list(dict.fromkeys([*listed.get(key, ()), *now.get(key, ())])) for key in listed | now}
        LISTING.write_text(
            "".join(" ".join([f"{key}:", *words]) + "\n" for key, words in sorted(listed.items()))
        )

    def missing(these, those):
        return these.keys() - those.keys() or [
            (key, gone) for key in these if (gone := {*these[key]} - {*those[key]})
        ]

    assert not missing(listed, now), "this was public, and must stay"
    assert not missing(now, listed), "run `make snapshots` if this is meant to be public"
