"""The message that tells an agent to go on."""

from tauwatch.runtime.providers.evidence import Cause, TurnError

_OPENING = "Your last turn was cut short"
_TASK = "The task was:\n\n"


def is_continuation(prompt: str) -> bool:
    return prompt.removeprefix("[from tauwatch] ").startswith(_OPENING)


def continuation(error: TurnError) -> str:
    """Write the message. It repeats the task only if the CLI has dropped that from the conversation."""
    cause = "a usage limit, which is now over" if error.cause is Cause.LIMIT else "an error"
    return _written(cause, error.lost_prompt or "")


def continuation_after_exit(lost_prompt: str) -> str:
    return _written("the end of your process", lost_prompt)


def _written(cause: str, task: str) -> str:
    text = (
        f"{_OPENING} by {cause}. Continue the task from where you stopped, and repeat nothing that is done."
    )
    if is_continuation(task):  # what was lost is an earlier one of these
        task = task.partition(_TASK)[2]
    return f"{text} {_TASK}{task.strip()}" if task else text
