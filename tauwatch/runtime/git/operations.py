"""Joins each `git` command to the function that a worker runs for it."""

from collections.abc import Callable
from typing import Any, TypeVar

from tauwatch.protocol.commands.git import GitCommand
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.lock import turn
from tauwatch.runtime.git.program import Git

Operation = Callable[[Checkout, Any], object]
F = TypeVar("F", bound=Operation)
OPERATIONS: dict[type[GitCommand], Operation] = {}


def performs(command: type[GitCommand]) -> Callable[[F], F]:
    def register(operation: F) -> F:
        OPERATIONS[command] = operation
        return operation

    return register


def perform(git: Git, operation: Operation, command: GitCommand) -> object:
    return operation(Checkout(git), command)


def exchange(git: Git, operation: Operation, command: GitCommand) -> object:
    """Perform a fetch or a push, under a lock of their own.

    They write only remote branches, so local work need not wait for the network.
    """
    with turn(Checkout(git), "remote-turn") as locked:
        return perform(locked, operation, command)
