"""Copilot CLI's two modes, of execution and of permissions, which tauwatch stores under one name."""

from typing import NamedTuple, Self

_PERMISSION_ARGUMENTS = {"allow-all": ("--allow-all",), "assisted": ("--assisted-approval",)}


class Mode(NamedTuple):
    """What a person has switched to. A part that they have left alone is empty."""

    execution: str = ""  # interactive, plan or autopilot
    permissions: str = ""  # manual, assisted or allow-all

    @classmethod
    def named(cls, name: str | None) -> Self:
        execution, _, permissions = (name or "").partition("/")
        return cls(execution, permissions)

    @property
    def name(self) -> str:
        return f"{self.execution}/{self.permissions}"

    @property
    def permission_arguments(self) -> tuple[str, ...]:
        return _PERMISSION_ARGUMENTS.get(self.permissions, ())
