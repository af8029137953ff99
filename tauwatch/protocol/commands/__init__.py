"""The command table. The CLI, the `:` line, key bindings and the socket all derive from it."""

from tauwatch.protocol.commands import (
    agents,
    files,
    git,
    graph,
    inbox,
    machines,
    messages,
    panes,
    reports,
    requests,
    screens,
    sessions,
    teams,
    watchlists,
    worktrees,
)
from tauwatch.protocol.commands.base import Command

TABLE: dict[str, type[Command]] = {
    command.words(): command
    for module in (
        sessions,
        agents,
        messages,
        requests,
        graph,
        teams,
        watchlists,
        inbox,
        worktrees,
        git,
        files,
        reports,
        machines,
        screens,
        panes,
    )
    for command in vars(module).values()
    if isinstance(command, type) and issubclass(command, Command)
    if command.words() != command.__qualname__  # a base class has no words of its own
}
