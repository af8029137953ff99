"""`tauwatch doctor`. It reads and asks; it changes nothing, and starts no session."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from tauwatch.clients.doctor import configuration, machine, providers, terminal, tmux
from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import Finding
from tauwatch.protocol.texts import counted


def examine(session_id: str, config: str, environment: Mapping[str, str]) -> list[Finding]:
    settings, findings = configuration.findings(Path(config))
    findings += providers.findings(session_id, environment)
    findings += terminal.findings(environment)
    findings += tmux.findings(settings.keys.prefix, environment)
    findings += machine.findings(config, environment)
    if problems := [each.check for each in findings if each.status == "problem"]:
        message = f"{counted(len(problems), 'problem')}: {', '.join(problems)}."
        raise Failure("failed", message, "Each has its fix above.", result=msgspec.to_builtins(findings))
    return findings
