"""The handler of `journal prune`."""

import contextlib
import sqlite3

from tauwatch.common.dates import iso_time, parse_date
from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.reports import JournalPrune
from tauwatch.protocol.results.reports import Pruned
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.journal import faults
from tauwatch.runtime.runtime import Runtime

_AT_A_TIME = 2000  # events, so that deliveries go on in between
# Each agent loses an unbroken first part, and keeps its last event, from which its numbers go on.
# An old event beyond that part is blanked.
_SPANS = """
    SELECT agent_id, min(seq), coalesce(min(seq) FILTER (WHERE at >= ?1), max(seq)),
        count(*) FILTER (WHERE at < ?1 AND kind <> 'pruned')
    FROM events GROUP BY agent_id
"""
_BLANK = "UPDATE events SET kind = 'pruned', payload = '{}' WHERE at < ? AND kind <> 'pruned'"
_IS_OLD = """NOT is_open AND json_extract(record, '$.created_at') < ? AND id NOT IN (
    SELECT value FROM events, json_each(payload) WHERE key IN ('id', 'message_id') AND value IS NOT NULL
        AND kind NOT IN ('assistant_said', 'assistant_reasoned', 'tool_started', 'tool_ended')
)"""  # a later event may refer to it
_OLD_RUNS = """SELECT id FROM automations WHERE NOT is_open AND json_extract(record, '$.created_at') < ?
    AND id NOT IN (SELECT json_extract(record, '$.evidence_id') FROM inbox WHERE is_open)
    AND id NOT IN (SELECT value FROM inbox, json_each(inbox.record, '$.gathered') WHERE is_open)"""
_CLOSED = (
    f"DELETE FROM inbox WHERE {_IS_OLD}",
    f"DELETE FROM requests WHERE {_IS_OLD}",
    f"DELETE FROM messages WHERE {_IS_OLD} AND json_extract(record, '$.fingerprint') IS NULL",
    f"DELETE FROM steps WHERE agent_id IN ({_OLD_RUNS})",
    f"DELETE FROM secrets WHERE id IN ({_OLD_RUNS})",
    f"DELETE FROM plans WHERE id NOT IN (SELECT agent_id FROM automations WHERE id NOT IN ({_OLD_RUNS}))",
    f"DELETE FROM automations WHERE id IN ({_OLD_RUNS})",
    # An idempotency key never expires, so its message stays, without its words.
    f"UPDATE messages SET record = json_set(record, '$.text', '', '$.answer', NULL) WHERE {_IS_OLD}",
)


@handles(JournalPrune)
async def prune(runtime: Runtime, caller: Caller, command: JournalPrune) -> Pruned:
    journal = runtime.services.journal
    moment = parse_date(command.before, runtime.services.now())
    spans = list(await journal.read(_SPANS, (before := iso_time(moment),)))
    count = sum(old for *_, old in spans)
    if not command.yes:
        message = f"That erases {count:,} events, and what has finished or closed, from before {before}."
        raise Failure("unconfirmed", message, "Totals stay. Add --yes to go ahead.")
    try:
        for agent_id, start, stop, _ in spans:
            for first in range(start, stop, _AT_A_TIME):
                sql = "DELETE FROM events WHERE agent_id = ? AND seq < ?"
                await journal.read(sql, (agent_id, min(first + _AT_A_TIME, stop)))
        await journal.read(_BLANK, (before,))
        async with runtime.automations.changing:  # or one might be resumed half erased
            for sql in _CLOSED:
                await journal.read(sql, (moment,))
    except sqlite3.Error as error:
        cause = faults.cause_of(error)
        hint = f"The journal is whole. {faults.remedy(cause)} Then run it again."
        raise Failure("failed", f"Pruning stopped before its end: {cause}.", hint) from None
    with contextlib.suppress(sqlite3.OperationalError):  # these need room, and only give room back
        for sql in (
            "INSERT INTO search (search) VALUES ('optimize')",
            "VACUUM",
            "PRAGMA wal_checkpoint(TRUNCATE)",
        ):
            await journal.read(sql)
    # The history is erased, whether or not there is room yet to note that.
    journal.record("", "journal_pruned", pruned := Pruned(before, count))
    await runtime.disk.recheck()
    return pruned
