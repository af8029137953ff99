"""Finds settings that are well formed, but name a provider or a program that does not exist."""

import os
import shutil
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.common.texts import did_you_mean
from tauwatch.config.provider_files import provider_names
from tauwatch.config.settings import Settings


def dangling(settings: Settings, config: Path) -> dict[str, Failure]:
    """A failure for each such setting, by its dotted key."""
    known = provider_names(config)
    named = {f"providers.{name}.args": name for name, each in settings.providers.items() if each.args}
    named["agents.default_provider"] = settings.agents.default_provider
    faults = {
        key: Failure(
            "bad_input",
            f"{key} names {name[:80]!r}, which is no provider.",
            did_you_mean(name, known) or f"Use one of {', '.join(known)}.",
        )
        for key, name in named.items()
        if name and name not in known
    }
    if (shell := settings.terminal.shell) and not shutil.which(os.path.expanduser(shell)):
        message = f"terminal.shell names {shell[:80]!r}, which is no program."
        faults["terminal.shell"] = Failure("bad_input", message, "Give a name or a path, with no arguments.")
    return faults
