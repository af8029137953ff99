"""Providers: the adapters that launch each kind of program, and tell the runtime what it is doing.

A `Provider` builds the command line, and its `Observer` turns hooks, reports and the screen into the events
of `evidence.py`. Both are in `base.py`. Each agent CLI is a package here, with a `provider.toml` and a
`PROVIDER`. The others are `shell/`, `command.py`, `scripted.py` for the demo, and `patterned.py` for those
that a file describes by patterns, to which `declared/` adds the file's events and what it gives a launch.

The agent CLIs' observers share one chain of classes, each of which adds one thing: `StatusObserver` the
activity, `ComposerObserver` the prompt box, `RecordedObserver` the transcript, `KeyedObserver` dialogs that
are answered with keys, and `HookedObserver` the hooks of Claude Code, Codex and Qwen Code.
"""

from importlib import import_module
from pathlib import Path

from tauwatch.common import demo
from tauwatch.common.errors import Failure
from tauwatch.config.definition import Definition
from tauwatch.config.provider_files import SHIPPED, file_for, provider_names, read_definition
from tauwatch.config.versions import AGENT_CLIS
from tauwatch.runtime.providers.base import Provider
from tauwatch.runtime.providers.command import AnyCommand
from tauwatch.runtime.providers.declared import Declared
from tauwatch.runtime.providers.patterned import Patterned
from tauwatch.runtime.providers.scripted import Scripted
from tauwatch.runtime.providers.shell import Shell

_CLIS: list[Provider] = [import_module(f"{__name__}.{name}").PROVIDER for name in AGENT_CLIS]
PROVIDERS = {each.name: each for each in (*_CLIS, Shell(), AnyCommand())}
if demo.folder():
    PROVIDERS[demo.PROVIDER] = Scripted()


def find_provider(name: str, config: Path, stored: Definition | None = None) -> Provider:
    """The provider with this name.

    A user's file goes first. `stored` serves if the file is gone, and may be an older copy of a shipped one.
    """
    path = file_for(name, config)
    if path is None and (stored is None or stored.reports):  # one of patterns alone was the user's
        path = SHIPPED.get(name)
    if definition := read_definition(path) if path else stored:
        return stored_provider(name, definition)
    if name in PROVIDERS:
        return PROVIDERS[name]
    names = provider_names(config)
    folder = config / "providers"
    hint = f"Use {', '.join(names)}, or describe it in {folder}."
    raise Failure("not_found", f"There is no provider {name[:80]!r}.", hint)


def stored_provider(name: str, definition: Definition | None) -> Provider:
    """The provider with which an agent was last launched, whatever has become of its file."""
    if definition is None:
        return PROVIDERS[name]
    return Declared(name, definition) if definition.has_marks else Patterned(name, definition)
