"""The schema of config.toml, with the help and default of each setting, and the function that reads it."""

import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import asdict

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import Failure
from tauwatch.config import keymap
from tauwatch.config.toml_files import parse_toml, read_text
from tauwatch.protocol.results.inbox import ItemKind

FILE = "config.toml"


def _doc(description: str) -> Meta:
    return Meta(description=description)


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class _Durations(_Section, frozen=True):
    """A section in which every setting but a switch is a length of time."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            try:
                if not isinstance(value, bool) and parse_duration(str(value)) <= 0:
                    raise ValueError(f"{name}: it must be above zero")
            except Failure as failure:
                raise ValueError(f"{name}: {str(failure).rstrip('.')}") from None


class GitSettings(_Durations, frozen=True):
    timeout: Annotated[str | float, _doc("For one run of git, with its hooks.")] = "10m"
    setup_timeout: Annotated[str | float, _doc("For a worktree's set-up or teardown command.")] = "30m"
    check_timeout: Annotated[str | float, _doc("For the check before a landing.")] = "30m"


class DeliverySettings(_Durations, frozen=True):
    receipt_timeout: Annotated[
        str | float, _doc("A typed message fails if no turn is reported within this.")
    ] = "10s"
    held_alert: Annotated[str | float, _doc("A message that waits this long for you raises an item.")] = "2m"
    hold_after_failure: Annotated[
        bool, _doc("Wait out usage limits, continue cut turns, and hold the queue behind a failed one.")
    ] = True

    @property
    def held_seconds(self) -> float:
        return parse_duration(str(self.held_alert))

    @property
    def receipt_seconds(self) -> float:
        return parse_duration(str(self.receipt_timeout))


class AgentSettings(_Section, frozen=True):
    default_provider: Annotated[str, _doc("For a new agent, if neither you nor its class names one.")] = ""
    restore: Annotated[
        Literal["resume", "fresh"], _doc("The conversation of an agent that a stop or a reboot paused.")
    ] = "resume"
    max_working: Annotated[
        Annotated[int, Meta(ge=1)] | None, _doc("Agents at work, past which new tasks wait their turn.")
    ] = None
    sleep_after: Annotated[str | float, _doc("An agent CLI that is idle this long sleeps; 0 is never.")] = 0
    max_spawned: Annotated[int, Meta(ge=0), _doc("Agents that agents have spawned, in the session.")] = 8
    messages_per_hour: Annotated[int, Meta(ge=0), _doc("From one agent to another.")] = 60
    notices_in_a_row: Annotated[int, Meta(ge=1), _doc("Rounds of watch notices since a person prompted.")] = (
        25
    )

    def __post_init__(self) -> None:
        try:
            parse_duration(str(self.sleep_after))
        except Failure as failure:
            raise ValueError(f"sleep_after: {str(failure).rstrip('.')}") from None


class ProviderSettings(_Section, frozen=True):
    args: Annotated[
        tuple[str, ...], _doc("Put before each agent's own arguments, from its next launch.")
    ] = ()


_ALERT = _doc("Whether an Inbox item of this kind raises an alert.")


class InboxSettings(_Section, frozen=True):
    """Which kinds of Inbox item raise an alert. Those that need the user cannot be turned off."""

    action_needed: Annotated[Literal["alert", "quiet"], _ALERT] = "alert"
    approval: Annotated[Literal["alert", "quiet"], _ALERT] = "alert"
    problem: Annotated[Literal["alert", "quiet"], _ALERT] = "alert"
    completion: Annotated[Literal["alert", "quiet", "off"], _ALERT] = "quiet"
    update: Annotated[Literal["alert", "quiet", "off"], _ALERT] = "quiet"

    def of(self, kind: ItemKind) -> str:
        return str(getattr(self, kind))


class AlertSettings(_Section, frozen=True):
    bell: Annotated[bool, _doc("Ring the terminal's bell.")] = True
    title: Annotated[bool, _doc("Show a count in the terminal's title.")] = True
    notification: Annotated[Literal["osc9", "osc777", "off"], _doc("How to ask for a desktop notice.")] = (
        "osc9"
    )
    command: Annotated[str, _doc("Run by sh for each alert, with the item on standard input.")] = ""


class KeySettings(_Section, frozen=True):
    prefix: Annotated[str, _doc("The one key that does not go to the agent.")] = "ctrl+\\"
    bindings: dict[str, Annotated[str | tuple[str, ...], _doc("Its keys after the prefix, or none.")]] = {}

    def __post_init__(self) -> None:
        # h, i, j and m would take Backspace, Tab and Enter with them.
        if not re.fullmatch(r"ctrl\+[a-gkln-z\\\]]", self.prefix):
            raise ValueError(r"prefix must be ctrl+ and \, ] or a letter other than h, i, j and m")
        keymap.check(self.bindings, self.prefix)


class TerminalSettings(_Section, frozen=True):
    shell: Annotated[str, _doc("The program for new shells; if empty, your $SHELL.")] = ""
    scrollback: Annotated[int, Meta(ge=0, le=1_000_000), _doc("Rows, for agents launched afterwards.")] = (
        10_000
    )
    mouse: Annotated[
        Literal["auto", "on", "off"], _doc("Whether tauwatch takes the mouse; auto is off inside GNU screen.")
    ] = "auto"


class LookSettings(_Section, frozen=True):
    theme: Annotated[
        Literal["terminal", "dark", "light", "mono"],
        _doc("Your terminal's colours, fixed ones for a dark or a light background, or none."),
    ] = "terminal"
    symbols: Annotated[Literal["emoji", "plain"], _doc("Plain symbols take one cell each.")] = "emoji"


Dollars = Annotated[float, Meta(ge=0, le=10**9)]
Rate = Annotated[float, Meta(ge=0, le=1000)]
_RATE = _doc("Dollars for a million tokens.")


class Rates(_Section, frozen=True):
    """The user's own prices for one model."""

    input: Annotated[Rate | None, _RATE] = None
    output: Annotated[Rate | None, _RATE] = None
    cached_input: Annotated[Rate | None, _RATE] = None
    cache_write: Annotated[Rate | None, _RATE] = None


class BudgetSettings(_Section, frozen=True):
    session: Annotated[Dollars | None, _doc("Dollars, past which automatic messages wait.")] = None
    agent: Annotated[Dollars | None, _doc("The same for each agent that has no budget of its own.")] = None


class Settings(_Section, frozen=True):
    """All of config.toml. Each field is one of its tables."""

    look: LookSettings = LookSettings()
    terminal: TerminalSettings = TerminalSettings()
    agents: AgentSettings = AgentSettings()
    providers: dict[str, ProviderSettings] = {}
    alerts: AlertSettings = AlertSettings()
    inbox: InboxSettings = InboxSettings()
    budget: BudgetSettings = BudgetSettings()
    delivery: DeliverySettings = DeliverySettings()
    git: GitSettings = GitSettings()
    keys: KeySettings = field(default_factory=KeySettings)
    prices: dict[str, Rates] = {}


def text_of(path: Path) -> str:
    """The text of a settings file; empty if there is no such file."""
    try:
        return read_text(path) if path.exists() else ""
    except OSError as error:
        raise Failure("bad_input", f"Cannot read {path}: {error.strerror}.", "Mend that.") from None


def read_settings(path: Path) -> Settings:
    return parse_toml(text_of(path), Settings, path)
