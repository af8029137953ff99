"""Runs a Textual App on a client's terminal. Every use of Textual's internals is in this module."""

import asyncio
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, TypeVar, cast

from textual import events
from textual._styles_cache import StylesCache
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.cache import LRUCache
from textual.css.model import RuleSet
from textual.css.stylesheet import Stylesheet
from textual.driver import Driver
from textual.geometry import Size
from textual.keys import _character_to_key

from tauwatch.app import TauwatchApp
from tauwatch.runtime.terminal.keys import Modifier, decode
from tauwatch.widgets.client import Client
from tauwatch.widgets.outer.colours import themed
from tauwatch.widgets.outer.terminal import OuterTerminal

T = TypeVar("T")

_KEY_NAMES = {
    "\r": "enter",
    "\t": "tab",
    "\x1b": "escape",
    "\x7f": "backspace",
    "\x08": "backspace",
    " ": "space",
}
_EVENT_TYPE = re.compile(rb":[12](?=[A-Z~]$)")
_QUIET_TURNS = 6
_MAX_TURNS = 500


class _ClientDriver(Driver):
    """A Textual driver that writes frames to a client's terminal, not to standard output."""

    def __init__(self, outer: OuterTerminal, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._outer = outer
        self._frame = ""

    def write(self, data: str) -> None:
        self._frame += data

    def flush(self) -> None:
        frame = self._frame
        self._frame = ""
        theme = cast(TauwatchApp, self._app).client.port.settings.look.theme
        self._outer.frame(themed(frame, theme, self._outer.substitutes))

    def send_message(self, message: Any) -> None:
        self._app.post_message(message)

    # The attach client enters and leaves the full screen itself.
    def start_application_mode(self) -> None: ...
    def stop_application_mode(self) -> None: ...
    def disable_input(self) -> None: ...


class _SharedStylesheet(Stylesheet):
    """A stylesheet whose parse cache is shared by every App.

    All Apps have one fixed Textual theme, so each piece of CSS is parsed once in a session.
    """

    _PARSED: ClassVar[LRUCache[tuple[Any, ...], list[RuleSet]]] = LRUCache(256)

    def __init__(self, variables: dict[str, str]) -> None:
        super().__init__(variables=variables)
        self._parse_cache = self._PARSED

    def set_variables(self, variables: dict[str, str]) -> None: ...

    def reparse(self) -> None:
        self.parse()


class _HostedApp(TauwatchApp, inherit_bindings=False):
    def __init__(self, client: Client, driver: type[Driver]) -> None:
        super().__init__(client, driver)
        self.stylesheet = _SharedStylesheet(self.get_css_variables())

    def _fatal_error(self) -> None:
        self._close_messages_no_wait()  # without the traceback's locals, which can hold secrets


class AppHost:
    """Runs one client's App, among several in the same loop, and posts input to it."""

    def __init__(self, client: Client, size: tuple[int, int], erase: int) -> None:
        # Rich caches a style's escape codes for all Apps, so all render alike and `colours` reduces.
        os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
        os.environ.pop("NO_COLOR", None)
        self.app: TauwatchApp = _HostedApp(client, cast(type[Driver], partial(_ClientDriver, client.outer)))
        self.started = asyncio.Event()
        self._size = size
        self._erase = bytes([erase & 0xFF])
        self._parser = XTermParser()

    async def run(self) -> None:
        async def ready(_: object) -> None:
            self.started.set()

        try:
            await self.app.run_async(size=self._size, auto_pilot=ready)
        finally:
            self.app.release()
            StylesCache.get_inner_outer.cache_clear()  # whose keys hold on to all that each widget has drawn
            # Apps capture these, and do not end in the order that they began.
            sys.stdout = sys.__stdout__
            sys.stderr = sys.__stderr__
        if self.app._exception:
            raise self.app._exception

    def call(self, action: Callable[[], T]) -> T:
        """Run `action` as the App would."""
        with self.app._context():
            return action()

    def resize(self, columns: int, lines: int) -> None:
        size = Size(columns, lines)
        self.post(events.Resize(size, size))
        self.repaint()

    def repaint(self) -> None:
        self.app.client.outer.forget_screen()
        self.call(lambda: self.app.screen.refresh(layout=True))

    def post(self, event: events.Event) -> None:
        if driver := self.app._driver:
            self.call(lambda: driver.process_message(event))

    def post_mouse(self, report: bytes) -> None:
        if isinstance(event := self._parser.parse_mouse_code(report.decode()), events.Event):
            self.post(event)

    def key_event(self, token: bytes) -> events.Key | None:
        key = decode(b"\x7f" if token == self._erase else token)
        if not key.pressed:
            return None
        if not key.character:
            sequence = _EVENT_TYPE.sub(b"", token).decode("latin-1")
            found = next(iter(self._parser._sequence_to_key_events(sequence)), None)
            return events.Key(found.key, None) if found else None
        name = _KEY_NAMES.get(key.character) or _character_to_key(key.character)
        held = sorted(str(modifier.name).lower() for modifier in Modifier if modifier in key.modifiers)
        return events.Key("+".join([*held, name]), key.character if key.is_text else None)

    async def settle(self) -> None:
        """Let the App act on what it was given, so that the next key finds the right screen."""
        quiet = 0
        for _ in range(_MAX_TURNS):
            await asyncio.sleep(0)
            if not self.app.screen_stack:
                return
            screen = self.app.screen
            pumps = (self.app, *screen.walk_children(with_self=True))
            is_idle = all(pump._is_mounted and not pump.message_queue_size for pump in pumps)
            quiet = quiet + 1 if is_idle else 0
            if quiet == _QUIET_TURNS:
                return
