"""What `doctor` and the `config` commands return."""

from typing import Any, Literal

from msgspec import Struct


class SettingView(Struct, frozen=True):
    key: str
    value: Any
    default: Any
    choices: tuple[str, ...]
    help: str


class Finding(Struct, frozen=True):
    """The outcome of one check of `doctor`."""

    check: str
    status: Literal["ok", "note", "warning", "problem"]
    detail: str
    fix: str | None = None
