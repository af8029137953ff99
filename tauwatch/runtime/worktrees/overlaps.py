"""Warns when agents in two worktrees of one repository change the same file."""

import asyncio
import itertools
import logging
from collections import Counter

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.results import ItemKind, ItemStatus
from tauwatch.protocol.texts import some_of
from tauwatch.runtime import changes
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentDeleted, Surveyed
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git, shown
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services
from tauwatch.runtime.stamps import digest
from tauwatch.runtime.worktrees.removal import has_landed, uncommitted

log = logging.getLogger(__name__)
_SOURCE = "overlap"


def _changed(git: Git) -> set[str]:
    checkout = Checkout(git)
    paths, head = uncommitted(checkout), checkout.commit("HEAD")
    if checkout.base and not has_landed(checkout, head, checkout.commit(f"refs/heads/{checkout.base}")):
        paths += (
            path
            for pair in pairs.between(pairs.fork_point(checkout), head)
            for path in (pair.path, pair.old_path)
            if path
        )
    return set(map(shown, paths))


class Overlaps:
    def __init__(self, services: Services, roster: Roster, inbox: Inbox) -> None:
        self._services, self._roster, self._inbox = services, roster, inbox
        self._agents: dict[str, Agent] = {}  # one for each worktree that has a rival
        self._files: dict[str, set[str]] = {}
        self._warned: dict[str, set[str]] = {}
        self._following: asyncio.Task[None] | None = None
        services.bus.subscribe(Surveyed, self._regroup)
        services.bus.subscribe(AgentDeleted, self._regroup)

    def _regroup(self, _: object) -> None:
        inside = {
            each.workspace.root: each for each in reversed(list(self._roster)) if each.workspace.repository
        }
        counts = Counter(each.workspace.repository for each in inside.values())
        agents = {root: each for root, each in inside.items() if counts[each.workspace.repository] > 1}
        if agents != self._agents:
            self._agents = agents
            if self._following:
                self._following.cancel()
            self._following = self._services.tasks.start(self._follow())

    async def _follow(self) -> None:
        try:
            await (
                changes.follow(list(self._agents), self._look, pause=2) if self._agents else self._look(set())
            )
        except Failure as failure:
            log.warning("Worktrees are not compared: %s", failure)

    async def _look(self, roots: set[str]) -> None:
        for root in roots:
            git = Git.at(root, self._agents[root].secrets.environment, self._services.settings.current)
            try:
                self._files[root] = await self._services.workers.run(_changed, git)
            except (Failure, OSError):
                self._files[root] = set()
        subjects = set()
        for (root, one), (other_root, other) in itertools.combinations(sorted(self._agents.items()), 2):
            shared = self._files.get(root, set()) & self._files.get(other_root, set())
            if shared and one.workspace.repository == other.workspace.repository:
                subjects.add(subject := f"{_SOURCE} {digest(root, other_root)}")
                await self._warn(subject, one, other, shared)
        for item in self._inbox.open_items():
            if item.evidence_source == _SOURCE and item.subject not in subjects:
                self._warned.pop(item.subject, None)
                self._inbox.close(item.agent_id, item.subject)

    async def _warn(self, subject: str, one: Agent, other: Agent, shared: set[str]) -> None:
        """Again only for a further file, and never for what was dismissed."""
        known, self._warned[subject], names = self._warned.get(subject, set()), shared, sorted(shared)
        if shared <= known:
            return
        evidence = f"e.{digest(subject, names)}"
        earlier = await self._services.journal.load("inbox", Item, agent_id=one.id, latest=1000)
        if not any(
            each.evidence_id == evidence and each.status in (ItemStatus.OPEN, ItemStatus.DISMISSED)
            for each in earlier
        ):
            title = f"@{one.name} and @{other.name} both change {some_of(names, 3)}"
            body = "\n".join(["Whichever lands second may conflict in:", *names[:200]])
            self._inbox.post(one.id, subject, ItemKind.PROBLEM, title, body, _SOURCE, evidence)
