"""Warns when agents in two worktrees of one repository change the same file."""

import asyncio
import logging
from collections import Counter, defaultdict

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, printable, some_of
from tauwatch.protocol.results.inbox import ItemKind, ItemStatus
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.events import AgentDeleted, WorkspaceChanged
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.ids import digest
from tauwatch.runtime.files import tree_watch
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees.landed import has_landed
from tauwatch.runtime.worktrees.removal import uncommitted

log = logging.getLogger(__name__)
_SOURCE = "overlap"
_UNWATCHED = "overlaps unwatched"
_RETRY_AFTER = 60


def _changed(git: Git) -> set[str]:
    checkout = Checkout(git)
    paths = uncommitted(checkout)
    if checkout.unreadable_format:
        if checkout.base:
            since_base = f"refs/heads/{checkout.base}...HEAD"
            paths += checkout.git.entries("diff", "--name-only", "--no-renames", "-z", since_base, "--")
        return set(map(printable, paths))
    head = checkout.commit("HEAD")
    if checkout.base and not has_landed(checkout, head, checkout.commit(f"refs/heads/{checkout.base}")):
        paths += (
            path
            for pair in pairs.between(pairs.fork_point(checkout).tree, head.tree)
            for path in (pair.path, pair.old_path)
            if path
        )
    return set(map(printable, paths))


def _side(agent: Agent) -> str:
    """The same for rivals, of which only one will land."""
    return (agent.record.task and agent.record.task.rivals) or agent.id


def _describe(agents: list[Agent], shared: dict[str, list[Agent]]) -> tuple[str, str]:
    """The title and the body of the warning."""
    who = f"@{agents[0].name} and @{agents[1].name} both" if len(agents) == 2 else f"{len(agents)} agents"
    lines = [
        f"{path}: {some_of([f'@{agent.name}' for agent in each])}"
        for path, each in list(shared.items())[:200]
    ]
    title = one_line(f"{who} change {some_of(list(shared), 3)}")
    return title, "\n".join(["Whichever lands second may conflict in:", *lines])


class Overlaps:
    """Watches worktrees that share a repository, and keeps an Inbox item for each overlap."""

    def __init__(self, services: Services, roster: Roster, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._inbox = inbox
        self._agents: dict[str, Agent] = {}  # one for each worktree that shares its repository
        self._files: dict[str, set[str]] = {}
        self._warned: dict[str, set[str]] = {}
        self._following: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._services.bus.subscribe(WorkspaceChanged, self._regroup)
        self._services.bus.subscribe(AgentDeleted, self._regroup)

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
        """Compare the worktrees whenever they change.

        It retries by itself, and not by `Tasks.keep_going`: `tree_watch` has already tried several times, so
        the user is told at once.
        """
        if not self._agents:
            await self._look(set())
        while self._agents:
            try:
                await tree_watch.follow(list(self._agents), self._look, pause=2)
            except (Failure, OSError) as error:
                log.warning("Worktrees are not compared, since they cannot be watched")
                if not self._inbox.get("", _UNWATCHED):
                    title = "worktrees are not being compared"
                    self._inbox.post("", _UNWATCHED, ItemKind.PROBLEM, title, str(error), _SOURCE)
            await asyncio.sleep(_RETRY_AFTER)

    async def _look(self, roots: set[str]) -> None:
        for root in roots:
            git = Git.at(root, self._agents[root].secrets.environment, self._services.settings.current)
            try:
                self._files[root] = await self._services.workers.run_long(_changed, git)
            except (Failure, OSError):
                self._files[root] = set()
        overlaps = self._overlaps()
        for item in self._inbox.open_items():
            if item.evidence_source == _SOURCE and item.subject not in overlaps:
                self._inbox.close(item.agent_id, item.subject)
        self._warned = {subject: files for subject, files in self._warned.items() if subject in overlaps}
        for subject, shared in overlaps.items():
            await self._warn(subject, shared)

    def _overlaps(self) -> dict[str, dict[str, list[Agent]]]:
        """For each repository's Inbox subject, the files that several agents change, and who they are."""
        changers = defaultdict(list)
        for root, agent in sorted(self._agents.items()):
            for path in self._files.get(root, ()):
                changers[agent.workspace.repository or "", path].append(agent)
        found: dict[str, dict[str, list[Agent]]] = defaultdict(dict)
        for (repository, path), agents in sorted(changers.items()):
            if len({_side(agent) for agent in agents}) > 1:
                found[f"{_SOURCE} {digest(repository)}"][path] = agents
        return found

    async def _warn(self, subject: str, shared: dict[str, list[Agent]]) -> None:
        """One item, kept up to date. It is news again only for a further file, and never once dismissed."""
        agents = list({agent.id: agent for each in shared.values() for agent in each}.values())
        title, body = _describe(agents, shared)
        evidence = f"e.{digest(subject, list(shared))}"
        has_further_file = not shared.keys() <= self._warned.get(subject, set())
        was_dismissed = has_further_file and any(
            each.evidence_id == evidence and each.status is ItemStatus.DISMISSED
            for each in await self._services.journal.load("inbox", Item, agent_id="", latest=1000)
        )
        self._warned[subject] = set(shared)
        item = self._inbox.get("", subject)
        if item and (item.evidence_id == evidence or not has_further_file):
            self._inbox.change(item, "inbox_reworded", title=title, body=body)
        elif has_further_file and not was_dismissed:
            self._inbox.post("", subject, ItemKind.PROBLEM, title, body, _SOURCE, evidence)
