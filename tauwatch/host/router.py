"""Sends each piece of a client's input to the terminal that has the keyboard, or to the App."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Callable

from textual import events

from tauwatch.common.texts import MAX_TEXT_BYTES, safe_text
from tauwatch.config.keymap import shortcuts
from tauwatch.host.driver import AppHost
from tauwatch.host.input_stream import InputStream, Kind
from tauwatch.runtime.terminal.keys import Key, Modifier, decode
from tauwatch.screens.key_hints import KeyHints
from tauwatch.widgets.terminal.keyboard import Paste, type_into
from tauwatch.widgets.terminal.mouse import Mouse
from tauwatch.widgets.terminal.view import TerminalView

_SEQUENCE_GAP = 0.05  # how long the rest of a half-received sequence is waited for
_HINTS_AFTER = 0.6
_REPEAT_WITHIN = 0.5
_TYPE_AHEAD_WAIT = 2.0  # beyond this, Esc must work again
_CANCEL_KEYS = (Key("\x1b")[:2], Key("c", Modifier.CTRL)[:2])
_NUMBER = re.compile(rb"\d+")


class Router:
    """Routes one client's keys, mouse reports and pastes, and handles the prefix key.

    Keys for a terminal go at once. After one for the App, the rest wait until it has had its effect.
    """

    def __init__(self, host: AppHost, on_reply: Callable[[bytes], None]) -> None:
        self._host = host
        self._on_reply = on_reply
        self._loop = asyncio.get_running_loop()
        self._stream = InputStream(self._is_prefix)
        self._waiting: deque[tuple[Kind, bytes]] = deque()
        self._paused = True
        self._app_is_acting = asyncio.Event()
        self._gap: asyncio.TimerHandle | None = None
        self._after_prefix: asyncio.TimerHandle | None = None
        self._repeat_until = 0.0
        self._typed = b""
        self._pasted = bytearray()
        self._pasting: Paste | None = None
        self._more_input: asyncio.Future[None] | None = None

    def feed(self, data: bytes) -> None:
        is_at_rest = not (self._paused or self._after_prefix or self._repeat_until)
        if is_at_rest and self._stream.is_text(data) and (views := self._terminals):
            type_into(views, data)  # nearly every key, and the way below costs a tenth of its echo
            return
        if self._gap:
            self._gap.cancel()
        if self._more_input:
            self._more_input.cancel()
        self._waiting += self._stream.feed(data)
        self._gap = self._loop.call_later(_SEQUENCE_GAP, self._flush) if self._stream.unfinished else None
        self._route()

    def _flush(self) -> None:
        self._waiting += self._stream.flush()
        self._route()

    async def run(self) -> None:
        try:
            await self._host.started.wait()
            while True:
                await self._host.settle()
                await self._wait_for_opening()
                self._app_is_acting.clear()
                self._paused = False
                self._route()
                await self._app_is_acting.wait()
        finally:
            self._paused = True
            if self._after_prefix:
                self._after_prefix.cancel()
            if self._pasting:
                self._pasting.end()  # or the program would wait for it for ever

    async def _wait_for_opening(self) -> None:
        """Hold what was typed ahead until the screen that it is meant for has loaded.

        If that is slow, a key that leaves, or any key pressed later, ends the wait.
        """
        client = self._host.app.client
        while (opening := client.opening) and not opening.done():  # one screen may open another
            client.opening = None
            await asyncio.wait([opening], timeout=_TYPE_AHEAD_WAIT)
            if not any(self._is_cancel_key(data) for kind, data in self._waiting if kind is Kind.KEY):
                self._more_input = self._loop.create_future()
                await asyncio.wait([opening, self._more_input], return_when=asyncio.FIRST_COMPLETED)
            await self._host.settle()
            if not opening.done():
                return

    def _is_cancel_key(self, token: bytes) -> bool:
        return decode(token)[:2] in _CANCEL_KEYS or self._is_prefix(token)

    def _pause(self) -> None:
        self._paused = True
        self._app_is_acting.set()

    def _route(self) -> None:
        while not self._paused and (self._waiting or self._release_escape()):
            kind, data = self._waiting.popleft()
            if kind is Kind.TEXT and not self._is_plain_typing() and len(data) > 1:
                self._waiting.extendleft((Kind.KEY, bytes([byte])) for byte in reversed(data))
            elif kind is Kind.TEXT or kind is Kind.KEY:
                self._key(data)
            else:
                self._type()
                self._other(kind, data)
        self._type()

    def _release_escape(self) -> bool:
        """A program gets ESC at once. For the App it waits, since it may be the first half of Alt+b."""
        if self._stream.holds_escape and self._is_plain_typing():
            self._waiting += self._stream.flush()
        return bool(self._waiting)

    def _is_plain_typing(self) -> bool:
        return not self._after_prefix and not self._repeat_until and bool(self._terminals)

    @property
    def _terminals(self) -> list[TerminalView]:
        return self._host.app.navigator.keyboard

    def _type(self) -> None:
        """Keys that came together are written together: programs tell Alt+f from Esc and f by that."""
        if self._typed and (views := self._terminals):
            type_into(views, self._typed)
        self._typed = b""

    def _key(self, token: bytes) -> None:
        is_prefix = token[0] < 0x20 and self._is_prefix(token)
        if self._after_prefix or self._repeat_until:
            self._type()
            if self._shortcut(token, is_prefix):
                return
        if is_prefix:
            self._type()
            if decode(token).pressed:
                self._after_prefix = self._loop.call_later(_HINTS_AFTER, self._show_hints)
        elif self._terminals:
            self._typed += self._host.app.client.outer.as_asked(token)
        elif event := self._host.key_event(token):
            self._host.post(event)
            self._pause()

    def _is_prefix(self, token: bytes) -> bool:
        prefix = self._host.app.client.port.settings.keys.prefix
        return decode(token)[:2] == Key(prefix[-1], Modifier.CTRL)[:2]

    def _show_hints(self) -> None:
        navigator = self._host.app.navigator
        if not navigator.client.port.caller.inbox_only:
            self._host.call(lambda: navigator.app.push_screen(KeyHints(navigator.client)))

    def _disarm(self) -> None:
        if self._after_prefix:
            self._after_prefix.cancel()
        self._after_prefix = None
        self._repeat_until = 0.0
        if isinstance(self._host.app.screen, KeyHints):
            self._host.call(self._host.app.pop_screen)
            self._pause()

    def _shortcut(self, token: bytes, is_prefix: bool) -> bool:
        """Whether the key was used up as the one after the prefix, or as a repeat of it."""
        event = self._host.key_event(token)
        if event is None and not decode(token).pressed:
            return True
        was_armed = self._after_prefix is not None
        in_time = time.monotonic() < self._repeat_until
        self._disarm()
        names = {event.key, event.character} if event and not is_prefix else set()
        bound = shortcuts(self._host.app.client.port.settings.keys.bindings)
        shortcut = next((each for each in bound if names.intersection(each.after_prefix)), None)
        if shortcut and (was_armed or (in_time and shortcut.repeats)):
            self._host.call(lambda: self._host.app.action_command(shortcut.command))
            self._repeat_until = time.monotonic() + _REPEAT_WITHIN if shortcut.repeats else 0.0
            self._pause()
            return True
        if was_armed and is_prefix:
            self._typed += token
        return was_armed

    def _other(self, kind: Kind, data: bytes) -> None:
        if kind is Kind.REPLY:
            self._on_reply(data)
        elif kind is Kind.REPORT:
            self._report(data)
        elif kind is Kind.MOUSE:
            self._mouse(data)
        else:
            self._paste(kind, data)

    def _report(self, report: bytes) -> None:
        app = self._host.app
        is_focus = report in (b"\x1b[I", b"\x1b[O")
        if is_focus:
            app.client.has_focus = report.endswith(b"I")
            app.navigator.main.note_sight()
        elif report.endswith(b"n"):
            self._on_reply(report)
        for view in self._terminals[:1]:
            if view.pane.emulator.input_modes.focus_events or not is_focus:
                view.report(report)

    def _mouse(self, report: bytes) -> None:
        code, column, row = map(int, _NUMBER.findall(report))
        event = Mouse(code, column - 1, row - 1, report.endswith(b"m"))
        if event.is_press:
            self._disarm()
        navigator = self._host.app.navigator
        if not navigator.dialog and self._host.call(lambda: navigator.main.tiles.point(event)):
            return
        if not (event.is_motion and self._terminals):
            self._host.post_mouse(report)
            self._pause()

    def _paste(self, kind: Kind, data: bytes) -> None:
        if kind is Kind.PASTE_START:
            self._disarm()
            self._pasting = Paste(self._terminals) if self._terminals else None
        elif kind is Kind.PASTE and self._pasting:
            self._pasting.add(data)
        elif kind is Kind.PASTE and len(self._pasted) <= MAX_TEXT_BYTES:
            self._pasted += data
        elif kind is Kind.PASTE_END and self._pasting:
            self._pasting.end()
            self._pasting = None
        elif kind is Kind.PASTE_END:
            self._paste_into_app()

    def _paste_into_app(self) -> None:
        pasted = self._pasted
        self._pasted = bytearray()
        if len(pasted) <= MAX_TEXT_BYTES:
            self._host.post(events.Paste(safe_text(pasted.decode(errors="replace"))))
        elif dialog := self._host.app.navigator.dialog:
            self._host.call(lambda: dialog.say("The paste is over 1 MiB, so it was left out."))
        self._pause()
