"""Lists and queues of any length. How fast they are is for the benchmarks."""

import asyncio
import itertools

from tauwatch.runtime.core.pacing import Pacing
from tauwatch.runtime.core.slices import in_slices, sorted_in_slices

COPY = """
    WITH RECURSIVE numbers (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < ?)
    INSERT INTO messages (id, agent_id, is_open, record)
    SELECT 'm.' || i, agent_id, is_open, json_set(record, '$.id', 'm.' || i, '$.position', i)
    FROM numbers, (SELECT * FROM messages LIMIT 1)
"""


def fill(session, count):
    """A queue of m.1 to m.COUNT, at the consecutive positions that earlier versions stored."""
    session.puppet(ready=False)
    session.send("bot", 'say "é"')
    session.stop()
    session.query(COPY, count)
    session.query("DELETE FROM messages WHERE n = 1")
    session.start()


def queue(session, *options):
    listed = sorted(session.call("message list", *options), key=lambda each: each["queue_position"])
    return [each["message_id"] for each in listed]


async def test_other_work_runs_while_a_long_list_is_gone_through():
    other = asyncio.create_task(asyncio.sleep(0))
    async for number in in_slices(itertools.count(), Pacing()):
        if other.done() or number > 10**7:
            break
    assert other.done()


async def test_sorting_in_slices_gives_the_same_order():
    numbers = [number * 7919 % 1000 for number in range(1000)]
    assert await sorted_in_slices(numbers, lambda each: each // 3, Pacing()) == sorted(
        numbers, key=lambda each: each // 3
    )


def test_list_of_several_pages_is_whole_and_in_order(session):
    fill(session, 1201)
    listed = session.report("message", "list")
    assert [(each["message_id"], each["queue_position"], each["text"]) for each in listed] == [
        (f"m.{number}", number, 'say "é"') for number in range(1, 1202)
    ]
    assert session.call("message list", "--latest", 30) == listed


def test_move_in_a_long_queue_is_one_event_and_its_order_outlasts_a_restart(session):
    fill(session, 300)
    session.call("message move", "m.300")
    session.call("message move", "m.299", "--after", "m.1")  # where there is no gap
    session.call("message move", "m.298", "--before", "m.299")
    session.call("message move", "m.2", "--after", "m.297")
    expected = [f"m.{number}" for number in (300, 1, 298, 299, *range(3, 298), 2)]
    assert queue(session) == expected
    assert session.query("SELECT count(*) FROM events WHERE payload LIKE '%Moved%'") == [(4,)]
    session.stop()
    assert queue(session.start(), "--latest", 0) == expected
