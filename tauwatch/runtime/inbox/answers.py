"""Checks what a person has answered against what an Inbox item takes."""

from tauwatch.common.errors import Failure
from tauwatch.common.texts import check_length, safe_text
from tauwatch.protocol import roles
from tauwatch.protocol.commands.inbox import InboxResolve
from tauwatch.runtime.core.caller import Caller
from tauwatch.runtime.inbox.item import Item
from tauwatch.runtime.providers.evidence import Answer, Topic
from tauwatch.runtime.providers.question_text import REVISE

_LONGEST_TEXT = 4000


def check_device_may(caller: Caller, item: Item, command: InboxResolve) -> None:
    """A device that is paired for the Inbox needs a right to type, and can have no held message typed."""
    if command.text and not caller.may_type:
        raise roles.types_no_text()
    if caller.inbox_only and item.screen is not None:
        raise roles.inbox_only()


def checked_answer(item: Item, command: InboxResolve) -> Answer:
    """Turn the command into an answer, or raise a `Failure` that says what the item takes."""
    question = item.question
    choices = tuple(dict.fromkeys((command.choice, *command.more) if command.choice else command.more))
    # A CLI's text field has one line.
    text = " ".join(safe_text(command.text).split())
    if text:
        check_length(text, _LONGEST_TEXT, "The text")
    takes_text = bool(question and question.takes_text)
    ways = [f"Choose from: {', '.join(item.choices)}."] if item.choices else []
    hint = (
        " ".join(ways + ["--text gives an answer of your own."] * takes_text) or "Go to the agent's terminal."
    )
    for choice in choices:
        if choice not in item.choices:
            raise Failure("bad_input", f"That item has no choice {choice[:80]!r}.", hint)
    if text and not takes_text:
        raise Failure("bad_input", "That item takes no text.", hint)
    if not (choices or text):
        raise Failure("bad_usage", "No answer was given.", hint)
    if question and question.topic is Topic.PLAN and text and choices in ((), (REVISE,)):
        return Answer((REVISE,), text)
    if len(choices) + bool(text) > 1 and not (question and question.takes_several):
        raise Failure("bad_input", "That item takes one answer.", hint)
    return Answer(choices, text)


def in_words(answer: Answer) -> str:
    return ", ".join(filter(None, (*answer.choices, answer.text)))
