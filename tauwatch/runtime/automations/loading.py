"""Finds a blueprint and all that it calls, and refuses what is wrong or too large."""

import os
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import MAX_TEXT_BYTES, one_line, printable
from tauwatch.config.toml_files import read_text
from tauwatch.protocol.results.automations import BlueprintView
from tauwatch.runtime.library.blueprints import lookups, reading, references
from tauwatch.runtime.library.blueprints.blueprint import (
    LONGEST_OUTPUT,
    MOST_STEPS,
    Blueprint,
    BlueprintPlan,
    Step,
)
from tauwatch.runtime.library.store import LibraryEntry, LibraryStore
from tauwatch.runtime.providers import find_provider


def locate(store: LibraryStore, reference: str, path: str) -> Path:
    """Find the file of a blueprint that is given by name or by path.

    `path` is where the reference leads as a file's. A bare name is looked for in automations/ first.
    """
    is_name = reading.NAME.fullmatch(reference)
    if is_name and (store.has(LibraryEntry("automations", reference)) or not os.path.isfile(path)):
        return store.source(LibraryEntry("automations", reference))
    if "\0" in path or not os.path.exists(path):
        raise Failure("not_found", f"There is no file {reference[:200]!r}.", "Check the path.")
    return Path(os.path.abspath(path))


class _Loader:
    def __init__(self, store: LibraryStore) -> None:
        self._store = store
        self._bytes = 0
        self.faults = reading.Faults()
        self.blueprints: dict[str, Blueprint] = {}
        self._calling: list[str] = []

    def load(self, path: Path) -> str:
        if (file := printable(str(path))) in self.blueprints:
            return file
        reading.check_depth(file, len(self._calling))
        try:
            text = read_text(path)
        except OSError as error:
            raise Failure("bad_input", f"Cannot read {file}: {error.strerror}.") from None
        self._bytes += len(text.encode())
        if self._bytes > MAX_TEXT_BYTES:
            raise reading.too_large(self._calling[0], "over 1 MiB with the blueprints that it calls")
        blueprint = reading.read(text, file, self.faults)
        references.check(blueprint, file, self.faults)
        self._calling.append(file)
        steps = self._linked(blueprint.steps, path, "")
        self._calling.pop()
        self.blueprints[file] = replace(
            blueprint, name=one_line(blueprint.name or printable(path.stem), 64), steps=steps
        )
        return file

    def _linked(self, steps: Mapping[str, Step], path: Path, prefix: str) -> dict[str, Step]:
        linked = {}
        for name, step in steps.items():
            linked[name] = replace(step, steps=self._linked(step.steps, path, f"{prefix}{name}/"))
            field = "blueprint" if step.blueprint else "profile" if step.class_ is None else "class"
            try:
                if step.blueprint:
                    linked[name] = replace(step, blueprint=self._call(step, path, prefix + name))
                elif step.class_ is not None:
                    self._store.role(step.class_)
                elif step.profile is not None:
                    self._store.profile(step.profile)
                if step.provider and not lookups.names(step.provider):
                    field = "provider"
                    find_provider(step.provider, self._store.config)
            except Failure as failure:
                if failure.code == "too_large" or isinstance(failure, reading.Invalid):
                    raise
                self.faults.add(self._calling[-1], prefix + name, field, str(failure))
        return linked

    def _call(self, step: Step, path: Path, name: str) -> str:
        target = locate(self._store, step.blueprint, os.path.join(path.parent, step.blueprint))
        if printable(str(target)) in self._calling:
            raise Failure("bad_input", f"a cycle: {step.blueprint} calls itself in the end")
        for fault in _input_faults(self.blueprints[file := self.load(target)], step.inputs):
            self.faults.add(self._calling[-1], name, "inputs", fault)
        return file


def _input_faults(blueprint: Blueprint, given: Mapping[str, str]) -> list[str]:
    known = blueprint.inputs
    return [reading.unknown("input", name, known) for name in given if name not in known] + [
        f"the input {name} must be given" for name in known if known[name] is None and name not in given
    ]


def _most_steps(plan: BlueprintPlan, steps: Mapping[str, Step], depth: int) -> int:
    """Count the steps that a run could take. It stops at the limit, so calls that multiply cost no time."""
    total = 0
    for step in steps.values():
        inner = plan.blueprints.get(step.blueprint, step).steps
        if inner:
            reading.check_depth(plan.first, depth + 1)
        total += 1 + (step.max * (step.retries + 1) or 1) * _most_steps(plan, inner, depth + 1)
        if total > MOST_STEPS:
            raise reading.too_large(plan.first, f"over {MOST_STEPS:,} steps, counting every round and call")
    return total


def load(store: LibraryStore, path: Path) -> BlueprintPlan:
    loader = _Loader(store)
    plan = BlueprintPlan(loader.load(path), loader.blueprints)
    if loader.faults:
        raise reading.Invalid(loader.faults)
    _most_steps(plan, plan.blueprint.steps, 0)
    return plan


def describe(plan: BlueprintPlan) -> BlueprintView:
    first = plan.blueprint
    return BlueprintView(
        first.name, one_line(first.description), first.inputs, len(first.steps), path=plan.first
    )


def inputs_for(blueprint: Blueprint, given: Mapping[str, str]) -> dict[str, str]:
    """Check the given inputs, and fill in the defaults."""
    if faults := _input_faults(blueprint, given):
        raise Failure("bad_input", f"For {blueprint.name}: {'; '.join(faults)}.", "Give each as --input K=V.")
    values = {name: given.get(name, default or "") for name, default in blueprint.inputs.items()}
    for name, value in values.items():
        if len(value.encode()) > LONGEST_OUTPUT or "\0" in value:
            raise Failure(
                "too_large", f"The input {name} is over 64 KiB, or holds a NUL.", "Pass a file's path."
            )
    return values
