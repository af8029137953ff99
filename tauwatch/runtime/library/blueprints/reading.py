"""Reads a blueprint from TOML.

A field that is wrong is reported and left out, so that every fault is found.
"""

import functools
import re
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from msgspec import inspect
from msgspec.structs import fields

from tauwatch.common.errors import Failure
from tauwatch.common.texts import closest, counted
from tauwatch.config.spelling import choice_for, respelt
from tauwatch.config.toml_files import parse_toml
from tauwatch.protocol.results.automations import Fault
from tauwatch.runtime.library.blueprints import blueprint
from tauwatch.runtime.library.blueprints.blueprint import DEEPEST, KINDS, MOST_STEPS, WORKERS, Blueprint, Step

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_MOST_FAULTS = 200
_MOST_PARTS = 300_000  # room for 10,000 steps, so blueprints are read in a thread
_FIELDS = functools.cache(lambda kind: {each.encode_name: each for each in fields(kind)})
_SHAPE = functools.cache(inspect.type_info)


class Invalid(Failure):
    """The failure for a blueprint that has faults, which lists them."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        count = counted(len(faults), "fault") + " or more" * (len(faults) >= _MOST_FAULTS)
        super().__init__("bad_input", "\n".join([f"The blueprint has {count}:", *map(str, faults)]))
        self.faults = tuple(faults)


class Faults(list[Fault]):
    """The faults found so far. Adding too many raises `Invalid`."""

    def add(self, file: str, step: str | None, field: str | None, message: str) -> None:
        self.append(Fault(file, step and step[:200], field and field[:80], message))
        if len(self) >= _MOST_FAULTS:
            raise Invalid(self)


def unknown(what: str, word: object, known: Collection[str]) -> str:
    close = closest(str(word), known) if len(known) < 500 else None
    hint = f"; did you mean {close}?" if close else f"; use {', '.join(known)}" * (0 < len(known) < 10)
    return f"unknown {what} {word!r:.80}{hint}"


def too_large(file: str, what: str) -> Failure:
    return Failure("too_large", f"{file} has {what}, which is past the limit.", "Split it up.")


def check_depth(file: str, depth: int) -> None:
    if depth > DEEPEST:
        raise too_large(file, f"over {DEEPEST} loops and calls inside one another")


class _Reader:
    def __init__(self, file: str, faults: Faults) -> None:
        self._file = file
        self._fault = functools.partial(faults.add, file)
        self._count = 0

    def fields(
        self, kind: type, table: dict[str, Any], allowed: Collection[str], step: str | None, depth: int
    ) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in table.items():
            if key not in allowed:
                self._fault(step, key, unknown("field", key, allowed))
            elif key in ("steps", "inputs") and not isinstance(value, dict):
                self._fault(step, key, "it must be a table")
            elif key == "steps":
                values[key] = self._steps(value, step, depth)
            elif key == "inputs":
                values[key] = {name: self._input(name, each, step) for name, each in value.items()}
            else:
                try:
                    field = _FIELDS(kind)[key]
                    values[field.name] = msgspec.convert(respelt(value, _SHAPE(field.type)), field.type)
                except msgspec.ValidationError as error:
                    is_nul = "regex" in str(error)
                    self._fault(
                        step, key, "it cannot hold a NUL" if is_nul else str(error).replace(" | null", "")
                    )
        return values

    def _input(self, name: str, value: object, step: str | None) -> str | None:
        if not NAME.fullmatch(name):
            self._fault(step, f"inputs.{name}", "a name has 1 to 64 letters, digits, _ and -")
        if value == {"required": True} and step is None:
            return None
        if not isinstance(value, str | int | float) or "\0" in str(value):
            self._fault(
                step, f"inputs.{name}", "give text or a number" + ", or { required = true }" * (not step)
            )
            return ""
        return str(value).lower() if isinstance(value, bool) else str(value)

    def _steps(self, tables: dict[str, Any], parent: str | None, depth: int) -> dict[str, Step]:
        check_depth(self._file, depth)
        self._count += len(tables)
        if self._count > MOST_STEPS:
            raise too_large(self._file, f"over {MOST_STEPS:,} steps")
        return {
            name: self._step(name, table, f"{parent}/{name}" if parent else name, depth)
            for name, table in tables.items()
        }

    def _step(self, name: str, table: object, path: str, depth: int) -> Step:
        fault = functools.partial(self._fault, path)
        if not NAME.fullmatch(name):
            fault(None, "a step's name has 1 to 64 letters, digits, _ and -")
        if not isinstance(table, dict):
            fault(None, "it must be a table")
            return Step()
        if isinstance(table.get("kind"), str):
            table = table | {"kind": choice_for(table["kind"], KINDS)}
        if not isinstance(kind := table.get("kind"), str) or kind not in KINDS:
            fault(
                "kind", unknown("kind", kind, KINDS) if "kind" in table else f"give one of {', '.join(KINDS)}"
            )
            return Step(**self.fields(Step, table | {"kind": ""}, _FIELDS(Step), path, depth + 1))
        required, optional = KINDS[kind]
        step = Step(**self.fields(Step, table, (*required, *optional, *blueprint.COMMON), path, depth + 1))
        for key in (key for key in required if table.get(key) in (None, "", [], {})):
            fault(
                key, "an unbounded loop; give the most rounds" if key == "max" else f"a {kind} step needs it"
            )
        for key in ("timeout", "retry_delay"):
            try:
                if (
                    getattr(step, key) is not None
                    and not blueprint.seconds(getattr(step, key))
                    and key == "timeout"
                ):
                    fault(key, "it must be above zero")
            except Failure as failure:
                fault(key, str(failure))
        if "agent" in optional:
            self._check_worker(table, path)
        if step.choices and not 2 <= len({each.strip().casefold() for each in step.choices} - {""}) == len(
            step.choices
        ):
            fault("choices", "give two or more different ones")
        return step

    def _check_worker(self, table: dict[str, Any], path: str) -> None:
        given = [key for key in WORKERS if table.get(key, "") != ""]
        if len(given) != 1:
            self._fault(path, "agent", "give exactly one of agent, class and profile")
        for key in WORKERS["class"] if len(given) == 1 else ():
            if key in table and key not in WORKERS[given[0]]:
                self._fault(path, key, f"it does not go with {given[0]}")


def read(text: str, file: str, faults: Faults) -> Blueprint:
    try:
        table = parse_toml(text, dict[str, Any], file, _MOST_PARTS)
    except Failure as failure:
        if failure.code == "too_large":
            raise
        faults.add(file, None, None, failure.message.removeprefix(f"{file}: "))
        return Blueprint()
    if not table.get("steps"):
        faults.add(file, None, "steps", "there is no step")
    return Blueprint(**_Reader(file, faults).fields(Blueprint, table, _FIELDS(Blueprint), None, 0))
