"""Has a worker change a repository's worktrees, and notes which repository.

After a crash, the next start looks there for a change that was cut short. The worker's side is `writing.py`.
"""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.core.ids import digest, new_id
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees import writing

log = logging.getLogger(__name__)
T = TypeVar("T")
Ts = TypeVarTuple("Ts")


def _change_nothing(git: Git) -> None:
    pass


class Writer:
    def __init__(self, services: Services, inbox: Inbox) -> None:
        self._services = services
        self._inbox = inbox
        self._notes = services.directory / "repositories"

    async def run(self, git: Git, change: Callable[[Git, *Ts], T], *arguments: *Ts) -> T:
        """Run `change` in a worker. `git.directory` must be one that the change does not remove."""
        note = self._notes / new_id("n")
        try:
            self._notes.mkdir(0o700, exist_ok=True)
            note.symlink_to(git.directory)  # a link is written in one step
        except OSError:  # deleting a worktree is a way to free a full disk
            log.warning("A change to a repository goes unnoted")
        try:
            result = await self._services.workers.run_long(writing.write, git, change, *arguments)
        except Exception as error:
            if isinstance(error, Failure) and error.code not in ("failed", "git_failed"):
                note.unlink(missing_ok=True)  # a refusal leaves nothing behind
            else:
                await self._settle(git, note)  # its worker may have died
            raise
        note.unlink(missing_ok=True)
        return result

    async def wait_for_turn(self, git: Git) -> None:
        """Return once no earlier change to the repository is under way or half made."""
        await self.run(git, _change_nothing)

    def recover(self) -> None:
        """Settle what the last session process left unfinished."""
        for note in self._notes.glob("*"):
            if note.is_symlink():
                git = Git.at(os.readlink(note), os.environ, self._services.settings.current)
                self._services.tasks.start(self._settle(git, note))

    async def _settle(self, git: Git, note: Path) -> None:
        subject = f"repository {digest(git.directory)}"
        try:
            await self._services.workers.run_long(writing.settle, git)
        except (Failure, OSError) as error:
            if not isinstance(error, Failure) or error.code in ("conflict", "failed"):
                log.warning("A change to a repository is not settled")
                if not self._inbox.get("", subject):
                    title = "a change to a repository was cut short"
                    self._inbox.post("", subject, ItemKind.PROBLEM, title, str(error), "worktree")
                return
            if error.code == "timed_out":  # whoever has the next turn settles it
                return
        self._inbox.close("", subject)
        note.unlink(missing_ok=True)
