"""`tauwatch doctor`, which checks the set-up and says how to mend it.

Without --live it reads and asks; it changes nothing, and starts no session.
"""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from tauwatch.clients.connection import Note
from tauwatch.clients.doctor import configuration, machine, providers, terminal, tmux
from tauwatch.common.errors import Failure
from tauwatch.common.texts import counted
from tauwatch.config.provider_files import built_in_clis, shipped_clis
from tauwatch.protocol.commands.setup import Doctor
from tauwatch.protocol.results.setup import Finding


def examine(
    command: Doctor, session_id: str, config: str, environment: Mapping[str, str], cwd: str, note: Note
) -> list[Finding]:
    """Run the checks. If any finds a problem, the findings are in the failure that is raised."""
    settings, findings = configuration.findings(Path(config), environment)
    clis = built_in_clis(Path(config))
    if command.live:
        from tauwatch.clients.doctor import live

        live.check_wanted(command, clis, environment)
        # The other checks name paths and quote files, so they are left out of what is meant to be shared.
        findings = live.findings(clis, settings, cwd, environment, note)
    else:
        findings += providers.findings([*clis, *shipped_clis(Path(config))], session_id, environment)
        findings += terminal.findings(environment)
        findings += tmux.findings(settings.keys.prefix, environment)
        findings += machine.findings(config, environment)
    if problems := [each.check for each in findings if each.status == "problem"]:
        message = f"{counted(len(problems), 'problem')}: {', '.join(problems)}."
        raise Failure("failed", message, "Each has its fix above.", result=msgspec.to_builtins(findings))
    return findings
