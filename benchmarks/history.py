"""How the journal's readers grow with its size. The baseline is a journal a tenth as long."""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.rigs import TAUWATCH, Tauwatch
from tauwatch.common.dates import iso_time

_AGENTS = 10
_YEAR = 365 * 86400
_COPY_MESSAGE = """
    WITH RECURSIVE numbers (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < ?)
    INSERT INTO messages (id, agent_id, is_open, record)
    SELECT 'm.' || i, agent_id, is_open,
        json_set(record, '$.id', 'm.' || i, '$.position', (i + 1) * json_extract(record, '$.position'))
    FROM numbers, (SELECT * FROM messages LIMIT 1)
"""
_COMMANDS = {
    "session stats": ("session", "stats"),
    "agent trace": ("agent", "trace", "hidden0"),
    "agent trace as otlp-json": ("agent", "trace", "hidden0", "--format", "otlp-json"),
    "search, a common word": ("search", "word1"),
    "search, a rare word": ("search", "word4999"),
    "search, one agent's": ("search", "word1", "word2", "--agent", "hidden0"),
}


def _turn(number: int, at: float, chance: random.Random) -> Iterator[tuple[str, dict[str, object]]]:
    def words(count: int) -> str:
        return " ".join(f"word{int(5000 ** chance.random())}" for _ in range(count))

    entry = {"id": f"n{number}", "at": at, "thread": None}
    call = entry | {"model": "some-model", "uncached": 100, "cached": 9000, "cache_written": 0, "output": 300}
    yield "turn_started", {}
    yield "input_state", {"state": "busy"}
    yield "prompt_taken", {"text": words(15)}
    yield "assistant_reasoned", entry | {"text": words(30), "is_reasoning": True}
    yield "tool_started", entry | {"name": "Bash", "input": words(8)}
    yield "tool_ended", entry | {"output": words(60), "failed": False}
    yield "model_called", {"call": call, "picodollars": 7_500_000_000}
    yield "assistant_said", entry | {"text": (answer := words(30)), "is_reasoning": False}
    yield "turn_ended", {"activity": "done", "text": answer, "source": "hook"}
    yield "input_state", {"state": "ready"}


def _fill(path: Path, count: int) -> None:
    """Through the journal's own triggers: turns of ten events, spread over ten agents and a year."""
    chance = random.Random(1)
    now = time.time()
    with closing(sqlite3.connect(path)) as database, database:
        last = dict(database.execute("SELECT agent_id, max(seq) FROM events WHERE agent_id <> '' GROUP BY 1"))
        for number in range(count // 10):
            agent = list(last)[number % _AGENTS]
            at = now - _YEAR * (1 - 10 * number / count)
            for kind, payload in _turn(number, at, chance):
                last[agent] += 1
                event = agent, last[agent], iso_time(at), kind, json.dumps(payload)
                database.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", event)
                if kind == "model_called":
                    database.execute(
                        "INSERT INTO usage VALUES (NULL, ?, ?, 0, ?)",
                        (f"{agent} n{number}", agent, event[-1]),
                    )


def fill_messages(rig: Tauwatch, count: int, *, queued: bool) -> None:
    """Messages m.1 to m.COUNT to the shown agent, which is never ready. Queued, or else cancelled."""
    (sent,) = rig.call("send", "shown", "Run the tests again, and say which of them fail. " * 4)
    if not queued:
        rig.call("message", "cancel", sent["message_id"])
    with closing(sqlite3.connect(rig.directory / "journal.sqlite3")) as database, database:
        database.execute(_COPY_MESSAGE, (count,))
    rig.restart()
    assert rig.call("message", "show", f"m.{count}")["queue_position"] == (count + 1 if queued else None)


def _run(rig: Tauwatch, words: tuple[str, ...]) -> tuple[float, float]:
    """Seconds, and the most megabytes resident."""
    start = time.perf_counter()
    process = subprocess.Popen([TAUWATCH, *words], env=rig.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def figures(events: int) -> dict[tuple[str, str], float]:
    found = {}
    with Tauwatch.running(hidden=_AGENTS - 1) as rig:
        _run(rig, ("session", "kill", "main"))
        _fill(rig.directory / "journal.sqlite3", events)
        starts = []
        for last in (False, False, False, False, True):
            starts.append(_run(rig, ("session", "start"))[0])
            if not last:
                _run(rig, ("session", "kill", "main"))
        found["session start", "s"] = statistics.median(starts)
        for name, words in _COMMANDS.items():
            seconds, sizes = zip(
                *(_run(rig, words) for _ in range(5 if words[0] == "search" else 3)), strict=True
            )
            found[name, "s"] = statistics.median(seconds)
            if words[0] != "search":
                found[f"{name}, memory", "MB"] = max(sizes)
    return found
