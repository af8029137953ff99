"""Commands on the journal. All work while the session is not running."""

from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace

from tauwatch.protocol.commands.agents import AgentName
from tauwatch.protocol.commands.base import Command, Place, Value, flag, option, positional
from tauwatch.protocol.results.reports import Backup, CheckView, Hit, Pruned, TimelineEntry

GROUPS = {"journal": "Check, back up and prune the journal."}

TraceFormat = Literal[
    "agent-tools-toon", "agent-tools-jsonl", "tau-jsonl", "otlp-json", "agent-performance-jsonl"
]


class Report(Command, frozen=True):
    """Reads one snapshot. One that returns `str` comes in pieces, so that its length costs no memory."""

    place: ClassVar[Place] = Place.CLIENT
    only_looks: ClassVar[bool] = True

    def as_json(self) -> "Report":
        """What --json makes of it."""
        return self


class SessionStats(Report, frozen=True, tag="session stats"):
    """Count turns, tool calls, tokens and cost, for each agent and in all."""

    example = "--format json"
    returns = str
    for_agents = True

    format: Annotated[Literal["toon", "json"], option("F", "toon by default")] = "toon"

    def as_json(self) -> Report:
        return replace(self, format="json")


class AgentTrace(Report, frozen=True, tag="agent trace"):
    """Print all that an agent was told, thought and did."""

    example = "api --format otlp-json"
    returns = str
    for_agents = True

    agent: AgentName
    format: Annotated[TraceFormat, option("F", "the first by default")] = "agent-tools-toon"
    mode: Annotated[Literal["lite", "full"], option("MODE", "lite keeps 4 KiB of each text")] = "lite"
    include_descendants: Annotated[bool, flag("with the agents that it spawned, and theirs")] = False

    def as_json(self) -> Report:
        return replace(self, format="agent-tools-jsonl") if self.format == "agent-tools-toon" else self


class AgentTimeline(Report, frozen=True, tag="agent timeline"):
    """List the latest turns, tool calls, receipts and decisions of an agent."""

    example = "api"
    returns = list[TimelineEntry]
    for_agents = True

    agent: AgentName
    around: Annotated[int | None, option("EVENT", "those on either side of this event instead")] = None


class AgentExportChat(Report, frozen=True, tag="agent export chat"):
    """Print people's prompts to an agent, and its answers."""

    example = "api"
    returns = str
    for_agents = True

    agent: AgentName
    markdown: Annotated[bool, flag("as Markdown, which is the default")] = False
    toons: Annotated[bool, flag("as TOON")] = False
    jsonl: Annotated[bool, flag("as JSON, one value a line")] = False

    def as_json(self) -> Report:
        return replace(self, jsonl=True)


class Search(Report, frozen=True, tag="search"):
    """Find words in every agent's history, the latest first."""

    example = '"rate limit" --since 7d'
    returns = list[Hit]
    for_agents = True

    query: Annotated[
        tuple[str, ...], positional("QUERY", 'words that must all occur; also "a phrase" and pre*')
    ]
    agent: Annotated[str | None, option("AGENT", "only this agent's", Value.AGENT)] = None
    since: Annotated[str | None, option("DATE", "such as 2026-03-01 or 7d")] = None
    until: Annotated[str | None, option("DATE", "only what came before this")] = None
    limit: Annotated[int, option("N", "how many, up to 1,000; 50 by default")] = 50
    below: Annotated[int | None, option("EVENT", "go on from the hit with this event")] = None


class JournalCheck(Report, frozen=True, tag="journal check"):
    """Check that the journal is whole and agrees with itself."""

    returns = list[CheckView]
    for_agents = True


class JournalBackup(Report, frozen=True, tag="journal backup"):
    """Copy the journal, also while the session runs."""

    example = "before-upgrade.sqlite3"
    returns = Backup

    path: Annotated[str | None, positional("FILE", "a new file; by default, a dated one here")] = None


class JournalPrune(Command, frozen=True, tag="journal prune"):
    """Erase old history. Totals stay right."""

    example = "--before 90d"
    returns = Pruned
    works_offline = asks_first = True
    stores = False

    before: Annotated[str, option("DATE", "such as 2026-03-01 or 90d")]
    yes: Annotated[bool, flag("do not ask for confirmation")] = False
