"""Commands as MCP tools."""

import inspect
from typing import Any, get_origin

import msgspec

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_size
from tauwatch.protocol.commands import TABLE
from tauwatch.protocol.commands.agents import AGENTS_WAIT
from tauwatch.protocol.commands.base import Command, Value
from tauwatch.protocol.parsing import CommandField, fields

Tools = dict[str, type[Command]]


def served(in_run: bool) -> Tools:
    return {name: each for each in TABLE.values() if (name := each.run_tool if in_run else each.tool)}


def _offered(command: type[Command]) -> dict[str, CommandField]:
    return {field.key: field for field in fields(command) if field.arg.in_tools}


def _schema(field: CommandField) -> dict[str, Any]:
    """Plain types only: some model APIs refuse unions."""
    schema: dict[str, Any] = {"type": "string", "description": field.arg.help}
    if field.choices:
        schema["enum"] = field.choices
    elif field.type is bool:
        schema["type"] = "boolean"
    elif field.arg.value is Value.DURATION:
        schema |= {"type": "number", "description": f"seconds: {field.arg.help}"}
    elif get_origin(field.type) is tuple:
        schema |= {"type": "array", "items": {"type": "string"}}
    return schema


def describe(tools: Tools) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "description": " ".join((inspect.getdoc(command) or "").split()),
            "inputSchema": {
                "type": "object",
                "properties": {field.key: _schema(field) for field in _offered(command).values()},
                "required": [field.key for field in fields(command) if field.required],
            },
            "annotations": {"readOnlyHint": command.only_looks},
        }
        for name, command in tools.items()
    ]


def command(tools: Tools, name: str, arguments: object) -> Command:
    offered = _offered(tools[name])
    hint = f"It takes {', '.join(offered) or 'no arguments'}."
    try:
        given = msgspec.convert(arguments, dict[str, Any])
        if unknown := given.keys() - offered.keys():
            raise Failure("bad_usage", f"`{name}` does not take {min(unknown)!r:.80}.", hint)
        values = {
            offered[key].name: parse_duration(str(value))
            if offered[key].arg.value is Value.DURATION
            else value
            for key, value in given.items()
            if value is not None
        }
        for text in (each for each in values.values() if isinstance(each, str)):
            check_size(text.encode())
        patience = {"timeout": AGENTS_WAIT} if "timeout" in offered else {}
        return msgspec.convert(patience | values, tools[name])
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise Failure("bad_usage", f"{error}.", hint) from None
