"""The handler of `events`: the public part of the journal, in its order."""

import json

from tauwatch.common.errors import Failure
from tauwatch.protocol.commands.runs import Events
from tauwatch.protocol.results.runs import Event, EventPage
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.handlers.registry import handles
from tauwatch.runtime.runtime import Runtime

_PAGE = 1000
# Each kind that is public, with its public fields. So are all of a run's or an automation's.
_PUBLIC = {
    **dict.fromkeys(
        ("agent_created", "agent_launched", "agent_paused", "agent_slept", "agent_deleted"),
        ("id", "provider"),
    ),
    "agent_exited": ("id", "provider", "exit_code"),
    "input_state": ("state",),
    "turn_started": (),
    "turn_ended": ("text",),
    "message_sent": ("id", "text"),
    "delivery_changed": ("message_id", "state", "phase"),
    "inbox_posted": ("id", "kind", "title"),
    "inbox_closed": ("id", "status"),
    "approval_decided": ("id", "choice"),
    "git_changed": ("command", "directory"),
    "worktree_created": ("path", "branch"),
    "worktree_removed": ("path", "branch", "branch_deleted"),
    "check_ran": ("branch", "base", "commit", "command", "passed"),
    "worktree_landed": ("path", "branch", "base", "commit", "before"),
    **dict.fromkeys(("file_saved", "file_deleted"), ("path",)),
    "library_changed": ("entry", "change"),
    **{
        f"schedule_{change}": ("name", "next_at")
        for change in ("set", "paused", "resumed", "removed", "due", "skipped", "launched")
    },
}
_NEXT = f"""
    SELECT id, at, agent_id, kind, payload FROM events
    WHERE id > ? AND id <= ? AND kind <> 'pruned' AND (kind IN {tuple(_PUBLIC)} OR agent_id GLOB 'run.*'
        OR agent_id GLOB 'auto.*')
    ORDER BY id LIMIT {_PAGE}
"""


@handles(Events)
async def list_events(runtime: Runtime, caller: Caller, command: Events) -> EventPage:
    journal = runtime.services.journal
    after = command.after
    if not 0 <= (after or 0) < 2**63:
        raise Failure("bad_input", "--after takes an event's seq, or 0.")
    while True:
        with journal.listening(None) as recorded:
            ((last,),) = await journal.read("SELECT coalesce(max(id), 0) FROM events")
            found = []
            for seq, at, owner, kind, payload in await journal.read(
                _NEXT, (last if after is None else after, last)
            ):
                data = json.loads(payload)
                if owner.startswith(("run.", "auto.")):
                    found.append(Event(seq, at, kind, data, run_id=owner))
                else:
                    found.append(
                        Event(
                            seq,
                            at,
                            kind,
                            {key: data.get(key) for key in _PUBLIC[kind]},
                            agent=runtime.roster.name_of(owner),
                        )
                    )
            if found or after is None or not command.follow:
                return EventPage(found, found[-1].seq if len(found) == _PAGE else max(last, after or 0))
            after = max(last, after)
            await recorded.wait()
