"""Commands that set tauwatch up."""

from typing import Annotated, Any, ClassVar, Literal

from tauwatch.protocol.commands.base import Command, Place, Value, flag, positional
from tauwatch.protocol.results.setup import Finding, SettingView

GROUPS = {"config": "Show and change settings."}

_Key = Annotated[str, positional("KEY", "such as look.theme", Value.SETTING)]


class ConfigCommand(Command, frozen=True):
    returns: ClassVar[Any] = SettingView
    place = Place.CLIENT
    stores = False


class ConfigShow(ConfigCommand, frozen=True, tag="config show"):
    """List the settings and their values."""

    example = "--changed"
    returns = list[SettingView]
    only_looks = True

    changed: Annotated[bool, flag("only those that you have changed")] = False


class ConfigGet(ConfigCommand, frozen=True, tag="config get"):
    """Print one setting's value."""

    example = "keys.prefix"
    returns = Any
    only_looks = True

    key: _Key


class ConfigSet(ConfigCommand, frozen=True, tag="config set"):
    """Change a setting. Running sessions follow at once."""

    example = "keys.bindings.inbox I"

    key: _Key
    value: Annotated[str, positional("VALUE", "after -- if it starts with a dash")]


class ConfigUnset(ConfigCommand, frozen=True, tag="config unset"):
    """Go back to a setting's default."""

    example = "look.theme"

    key: _Key


class ConfigPath(ConfigCommand, frozen=True, tag="config path"):
    """Print where config.toml is, or would be."""

    returns = str
    only_looks = True


class Doctor(Command, frozen=True, tag="doctor"):
    """Check the agent CLIs, the terminal, tmux and this machine, and say how to mend what is wrong."""

    returns = list[Finding]
    place = Place.CLIENT
    only_looks = True

    live: Annotated[bool, flag("instead, start each agent CLI and send it one short prompt")] = False
    yes: Annotated[bool, flag("with --live, do not ask for confirmation")] = False

    @property
    def asks_first(self) -> bool:  # type: ignore[override]
        return self.live


class Completion(Command, frozen=True, tag="completion"):
    """Print the script that makes a shell complete commands and agents' names."""

    example = "fish > ~/.config/fish/completions/tauwatch.fish"
    returns = str
    place = Place.CLIENT
    only_looks = True
    for_agents = True

    shell: Annotated[Literal["bash", "zsh", "fish"], positional("SHELL", "which")]
