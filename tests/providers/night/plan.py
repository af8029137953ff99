"""What a seed decides: each task's CLI and fate, and what befalls the session."""

import itertools
import random
from dataclasses import dataclass
from enum import StrEnum, auto

SLOTS = 4
_QUICK = ("claude", "codex")


class Fate(StrEnum):
    PLAIN = auto()
    LIMIT = auto()  # its plan runs out
    ERRORS = auto()  # the model fails a few times
    JOB = auto()  # it leaves a job in the background
    BREAKS = auto()  # it breaks the check, and mends that when told
    CONFLICTS = auto()  # with the next task, which lands first
    CLASHES = auto()  # the same, but only the check can tell
    QUESTION = auto()
    PERMISSION = auto()
    REFUSED = auto()  # the model refuses it all night
    STAYS_BROKEN = auto()
    KILLED = auto()


# The fates that need a person: a pattern for the cause in the Inbox item, and the choice to make.
CAUSES = {
    Fate.QUESTION: ("Which rate for {name}", "High"),
    Fate.PERMISSION: ("rule_{name}", "allow"),
    Fate.REFUSED: ("(?s)turn failed.*mock error 400", "retry"),
    Fate.STAYS_BROKEN: ("(?s)the check .* fails.*FAIL: .*test_{name}", "hand back"),
    Fate.KILLED: ("killed by signal 9|exited with status", "resume"),
}
_OF_A_HUNDRED = {
    Fate.LIMIT: 5,
    Fate.ERRORS: 8,
    Fate.JOB: 6,
    Fate.BREAKS: 6,
    Fate.CONFLICTS: 5,
    Fate.CLASHES: 3,
    Fate.QUESTION: 4,
    Fate.PERMISSION: 2,
    Fate.REFUSED: 2,
    Fate.STAYS_BROKEN: 2,
    Fate.KILLED: 2,
}
_OF_TEN = (Fate.QUESTION, Fate.REFUSED, Fate.STAYS_BROKEN, Fate.KILLED, Fate.LIMIT, Fate.JOB, Fate.CONFLICTS)


@dataclass
class Task:
    name: str
    cli: str
    fate: Fate
    is_severe: bool  # its fault takes its worse form, if it has two
    partner: "Task | None" = None  # that it conflicts or clashes with

    @property
    def title(self):
        return f"Add the rule {self.name}"


def _fates(count, chance):
    """In a short night enough tasks wait for a person to take every slot, and others come after them."""
    if count < 20:
        return [*_OF_TEN, Fate.ERRORS, *[Fate.PLAIN] * (count - len(_OF_TEN) - 2)]
    fates = [fate for fate, share in _OF_A_HUNDRED.items() for _ in range(max(share * count // 100, 1))]
    pairs = fates.count(Fate.CONFLICTS) + fates.count(Fate.CLASHES)
    fates += [Fate.PLAIN] * (count - len(fates) - pairs)
    chance.shuffle(fates)
    return fates


def tasks_for(seed, count, clis):
    chance = random.Random(seed)
    # Each fate goes round the CLIs.
    turns = {fate: itertools.cycle(chance.sample(clis, len(clis))) for fate in Fate}
    # Those that are quick to start get most of the plain tasks.
    turns[Fate.PLAIN] = itertools.cycle([*chance.sample(clis, len(clis)), *_QUICK * 2])
    tasks = []

    def add(fate):
        tasks.append(
            Task(f"r{len(tasks):03}", next(turns[fate]), fate, count >= 20 and chance.random() < 0.5)
        )
        return tasks[-1]

    for fate in _fates(count, chance):
        task = add(fate)
        if fate in (Fate.CONFLICTS, Fate.CLASHES):
            task.partner = add(Fate.PLAIN)
    return tasks


def mishaps_for(seed, count):
    """Each is how many tasks have reached the model by then, a further delay in seconds, and its name."""
    chance = random.Random(f"mishaps {seed}")
    names = ["upgrade", *["kill"] * max(count // 20, 1), *["client"] * max(count // 10, 2)]
    return sorted((chance.randrange(1, count), chance.uniform(0, 3), name) for name in names)
