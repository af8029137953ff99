"""The session's socket. A connection's first frame says what it is for."""

import asyncio
import functools
import gc
import importlib
import logging
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, cast

import msgspec

import tauwatch.host.report_commands
import tauwatch.host.session_commands  # noqa: F401 (these register their handlers)
from tauwatch.common import paths, sockets
from tauwatch.common.errors import Failure
from tauwatch.host import lent_terminal
from tauwatch.host.feed import feed
from tauwatch.host.requests import G, Greeting, Hello, Mirroring, Request, answer, caller_of, decode
from tauwatch.host.tap import Tap
from tauwatch.protocol import framing, roles
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.dispatch import Caller
from tauwatch.runtime.files.recovery import offer_kept_edits
from tauwatch.runtime.installation import INSTALLATION
from tauwatch.runtime.runtime import Runtime
from tauwatch.runtime.slices import in_slices

if TYPE_CHECKING:
    from tauwatch.widgets.client import Client

log = logging.getLogger(__name__)
# Shared, since each read is copied out at once. asyncio would allocate this much for every key.
_RECEIVED = memoryview(bytearray(256 * 1024))
_LONG_LIST = 200
_AT_A_TIME = 16


@functools.cache
def _import_attachment() -> ModuleType:
    module = importlib.import_module("tauwatch.host.attachment")
    gc.freeze()  # or every full collection would stall typing while it walks the libraries
    return module


class Visitors:
    """A client starts where the one that was used last left off, so a dropped connection loses no layout."""

    def __init__(self) -> None:
        self.latest: Client | None = None
        self.attached: set[Connection] = set()


