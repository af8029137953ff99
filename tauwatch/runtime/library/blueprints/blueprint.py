"""The types of a blueprint: the file that lists an automation's steps.

A run stores these in the journal, so a new field needs a default.
"""

import contextlib
import graphlib
import heapq
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, field

from tauwatch.common.durations import parse_duration

MOST_STEPS = 10_000  # in a run, counting every round and every call
DEEPEST = 8  # loops and calls inside one another
LONGEST_OUTPUT = 64 * 1024  # bytes, of an input too

Text = Annotated[str, Meta(pattern=r"^[^\x00]*\Z")]


class Step(Struct, frozen=True, omit_defaults=True):
    """One step of a blueprint. `KINDS` says which fields each kind takes."""

    kind: str = ""
    needs: tuple[str, ...] = ()
    when: Text | None = None
    timeout: str | float | None = None
    retries: Annotated[int, Meta(ge=0, le=10)] = 0
    retry_delay: str | float = 0
    allow_failure: bool = False
    cwd: Text | None = None
    run: Annotated[Text, Meta(max_length=30_000)] = ""  # one argument, at four bytes a character
    prompt: Text = ""
    choices: tuple[Text, ...] = ()
    agent: Text | None = None
    class_: Text | None = field(default=None, name="class")
    profile: Text | None = None
    provider: Text | None = None
    model: Text | None = None
    worktree: bool = False
    keep: bool = False
    title: Text = ""
    text: Text = ""
    key: Text = ""
    value: Text | None = None
    default: Text = ""
    max: Annotated[int, Meta(ge=1, le=1000)] = 0
    until: Text | None = None
    steps: dict[str, "Step"] = {}
    blueprint: Text = ""
    inputs: dict[str, str] = {}
    output: Text | None = None


class Fields(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


COMMON = ("kind", "needs", "when", "timeout", "retries", "retry_delay", "allow_failure")
WORKERS = {
    "agent": (),
    "class": ("provider", "model", "cwd", "worktree", "keep"),
    "profile": ("provider", "cwd"),
}
_OF_WORKERS = (*WORKERS, *WORKERS["class"])
KINDS = {
    "task": Fields(("prompt",), _OF_WORKERS),
    "decision": Fields(("prompt", "choices"), _OF_WORKERS),
    "shell": Fields(("run",), ("cwd",)),
    "approval": Fields((), ("prompt",)),
    "notify": Fields(("text",), ("title",)),
    "loop": Fields(("max", "steps"), ("until", "output")),
    "state": Fields(("key",), ("value", "default")),
    "automation": Fields(("blueprint",), ("inputs",)),
}
STEP_FACTS = ("output", "state", "error", "agent", "directory")


class Blueprint(Struct, frozen=True, omit_defaults=True):
    name: Text = ""
    description: Text = ""
    inputs: dict[str, str | None] = {}
    steps: dict[str, Step] = {}
    output: Text | None = None


class BlueprintPlan(Struct, frozen=True):
    """A blueprint with all that it calls. An automation step's `blueprint` is a key of `blueprints`."""

    first: str
    blueprints: dict[str, Blueprint]

    @property
    def blueprint(self) -> Blueprint:
        return self.blueprints[self.first]


def seconds(duration: str | float) -> float:
    return parse_duration(str(duration))


def in_order(steps: Mapping[str, Step]) -> list[str]:
    """The steps' names, each after its needs and otherwise as written.

    Those in or behind a cycle are left out.
    """
    names = list(steps)
    numbers = {name: number for number, name in enumerate(names)}
    sorter = graphlib.TopologicalSorter(
        {
            numbers[name]: [numbers[need] for need in step.needs if need in steps]
            for name, step in steps.items()
        }
    )
    with contextlib.suppress(graphlib.CycleError):
        sorter.prepare()
    ordered: list[str] = []
    ready = sorted(sorter.get_ready())
    while ready:
        ordered.append(names[number := heapq.heappop(ready)])
        sorter.done(number)
        for each in sorter.get_ready():
            heapq.heappush(ready, each)
    return ordered
