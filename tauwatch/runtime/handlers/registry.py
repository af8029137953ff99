"""Joins each command to its one handler."""

import importlib
import os
import pkgutil
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from tauwatch.protocol.commands.base import Command
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.runtime import Runtime

Handler = Callable[[Runtime, Caller, Any], Awaitable[object]]
H = TypeVar("H", bound=Handler)

HANDLERS: dict[type[Command], Handler] = {}


def handles(command: type[Command]) -> Callable[[H], H]:
    def register(handler: H) -> H:
        HANDLERS[command] = handler
        return handler

    return register


def load_handlers() -> None:
    """Import every module of this package, so that its handlers are registered."""
    for module in pkgutil.iter_modules([os.path.dirname(__file__)]):
        importlib.import_module(f"{__package__}.{module.name}")
