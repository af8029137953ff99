"""Commands on automations and their schedules."""

from typing import Annotated, Any, ClassVar

from tauwatch.protocol.commands.agents import Timeout
from tauwatch.protocol.commands.base import Command, Value, flag, option, positional
from tauwatch.protocol.results.automations import (
    AutomationSummary,
    AutomationView,
    BlueprintView,
    Missed,
    Overlap,
    ScheduleView,
)

GROUPS = {
    "automation": "Run workflows of agents, commands and approvals.",
    "schedule": "Run automations at set times.",
}

_Blueprint = Annotated[str, positional("BLUEPRINT", "a file, or a name in automations/")]
_Run = Annotated[str, positional("RUN", "its id", Value.ID)]
_Inputs = Annotated[tuple[str, ...], option("K=V", "the value of an input")]
_Wait = Annotated[bool, flag("return once it has ended; exit 1 unless it completed")]
_Schedule = Annotated[str, positional("SCHEDULE", "its name")]
_Cron = Annotated[str | None, option("EXPRESSION", "five fields, such as '0 3 * * 1-5'")]
_Every = Annotated[float | None, option("DURATION", "an interval, from now", Value.DURATION)]
_At = Annotated[str | None, option("TIME", "once, such as 2030-03-01T14:00")]
_Zone = Annotated[str | None, option("ZONE", "such as Europe/Paris; at first, this machine's")]
_Missed = Annotated[Missed | None, option("POLICY", "for times at which no session ran; at first, skip")]
_Overlap = Annotated[Overlap | None, option("POLICY", "while its last run goes on; at first, skip")]


class AutomationCommand(Command, frozen=True):
    returns: ClassVar[Any] = AutomationView


class AutomationList(AutomationCommand, frozen=True, tag="automation list"):
    """List blueprints, with any fault in their files."""

    returns = list[BlueprintView]
    starts_session = only_looks = True


class AutomationNew(AutomationCommand, frozen=True, tag="automation new"):
    """Make a blueprint in automations/, as a copy of an example."""

    example = "nightly --from nightly-tests"
    returns = BlueprintView
    starts_session = True
    stores = False

    name: Annotated[str, positional("NAME", "1 to 64 letters, digits, _ and -")]
    from_: Annotated[str, option("EXAMPLE", "one that `automation list` shows")] = "checks"


class AutomationValidate(AutomationCommand, frozen=True, tag="automation validate"):
    """Report every fault of a blueprint, and of those that it calls."""

    example = "ship.toml"
    returns = BlueprintView
    starts_session = only_looks = True
    for_agents = True

    blueprint: _Blueprint


class AutomationRun(AutomationCommand, frozen=True, tag="automation run"):
    """Run a blueprint in this directory, and start the session if needed."""

    example = 'implement-review-approve --input task="Fix the login test"'
    starts_session = waits = takes_key = True

    blueprint: _Blueprint
    input: _Inputs = ()
    wait: _Wait = False
    timeout: Timeout = None


class AutomationRuns(AutomationCommand, frozen=True, tag="automation runs"):
    """List runs of blueprints, oldest first."""

    example = "--latest 10"
    returns = list[AutomationSummary]
    only_looks = True

    latest: Annotated[int | None, option("N", "only so many, and those that have not ended")] = None


class AutomationShow(AutomationCommand, frozen=True, tag="automation show"):
    """Show a run and its steps."""

    example = "auto.6d28f1b7e0 --wait"
    only_looks = True

    run: _Run
    wait: _Wait = False
    timeout: Timeout = None


class AutomationApprove(AutomationCommand, frozen=True, tag="automation approve"):
    """Decide the approval that a run waits for."""

    example = "auto.6d28f1b7e0"

    run: _Run
    reject: Annotated[bool, flag("say no, which fails the step")] = False
    step: Annotated[str | None, option("STEP", "which, if several wait")] = None


class AutomationResume(AutomationCommand, frozen=True, tag="automation resume"):
    """Try a failed run's failed steps again, and go on from there."""

    example = "auto.6d28f1b7e0"
    waits = True

    run: _Run
    wait: _Wait = False
    timeout: Timeout = None


class AutomationCancel(AutomationCommand, frozen=True, tag="automation cancel"):
    """End a run for good: stop its processes and withdraw its queued messages."""

    example = "auto.6d28f1b7e0"
    stores = False

    run: _Run


class ScheduleCommand(Command, frozen=True):
    returns: ClassVar[Any] = ScheduleView
    starts_session = True


class ScheduleCreate(ScheduleCommand, frozen=True, tag="schedule create"):
    """Have a blueprint run in this directory by --cron, --every or --at."""

    example = "night nightly-tests --cron '0 3 * * *' --zone Europe/Paris"

    name: _Schedule
    blueprint: _Blueprint
    cron: _Cron = None
    every: _Every = None
    at: _At = None
    zone: _Zone = None
    missed: _Missed = None
    overlap: _Overlap = None
    input: _Inputs = ()


class ScheduleUpdate(ScheduleCommand, frozen=True, tag="schedule update"):
    """Change what is given of a schedule."""

    example = "night --every 12h"

    name: _Schedule
    blueprint: Annotated[str | None, option("BLUEPRINT", "another one, which drops the inputs")] = None
    cron: _Cron = None
    every: _Every = None
    at: _At = None
    zone: _Zone = None
    missed: _Missed = None
    overlap: _Overlap = None
    input: _Inputs = ()
    here: Annotated[bool, flag("run in this directory and environment from now on")] = False


class ScheduleList(ScheduleCommand, frozen=True, tag="schedule list"):
    """List schedules, with their next times."""

    returns = list[ScheduleView]
    starts_session = False
    only_looks = True


class SchedulePause(ScheduleCommand, frozen=True, tag="schedule pause"):
    """Start no more runs. One that has begun goes on."""

    example = "night"

    name: _Schedule


class ScheduleResume(ScheduleCommand, frozen=True, tag="schedule resume"):
    """Go on from the next time after now."""

    example = "night"

    name: _Schedule


class ScheduleRemove(ScheduleCommand, frozen=True, tag="schedule remove"):
    """Delete a schedule. Its runs stay."""

    example = "night"

    name: _Schedule


class ScheduleRunNow(ScheduleCommand, frozen=True, tag="schedule run-now"):
    """Start one run, and leave the next time as it is."""

    example = "night"
    returns = AutomationView

    name: _Schedule
