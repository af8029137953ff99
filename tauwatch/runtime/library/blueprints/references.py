"""Checks what a blueprint's steps need and look up."""

import functools
import graphlib
import itertools
from collections.abc import Callable, Collection, Iterator, Mapping

from tauwatch.common.texts import some_of
from tauwatch.runtime.library.blueprints import lookups, quoting
from tauwatch.runtime.library.blueprints.blueprint import STEP_FACTS, Blueprint, Step, in_order
from tauwatch.runtime.library.blueprints.reading import Faults, unknown

_TEMPLATES = (
    "when",
    "cwd",
    "run",
    "prompt",
    "agent",
    "provider",
    "model",
    "title",
    "text",
    "key",
    "value",
    "default",
)
_FORMS = "inputs.NAME, steps.ID.output, run.id or run.directory, and write {{{{ for a plain {{"
_MOST_CYCLES = 10  # that are reported; each costs a walk of the graph
Sees = Callable[[str], bool | None]  # whether a step has ended by then; None if there is no such step


def _cycles(steps: Mapping[str, Step]) -> Iterator[list[str]]:
    while tangled := set(steps) - set(in_order(steps)):
        try:
            graphlib.TopologicalSorter({name: step.needs for name, step in steps.items()}).prepare()
        except graphlib.CycleError as error:
            yield (cycle := error.args[1][::-1])
            tangled -= set(cycle)
            steps = {name: step for name, step in steps.items() if name in tangled}


class _Checker:
    def __init__(self, blueprint: Blueprint, file: str, faults: Faults) -> None:
        self._inputs = blueprint.inputs
        self._fault = functools.partial(faults.add, file)

    def _lookup_fault(self, name: str, sees: Sees, in_loop: Collection[str]) -> str | None:
        match name.split("."):
            case ["inputs", key]:
                return None if key in self._inputs else unknown("input", key, self._inputs)
            case ["steps" | "previous", _, fact] if fact not in STEP_FACTS:
                return unknown("fact of a step", fact, STEP_FACTS)
            case ["steps", other, _] if (has_ended := sees(other)) is not True:
                return (
                    unknown("step", other, ())
                    if has_ended is None
                    else f"add {other} to needs, to look it up"
                )
            case ["previous", other, _] if other not in in_loop:
                return f"{other!r} is no step of the loop around this one"
            case ["loop", "round"] if not in_loop:
                return "loop.round is only known inside a loop"
            case ["steps" | "previous", _, _] | ["loop", "round"] | ["run", "id" | "directory"]:
                return None
        return f"unknown reference {name!r}; use {_FORMS}"

    def text(
        self, path: str | None, field: str, text: str | None, sees: Sees, in_loop: Collection[str]
    ) -> None:
        for name in lookups.names(text or ""):
            if fault := self._lookup_fault(name, sees, in_loop):
                self._fault(path, field, fault)
        if lookups.has_unclosed(text or ""):
            self._fault(path, field, "a look-up lacks its }}")
        if field in ("when", "until") and text is not None and (fault := lookups.condition_fault(text)):
            self._fault(path, field, fault)

    def steps(self, steps: Mapping[str, Step], prefix: str, outer: Sees) -> Sees:
        """Check these steps, and return what can be looked up once they have all ended."""
        for cycle in itertools.islice(_cycles(steps), _MOST_CYCLES):
            self._fault(prefix + cycle[0], "needs", f"a cycle: {some_of(cycle, 10).replace(', ', ' needs ')}")
        bits = {name: 1 << number for number, name in enumerate(steps)}
        before = dict.fromkeys(steps, -1)  # all, for one that is in a cycle
        for name in in_order(steps):
            before[name] = 0
            for need in (need for need in steps[name].needs if need in steps):
                before[name] |= before[need] | bits[need]

        def sees(ended: int, other: str) -> bool | None:
            return bool(ended & bits[other]) if other in bits else outer(other)

        for name, step in steps.items():
            for need in (need for need in step.needs if need not in steps):
                self._fault(prefix + name, "needs", unknown("step", need, steps))
            self._step(prefix + name, step, functools.partial(sees, before[name]), steps if prefix else ())
        return functools.partial(sees, -1)

    def _step(self, path: str, step: Step, sees: Sees, in_loop: Collection[str]) -> None:
        for field in _TEMPLATES:
            self.text(path, field, getattr(step, field), sees, in_loop)
        for name, value in step.inputs.items():
            self.text(path, f"inputs.{name}", value, sees, in_loop)
        if any(map(lookups.names, step.choices)):
            self._fault(path, "choices", "they are fixed, and take no look-up")
        try:
            quoting.script(step.run)
        except ValueError as error:
            self._fault(path, "run", str(error))
        after = self.steps(step.steps, f"{path}/", sees) if step.steps else sees
        for field in ("until", "output"):
            self.text(path, field, getattr(step, field), after, step.steps)


def check(blueprint: Blueprint, file: str, faults: Faults) -> None:
    checker = _Checker(blueprint, file, faults)
    checker.text(None, "output", blueprint.output, checker.steps(blueprint.steps, "", lambda _: None), ())
