"""Writes the brief that stands in for a conversation which a CLI cannot take over."""

import contextlib
import itertools
import json
import sqlite3
import sys
import textwrap
from functools import partial

from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, safe_text
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.git.program import Git
from tauwatch.runtime.services import Services
from tauwatch.runtime.worktrees.snapshots import diffstat

# In characters.
_LONGEST_TASK = 4000
_LONGEST_REMARK = 2000
_ROOM_FOR_REMARKS = 10_000
_MOST_FILES = 40
_SPEAKERS = {"prompt_taken": "User"}
# The conversation began after the last time that the agent had none.
_SINCE = """
    SELECT coalesce(max(seq), 0) FROM events WHERE agent_id = ?1
    AND kind IN ('agent_launched', 'conversation_changed')
    AND json_extract(payload, '$.conversation_id') IS NULL
    AND seq < (SELECT max(seq) FROM events WHERE agent_id = ?1 AND kind = 'prompt_taken' AND seq <= ?2)
"""
_SAID = f"""
    SELECT kind, payload FROM events WHERE agent_id = ?1 AND seq > ({_SINCE}) AND seq <= ?2
    AND kind IN ('prompt_taken', 'assistant_said', 'turn_ended')
    AND json_extract(payload, '$.thread') IS NULL AND json_extract(payload, '$.text') <> ''
"""


def _cut(text: str, longest: int) -> str:
    text = safe_text(text).strip()
    return text if len(text) <= longest else f"{text[: longest // 2]} […] {text[-longest // 2 :]}"


def _latest(remarks: list[str]) -> list[str]:
    """As many as there is room for. They are given and returned with the last one first."""
    room = _ROOM_FOR_REMARKS
    for count, remark in enumerate(remarks):
        if (room := room - len(remark)) < 0:
            return [*remarks[:count], "[Earlier ones are left out.]"]
    return remarks


async def _changes(services: Services, agent: Agent) -> str:
    git = Git.at(agent.record.cwd, agent.secrets.environment, services.settings.current)
    with contextlib.suppress(Failure, OSError):  # it may be in no checkout
        changes = await services.workers.run(diffstat, git)
        lines = [f"- {one_line(each.path)} (+{each.added} −{each.removed})" for each in changes.files]
        return "\n".join([f"What is changed: {changes}", *lines[:_MOST_FILES]])
    return ""


async def write_brief(services: Services, agent: Agent) -> str:
    """The task, what was said and what is changed. It is empty if the agent has had no prompt."""
    first: list[sqlite3.Row] = []
    said: list[sqlite3.Row] = []
    for span in (*agent.record.forked_from, (agent.id, sys.maxsize)):
        read = partial(services.journal.read, values=span)
        first = first or list(await read(f"{_SAID} AND kind = 'prompt_taken' ORDER BY at, id LIMIT 1"))
        said = [*await read(f"{_SAID} ORDER BY at DESC, id DESC LIMIT 200"), *said]
    if not first:
        return ""
    remarks = [
        f"{_SPEAKERS.get(kind, 'Agent')}: {_cut(json.loads(payload)['text'], _LONGEST_REMARK)}"
        for kind, payload in said
        if payload != first[0][1]
    ]
    remarks = [remark for remark, _ in itertools.groupby(remarks)]  # an answer is both said and a turn's end
    parts = (
        f"You take over from another agent ({agent.record.provider}). This is a record of its conversation.",
        f"The task:\n{textwrap.indent(_cut(json.loads(first[0][1])['text'], _LONGEST_TASK), '> ')}",
        remarks and "What was said since:\n" + textwrap.indent("\n".join(reversed(_latest(remarks))), "> "),
        await _changes(services, agent),
    )
    return "\n\n".join(each for each in parts if each)
