"""The fourth format: what triggers keep up beside the events, so that no reader has to go through them all.

    spend     each agent's calls by model and effort, for each UTC hour, and for all time under the hour ''
    counts    each agent's turns, tool calls, skipped rows and other gaps
    captured  the entries of providers' records that have been stored
    search    the full text of what was said

Pruning leaves the first three alone. This is a migration: once released, it is never edited.
"""

PICO = 10**12

_TOKENS = ("uncached", "cached", "cache_written", "output")


def _add_spend(row: str, sign: str, source: str = "") -> str:
    def field(path: str) -> str:
        return f"json_extract({row}.record, '$.{path}')"

    sums = ("calls", "unpriced", "picodollars", *_TOKENS)
    values = ("1", f"({field('picodollars')} IS NULL)", f"coalesce({field('picodollars')}, 0)")
    return "".join(
        f"""
        INSERT INTO spend
        SELECT {hour}, {row}.agent_id, {field("call.model")}, coalesce({field("call.effort")}, ''),
            {", ".join(sign + each for each in (*values, *(field(f"call.{name}") for name in _TOKENS)))}
        {source} WHERE true
        ON CONFLICT DO UPDATE SET {", ".join(f"{name} = {name} + excluded.{name}" for name in sums)};"""
        for hour in ("''", f"strftime('%Y-%m-%dT%H', {field('call.at')}, 'unixepoch')")
    )


def _text(row: str) -> str:
    found = ", ".join(
        f"json_extract({row}.payload, '$.{name}')" for name in ("text", "input", "output", "reply")
    )
    title, body, *more = (
        f"json_extract({row}.payload, '$.{name}')" for name in ("title", "body", "action", "risk")
    )
    item = " || char(10) || ".join([title, body, *(f"coalesce({each}, '')" for each in more)])
    return f"substr(coalesce({found}, {item}), 1, 100000)"


def _is_searched(row: str) -> str:
    return f"""({row}.kind IN (
        'message_sent', 'prompt_taken', 'turn_ended', 'assistant_said', 'assistant_reasoned', 'tool_started',
        'tool_ended', 'request_settled', 'delivery_changed'
    ) OR {row}.kind = 'inbox_posted' AND json_extract({row}.payload, '$.kind') IN ('approval', 'update'))
    AND {_text(row)} IS NOT NULL"""


def _captured(row: str) -> str:
    key, at = (
        f"coalesce(json_extract({row}.payload, '$.{name}'), json_extract({row}.payload, '$.call.{name}'))"
        for name in ("id", "at")
    )
    return f"{row}.kind || ' ' || {key}, {row}.agent_id, {at}"


_REMOVE_TEXT = f"""
    INSERT INTO search (search, rowid, text, agent)
        VALUES ('delete', old.id, {_text("old")}, substr(old.agent_id, 3));
"""
MIGRATION = f"""
    CREATE TABLE transcripts (
        n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, agent_id TEXT NOT NULL,
        is_open INTEGER NOT NULL, record TEXT NOT NULL
    );
    CREATE INDEX open_transcripts ON transcripts (n) WHERE is_open;
    CREATE INDEX events_by_time ON events (agent_id, at);
    CREATE INDEX events_by_sender ON events (
        coalesce(json_extract(payload, '$.sender_id'), json_extract(payload, '$.asker_id')), at
    ) WHERE kind IN ('message_sent', 'request_settled');

    CREATE TABLE spend (
        hour TEXT, agent_id TEXT, model TEXT, effort TEXT,
        calls INTEGER, unpriced INTEGER, picodollars INTEGER,
        uncached INTEGER, cached INTEGER, cache_written INTEGER, output INTEGER,
        PRIMARY KEY (hour, agent_id, model, effort)
    ) WITHOUT ROWID;
    {_add_spend("usage", "", "FROM usage")}
    CREATE TRIGGER spend_added AFTER INSERT ON usage BEGIN {_add_spend("new", "")} END;
    CREATE TRIGGER spend_corrected AFTER UPDATE ON usage BEGIN
        {_add_spend("old", "-")} {_add_spend("new", "")}
    END;

    CREATE TABLE counts (
        agent_id TEXT, kind TEXT, name TEXT, count INTEGER, PRIMARY KEY (agent_id, kind, name)
    ) WITHOUT ROWID;
    -- Earlier formats have only the ends of turns.
    INSERT INTO counts SELECT agent_id, 'turn_started', '', count(*) FROM events
        WHERE kind = 'turn_ended' AND json_extract(payload, '$.source') <> 'foreground' GROUP BY agent_id;
    -- And no more of a tool call than its name, and no beginning of a turn.
    INSERT INTO counts SELECT agent_id, 'usage_gap', 'tool_calls_before_upgrade', count(*) FROM events
        WHERE kind = 'tool_called' GROUP BY agent_id;
    CREATE TRIGGER counted AFTER INSERT ON events
    WHEN new.kind IN ('turn_started', 'tool_started', 'rows_skipped', 'usage_gap')
        OR new.kind = 'turn_ended' AND json_extract(new.payload, '$.activity') = 'done'
            AND json_extract(new.payload, '$.text') IS NOT NULL
    BEGIN
        INSERT INTO counts VALUES (
            new.agent_id, new.kind, coalesce(json_extract(new.payload, '$.name'), ''),
            coalesce(json_extract(new.payload, '$.count'), 1)
        ) ON CONFLICT DO UPDATE SET count = count + excluded.count;
    END;

    CREATE TABLE captured (key TEXT, agent_id TEXT, at REAL, PRIMARY KEY (key, agent_id)) WITHOUT ROWID;
    INSERT OR IGNORE INTO captured SELECT {_captured("events")} FROM events WHERE kind = 'model_called';
    CREATE TRIGGER entry_captured AFTER INSERT ON events WHEN new.kind IN (
        'assistant_said', 'assistant_reasoned', 'tool_started', 'tool_ended', 'model_called', 'usage_gap'
    ) BEGIN
        INSERT OR IGNORE INTO captured VALUES ({_captured("new")});
    END;

    CREATE VIEW searched AS
        SELECT id, {_text("events")} AS text, substr(agent_id, 3) AS agent
        FROM events WHERE {_is_searched("events")};
    CREATE VIRTUAL TABLE search USING fts5 (
        text, agent, content = searched, content_rowid = id, tokenize = 'unicode61 remove_diacritics 2'
    );
    INSERT INTO search (rowid, text, agent) SELECT * FROM searched;
    CREATE TRIGGER text_added AFTER INSERT ON events WHEN {_is_searched("new")} BEGIN
        INSERT INTO search (rowid, text, agent) VALUES (new.id, {_text("new")}, substr(new.agent_id, 3));
    END;
    CREATE TRIGGER text_removed AFTER DELETE ON events WHEN {_is_searched("old")} BEGIN {_REMOVE_TEXT} END;
    CREATE TRIGGER text_pruned AFTER UPDATE OF kind ON events WHEN {_is_searched("old")}
    BEGIN {_REMOVE_TEXT} END
"""
