"""Gives the values of the `{{ … }}` look-ups in a step's texts."""

from collections.abc import Mapping
from dataclasses import dataclass

from tauwatch.common.errors import Failure
from tauwatch.common.texts import MAX_TEXT_BYTES
from tauwatch.runtime.automations.run import AutomationRun
from tauwatch.runtime.library.blueprints import lookups
from tauwatch.runtime.library.blueprints.blueprint import Step


@dataclass(frozen=True)
class Scope:
    """The steps and inputs that a step can look up: one blueprint's, or one round of a loop's."""

    run: AutomationRun
    blueprint: str
    inputs: Mapping[str, str]
    steps: dict[str, Step]
    parent: str | None = None
    round: int = 0
    place: str = ""  # as `prefix`, but the same in every round
    outer: "Scope | None" = None
    is_guarded: bool = False  # a failure here may be retried or allowed further out

    def inside(self, path: str, step: Step, number: int = 0) -> "Scope":
        place = f"{self.place}{path.rpartition('/')[2]}/"
        is_guarded = self.is_guarded or step.allow_failure or self.run.steps[path].retried < step.retries
        return Scope(self.run, self.blueprint, self.inputs, step.steps, path, number, place, self, is_guarded)

    @property
    def prefix(self) -> str:
        return f"{self.parent}/{self.round}/" if self.round else f"{self.parent}/" if self.parent else ""

    def _fact(self, path: str, fact: str) -> str:
        step = self.run.steps.get(path)
        return str(getattr(step.view, fact) or "") if step else ""

    def value(self, name: str) -> str:
        match name.split("."):
            case ["inputs", key]:
                return self.inputs[key]
            case ["steps", step, _] if step not in self.steps and self.outer:
                return self.outer.value(name)
            case ["steps", step, fact]:
                return self._fact(self.prefix + step, fact)
            case ["previous", step, fact]:
                return self._fact(f"{self.parent}/{self.round - 1}/{step}", fact)
            case ["loop", "round"]:
                return str(self.round)
        return self.run.id if name == "run.id" else self.run.record.summary.directory

    def expand(self, text: str | None) -> str:
        expanded = lookups.expand(text or "", self.value)
        if len(expanded) > MAX_TEXT_BYTES:
            raise Failure(
                "too_large", "With its look-ups, a text of it is over 1 MiB.", "Pass a file's path."
            )
        return expanded

    def holds(self, condition: str) -> bool:
        return lookups.holds(condition, self.value)

    def output(self, template: str | None) -> str:
        """The output of these steps together. By default it is that of the step written last."""
        return (
            self.value(f"steps.{list(self.steps)[-1]}.output") if template is None else self.expand(template)
        )
