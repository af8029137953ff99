"""Checks that the files that the user wrote can be used."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.config.hosts import read_hosts
from tauwatch.config.provider_files import SHIPPED, file_for, provider_files, read_definition
from tauwatch.config.setting_checks import dangling
from tauwatch.config.settings import FILE, Settings, read_settings
from tauwatch.config.versions import AGENT_CLIS
from tauwatch.protocol.results.setup import Finding


def _problem(check: str, fault: Failure) -> Finding:
    return Finding(check, "problem", fault.message, fault.hint or "Mend the file.")


def _provider(file: Path, config: Path, environment: Mapping[str, str]) -> Iterator[Finding]:
    check = f"provider {file.stem}"
    if not file_for(file.stem, config):
        yield Finding(check, "warning", f"{file} is ignored: no file replaces {file.stem}", "Rename it.")
    elif file.stem in (*AGENT_CLIS, *SHIPPED):
        fix = "For the built-in, rename or remove it."
        yield Finding(check, "note", f"{file} is used instead of the built-in", fix)
    try:
        program = os.path.expanduser(read_definition(file).program)
    except Failure as failure:
        yield _problem(check, failure)
        return
    is_in_project = os.sep in program and not os.path.isabs(program)  # so it depends on the agent's directory
    if not (is_in_project or shutil.which(program, path=environment.get("PATH"))):
        fix = "Install it, or give its path. Its arguments go in args."
        yield Finding(check, "warning", f"{file}: program: {program[:200]!r} was not found", fix)


def findings(config: Path, environment: Mapping[str, str]) -> tuple[Settings, list[Finding]]:
    """The settings, or the defaults if they cannot be read, and what was found in the files."""
    path = config / FILE
    settings = Settings()
    try:
        settings = read_settings(path)
        faults = dangling(settings, config)
    except Failure as failure:
        faults = {"settings": failure}
    found = [_problem(check, fault) for check, fault in faults.items()]
    found = found or [Finding("settings", "ok", str(path) if path.exists() else "all are defaults")]
    for file in provider_files(config):
        found += _provider(file, config, environment)
    try:
        read_hosts(str(config))
    except Failure as failure:
        found.append(_problem("hosts", failure))
    return settings, found
