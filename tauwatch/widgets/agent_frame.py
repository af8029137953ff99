"""Draws the lines above and below an agent's terminal."""

from rich.text import Text

from tauwatch.common.texts import one_line
from tauwatch.formatting import amounts
from tauwatch.protocol.results.agents import Lifecycle
from tauwatch.runtime.port import AgentSummary
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import key_hints, spread

_ROOM_FOR_STATE = 44
_ROOM_FOR_TASK = 24


def header(client: Client, agent: AgentSummary, width: int, *, among_others: bool) -> Text:
    """The title line: the agent's name, task and place on the left, and its state on the right."""
    view = agent.view
    state = agent.setback or (view.stage or agent.state).words
    right = Text.assemble(" ", labels.symbols(agent, client.port.settings), (f" {state} ", "dim"))
    if width < _ROOM_FOR_STATE:
        right = Text.assemble(" ", labels.symbols(agent, client.port.settings), " ")
    task = one_line(agent.task, max(width // 2, _ROOM_FOR_TASK))
    room = min(width * 3 // 5, width - len(view.name) - min(len(task), _ROOM_FOR_TASK) - 5) - right.cell_len
    gauges = amounts.gauges(view) if width >= _ROOM_FOR_STATE else []
    while gauges and len(" · ".join(gauges)) > room:
        gauges.pop()
    if gauges:
        right = Text.assemble((f" {' · '.join(gauges)}", "dim"), right)
    place = one_line(view.cwd, 4096) if view.host else client.short_path(view.cwd)
    if len(place) > width // 3:
        place = "…/" + place.rpartition("/")[2]
    facts = " · ".join(
        one_line(fact)
        for fact in (view.provider, view.active_model or view.model, place, agent.branch)
        if fact
    )
    name = Text.assemble((f" @{view.name} ", "bold cyan"), " ")
    if among_others:
        name = Text.assemble(
            (f" @{view.name} ", "reverse bold cyan" if view.id == client.selected_id else "bold"), " "
        )
    if client.is_zoomed:
        name.append("[zoomed] ", "bold")
    if view.id in client.broadcast:
        name = Text.assemble((" BROADCAST ", labels.BROADCAST), name)
    left = name + labels.joined([Text(task), Text(facts, "dim")])
    if among_others:
        left.append(" " + "─" * (width - left.cell_len - right.cell_len - 1), "dim")
    return spread(left, right, width)


def footer(agent: AgentSummary, is_misfit: bool, width: int) -> Text:
    """The rule below the terminal, with notes set into it.

    It is always there, since a line that came and went would resize the terminal.
    """
    view = agent.view
    notes = []
    if agent.is_cut_off:
        notes.append(Text.assemble((f"{view.host} is down, so keys are dropped; reconnecting", "red")))
    elif view.stage:
        notes.append(Text.assemble((agent.stage, "cyan")))
    elif view.task and view.task.waiting:
        notes.append(key_hints(("r", "start now"), ("D", "delete")))
    elif view.lifecycle is Lifecycle.ASLEEP:
        notes.append(Text.assemble(("asleep  ", "bold"), ("a key or a message wakes it", "dim")))
    elif view.lifecycle is not Lifecycle.LIVE:
        status = f" ({view.exit_code})" if view.exit_code else ""
        keys = key_hints(("r", "resume"), *([] if view.host else [("R", "resume all")]), ("D", "delete"))
        notes.append(Text.assemble((f"{view.lifecycle}{status}  ", "bold"), keys))
    if agent.queued:
        why = f", waiting: {agent.hold.explanation}" if agent.hold else ""
        notes.append(Text.assemble((f"✉ {agent.queued} queued{why}", "magenta")))
    if agent.error and view.lifecycle is Lifecycle.LIVE:
        notes.append(Text.assemble((f"× {agent.error}", "red")))
    if is_misfit and view.lifecycle is Lifecycle.LIVE:
        notes.append(Text.assemble(("sized for another window; type to fit", "dim")))
    text = Text.assemble(("─", "dim"))
    for note in notes:
        text += Text.assemble(" ", note, " ", ("─", "dim"))
    return text.append("─" * (width - text.cell_len), "dim")
