"""Routes for the commands on panes and scrollback: split, zoom, broadcast, copy mode and the like."""

import asyncio
import itertools

from tauwatch.common.errors import Failure
from tauwatch.navigation.navigator import Navigator, route
from tauwatch.protocol.commands import panes as commands
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.base import Command
from tauwatch.protocol.results.agents import AgentView, InputState
from tauwatch.runtime.port import AgentSummary
from tauwatch.widgets import layout
from tauwatch.widgets.terminal.keyboard import Paste
from tauwatch.widgets.terminal.view import TerminalView


def _viewed(navigator: Navigator) -> tuple[AgentSummary, layout.Layout]:
    agent = navigator.client.selected
    arrangement = navigator.client.layout
    if agent is None or arrangement is None:
        raise Failure("not_found", "There is no agent yet.", "Press n to start one.")
    return agent, arrangement


def _terminal(navigator: Navigator) -> TerminalView:
    navigator.show_terminals()
    if view := navigator.main.tiles.current:
        return view
    raise Failure("not_found", "There is no terminal here.")


@route(commands.EnterCopyMode)
def copy_mode(navigator: Navigator, _: Command) -> None:
    view = _terminal(navigator)
    view.enter_copy_mode()
    view.redraw()


@route(commands.PageBack)
def page_back(navigator: Navigator, _: Command) -> None:
    _terminal(navigator).copy_key("pageup")


@route(commands.Find)
def find(navigator: Navigator, _: Command) -> None:
    view = _terminal(navigator)
    view.enter_copy_mode().start_search(backwards=True)
    view.redraw()


@route(commands.PasteCopied)
def paste(navigator: Navigator, _: Command) -> None:
    if not navigator.client.copied:
        raise Failure("not_found", "Nothing has been copied yet.")
    _terminal(navigator).go_live()
    pasting = Paste(navigator.keyboard)
    pasting.add(navigator.client.copied.replace("\n", "\r").encode())
    pasting.end()


@route(commands.SplitRight)
@route(commands.SplitDown)
def split(navigator: Navigator, command: commands.SplitRight | commands.SplitDown) -> None:
    client = navigator.client
    side_by_side = isinstance(command, commands.SplitRight)
    agent, arrangement = _viewed(navigator)
    trial = layout.replaced(arrangement, agent.view.id, layout.Split(agent.view.id, "", side_by_side))
    if not layout.fits(trial, navigator.main.tiles.size.region):
        raise Failure("conflict", "There is no room for another pane.")

    def show(other_id: str) -> None:
        client.reload()
        if client.layout and client.selected_id and other_id not in client.shown:
            halves = layout.Split(client.selected_id, other_id, side_by_side)
            client.layout = layout.replaced(client.layout, client.selected_id, halves)
            client.is_zoomed = False
        navigator.view(other_id)

    async def open_shell() -> None:
        try:
            show(await _shell_beside(navigator, agent.view))
        except Failure as failure:
            navigator.announce(str(failure))

    if command.agent is None:
        client.opening = asyncio.create_task(open_shell())
    else:
        show(client.port.agents.find(command.agent))


async def _shell_beside(navigator: Navigator, agent: AgentView) -> str:
    """A shell in the agent's directory: the idle one from a pane that was closed, or a new one."""
    client = navigator.client
    if agent.host:
        raise Failure("bad_usage", f"A shell cannot be opened on {agent.host} from here.", "Name an agent.")
    named = {each.view.name: each.view for each in client.agents}
    stem = f"{agent.name[:56]}-sh"
    for name in itertools.chain([stem], (f"{stem}{number}" for number in itertools.count(2))):
        if name not in named:
            break
        shell = named[name]
        is_idle = (shell.provider, shell.cwd, shell.input.state) == ("shell", agent.cwd, InputState.READY)
        if is_idle and shell.id not in client.shown:
            return shell.id
    started = await client.port.execute(AgentSpawn(name, "shell", cwd=agent.cwd, transient=True))
    assert isinstance(started, AgentView)
    return started.id


@route(commands.ClosePane)
def close_pane(navigator: Navigator, _: Command) -> None:
    client = navigator.client
    if len(client.shown) < 2:
        raise Failure("conflict", "This is the only pane.")
    client.keep(set(client.shown) - {_viewed(navigator)[0].view.id})
    navigator.show_terminals()


@route(commands.Zoom)
def zoom(navigator: Navigator, _: Command) -> None:
    _viewed(navigator)
    navigator.client.is_zoomed = not navigator.client.is_zoomed
    navigator.show_terminals()


@route(commands.FocusPane)
def focus_pane(navigator: Navigator, command: commands.FocusPane) -> None:
    agent, arrangement = _viewed(navigator)
    places = navigator.main.tiles.places
    if len(places) == 1:  # zoomed, or too small for the splits
        places = layout.arrange(arrangement, layout.AMPLE)[0]
    navigator.view(layout.neighbour(places, agent.view.id, command.way))


@route(commands.ResizePane)
def resize_pane(navigator: Navigator, command: commands.ResizePane) -> None:
    agent, arrangement = _viewed(navigator)
    tiles = navigator.main.tiles
    if len(tiles.places) > 1:
        navigator.client.layout = layout.nudged(arrangement, tiles.size.region, agent.view.id, command.way)
    navigator.show_terminals()


@route(commands.Broadcast)
def broadcast(navigator: Navigator, _: Command) -> None:
    navigator.client.broadcast ^= {_viewed(navigator)[0].view.id}
    navigator.show_terminals()
    if len(navigator.client.broadcast) == 1:
        navigator.announce("Mark another pane; typing in one then goes to each.")


@route(commands.BroadcastAll)
def broadcast_all(navigator: Navigator, _: Command) -> None:
    client = navigator.client
    if not client.broadcast and len(client.shown) < 2:
        raise Failure("conflict", "Broadcast needs two panes.", "Add one with :split-right AGENT.")
    client.broadcast = set() if client.broadcast else set(client.shown)
    navigator.show_terminals()
