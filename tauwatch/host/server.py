"""Listens on the session's socket. A connection's first frame says what it is for."""

import asyncio
import functools
import gc
import importlib
import logging
from types import ModuleType

import msgspec

import tauwatch.host.report_commands
import tauwatch.host.session_commands  # noqa: F401 (these register their handlers)
from tauwatch.common import paths, sockets
from tauwatch.common.errors import Failure
from tauwatch.host.connection import Connection
from tauwatch.host.feed import feed
from tauwatch.host.first_look import first_look
from tauwatch.host.greetings import (
    AttachRequest,
    ClientRequest,
    G,
    Greeting,
    MirrorRequest,
    QueryRequest,
    decode,
)
from tauwatch.host.latest_client import LatestClient
from tauwatch.host.mirror_source import MirrorSource
from tauwatch.host.queries import serve_query
from tauwatch.host.requests import answer, caller_of
from tauwatch.protocol import framing, roles
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.core.slices import in_slices
from tauwatch.runtime.handlers.executor import Executor
from tauwatch.runtime.port import Port

log = logging.getLogger(__name__)
_LONG_LIST = 200
_AT_A_TIME = 16
_COLLECTED_AFTER = 0.2  # seconds, by which an App's last tasks have ended


@functools.cache
def _import_attachment() -> ModuleType:
    module = importlib.import_module("tauwatch.host.attachment")
    gc.freeze()  # or every full collection would stall typing while it walks the libraries
    return module


class Server:
    """Hands each new connection to what serves its kind: a hook, a request, a client or another host."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._runtime = executor.runtime
        self._attached: set[Connection] = set()
        self._latest = LatestClient()

    async def listen(self) -> asyncio.AbstractServer:
        listener = sockets.listen(str(self._runtime.services.directory / paths.SOCKET))
        loop = asyncio.get_running_loop()
        return await loop.create_unix_server(lambda: Connection(self._serve), sock=listener, backlog=1024)

    def _serve(self, connection: Connection, kind: bytes, payload: bytes) -> None:
        tasks = self._runtime.services.tasks
        if kind == framing.HOOK:
            self._hook(payload)
            connection.transport.close()  # which is all the answer that a hook waits for
        elif kind == framing.REQUEST:
            connection.on_frame = lambda kind, payload: None
            connection.work = tasks.start(self._answer(connection, decode(payload, ClientRequest)))
        elif kind == framing.ATTACH:
            request = decode(payload, AttachRequest)
            caller = caller_of(request, self._runtime, connection.pid)
            if caller.is_agent:  # its keys would be a person's
                raise Failure("unauthorized", "An agent may not open the UI.", "Use the commands.")
            self._attached.add(connection)
            connection.on_lost = lambda: self._attached.discard(connection)
            connection.reader.limit = framing.MAX_ATTACHED_FRAME
            connection.work = tasks.start(self._attach(connection, request, caller))
        elif kind == framing.FOLLOW:
            self._admit(connection, decode(payload, Greeting))
            connection.work = tasks.start(feed(connection, self._runtime))
        elif kind == framing.MIRROR:
            mirror = self._admit(connection, decode(payload, MirrorRequest))
            connection.work = tasks.start(
                self._mirror(connection, mirror, self._runtime.roster.find(mirror.agent))
            )
        elif kind == framing.QUERY:
            asking = self._admit(connection, decode(payload, QueryRequest))
            caller = caller_of(asking, self._runtime, connection.pid)
            connection.work = tasks.start(serve_query(connection, asking.query, self._runtime, caller))
        elif kind == framing.HAND_OVER:
            self._admit(connection, decode(payload, Greeting, any_version=True))
            self._runtime.begin_hand_over()
            connection.finish(self._runtime.services.session)
            for client in self._attached:
                client.finish(None, Failure("restarting", "The session is restarting.", "Attach again."))
        else:
            raise Failure(
                "bad_frame", "A connection cannot start with that frame.", "Use the tauwatch command."
            )

    def _admit(self, connection: Connection, greeting: G) -> G:
        caller = caller_of(greeting, self._runtime, connection.pid)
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

    async def _answer(self, connection: Connection, request: ClientRequest) -> None:
        try:
            result = await answer(request, self._executor, connection.pid, connection.send)
            if isinstance(result, list) and len(result) > _LONG_LIST:
                await self._send_list(connection, result)
            else:
                connection.finish(result)
        except Failure as failure:
            connection.finish(failure.result, failure)
        finally:
            connection.transport.close()

    async def _send_list(self, connection: Connection, entries: list[object]) -> None:
        """The same response as any other, made and written in slices."""
        pacing = self._runtime.services.pacing
        parts = (entries[start : start + _AT_A_TIME] for start in range(0, len(entries), _AT_A_TIME))
        pieces = [framing.list_piece(msgspec.to_builtins(part)) async for part in in_slices(parts, pacing)]
        async for piece in in_slices(framing.list_response(pieces), pacing):
            connection.send(piece)

    async def _mirror(self, connection: Connection, greeting: Greeting, agent: Agent) -> None:
        with self._runtime.ssh_agent.attached(greeting.environment):
            await MirrorSource(connection, agent).run(self._runtime.services.bus, connection.early_frames)

    async def _attach(self, connection: Connection, request: AttachRequest, caller: Caller) -> None:
        self._runtime.services.tasks.start(self._runtime.drafts.offer_kept_edits())
        try:
            connection.show(first_look(Port(self._executor, caller), self._latest, request))
            # Textual takes a third of a second to import, which no agent should have to wait for.
            module = await asyncio.to_thread(_import_attachment)
            fail = functools.partial(self._fail, connection, request)
            attachment = module.Attachment(connection, self._executor, caller, request, self._latest, fail)
            await attachment.run(connection.early_frames)
        except Exception:
            if not self._says_to_restart(connection):
                log.exception("A client's App failed")
                self._fail(connection, request)
        finally:
            # An App is a megabyte of cycles, and a session may go for days without a full collection.
            asyncio.get_running_loop().call_later(_COLLECTED_AFTER, gc.collect)

    def _says_to_restart(self, connection: Connection) -> bool:
        try:
            INSTALLATION.check(afresh=True)
        except Failure as failure:
            connection.finish(None, failure)
            return True
        return False

    def _fail(self, connection: Connection, request: AttachRequest) -> None:
        if self._says_to_restart(connection):
            return
        hint = request.upgrade_note or f"See {self._runtime.services.directory / 'session.log'}."
        connection.finish(None, Failure("internal_error", "The UI hit a bug; agents are unharmed.", hint))
