"""Reports that are read from a journal: stats, traces, chats and search.

They need no session, and change nothing.
"""

from collections.abc import Generator, Iterator
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands import reports as commands
from tauwatch.reports import chat, maintenance, otlp, performance, search, stats, timeline, trace
from tauwatch.reports.snapshot import Snapshot, open_snapshot


def _trace(snapshot: Snapshot, command: commands.AgentTrace) -> Iterator[str]:
    if command.format == "agent-performance-jsonl" and command.mode == "full":
        raise Failure(
            "bad_usage", "A performance trace holds no content, so it has no full mode.", "Leave out --mode."
        )
    root = snapshot.agent(command.agent)
    agents = snapshot.family(root) if command.include_descendants else [root]
    snapshot.validate()
    match command.format:
        case "tau-jsonl":
            return trace.raw(snapshot, agents)
        case "otlp-json":
            return otlp.spans(snapshot, agents, command.mode == "full")
        case "agent-performance-jsonl":
            return performance.records(snapshot, agents)
        case "agent-tools-toon":
            return trace.as_toon(snapshot, agents, command.mode == "full")
    return trace.as_jsonl(snapshot, agents, command.mode == "full")


def stream_text(
    command: commands.Report, directory: Path, for_an_agent: bool = False
) -> Generator[str, None, None]:
    """Run a report that returns text, and yield the text in pieces.

    Whatever can be refused is refused before the first piece.
    """
    with open_snapshot(directory, for_an_agent) as snapshot:
        match command:
            case commands.SessionStats():
                yield stats.render(snapshot, command.format)
            case commands.AgentTrace():
                yield from _trace(snapshot, command)
            case commands.AgentExportChat():
                yield from chat.export(snapshot, command)


def result(command: commands.Report, directory: Path, cwd: str, for_an_agent: bool = False) -> object:
    """Run any report on the journal in `directory`, and return its whole result."""
    if command.returns is str:
        return "".join(stream_text(command, directory, for_an_agent))
    if isinstance(command, commands.JournalBackup):
        return maintenance.back_up(directory, command.path, cwd)
    with open_snapshot(directory, for_an_agent) as snapshot:
        match command:
            case commands.Search():
                return search.hits(snapshot, command)
            case commands.AgentTimeline():
                return timeline.page(snapshot, snapshot.agent(command.agent), command.around)
        return maintenance.check(snapshot)
