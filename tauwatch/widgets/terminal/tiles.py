"""The widget that holds a client's terminals. Textual draws titles and dividers; each view paints itself."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tauwatch.runtime.terminal.display import Display
from tauwatch.runtime.terminal.keys import FOCUS_IN, FOCUS_OUT
from tauwatch.widgets import agent_frame, layout
from tauwatch.widgets.client import Client
from tauwatch.widgets.outer.terminal import HOLE, Focus, Position
from tauwatch.widgets.terminal import backdrop
from tauwatch.widgets.terminal.copy_mode import CopyMode
from tauwatch.widgets.terminal.keyboard import shared_modes
from tauwatch.widgets.terminal.mouse import Mouse
from tauwatch.widgets.terminal.pointer import Pointer
from tauwatch.widgets.terminal.view import TerminalView

_DIVIDER = Segment("│", Style(color="bright_black"))
_UNSTYLED = Style()


def _below_title(place: Region) -> Region:
    return Region(place.x, place.y + 1, place.width, max(place.height - 1, 0))


class Tiles(Widget):
    """Keeps a `TerminalView` for each pane of the layout, and says which get the keys and the mouse."""

    ALLOW_SELECT = False

    def __init__(self, client: Client, changed: Callable[[], object]) -> None:
        super().__init__()
        self.places: dict[str, Region] = {}  # within this widget, title rows included
        self.views: dict[str, TerminalView] = {}
        self.current: TerminalView | None = None
        self.keyboard: list[TerminalView] = []  # what typing goes to, the current view first
        self.has_keyboard = True
        self._client = client
        self._changed = changed
        self._dividers: list[layout.Divider] = []
        self._titles: dict[str, Text] = {}
        self._left_in_copy_mode: WeakKeyDictionary[Display, CopyMode] = WeakKeyDictionary()
        self._look: object = None
        self._strips: list[Strip] = []
        self._pointer = Pointer()
        self._dragged: TerminalView | layout.Divider | None = None

    def on_mount(self) -> None:
        self._client.outer.view = self

    def on_unmount(self) -> None:
        self._client.outer.view = None
        self._pointer.stop()
        for pane in self._left_in_copy_mode:
            pane.holders.discard(self)
        while self.views:
            self.views.popitem()[1].close()

    def on_resize(self) -> None:
        self._changed()

    def redraw(self) -> None:
        """Follow the client's layout and the session's agents."""
        client = self._client
        before = (self.places, dict(self.views))
        self.places = {}
        self._dividers = []
        if client.layout and client.selected_id:
            # Where the splits do not fit, as on a phone, the viewed agent has all the room.
            whole = not client.is_zoomed and layout.fits(client.layout, self.size.region)
            self.places, self._dividers = layout.arrange(
                client.layout if whole else client.selected_id, self.size.region
            )
        self._follow_panes()
        self._follow_focus()
        if (self.places, self.views) != before:
            self.relocate()
            self.refresh()
        titles = {
            agent_id: agent_frame.header(client, agent, place.width, among_others=len(self.places) > 1)
            if (agent := client.agent(agent_id))
            else Text.assemble((f" Waiting for {agent_id.partition('@')[2]}; keys are dropped", "red"))
            for agent_id, place in self.places.items()
        }
        for agent_id, title in titles.items():
            if title != self._titles.get(agent_id):
                self.refresh(self.places[agent_id].split_horizontal(1)[0])
        self._titles = titles
        client.outer.update()

    def _follow_panes(self) -> None:
        panes = {agent_id: self._client.port.agents.pane(agent_id) for agent_id in self.places}
        for agent_id in [each for each, view in self.views.items() if view.pane is not panes.get(each)]:
            view = self.views.pop(agent_id)
            view.close()
            if view.copy_mode:
                self._left_in_copy_mode[view.pane] = view.copy_mode
                view.pane.holders.add(self)
        for agent_id, pane in panes.items():
            if pane:
                if agent_id not in self.views:
                    view = self.views[agent_id] = TerminalView(
                        self._client, pane, self._changed, self.refresh
                    )
                    if copy_mode := self._left_in_copy_mode.pop(pane, None):
                        pane.holders.discard(self)
                        view.copy_mode = copy_mode
                        view.scrollback = copy_mode.scrollback
                self.views[agent_id].resize(_below_title(self.places[agent_id]).size)

    def _follow_focus(self) -> None:
        client = self._client
        earlier = self.current
        current = self.current = self.views.get(client.selected_id or "")
        if earlier and earlier is not current:
            for view, report in ((earlier, FOCUS_OUT), (current, FOCUS_IN)):
                if view and view.pane.emulator.input_modes.focus_events:
                    view.report(report)
        self.keyboard = [current] if current and current.takes_keys and self.has_keyboard else []
        if self.keyboard and client.selected_id in client.broadcast:
            marked = (view for agent_id, view in self.views.items() if agent_id in client.broadcast)
            self.keyboard += [view for view in marked if view is not current and view.pane.is_open]

    # The mouse.

    def point(self, event: Mouse) -> bool:
        """Whether the event was for a terminal or a divider. A drag stays with what it began on."""
        x = event.x - self.region.x
        y = event.y - self.region.y
        under = next((each for each, place in self.places.items() if place.contains(x, y)), None)
        view = self.views.get(under or "")
        if event.is_press:
            divider = next((each for each in self._dividers if each.line.contains(x, y)), None)
            self._dragged = divider or (view if view and view.area.contains(event.x, event.y) else None)
            if under and not self.has_keyboard:
                self.screen.set_focus(None)
            if under and under != self._client.selected_id:
                self._client.select(under)
                self._changed()
        target = self._dragged or (view if view and view.area.contains(event.x, event.y) else None)
        if isinstance(target, TerminalView):
            self._pointer.point(target, event)
        elif target and event.is_motion and self._client.layout:
            moved = target.split._replace(share=target.share_at(x, y))
            self._client.layout = layout.replaced(self._client.layout, target.split, moved)
            self._dragged = target._replace(split=moved)
            self._changed()
        if event.released:
            self._dragged = None
        return bool(target or under)

    # What the outer terminal asks.

    @property
    def _is_arranged(self) -> bool:
        return Region.from_union([Region(), *self.places.values()]).size == self.size

    def relocate(self) -> None:
        # Until the views have followed a change of size, they would paint over their neighbours.
        is_on_top = self.is_attached and self.screen.is_active and self._is_arranged
        for agent_id, view in self.views.items():
            if is_on_top:
                view.place(
                    _below_title(self.places[agent_id]).translate(self.region.offset), self.screen.size.width
                )
            else:
                view.place(Region(), 0)

    def forget(self) -> None:
        for view in self.views.values():
            view.forget()

    def draw(self, cursor: Position | None) -> tuple[str, Position | None, Focus | None]:
        text = ""
        for view in self.views.values():
            painted, cursor = view.draw(cursor)
            text += painted
        focus = self.current.focus() if self.current and self.has_keyboard else None
        if focus and len(self.keyboard) > 1:
            focus = focus._replace(modes=shared_modes(self.keyboard))
        return text, cursor, focus

    # What Textual draws.

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual asks whenever anything beside this widget changes.
        look = (self.size, self.places, self._titles, set(self.views)) if self.screen.is_active else None
        if look is None or look != self._look:
            self._look = look
            self._strips = self._render_strips()
        return [
            strip.crop_extend(crop.x, crop.right, _UNSTYLED) for strip in self._strips[crop.y : crop.bottom]
        ]

    def _render_strips(self) -> list[Strip]:
        if self.views and self.screen.is_active and not self._is_arranged:  # what shows there stays for now
            return [Strip([Segment(HOLE * self.size.width, _UNSTYLED)])] * self.size.height
        rows: list[list[Segment]] = [[] for _ in range(self.size.height)]
        if not self.places:
            rows = self._placeholder("No agents yet", "n", "start one", self.size.region)
        for agent_id, place in sorted(self.places.items(), key=lambda pair: pair[1].x):
            title = self._titles.get(agent_id, Text()).render(self.app.console)
            body = self._body(agent_id, _below_title(place))
            for row, segments in zip(rows[place.y : place.bottom], [list(title), *body], strict=False):
                row += [_DIVIDER] * (place.x > 0) + Segment.adjust_line_length(segments, place.width)
        return [Strip(row).apply_style(_UNSTYLED) for row in rows]

    def _body(self, agent_id: str, area: Region) -> list[list[Segment]]:
        if agent_id not in self.views:
            return self._placeholder("This agent is not running", "r", "resume it", area)
        if self.screen.is_active:
            return [[Segment(HOLE * area.width)]] * area.height
        rows = [backdrop.segments(row, area.width) for row in self.views[agent_id].rows()]
        return rows + [[]] * (area.height - len(rows))

    def _placeholder(self, state: str, key: str, action: str, area: Region) -> list[list[Segment]]:
        lines = [Text()] * (area.height // 2 - 1)
        lines += [
            Text.assemble((state, "bold")),
            Text(),
            Text.assemble("Press ", (key, "bold cyan"), f" to {action}."),
        ]
        for line in lines:
            line.align("center", area.width)
        return [list(line.render(self.app.console)) for line in lines] + [[]] * area.height
