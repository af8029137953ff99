"""`search`: full-text search of a journal, with SQLite's FTS5."""

import itertools
import re
import time

from tauwatch.common.dates import iso_time, parse_date
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line
from tauwatch.protocol.commands.reports import Search
from tauwatch.protocol.results.reports import Hit
from tauwatch.reports.snapshot import Snapshot, StoredEvent
from tauwatch.reports.timeline_entries import TimelineBuilder

_LONGEST_QUERY = 1000
_MAX_HITS = 1000
_MATCHES = """
    SELECT search.rowid, snippet(search, 0, '', '', '…', 24)
    FROM search JOIN events ON events.id = search.rowid
    WHERE search MATCH ? AND search.rowid < ? AND at >= ? AND at < ? ORDER BY search.rowid DESC
"""
_JUST_BEFORE = "WHERE agent_id = ? AND at <= ? ORDER BY at DESC LIMIT 20"


def _expression(words: tuple[str, ...]) -> str:
    """The FTS5 query for `words`. Everything is quoted, so nothing that is typed can be FTS5's syntax."""
    terms = re.findall(r'"([^"]*)"(\*?)|([^\s"]+)', " ".join(words).replace("\0", " "))
    quoted = [
        f'"{phrase or word}"{star or "*" * word.endswith("*")}'
        for phrase, star, word in terms
        if any(map(str.isalnum, phrase or word))
    ]
    return f"text : ({' '.join(quoted)})" if quoted else ""


def _kind(snapshot: Snapshot, event: StoredEvent) -> str | None:
    """The kind to show for a hit.

    None where another hit has the same words: a message's receipt, or an answer that is also prose.
    """
    if event.kind == "turn_ended":
        earlier = snapshot.events(_JUST_BEFORE, event.agent_id, event.at)
        is_repeat = any(
            (each.kind, each.payload.get("text")) == ("assistant_said", event.payload["text"])
            for each in earlier
        )
        return None if is_repeat else "answer"
    if event.kind == "delivery_changed":
        return "message_edited"
    entry = TimelineBuilder(snapshot, snapshot.agents[event.agent_id]).entry(event)
    return entry.kind if entry else None


def hits(snapshot: Snapshot, command: Search) -> list[Hit]:
    if sum(map(len, command.query)) > _LONGEST_QUERY:
        raise Failure("too_large", f"A query has at most {_LONGEST_QUERY:,} characters.", "Shorten it.")
    if not 0 < command.limit <= _MAX_HITS:
        raise Failure("bad_input", f"--limit is from 1 to {_MAX_HITS:,}.", "Go on with --below.")
    since = command.since and iso_time(parse_date(command.since, time.time()))
    until = command.until and iso_time(parse_date(command.until, time.time()))
    only = "" if command.agent is None else f' AND agent : "{snapshot.agent(command.agent).id[2:]}"'
    if not (expression := _expression(command.query)):
        return []
    below = 2**63 - 1 if command.below is None else min(max(command.below, 0), 2**63 - 1)
    rows = snapshot.rows(_MATCHES, (expression + only, below, since or "", until or "9999"))
    events = ((next(snapshot.events("WHERE id = ?", event_id)), text) for event_id, text in rows)
    found = (
        Hit(
            event.id,
            event.at,
            snapshot.agents[event.agent_id].name,
            event.agent_id,
            kind,
            one_line(text, 240),
        )
        for event, text in events
        if event.agent_id in snapshot.agents and snapshot.shows(snapshot.agents[event.agent_id])
        if (kind := _kind(snapshot, event))
    )
    return list(itertools.islice(found, command.limit))
