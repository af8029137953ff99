"""Starts an agent in a conversation that its CLI has stored, and copies its history to the journal."""

import itertools
import os

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.config.provider_files import check_built_in
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.results.inbox import ItemKind
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.roster import Roster
from tauwatch.runtime.agents.turns import TurnOutcome
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.core.slices import in_slices
from tauwatch.runtime.inbox.inbox import Inbox
from tauwatch.runtime.providers import conversations
from tauwatch.runtime.providers.evidence import Activity, PromptTaken, Said
from tauwatch.runtime.services import Services
from tauwatch.runtime.spawning.spawner import Spawner


class Imports:
    def __init__(self, services: Services, roster: Roster, spawner: Spawner, inbox: Inbox) -> None:
        self._services = services
        self._roster = roster
        self._spawner = spawner
        self._inbox = inbox
        self._starting: set[str] = set()  # conversations

    async def spawn(self, caller: Caller, command: AgentSpawn) -> Agent:
        wanted = command.conversation or ""
        if holder := next((each for each in self._roster if each.record.conversation_id == wanted), None):
            raise Failure("conflict", f"@{holder.name} is in that conversation.", "`agent fork` branches it.")
        if wanted in self._starting:
            raise Failure("conflict", "An agent is being started in that conversation.")
        self._starting.add(wanted)
        try:
            return await self._spawn(caller, command, wanted)
        finally:
            self._starting.discard(wanted)

    async def _spawn(self, caller: Caller, command: AgentSpawn, wanted: str) -> Agent:
        services = self._services
        environment = {**caller.environment, **dict(each.partition("=")[::2] for each in command.env)}
        found = await services.workers.run(
            conversations.find, environment, wanted, command.provider, str(services.directory)
        )
        check_built_in(found.provider, services.settings.directory, "continue a stored conversation")
        directory = os.path.realpath(found.conversation.directory)
        if not os.path.isdir(directory):
            raise Failure("not_found", f"That conversation's directory, {directory}, is gone.", "Restore it.")
        if command.worktree or caller.directory(command.cwd or directory) != directory:
            message = f"A conversation goes on in its own directory, {directory}."
            raise Failure("bad_usage", message, "Start it there. `agent fork --worktree` then branches it.")
        command = replace(command, provider=found.provider, cwd=directory)
        agent = self._spawner.draft(caller, command)
        agent.record = replace(
            agent.record,
            first_prompt=one_line(found.conversation.title),
            conversation_id=wanted,
            launched_in=directory,
            history_until=services.now(),
        )
        await self._spawner.launch(caller, agent, command, lambda: self._copy_history(agent, found))
        if found.open_in:
            warning = (
                f"That conversation may also be open in process {found.open_in}. "
                "Close it there, or the two will not see each other's turns."
            )
            self._inbox.post(agent.id, "open elsewhere", ItemKind.UPDATE, warning, warning, "launch")
            if caller.note:
                caller.note(warning)
        return agent

    async def _copy_history(self, agent: Agent, found: conversations.Found) -> None:
        """Record the same events as its turns would have had here."""
        journal = self._services.journal
        spoken = [each for each in found.exchanges if not (isinstance(each, Said) and each.is_reasoning)]
        async for entry, following in in_slices(itertools.pairwise([*spoken, None]), self._services.pacing):
            if isinstance(entry, Said):
                journal.record(agent.id, "assistant_said", entry, at=entry.at)
                if not isinstance(following, Said):
                    outcome = TurnOutcome(Activity.DONE, entry.text, "transcript")
                    journal.record(agent.id, "turn_ended", outcome, at=entry.at)
            elif entry:
                journal.record(agent.id, "prompt_taken", PromptTaken(entry.text), at=entry.at)
