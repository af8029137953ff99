"""An answer in chat can be taken as the reply."""

import signal

import pytest

from tests.support.waiting import until

TAKE, LATER, CANCEL = "take its answer", "take its second answer", "cancel the request"


def ignore(session, bot, *answers):
    for number, answer in enumerate(answers, start=1):
        bot.prompt(number)
        bot.take_turn(answer)
    return until(lambda: session.inbox("problem"))[0]


def test_waiting_asker_gets_the_answer_that_a_person_takes(session):
    bot = session.puppet()
    asking = session.later("ask", "bot", "well?")
    item = ignore(session, bot, "It is 42.", "As I said.")
    assert item["choices"] == [TAKE, LATER, CANCEL]
    assert "It is 42." in item["body"] and "As I said." in item["body"]
    session.call("inbox resolve", item["id"], TAKE)
    assert [(each["status"], each["reply"]) for each in asking.result()] == [("done", "It is 42.")]


@pytest.mark.parametrize(
    ("answers", "choices", "outcome"),
    [
        (("Looking.", "42"), [TAKE, LATER, CANCEL], ("done", "42")),
        (("42", "42"), [TAKE, CANCEL], ("cancelled", None)),
    ],
)
def test_second_choice_holds_after_a_crash(session, answers, choices, outcome):
    bot = session.puppet()
    (request,) = session.call("ask", "bot", "well?", "--no-wait")
    item = ignore(session, bot, *answers)
    assert item["choices"] == choices
    session.stop(signal.SIGKILL)
    session.start().call("inbox resolve", item["id"], choices[1])
    request = session.call("request show", request["request_id"])
    assert (request["status"], request["reply"]) == outcome
