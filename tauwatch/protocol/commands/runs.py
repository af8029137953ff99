"""Commands on runs, and the session's stream of events."""

from typing import Annotated, Any, ClassVar

from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results.git import FileDiff
from tauwatch.protocol.results.inbox import ItemView
from tauwatch.protocol.results.runs import Event, EventPage, RunFile, RunView

GROUPS = {"run": "Do a profile's task in the background."}

_Run = Annotated[str, positional("RUN", "its id", Value.ID)]
_Follow = Annotated[bool, flag("keep printing events as they come")]


class RunCommand(Command, frozen=True):
    returns: ClassVar[Any] = RunView


class RunStart(RunCommand, frozen=True, tag="run start"):
    """Start a profile's task in a workspace of its own, and the session if needed."""

    example = "summarizer --agent api --wait"
    starts_session = waits = takes_key = True

    profile: Annotated[str, positional("PROFILE", "its file's name in profiles/")]
    prompt: Annotated[str | None, option("TEXT", "what to do this time", Value.TEXT)] = None
    scope: Annotated[str | None, option("NAME", "whose memory; the project's by default")] = None
    agent: Annotated[
        str | None, option("AGENT", "give it this one's conversation and scope", Value.AGENT)
    ] = None
    provider: Annotated[str | None, option("P", "another agent CLI than the profile's", Value.PROVIDER)] = (
        None
    )
    wait: Annotated[bool, flag("return once it has ended; exit 1 unless it completed")] = False


class RunList(RunCommand, frozen=True, tag="run list"):
    """List runs, oldest first."""

    example = "--latest 10"
    returns = list[RunView]
    only_looks = True
    for_agents = True

    latest: Annotated[int | None, option("N", "only so many")] = None


class RunShow(RunCommand, frozen=True, tag="run show"):
    """Show one run."""

    example = "run.9e14b6a03c"
    only_looks = True
    for_agents = True

    run: _Run


class RunEvents(RunCommand, frozen=True, tag="run events"):
    """List a run's events, in order."""

    example = "run.9e14b6a03c --follow"
    returns = list[Event]
    only_looks = True
    for_agents = True

    run: _Run
    after: Annotated[int, option("SEQ", "only later ones")] = 0
    follow: _Follow = False


class RunFiles(RunCommand, frozen=True, tag="run files"):
    """List the files in a run's workspace."""

    example = "run.9e14b6a03c"
    returns = list[RunFile]
    only_looks = True
    for_agents = True

    run: _Run


class RunRead(RunCommand, frozen=True, tag="run read"):
    """Print a text file from a run's workspace."""

    example = "run.9e14b6a03c persist/summary.md"
    returns = str
    only_looks = True
    for_agents = True

    run: _Run
    path: Annotated[str, positional("PATH", "from the workspace")]


class RunDiff(RunCommand, frozen=True, tag="run diff"):
    """Show what a run did to its persist/."""

    example = "run.9e14b6a03c"
    returns = list[FileDiff]
    only_looks = True
    for_agents = True

    run: _Run


class RunCancel(RunCommand, frozen=True, tag="run cancel"):
    """End a run's processes. What it has committed stays."""

    example = "run.9e14b6a03c"
    stores = False

    run: _Run


class RunRollback(RunCommand, frozen=True, tag="run rollback"):
    """Undo what a completed run wrote back, unless those files have changed since."""

    example = "run.9e14b6a03c"

    run: _Run


class RunDelete(RunCommand, frozen=True, tag="run delete"):
    """Remove an ended run and its workspace. The scope's memory stays."""

    example = "run.9e14b6a03c"
    stores = False

    run: _Run


class RunCommit(RunCommand, frozen=True, tag="run commit"):
    """Inside a run: publish its output to the user's Inbox.

    Write the file first. A foreground run must do this at least once before `finish`.
    """

    example = "output/report.md"
    returns = ItemView
    run_tool = "commit"
    for_agents = takes_key = True

    path: Annotated[str | None, positional("PATH", "a text file or a folder; output/ by default")] = None


class RunFinish(RunCommand, frozen=True, tag="run finish"):
    """Inside a run: complete it, and write persist/ back.

    Call this last. A run that ends without it has failed, and keeps nothing.
    """

    run_tool = "finish"
    for_agents = takes_key = True


class Events(Command, frozen=True, tag="events"):
    """List what has happened in the session, such as to agents, messages, runs and worktrees."""

    example = "--follow"
    returns = EventPage
    only_looks = True

    after: Annotated[int | None, option("SEQ", "0 is the beginning; by default, now")] = None
    follow: _Follow = False
