"""Answers another host's queries, from the same views that this session's own screens use."""

import asyncio
from collections.abc import Awaitable, Callable

from tauwatch.common.errors import Failure
from tauwatch.host.connection import Connection
from tauwatch.protocol import framing
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.files import opened
from tauwatch.runtime.hosts.queries import CatalogQuery, FolderQuery, Query, WatchQuery
from tauwatch.runtime.port.catalog import CatalogView
from tauwatch.runtime.port.files import FilesView
from tauwatch.runtime.runtime import Runtime


async def _tell_revisions(runtime: Runtime, path: str, tell: Callable[[int], Awaitable[None]]) -> None:
    changed = asyncio.Event()
    changed.set()  # it may have, while the other host was away
    stop = runtime.documents.follow(path, lambda _: changed.set())
    try:
        while await changed.wait():
            changed.clear()
            await tell(runtime.documents[path].revision)
    finally:
        stop()


async def _watch(connection: Connection, query: WatchQuery, runtime: Runtime, caller: Caller) -> None:
    """Tell of a change only when the last has been taken, so that a slow link gathers no backlog."""
    taken = asyncio.Event()
    connection.on_frame = lambda kind, payload: taken.set()

    async def tell(revision: int = 0) -> None:
        taken.clear()
        connection.send(framing.json_frame(framing.QUERY, revision))
        await taken.wait()

    agent_id = runtime.roster.find(query.agent).id
    if query.path is None:
        await FilesView(runtime).follow_directories(agent_id, tell)
    else:
        await _tell_revisions(runtime, opened(runtime, caller, agent_id, query.path), tell)


async def serve_query(connection: Connection, query: Query, runtime: Runtime, caller: Caller) -> None:
    """Answer a query. A watch goes on until its connection closes, which cancels this."""
    try:
        match query:
            case CatalogQuery():
                directory = runtime.services.session.project_root
                connection.finish(CatalogView(runtime, caller).here(directory))
            case FolderQuery(path):
                connection.finish(await CatalogView(runtime, caller).folder(None, path))
            case WatchQuery():
                await _watch(connection, query, runtime, caller)
    except Failure as failure:
        connection.finish(None, failure)
    finally:
        connection.transport.close()
