"""`agent timeline`: one page of an agent's timeline, for reading on a screen."""

from msgspec.structs import replace

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.reports import TimelineEntry
from tauwatch.reports.snapshot import Snapshot, StoredAgent
from tauwatch.reports.timeline_entries import entries_of, events_of
from tauwatch.reports.writing import well_formed

_EVENTS = 400  # on each side
_LONGEST_TEXT = 20_000
_LATEST = "9999"
_EDGE = f"SELECT at FROM events WHERE agent_id = ? AND at {{}} ? ORDER BY at {{}} LIMIT 1 OFFSET {_EVENTS}"


def page(snapshot: Snapshot, agent: StoredAgent, around: int | None) -> list[TimelineEntry]:
    """The entries near the event `around`, or else the latest."""
    middle = _LATEST
    if around is not None:
        if not (0 < around < 2**63 and (event := next(snapshot.events("WHERE id = ?", around), None))):
            raise Failure("not_found", f"There is no event {around}.", "It may have been pruned.")
        middle = event.at
    (first,) = snapshot.rows(_EDGE.format("<", "DESC"), (agent.id, middle)).fetchone() or ("",)
    (last,) = snapshot.rows(_EDGE.format(">", "ASC"), (agent.id, middle)).fetchone() or (_LATEST,)
    entries = entries_of(snapshot, agent, events_of(snapshot, agent, "AND at BETWEEN ?2 AND ?3", first, last))
    return [replace(each, text=well_formed(each.text[:_LONGEST_TEXT])) for each in entries]
