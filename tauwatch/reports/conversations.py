"""Lists the agent CLIs' own conversations for a client, with no session."""

import os

from tauwatch.common.paths import from_directory
from tauwatch.protocol.commands.conversations import ConversationList
from tauwatch.protocol.results.agents import ConversationView
from tauwatch.runtime.providers import conversations


def listed(command: ConversationList, cwd: str) -> list[ConversationView]:
    directory = command.dir and from_directory(cwd, os.path.expanduser(command.dir))
    return conversations.listed(os.environ, directory, command.provider)
