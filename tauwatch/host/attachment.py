"""Serves one attached client: runs an App for it, and passes keys and output between the two."""

import asyncio
import functools
from collections import deque
from collections.abc import Callable

import msgspec

from tauwatch.common.errors import Failure
from tauwatch.host.connection import Connection
from tauwatch.host.driver import AppHost
from tauwatch.host.greetings import AttachRequest, clamp_size, decode_size
from tauwatch.host.latest_client import LatestClient
from tauwatch.host.lent_terminal import UNREAD_LIMIT
from tauwatch.host.probe import TerminalProbe
from tauwatch.host.router import Router
from tauwatch.navigation import bookmark
from tauwatch.protocol import framing
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.executor import Executor
from tauwatch.runtime.port import Port
from tauwatch.widgets.client import Client
from tauwatch.widgets.outer.terminal import OuterTerminal
from tauwatch.widgets.outer.traits import Traits


class EditorResult(msgspec.Struct):
    """What a client sends back once the user's editor has ended."""

    text: str = ""
    error: str | None = None


class Attachment:
    """The UI of one attached client, from its first frame until it detaches."""

    def __init__(
        self,
        connection: Connection,
        executor: Executor,
        caller: Caller,
        request: AttachRequest,
        latest_client: LatestClient,
        fail: Callable[[], object],
    ) -> None:
        self._connection = connection
        self._runtime = executor.runtime
        self._latest = latest_client
        self._terminal = connection.terminal
        traits = Traits.guess(request.environment)
        self._outer = OuterTerminal(connection.show, traits)
        self._probe = TerminalProbe(traits, self._adapt)
        self._port = Port(executor, caller)
        client = Client(self._port, self._outer, self._edit)
        self._client = client
        client.fail = fail
        client.first_notice = request.upgrade_note
        self._bookmark = b""
        self._edits_files = request.edits_files
        if request.has_clipboard:
            client.copy_locally = self._copy
        if request.keeps_view:
            client.moved = self._send_bookmark
        if (latest := latest_client.client) and not caller.inbox_only:
            client.layout = latest.layout
            client.selected_id = latest.selected_id
            client.copied = latest.copied
            client.watchlist = latest.watchlist
            client.sort = latest.sort
        if request.view and not caller.inbox_only:
            bookmark.restore(client, request.view)
            client.first_notice = client.first_notice or "Reconnected."
        client.is_back = not caller.inbox_only and self._runtime.presence.seen()
        self._host = AppHost(client, clamp_size(request.columns, request.lines), request.erase)
        self._router = Router(self._host, self._on_reply)
        self._copies: deque[Callable[[bool], object]] = deque()  # each awaits the client's answer
        self._size: tuple[int, int] | None = None  # one that came before the App could take it
        self._editing: asyncio.Future[EditorResult] | None = None

    def _send_bookmark(self) -> None:
        if (mark := bookmark.take(self._client)) != self._bookmark:
            self._bookmark = mark
            self._connection.send(framing.frame(framing.VIEW, mark))

    async def run(self, early_frames: list[tuple[bytes, bytes]]) -> None:
        caller = self._port.caller
        with self._runtime.ssh_agent.attached({} if caller.inbox_only else caller.environment):
            for peer in self._runtime.hosts:
                peer.try_now()  # this client may bring the key that was missing
            await self._run(early_frames)

    async def _run(self, early_frames: list[tuple[bytes, bytes]]) -> None:
        connection = self._connection
        connection.on_frame = self._on_frame
        connection.on_stall = self._hold
        connection.transport.set_write_buffer_limits(UNREAD_LIMIT, 0)
        self._outer.send(self._probe.ask())
        app = asyncio.create_task(self._run_app())
        routing = asyncio.create_task(self._route())
        stopping = asyncio.create_task(self._runtime.services.stop_requested.wait())
        try:
            for frame in early_frames:
                self._on_frame(*frame)
            if self._terminal:
                self._terminal.listen()
            await asyncio.wait((app, routing, stopping), return_when=asyncio.FIRST_COMPLETED)
            if routing.done():
                routing.result()
            if not app.done() or app.exception() is None:
                name = self._port.session.session_id
                detached = f"[detached from {name}; its agents keep running]"
                connection.finish(f"[{name} stopped; its agents are paused]" if stopping.done() else detached)
        finally:
            self._outer.held = True
            routing.cancel()
            stopping.cancel()
            # Cancelling an App half way would leave its widgets' tasks behind.
            self._host.call(self._host.app.exit)
            await asyncio.shield(app)

    async def _run_app(self) -> None:
        try:
            await self._host.run()
        except Failure:
            # Once a stop has been asked for, a screen's questions are refused.
            if not self._runtime.services.stop_requested.is_set():
                raise

    async def _route(self) -> None:
        await self._host.started.wait()
        if self._size:
            self._host.resize(*self._size)
        await self._router.run()

    def _on_frame(self, kind: bytes, payload: bytes) -> None:
        try:
            if kind == framing.TERMINAL:
                self._router.feed(payload)
                if not self._port.caller.inbox_only:
                    self._latest.client = self._client
                    if self._runtime.presence.seen() and self._host.started.is_set():
                        self._host.call(self._host.app.welcome_back)
            elif kind == framing.RESIZE:
                self._size = decode_size(payload)
                if self._host.started.is_set():
                    self._host.resize(*self._size)
            elif kind == framing.EDIT and self._editing and not self._editing.done():
                self._editing.set_result(msgspec.json.decode(payload, type=EditorResult))
            elif kind == framing.COPY and self._copies:
                self._host.call(lambda: self._copies.popleft()(payload == b"true"))
            elif kind == framing.GOODBYE:
                self._connection.finish(None)
        except msgspec.DecodeError:
            raise Failure("bad_frame", "The client sent a malformed frame.") from None

    def _hold(self, held: bool) -> None:
        """Frames for a client that is not reading are dropped, and it gets a whole one when it is."""
        self._outer.held = held or self._editing is not None
        if not self._outer.held and self._host.app.screen_stack:
            self._host.repaint()

    def _on_reply(self, reply: bytes) -> None:
        if reply.endswith(b"n"):  # the theme has changed
            self._outer.send(self._probe.ask())
        else:
            self._probe.take(reply)

    def _adapt(self, traits: Traits) -> None:
        if self._outer.adapt(traits):
            self._host.repaint()
        if traits.colours and traits.colours.background:
            self._port.agents.offer_colours(traits.colours)

    def _copy(self, text: str, done: Callable[[bool], object]) -> None:
        self._copies.append(done)
        self._connection.send(framing.frame(framing.COPY, text.encode()))

    async def _edit(self, text: str, name: str) -> str:
        text = f"{name}\0{text}" if name and self._edits_files else text
        self._editing = asyncio.get_running_loop().create_future()
        self._hold(True)
        ask = functools.partial(self._connection.send, framing.frame(framing.EDIT, text.encode()))
        if self._terminal:
            self._terminal.hand_back(ask)
        else:
            ask()
        try:
            edited = await self._editing
        finally:
            self._editing = None
            if self._terminal:
                self._terminal.listen()
            self._outer.forget_modes()
            self._hold(False)
        if edited.error:
            raise Failure("failed", edited.error)
        return edited.text
