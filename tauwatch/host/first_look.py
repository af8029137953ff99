"""Paints the viewed terminal for a client that attaches, while its App is yet to be loaded and laid out."""

from tauwatch.host.greetings import AttachRequest, clamp_size
from tauwatch.host.latest_client import LatestClient
from tauwatch.runtime.port import Port
from tauwatch.runtime.terminal.emulator import Painter
from tauwatch.widgets import measures
from tauwatch.widgets.outer.colours import reduce_colours
from tauwatch.widgets.outer.traits import Traits


def _viewed(port: Port, latest: LatestClient) -> str | None:
    """The id of the agent that the App will show, if that is here and has the screen to itself."""
    if latest.client and latest.client.layout:
        viewed = latest.client.layout
    else:
        viewed = next((agent.view.id for agent in port.agents.listed()), "")
    return viewed if isinstance(viewed, str) and "@" not in viewed else None


def first_look(port: Port, latest: LatestClient, request: AttachRequest) -> bytes:
    """What to send. The App then paints over all of it. A client that reconnects has a layout of its own."""
    viewed = None if request.view else _viewed(port, latest)
    if not (viewed and (pane := port.agents.pane(viewed))) or pane.emulator.in_frame:
        return b""
    columns, lines = clamp_size(request.columns, request.lines)
    left = measures.sidebar_width(columns) if columns >= measures.ROOM_FOR_SIDEBAR else 0
    top = measures.ROWS_ABOVE_TERMINAL
    height = lines - top - measures.ROWS_BELOW_TERMINAL
    painter = Painter(
        pane.emulator, left, top, columns - left, height, touches_right_edge=True, full_width=False
    )
    painter.first_row = max(pane.emulator.cursor.y + 1 - height, 0)
    text, _ = painter.paint(None)
    return reduce_colours(text, Traits.guess(request.environment).usable_depth).encode(errors="replace")
