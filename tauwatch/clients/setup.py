"""The `config`, `doctor` and `completion` commands. They need no session, and may block."""

from collections.abc import Mapping

from tauwatch.clients.connection import Note
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.setup import Completion, ConfigCommand, Doctor


def run_command(
    command: Command,
    session_id: str,
    config: str,
    environment: Mapping[str, str],
    cwd: str,
    note: Note = None,
) -> object:
    if isinstance(command, ConfigCommand):
        from tauwatch.clients import config as editor

        return editor.run_command(command, config)
    if isinstance(command, Completion):
        from tauwatch.clients.completion import SCRIPTS

        return SCRIPTS[command.shell]
    from tauwatch.clients.doctor import examine

    assert isinstance(command, Doctor)
    return examine(command, session_id, config, environment, cwd, note)
