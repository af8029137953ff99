"""Records each landing in the journal, and reads back what has landed, with its diff."""

import msgspec
from msgspec import Struct

from tauwatch.common.dates import iso_time
from tauwatch.protocol.results.git import FileDiff, Landing
from tauwatch.runtime.git import pairs
from tauwatch.runtime.git.checkout import Checkout
from tauwatch.runtime.git.diffs import diffs
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.journal.journal import Journal

_SINCE = """
    SELECT json_set(payload, '$.agent_id', events.agent_id, '$.task', agents.record ->> '$.first_prompt')
    FROM agents CROSS JOIN events ON events.agent_id = agents.id
    WHERE at >= ? AND kind = 'worktree_landed' AND json_valid(payload) AND payload ->> '$.before' IS NOT NULL
    ORDER BY events.id
"""


class LandedWork(Struct, frozen=True):
    """One landing, which outlasts its agent and its worktree."""

    agent_id: str
    task: str | None
    source: str  # a checkout of the repository
    base: str
    before: str  # the base's tip
    commit: str


def record(journal: Journal, agent_id: str, landed: Landing, source: str, before: str) -> None:
    payload = msgspec.to_builtins(landed) | {"source": source, "before": before}
    journal.record(agent_id, "worktree_landed", payload)


async def landed_since(journal: Journal, moment: float) -> list[LandedWork]:
    rows = await journal.read(_SINCE, (iso_time(moment),))
    return [msgspec.json.decode(payload, type=LandedWork) for (payload,) in rows]


def diff(git: Git, work: LandedWork) -> list[FileDiff]:
    """What the landing changed in its base. Runs in a worker."""
    checkout = Checkout(git, may_be_bare=True)
    changed = pairs.between(checkout.commit(work.before).tree, checkout.commit(work.commit).tree)
    return diffs(checkout, changed, False)
