"""Runs a new worktree's set-up command once the user has approved it, and holds messages until then."""

import tempfile
from collections.abc import Mapping

from msgspec.structs import replace

from tauwatch.common.durations import parse_duration
from tauwatch.common.errors import Failure
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.ports import port_variables
from tauwatch.runtime.agents.record import SetUp
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.core.child_process import how_it_failed, run_blocking, tail
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees.approvals import approval_file, remember
from tauwatch.runtime.worktrees.check_folder import note_set_up
from tauwatch.runtime.worktrees.project import FILE

_SUBJECT = "setup"


def run_in_worktree(command: str, root: str, environment: Mapping[str, str], timeout: float) -> str | None:
    """Run a set-up or teardown command, and return what went wrong, if anything did."""
    variables = {**environment, **port_variables(root), "PWD": root}
    with tempfile.TemporaryFile() as output:
        argv = ["/bin/sh", "-c", command]
        status = run_blocking(argv, timeout, cwd=root, env=variables, stdout=output, stderr=output)
        return None if status == 0 else f"{how_it_failed(status, timeout)}\n\n{tail(output)}"


class SetUps:
    """Takes each new worktree's set-up command from its approval to its outcome."""

    def __init__(self, services: Services, roster: Roster, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._inbox = inbox
        self._running: set[str] = set()
        inbox.on_closed(self._item_closed, subject=_SUBJECT)

    def _waiting(self, root: str) -> list[Agent]:
        return [agent for agent in self._roster if agent.record.setup and agent.record.setup.root == root]

    def pending(self, root: str) -> SetUp | None:
        return next((agent.record.setup for agent in self._waiting(root)), None)

    def _set(self, root: str, setup: SetUp | None) -> None:
        for agent in self._waiting(root):
            self._roster.update(agent, "setup_changed", setup=setup)

    def advance_all(self) -> None:
        """Take the next step for each set-up: ask, run it, or report that it was cut off."""
        for agent in self._roster:
            setup = agent.record.setup
            if setup is None:
                self._inbox.close(agent.id, _SUBJECT)
            elif setup.root in self._running or any(
                self._inbox.get(each.id, _SUBJECT) for each in self._waiting(setup.root)
            ):
                continue
            elif setup.has_begun:
                self._report(agent, setup, "The session stopped while it ran, so its outcome is unknown.")
            elif approval_file(setup.digest).exists():
                self._start(agent, setup)
            else:
                self._inbox.post(
                    *(agent.id, _SUBJECT, ItemKind.APPROVAL, "Run the worktree's set-up command?"),
                    f"{FILE} asks for it in {setup.root}. Messages wait meanwhile. "
                    "You are asked again when that file changes.",
                    "worktree",
                    choices=("run", "skip"),
                    action=setup.command,
                    risk="It runs as you, outside any agent's sandbox.",
                )

    def _report(self, agent: Agent, setup: SetUp, fault: str) -> None:
        body = f"`{setup.command}` in {setup.root}. Messages wait until you choose.\n{fault}"
        title = "the worktree's set-up failed"
        self._inbox.post(
            agent.id, _SUBJECT, ItemKind.PROBLEM, title, body, "worktree", choices=("retry", "skip")
        )

    def _item_closed(self, item: Item) -> None:
        agent = self._roster.get(item.agent_id)
        if agent and (setup := agent.record.setup) and item.is_answered:
            if item.choice in ("run", "retry"):
                self._start(agent, setup)
                remember(setup.digest)
                self._withdraw_questions(setup.digest)
            else:
                self._set(setup.root, None)
        self.advance_all()  # others may have waited for the same answer

    def _withdraw_questions(self, digest: str) -> None:
        """Close the items that ask the same for other worktrees."""
        for agent in self._roster:
            if (setup := agent.record.setup) and setup.digest == digest and not setup.has_begun:
                self._inbox.close(agent.id, _SUBJECT)

    def _start(self, agent: Agent, setup: SetUp) -> None:
        self._running.add(setup.root)
        self._set(setup.root, replace(setup, has_begun=True))
        self._services.tasks.start(self._supervise(setup, agent.secrets.environment))

    async def _supervise(self, setup: SetUp, environment: Mapping[str, str]) -> None:
        timeout = parse_duration(str(self._services.settings.current.git.setup_timeout))
        await self._services.journal.stored()
        try:
            fault = await self._services.workers.run_long(
                run_in_worktree, setup.command, setup.root, environment, timeout
            )
            if fault is None:
                git = Git.at(setup.root, environment, self._services.settings.current)
                await self._services.workers.run(note_set_up, git)
        except (Failure, OSError) as error:
            fault = str(error)
        self._running.remove(setup.root)
        if fault is None:
            self._set(setup.root, None)
        elif waiting := self._waiting(setup.root):
            self._report(waiting[0], setup, fault)

    def is_running(self, root: str) -> bool:
        return root in self._running
