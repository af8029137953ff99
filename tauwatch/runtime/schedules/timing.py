"""When a schedule is due."""

from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

import tzlocal
from cronsim import CronSim, CronSimError

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.automations import ScheduleView

_LONGEST_INTERVAL = 366 * 86400


def local_zone(environment: Mapping[str, str]) -> str:
    if (named := environment.get("TZ", "").removeprefix(":")) and not named.startswith("/"):
        return named
    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError) as error:
        raise Failure("bad_input", f"This machine's time zone is unclear: {error}.", "Give --zone.") from None


def _moment(text: str, zone: ZoneInfo) -> float:
    written = datetime.fromisoformat(text.strip())
    return (written if written.tzinfo else written.replace(tzinfo=zone)).timestamp()


def next_time(schedule: ScheduleView, after: float, anchor: float) -> float | None:
    """When the schedule is first due after that moment, if ever.

    An interval counts elapsed time from `anchor`; the others follow the zone's clocks.
    """
    zone = ZoneInfo(schedule.zone)
    if schedule.every is not None:
        # A time that was due must not come again through rounding.
        return anchor + schedule.every * ((after - anchor + 0.001) // schedule.every + 1)
    if schedule.at is not None:
        return moment if (moment := _moment(schedule.at, zone)) > after else None
    moments = (each.timestamp() for each in CronSim(schedule.cron or "", datetime.fromtimestamp(after, zone)))
    return next((each for each in moments if each > after), None)  # in a repeated hour, one may have passed


def check(schedule: ScheduleView, now: float) -> None:
    if [schedule.cron, schedule.every, schedule.at].count(None) != 2:
        raise Failure("bad_usage", "Give one of --cron, --every and --at.", "See `schedule create --help`.")
    if schedule.zone not in available_timezones():
        raise Failure(
            "bad_input",
            f"There is no time zone {schedule.zone[:80]!r}.",
            "Give --zone, such as Europe/Paris or UTC.",
        )
    if schedule.every is not None and not 1 <= schedule.every <= _LONGEST_INTERVAL:
        raise Failure("bad_input", "An interval is from 1s to 366d.", "Change --every.")
    try:
        if schedule.cron is not None and (len(schedule.cron.split()) != 5 or len(schedule.cron) > 500):
            raise CronSimError("It has five fields, in at most 500 characters")
        due = next_time(schedule, now, now)
        in_zone(due, schedule.zone)
    except CronSimError as error:
        hint = "Write minute, hour, day, month and weekday, such as '0 3 * * 1-5'."
        raise Failure("bad_input", f"{schedule.cron!r:.80} is no cron expression: {error}.", hint) from None
    except (ValueError, OverflowError):
        raise Failure(
            "bad_input", f"{schedule.at or schedule.cron!r:.80} is not a time.", "Write 2030-03-01T14:00."
        ) from None
    if due is None:
        raise Failure("bad_input", "That time has passed, or never comes.", "Give one that is to come.")


def in_zone(moment: float | None, zone: str) -> str | None:
    return (
        None
        if moment is None
        else datetime.fromtimestamp(moment, ZoneInfo(zone)).isoformat(timespec="seconds")
    )
