"""One line for how a task has begun or ended, or for a rewind."""

from tauwatch.common.texts import counted, one_line, some_of
from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.git import Landing, Rewound
from tauwatch.protocol.results.tasks import KEPT_DAYS, Discarded, Pushed


def start_line(agent: AgentView) -> str:
    state = "waits for a free slot" if agent.task and agent.task.waiting else f"has started in {agent.cwd}"
    return f"@{agent.name} ({agent.provider}) {state}"


def _rewind_line(result: Rewound) -> str:
    first, last = result.turns[0], result.turns[-1]
    turns = f"turn {first}" if first == last else f"turns {first} to {last}"
    large = f" Left as they are: {one_line(some_of(result.left_out))}." if result.left_out else ""
    verb = "Brought" if result.undone else "Took"
    return f"{verb} back {turns}, in {counted(len(result.files), 'file')}.{large}"


def outcome_line(result: Landing | Discarded | Pushed | Rewound) -> str:
    match result:
        case Landing(commit=None):
            return f"Finished. {result.branch} had nothing left to land in {result.base}."
        case Landing(commit=str(commit)):
            checked = f", and `{result.check.command}` passed" if result.check else ""
            return f"Landed in {result.base} as {commit[:7]}{checked}."
        case Rewound():
            return _rewind_line(result)
        case Discarded(restore=str(command)):
            return f"Discarded. For {KEPT_DAYS} days, this brings the work back: {command}"
        case Pushed(pull_request=None):
            return f"Pushed {result.branch}." + (
                f" Open its pull request at {result.url}" if result.url else ""
            )
        case Pushed():
            return f"Pushed {result.branch}. Its pull request is {result.url}"
    return "Discarded. It had not begun."
