import pytest

from tauwatch.runtime.terminal.emulator import ProgramStatus
from tests.runtime.terminal.emulator.harness import after


def reporting(*bodies):
    return after("".join(f"\x1b]7501;{body}\x1b\\" for body in bodies))


def test_every_report_is_heard_in_order_and_replaces_its_record():
    emulator = reporting("state=blocked:kind=permission:app=x:msg=YQpiGw", "state=done", "state=done")
    blocked, done = ProgramStatus("blocked", "permission", "x", "a b "), ProgramStatus("done")
    assert emulator.listener.events == [("status", "", blocked), ("status", "", done), ("status", "", done)]
    assert emulator.statuses == {"": done}


@pytest.mark.parametrize(
    "body", ["", "state=asleep", "app=x", "state=done:id=a b", "state=done:x=" + "y" * 5000]
)
def test_invalid_report_is_ignored(body):
    assert reporting(body).listener.events == []


def test_bad_details_do_not_lose_the_state():
    assert reporting("junk:state=idle:kind=auth:app=a b:msg=é!").statuses == {"": ProgramStatus("idle")}


def test_clearing_takes_the_records_beneath():
    emulator = reporting(*(f"state=idle:id={name}" for name in ("a", "a/b", "ab")), "state=clear:id=a")
    assert emulator.listener.events[3:] == [("status", "a/b", None), ("status", "a", None)]
    assert list(emulator.statuses) == ["ab"]


@pytest.mark.parametrize("ending", [b"\x1b]7501;state=clear\a", b"\x1bc"])
def test_clearing_the_root_or_a_reset_takes_everything(ending):
    emulator = reporting("state=idle", "state=idle:id=a")
    emulator.feed(ending)
    assert (emulator.statuses, emulator.listener.events[2:]) == (
        {},
        [("status", "a", None), ("status", "", None)],
    )


def test_stalest_record_is_evicted_but_never_the_root():
    statuses = reporting("state=idle", *(f"state=done:id={number}" for number in range(300))).statuses
    assert list(statuses) == ["", *map(str, range(45, 300))]
