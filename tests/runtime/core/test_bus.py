import asyncio

from tauwatch.runtime.core.bus import Bus


def test_every_subscriber_hears_events_in_order_when_one_of_them_publishes():
    bus, early, late = Bus(), [], []
    bus.subscribe(int, early.append)
    bus.subscribe(int, lambda number: number < 3 and bus.publish(number + 1))
    bus.subscribe(int, late.append)
    bus.publish(1)
    assert early == late == [1, 2, 3]


def test_subscriber_that_goes_first_finishes_before_others_hear_anything():
    bus, heard = Bus(), []
    bus.subscribe(object, heard.append)
    bus.subscribe(int, lambda _: (bus.publish("caused"), heard.append("finished")), first=True)
    bus.publish(1)
    assert heard == ["finished", 1, "caused"]


async def test_wait_sees_a_state_that_comes_and_goes_inside_a_subscriber():
    bus, states = Bus(), ["idle"]

    def pass_through(_):
        for state in ("ready", "busy"):
            states.append(state)
            bus.publish(state)

    bus.subscribe(int, pass_through)
    asyncio.get_running_loop().call_soon(bus.publish, 1)
    await bus.until(lambda: states[-1] == "ready", 30, "ready")
    assert states[-1] == "busy"
