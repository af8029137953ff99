"""Adapters that turn each kind of program's hooks, reports and screen into the same evidence."""

from tauwatch.protocol.errors import Failure
from tauwatch.runtime.providers.base import Provider
from tauwatch.runtime.providers.claude import Claude
from tauwatch.runtime.providers.codex import Codex
from tauwatch.runtime.providers.command import AnyCommand
from tauwatch.runtime.providers.shell import Shell

PROVIDERS: dict[str, Provider] = {each.name: each for each in (Claude(), Codex(), Shell(), AnyCommand())}


def find_provider(name: str) -> Provider:
    if name not in PROVIDERS:
        raise Failure("not_found", f"There is no provider {name[:80]!r}.", f"Use {', '.join(PROVIDERS)}.")
    return PROVIDERS[name]
