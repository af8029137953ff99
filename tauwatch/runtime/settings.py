"""The user's config.toml, followed while the session runs."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import watchfiles
from msgspec import Meta, Struct

from tauwatch.protocol import hosts
from tauwatch.protocol.durations import parse_duration
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import ItemKind
from tauwatch.runtime.bus import Bus


class _Durations(Struct, frozen=True, forbid_unknown_fields=True):
    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            try:
                if parse_duration(str(getattr(self, name))) <= 0:
                    raise ValueError(f"{name} must be above zero")
            except Failure as failure:
                raise ValueError(f"{name}: {failure}") from None


class GitSettings(_Durations, frozen=True):
    timeout: str | float = "10m"
    setup_timeout: str | float = "30m"


class DeliverySettings(_Durations, frozen=True):
    receipt_timeout: str | float = "10s"
    held_alert: str | float = "2m"

    @property
    def held_seconds(self) -> float:
        return parse_duration(str(self.held_alert))

    @property
    def receipt_seconds(self) -> float:
        return parse_duration(str(self.receipt_timeout))


class AgentSettings(Struct, frozen=True, forbid_unknown_fields=True):
    max_spawned: Annotated[int, Meta(ge=0)] = 8
    messages_per_hour: Annotated[int, Meta(ge=0)] = 60
    notices_in_a_row: Annotated[int, Meta(ge=1)] = 25


class InboxSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """What needs the user cannot be turned off."""

    action_needed: Literal["alert", "quiet"] = "alert"
    approval: Literal["alert", "quiet"] = "alert"
    problem: Literal["alert", "quiet"] = "alert"
    completion: Literal["alert", "quiet", "off"] = "quiet"
    update: Literal["alert", "quiet", "off"] = "quiet"

    def of(self, kind: ItemKind) -> str:
        return str(getattr(self, kind))


class AlertSettings(Struct, frozen=True, forbid_unknown_fields=True):
    bell: bool = True
    title: bool = True
    notification: Literal["osc9", "osc777", "off"] = "osc9"
    command: str = ""


class KeySettings(Struct, frozen=True, forbid_unknown_fields=True):
    prefix: str = "ctrl+\\"

    def __post_init__(self) -> None:
        # h, i, j and m would take Backspace, Tab and Enter with them.
        if not re.fullmatch(r"ctrl\+[a-gkln-z\\\]]", self.prefix):
            raise ValueError(r"prefix must be ctrl+ and \, ] or a letter other than h, i, j and m")


class TerminalSettings(Struct, frozen=True, forbid_unknown_fields=True):
    scrollback: Annotated[int, Meta(ge=0, le=1_000_000)] = 10_000


class LookSettings(Struct, frozen=True, forbid_unknown_fields=True):
    symbols: Literal["emoji", "plain"] = "emoji"


Dollars = Annotated[float, Meta(ge=0, le=10**9)]
Rate = Annotated[float, Meta(ge=0, le=1000)]  # dollars for a million tokens


class Rates(Struct, frozen=True, forbid_unknown_fields=True):
    input: Rate
    output: Rate
    cached_input: Rate | None = None
    cache_write: Rate | None = None


class BudgetSettings(Struct, frozen=True, forbid_unknown_fields=True):
    session: Dollars | None = None
    agent: Dollars | None = None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    delivery: DeliverySettings = DeliverySettings()
    agents: AgentSettings = AgentSettings()
    inbox: InboxSettings = InboxSettings()
    alerts: AlertSettings = AlertSettings()
    keys: KeySettings = KeySettings()
    terminal: TerminalSettings = TerminalSettings()
    look: LookSettings = LookSettings()
    budget: BudgetSettings = BudgetSettings()
    git: GitSettings = GitSettings()
    prices: dict[str, Rates] = {}


class SettingsRead(Struct, frozen=True):
    """With a fault, the settings from before stay in force."""

    fault: str | None


class SettingsFile:
    def __init__(self, directory: Path, bus: Bus) -> None:
        self.directory = directory
        self._path, self._bus = directory / "config.toml", bus
        self.current = Settings()

    def read(self) -> None:
        fault = None
        try:
            self.current = msgspec.toml.decode(self._path.read_text("utf-8-sig"), type=Settings)
        except FileNotFoundError:
            self.current = Settings()
        except UnicodeDecodeError:
            fault = f"{self._path} is not UTF-8 text. Save it as UTF-8."
        except (OSError, msgspec.DecodeError) as error:
            fault = f"{self._path}: {error}"
        self._bus.publish(SettingsRead(fault))

    async def follow(self) -> None:
        # The directory, because editors save by replacing the file.
        self._path.parent.mkdir(parents=True, exist_ok=True)
        async for _ in watchfiles.awatch(
            self._path.parent,
            recursive=False,
            watch_filter=lambda _, changed: Path(changed).name in (self._path.name, hosts.FILE),
            step=200,
        ):
            self.read()
