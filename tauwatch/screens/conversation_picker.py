"""The dialog that picks one of the agent CLIs' own conversations, and starts an agent in it."""

import asyncio
import os
from typing import cast

from rich.text import Text

from tauwatch.common import fuzzy
from tauwatch.common.errors import Failure
from tauwatch.common.names import name_for
from tauwatch.common.texts import one_line
from tauwatch.protocol.commands.agents import AgentSpawn
from tauwatch.protocol.commands.conversations import ConversationList
from tauwatch.protocol.results.agents import AgentView, ConversationView
from tauwatch.screens.finder import Finder
from tauwatch.widgets import labels
from tauwatch.widgets.client import Client
from tauwatch.widgets.line import spread


class ConversationPicker(Finder[ConversationView]):
    heading = "Continue a conversation"
    placeholder = "words of its title, directory or CLI"
    verb = "continue"
    empty = "Reading…"

    def __init__(self, client: Client, name: str) -> None:
        """`name` is for the agent. If it is empty, the conversation's title gives one."""
        super().__init__(client, self._row, lambda each: f"{each.provider} {each.id}")
        self._agent_name = name
        self._conversations: list[ConversationView] = []
        self._is_starting = False

    def _row(self, each: ConversationView, width: int) -> Text:
        place = f"{one_line(self.client.short_path(each.directory))[-30:]} · " if width > 70 else ""
        facts = f" {place}{each.provider} · {labels.local_time(each.updated_at)[5:16]}"
        return spread(Text(each.title), Text(facts, "dim"), width)

    def on_mount(self) -> None:
        self.run_worker(self._load())

    async def _load(self) -> None:
        try:
            listed = cast(list[ConversationView], await self.client.port.execute(ConversationList()))
        except Failure as failure:
            return self.say(str(failure))
        taken = {agent.view.conversation_id for agent in self.client.agents}
        # Each finished task leaves one whose directory is gone.
        self._conversations = await asyncio.to_thread(
            lambda: [each for each in listed if each.id not in taken and os.path.isdir(each.directory)]
        )
        self.empty = "Nothing matches." if self._conversations else "No agent CLI has stored another one."
        return self.on_input_changed()

    def matching(self, words: list[str]) -> list[ConversationView]:
        return [
            each
            for each in self._conversations
            if fuzzy.has_all(words, f"{each.title} {each.directory} {each.provider}".lower())
        ]

    async def choose(self, row: ConversationView) -> None:
        if not self._is_starting:
            self._is_starting = True
            await self.wait_briefly(self._start(row))

    async def _start(self, row: ConversationView) -> None:
        name = self._agent_name or self.client.free_name(name_for(row.title))
        try:
            agent = await self.client.port.execute(AgentSpawn(name, row.provider, conversation=row.id))
        except Failure as failure:
            self._is_starting = False
            return self.say(str(failure))
        self.client.select(cast(AgentView, agent).id)
        return self.action_close()
