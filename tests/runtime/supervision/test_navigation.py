import signal


def modes(session):
    return [agent["navigation"] for agent in session.call("agent list")]


def test_modes_start_from_parentage_and_only_a_persons_accepted_prompt_changes_one(session):
    boss = session.puppet("boss")
    child = session.puppet("child", "--parent", "boss")
    session.call("graph remove", "boss", "child")
    assert modes(session) == ["active", "active-auto"]
    session.call("agent mode", "boss", "suspended")
    (from_boss,) = session.call("send", "child", "go", **boss.identity)
    child.prompt(1)
    child.take_turn()
    session.wait_for_delivery(from_boss, delivery_phase="finished")
    from_person = session.send("boss", "go")
    assert boss.prompt(1) == "go"
    assert modes(session) == ["suspended", "active-auto"]

    boss.take_turn()
    session.wait_for_delivery(from_person, delivery_phase="finished")
    session.call("agent input", "child", "typed\r")
    assert modes(session) == ["active", "active"]

    session.call("agent mode", "boss", "auto")
    session.stop(signal.SIGKILL)
    assert modes(session.start()) == ["active", "active-auto"]
