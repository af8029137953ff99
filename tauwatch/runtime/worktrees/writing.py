"""Changes a repository under its lock, after finishing or undoing a change that was cut short."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from tauwatch.common.errors import Failure
from tauwatch.common.texts import printable
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.lock import turn
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.worktrees import advancing, intents, landing, making, removal

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


def _settle(source: Checkout) -> None:
    try:
        match intent := intents.read(source.common):
            case None:
                return
            case intents.Make():
                making.undo(source, intent)
            case intents.Combine():
                landing.remove_scratch(source)
            case intents.Advance():
                advancing.settle(source, intent)
            case intents.Remove():
                removal.finish(source, intent)
    except (Failure, OSError, ValueError) as error:
        message = f"A change to {printable(source.root)} was cut short, and cannot be tidied up: {error}"
        hint = f"Mend that, or tidy up by hand and remove {printable(str(intents.file_in(source.common)))}."
        raise Failure("conflict", message, hint) from None
    intents.clear(source.common)


def write(git: Git, change: Callable[[Git, *Ts], T], *arguments: *Ts) -> T:
    """Run `change` under the lock of the repository that holds `git.directory`."""
    checkout = Checkout(git, may_be_bare=True)
    with turn(checkout) as locked:
        if intents.file_in(checkout.common).exists():
            # In Git's own folder, since the checkout may be the one that is being removed.
            _settle(Checkout(locked.within(str(checkout.common)), may_be_bare=True))
        return change(locked.within(git.directory), *arguments)


def settle(git: Git) -> None:
    if intents.file_in(Checkout(git, may_be_bare=True).common).exists():
        write(git, lambda _: None)
