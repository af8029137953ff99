"""The command table. The CLI, the `:` line, key bindings and the socket all derive from it."""

from tauwatch.protocol.commands import agents, inbox, messages, panes, requests, screens, sessions, teams
from tauwatch.protocol.commands.base import Command

TABLE: dict[str, type[Command]] = {
    command.words(): command
    for module in (sessions, agents, messages, requests, teams, inbox, screens, panes)
    for command in vars(module).values()
    if isinstance(command, type) and issubclass(command, Command) and command.__struct_config__.tag
    if command not in (Command, screens.ScreenCommand)
}