class Connection(asyncio.BufferedProtocol):
    def __init__(self, runtime: Runtime, visitors: Visitors) -> None:
        self._runtime, self.visitors = runtime, visitors
        self._reader = framing.FrameReader()
        self._work: asyncio.Task[None] | None = None
        self._early: list[tuple[bytes, bytes]] = []
        self._is_new = True
        self.terminal: lent_terminal.LentTerminal | None = None
        # An attachment replaces these.
        self.on_frame: Callable[[bytes, bytes], None] = self._first_frame
        self.on_stall: Callable[[bool], None] = lambda stalled: None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._pid = sockets.peer_pid(transport.get_extra_info("socket"))
        if not sockets.is_own_user(transport.get_extra_info("socket")):
            self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.visitors.attached.discard(self)
        if self.terminal:
            self.terminal.restore()
        if self._work:
            self._work.cancel()

    def pause_writing(self) -> None:
        self.on_stall(True)

    def resume_writing(self) -> None:
        self.on_stall(False)

    def get_buffer(self, sizehint: int) -> memoryview:
        if self._is_new and (fd := lent_terminal.receive(self.transport)) is not None:
            self.terminal = lent_terminal.LentTerminal(fd, self)
        self._is_new = False
        return _RECEIVED

    def buffer_updated(self, nbytes: int) -> None:
        try:
            for kind, payload in self._reader.feed(_RECEIVED[:nbytes]):
                self.on_frame(kind, payload)
        except Failure as failure:
            self.finish(None, failure)

    def send(self, frame: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(frame)

    def finish(self, result: object, failure: Failure | None = None) -> None:
        response = framing.response_frame(msgspec.to_builtins(result), failure)
        if self.terminal:
            self.terminal.close()  # what is typed from now on is for the person's shell
        self.send(response)
        self.transport.close()

    def _first_frame(self, kind: bytes, payload: bytes) -> None:
        self.on_frame = lambda kind, payload: self._early.append((kind, payload))
        tasks = self._runtime.services.tasks
        if kind == framing.HOOK:
            self._hook(payload)
            self.transport.close()  # which is all the answer that a hook waits for
        elif kind == framing.REQUEST:
            self.on_frame = lambda kind, payload: None
            self._work = tasks.start(self._answer(decode(payload, Request)))
        elif kind == framing.ATTACH:
            hello = decode(payload, Hello)
            caller = caller_of(hello, self._runtime, self._pid)
            if caller.is_agent:  # its keys would be a person's
                raise Failure("unauthorized", "An agent may not open the UI.", "Use the commands.")
            self.visitors.attached.add(self)
            self._reader.limit = framing.MAX_ATTACHED_FRAME
            self._work = tasks.start(self._attach(hello, caller))
        elif kind == framing.FOLLOW:
            self._admit(decode(payload, Greeting))
            self._work = tasks.start(feed(self, self._runtime))
        elif kind == framing.MIRROR:
            mirroring = self._admit(decode(payload, Mirroring))
            self._work = tasks.start(self._mirror(mirroring, self._runtime.roster.find(mirroring.agent)))
        elif kind == framing.HAND_OVER:
            self._admit(decode(payload, Greeting, any_version=True))
            self._runtime.begin_hand_over()
            self.finish(self._runtime.services.session)
            for client in self.visitors.attached:
                client.finish(None, Failure("restarting", "The session is restarting.", "Attach again."))
        else:
            raise Failure(
                "bad_frame", "A connection cannot start with that frame.", "Use the tauwatch command."
            )

    def _admit(self, greeting: G) -> G:
        caller = caller_of(greeting, self._runtime, self._pid)
        if caller.inbox_only:
            raise roles.inbox_only()
        if caller.is_agent:
            raise Failure("unauthorized", "An agent may not do that.", "Ask a person.")
        return greeting

    def _hook(self, payload: bytes) -> None:
        token, _, rest = payload.partition(b"\n")
        generation, _, body = rest.partition(b"\n")
        agent = self._runtime.roster.with_token(token.decode(errors="replace"))
        if agent and agent.launch and generation == b"%d" % agent.launch.generation:
            agent.launch.hook(body)

    async def _answer(self, request: Request) -> None:
        try:
            result = await answer(request, self._runtime, self._pid, self.send)
            if isinstance(result, list) and len(result) > _LONG_LIST:
                await self._send_list(result)
            else:
                self.finish(result)
        except Failure as failure:
            self.finish(failure.result, failure)
        finally:
            self.transport.close()

    async def _send_list(self, entries: list[object]) -> None:
        """The same response as any other, made and written in slices."""
        pacing = self._runtime.services.pacing
        parts = (entries[start : start + _AT_A_TIME] for start in range(0, len(entries), _AT_A_TIME))
        pieces = [framing.list_piece(msgspec.to_builtins(part)) async for part in in_slices(parts, pacing)]
        async for piece in in_slices(framing.list_response(pieces), pacing):
            self.send(piece)

    async def _mirror(self, greeting: Greeting, agent: Agent) -> None:
        with self._runtime.ssh_agent.attached(greeting.environment):
            await Tap(self, agent).run(self._runtime.services.bus, self._early)

    async def _attach(self, hello: Hello, caller: Caller) -> None:
        self._runtime.services.tasks.start(offer_kept_edits(self._runtime))
        try:
            # Textual takes a third of a second to import, which no agent should have to wait for.
            module = await asyncio.to_thread(_import_attachment)
            await module.Attachment(self, self._runtime, caller, hello).run(self._early)
        except Exception:
            if not self._says_to_restart():
                log.exception("A client's App failed")
                self.fail(hello)

    def _says_to_restart(self) -> bool:
        try:
            INSTALLATION.check(afresh=True)
        except Failure as failure:
            self.finish(None, failure)
            return True
        return False

    def fail(self, hello: Hello) -> None:
        if self._says_to_restart():
            return
        hint = hello.upgrade_note or f"See {self._runtime.services.directory / 'session.log'}."
        self.finish(None, Failure("internal_error", "The UI hit a bug; agents are unharmed.", hint))


async def listen(runtime: Runtime) -> asyncio.AbstractServer:
    listener = sockets.listen(str(runtime.services.directory / paths.SOCKET))
    loop, visitors = asyncio.get_running_loop(), Visitors()
    return await loop.create_unix_server(lambda: Connection(runtime, visitors), sock=listener, backlog=1024)
