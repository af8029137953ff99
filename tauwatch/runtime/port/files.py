"""Following files and directories for a screen, here or on another host."""

import contextlib
from collections.abc import Awaitable, Callable

from tauwatch.common.errors import Failure
from tauwatch.runtime.files import tree_watch
from tauwatch.runtime.hosts import naming
from tauwatch.runtime.hosts.queries import WatchQuery
from tauwatch.runtime.runtime import Runtime


class FilesView:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def follow_directories(self, agent_id: str, refresh: Callable[[], Awaitable[object]]) -> None:
        """Call `refresh` when the agent's directories change, until cancelled."""
        there, host = naming.split(agent_id)
        if host:
            await self._runtime.hosts.find(host).watch(WatchQuery(there), lambda _: refresh())
        else:
            roots = self._runtime.roster.find(agent_id).record.roots
            await tree_watch.follow(roots, lambda _: refresh(), pause=0.3)

    def follow_file(
        self, agent_id: str | None, path: str, changed: Callable[[int], object]
    ) -> Callable[[], object]:
        """Call `changed` with each new revision of the file. Returns the function that stops it."""
        there, host = naming.split(agent_id or "")
        if host is None:
            return self._runtime.documents.follow(path, changed)
        following = self._follow_there(host, WatchQuery(there, path), changed)
        return self._runtime.services.tasks.start(following).cancel

    async def _follow_there(self, host: str, query: WatchQuery, changed: Callable[[int], object]) -> None:
        async def tell(revision: int) -> None:
            changed(revision)

        with contextlib.suppress(Failure):  # a save still finds out that the file has changed
            await self._runtime.hosts.find(host).watch(query, tell)
