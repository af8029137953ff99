"""Checks that the files that the user wrote can be used."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.config.hosts import read_hosts
from tauwatch.config.provider_files import SHIPPED, file_for, provider_files, read_definition
from tauwatch.config.setting_checks import dangling
from tauwatch.config.settings import FILE, Settings, read_settings
from tauwatch.config.versions import AGENT_CLIS
from tauwatch.protocol.results.setup import Finding


def findings(config: Path) -> tuple[Settings, list[Finding]]:
    """The settings, or the defaults if they cannot be read, and what was found in the files."""
    path = config / FILE
    settings = Settings()
    try:
        settings = read_settings(path)
        faults = dangling(settings, config)
    except Failure as failure:
        faults = {"settings": failure}
    fine = [] if faults else [Finding("settings", "ok", str(path) if path.exists() else "all are defaults")]
    readers: dict[str, Callable[[], object]] = {
        f"provider {file.stem}": partial(read_definition, file) for file in provider_files(config)
    }
    readers["hosts"] = partial(read_hosts, str(config))
    for check, read in readers.items():
        try:
            read()
        except Failure as failure:
            faults[check] = failure
    fine += [
        Finding(
            f"provider {name}",
            "note",
            f"{file} is used instead of the built-in",
            "For the built-in, rename or remove it.",
        )
        for name in (*AGENT_CLIS, *SHIPPED)
        if (file := file_for(name, config))
    ]
    return settings, fine + [
        Finding(check, "problem", fault.message, fault.hint or "Mend the file.")
        for check, fault in faults.items()
    ]
