"""One line for how a task has begun or ended."""

from tauwatch.protocol.results.agents import AgentView
from tauwatch.protocol.results.git import Landing
from tauwatch.protocol.results.tasks import KEPT_DAYS, Discarded, Pushed


def start_line(agent: AgentView) -> str:
    state = "waits for a free slot" if agent.task and agent.task.waiting else f"has started in {agent.cwd}"
    return f"@{agent.name} ({agent.provider}) {state}"


def outcome_line(result: Landing | Discarded | Pushed) -> str:
    match result:
        case Landing(commit=None):
            return f"Finished. {result.branch} had nothing left to land in {result.base}."
        case Landing(commit=str(commit)):
            checked = f", and `{result.check.command}` passed" if result.check else ""
            return f"Landed in {result.base} as {commit[:7]}{checked}."
        case Discarded(restore=str(command)):
            return f"Discarded. For {KEPT_DAYS} days, this brings the work back: {command}"
        case Pushed(pull_request=None):
            return f"Pushed {result.branch}." + (
                f" Open its pull request at {result.url}" if result.url else ""
            )
        case Pushed():
            return f"Pushed {result.branch}. Its pull request is {result.url}"
    return "Discarded. It had not begun."


def task_lines(result: list[AgentView] | Landing | Discarded | Pushed) -> str:
    lines = map(start_line, result) if isinstance(result, list) else [outcome_line(result)]
    return "".join(f"{line}\n" for line in lines)
