"""Following files and directories for a screen."""

from collections.abc import Awaitable, Callable

from tauwatch.common.errors import Failure
from tauwatch.runtime.files import tree_watch
from tauwatch.runtime.runtime import Runtime


class FilesView:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def follow_directories(self, agent_id: str, refresh: Callable[[], Awaitable[object]]) -> None:
        """Call `refresh` when the agent's directories change, until cancelled."""
        if (agent := self._runtime.roster.get(agent_id)) is None:
            raise Failure("failed", "Another host's files are not watched.")
        await tree_watch.follow(agent.record.roots, lambda _: refresh(), pause=0.3)

    def follow_file(self, path: str, changed: Callable[[int], object]) -> Callable[[], None]:
        """Call `changed` with each new revision of the file. Returns the function that stops it."""
        return self._runtime.documents.follow(path, changed)
