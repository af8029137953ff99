"""What the commands that open screens and move between agents do."""

from tauwatch.protocol.commands import screens as commands
from tauwatch.protocol.commands.agents import AgentDelete, AgentResume
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.commands.sessions import SessionKill
from tauwatch.protocol.results import InputState, Lifecycle
from tauwatch.screens.command_line import CommandLine
from tauwatch.screens.compose import Composer
from tauwatch.screens.confirm import Confirm
from tauwatch.screens.help import help_text
from tauwatch.screens.inbox import InboxScreen
from tauwatch.screens.new_agent import NewAgent
from tauwatch.screens.picker import Picker
from tauwatch.screens.reader import Reader
from tauwatch.screens.stage import ROUTES, Stage, route


def _step(stage: Stage, steps: int) -> None:
    ring = [agent.view.id for agent in stage.client.agents]
    if stage.client.selected_id in ring:
        stage.view(ring[(ring.index(stage.client.selected_id) + steps) % len(ring)])


@route(commands.UrgentAgent)
def _urgent(stage: Stage, _: Command) -> None:
    waiting = [entry.agent_id for entry in stage.client.port.inbox() if entry.agent_id]
    if waiting:
        stage.view(waiting[0])
    else:
        stage.announce("No agent needs you.")


@route(commands.Compose)
def _compose(stage: Stage, _: Command) -> None:
    if agent := stage.client.selected:
        stage.open(Composer(stage.client, agent))
    else:
        stage.announce("There is no agent to write to. Press n to start one.")


@route(commands.QuitSession)
def _quit_session(stage: Stage, _: Command) -> None:
    client, running = stage.client, (InputState.BUSY, InputState.ACTION_REQUIRED)
    kill = SessionKill(client.port.session.session_id)
    if names := [f"@{agent.view.name}" for agent in client.agents if agent.view.input.state in running]:
        loss = f"This cuts short the work of {', '.join(names[:20])}. Conversations and queued messages stay."
        stage.open(Confirm(client, "Stop the session?", loss, lambda: stage.run(kill)))
    else:
        stage.run(kill)


def resume_viewed(stage: Stage) -> None:
    if agent := stage.client.selected:
        stage.run(AgentResume(agent.view.id))


def delete_viewed(stage: Stage) -> None:
    if (agent := stage.client.selected) and agent.view.lifecycle is not Lifecycle.LIVE:
        loss = f"It cannot be resumed, and its {agent.queued} queued message(s) are cancelled. Files stay."
        delete = AgentDelete(agent.view.id)
        stage.open(Confirm(stage.client, f"Delete @{agent.view.name}?", loss, lambda: stage.run(delete)))


ROUTES |= {
    commands.New: lambda stage, _: stage.open(NewAgent(stage.client)),
    commands.AgentNew: lambda stage, _: stage.open(NewAgent(stage.client)),
    commands.PickAgent: lambda stage, _: stage.open(Picker(stage.client)),
    commands.NextAgent: lambda stage, _: _step(stage, 1),
    commands.PreviousAgent: lambda stage, _: _step(stage, -1),
    commands.LastAgent: lambda stage, _: stage.view(stage.client.previous_id),
    commands.ShowInbox: lambda stage, _: stage.open(InboxScreen(stage.client)),
    commands.ToggleSidebar: lambda stage, _: stage.main.toggle_sidebar(),
    commands.CommandLine: lambda stage, _: stage.open(CommandLine(stage.client, stage.run)),
    commands.Help: lambda stage, _: stage.open(Reader(stage.client, "Help", help_text(stage.client))),
    commands.Detach: lambda stage, _: stage.app.exit(),
}
