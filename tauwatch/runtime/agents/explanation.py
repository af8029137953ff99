"""Explains an agent's input state in plain words: the evidence for it, and what would change it."""

from tauwatch.common.dates import clock_time, iso_time
from tauwatch.common.texts import counted
from tauwatch.config.versions import AGENT_CLIS
from tauwatch.protocol.results.agents import InputState
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.agents.readiness import Observation
from tauwatch.runtime.providers.base import Receipt
from tauwatch.runtime.providers.evidence import AT_REST, Activity, ComposerState

_BOX = {ComposerState.EMPTY: "empty", ComposerState.DRAFT: "holds a draft", ComposerState.ABSENT: "not seen"}
_RECEIPTS = {
    Receipt.SAME_PROMPT: "it reports the text of each prompt",
    Receipt.WORKING: "it reports working after the submit",
    Receipt.NONE: "none, so a delivery ends at submitted",
}


def _version_note(agent: Agent) -> str:
    if agent.provider.definition or (cli := AGENT_CLIS.get(agent.provider.name)) is None:
        return ""
    tested = " and ".join(line.tested for line in cli.lines)
    return f" tauwatch was tested with {agent.provider.name} {tested}."


def missing_hooks(agent: Agent) -> str:
    return (
        "It worked on a message without reporting the prompt, and its own record lacks it too. "
        "So its hooks are off or have changed."
        f"{_version_note(agent)} Mend that, then type a prompt in its terminal, or pause and resume it."
    )


def why(agent: Agent) -> str:
    """Why the agent is in its input state, and what a person can do about it."""
    readiness = agent.readiness
    match readiness.state:
        case InputState.BUSY if agent.turn and agent.turn.stall:
            return f"It is retrying by itself: {agent.turn.stall.words}"
        case InputState.READY if agent.limit:
            return (
                f"It is at rest, and its account is limited until {clock_time(iso_time(agent.limit.until))}."
            )
        case InputState.READY if agent.record.cut:
            return f"Its turn was cut short, and is about to be continued: {agent.record.cut.error.words}"
        case InputState.UNAVAILABLE if agent.record.is_waiting:
            return "Its task waits for a free slot; see agents.max_working. Resume it to start it now."
        case InputState.UNAVAILABLE if agent.record.sleeps:
            return "It is asleep. A message or a key wakes it."
        case InputState.UNAVAILABLE:
            return f"It is {agent.record.lifecycle}. Resume it."
        case InputState.ACTION_REQUIRED:
            return "It shows a dialog. Answer it in its terminal."
        case InputState.BUSY if readiness.activity is Activity.WORKING:
            return "It is working."
        case InputState.BUSY:
            return "It was just given a prompt, and has not yet reported a turn."
        case InputState.BOOTING:
            return "It is starting, and has not yet shown that it is at its prompt."
        case _ if readiness.lacks_hooks:
            return missing_hooks(agent)
        case _ if readiness.composer is ComposerState.DRAFT:
            if agent.launch and agent.launch.driver.observer.has_leftover:
                return "An earlier message is left in its prompt box. The Inbox offers to clear it."
            return "There is a draft in its terminal. Submit it or clear it."
        case InputState.READY if agent.background_jobs:
            return (
                f"It is at rest, at an empty prompt, with {counted(agent.background_jobs, 'background job')}."
            )
        case InputState.READY:
            return "It is at rest, at an empty prompt."
        case _ if readiness.observation is Observation.STALE:
            return "It reported no turn for the last message. Look at its terminal, and enter a prompt there."
        case _ if readiness.activity in AT_REST:
            return "It is at rest, but its prompt is not recognised. A menu or another screen may hide it."
    return f"It has not shown that it is at its prompt. Look at its terminal.{_version_note(agent)}"


def evidence(agent: Agent) -> dict[str, str]:
    """The facts behind the agent's input state, by name."""
    readiness = agent.readiness
    if agent.launch is None:
        return {"process": "none"}
    return {
        "process": f"pid {agent.launch.pid}",
        "activity": f"{readiness.activity}, from {readiness.source}"
        if readiness.activity
        else "none reported",
        "prompt_box": _BOX[readiness.composer],
        "receipt": _RECEIPTS[agent.provider.receipt],
        **agent.launch.findings(),
    }
