"""What a person is offered when an agent has answered a request in chat, and has not replied."""

from msgspec.structs import replace

from tauwatch.common.texts import safe_text
from tauwatch.runtime.requests.request import Request

TAKE = "take its answer"
TAKE_LATER = "take its second answer"
CANCEL = "cancel the request"
_LONGEST_SHOWN = 8000  # so that both fit the Inbox's pane


def with_answer(request: Request, answer: str | None) -> Request:
    """The request, with the answer of a turn that has ended without a reply."""
    if not (answer and safe_text(answer).strip()):
        return request
    if request.ignored:
        return replace(request, reminded_answer=answer)
    return replace(request, chat_answer=answer)


def answers(request: Request) -> dict[str, str]:
    """The texts that can be taken as the reply, by the choice that takes each."""
    different = dict.fromkeys(filter(None, (request.chat_answer, request.reminded_answer)))
    return dict(zip((TAKE, TAKE_LATER), different, strict=False))


def described(request: Request) -> str:
    """The request and its answers, for the body of an Inbox item."""
    parts = [f"Request {request.id}: {request.subject}"]
    for choice, text in answers(request).items():
        label = "Its answer in chat:" if choice == TAKE else "Its second answer, when reminded:"
        shown = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
        parts.append(f"{label}\n{shown}")
    return "\n\n".join(parts)
