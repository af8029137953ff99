"""Chat Completions as Alibaba Cloud serves it, for Qwen Code."""

import re
from datetime import UTC, datetime

from tests.support.model_apis import chat_completions
from tests.support.model_apis.base import Call

PATHS = ("/compatible-mode/v1/chat/completions",)  # tried before the plain ending, by this module's name
_ATTACHED = "\n--- Content from referenced files ---"
_REMINDER = re.compile(r"\A<system-reminder>.*</system-reminder>\s*(?=\S)", re.DOTALL)  # before a prompt
events = chat_completions.events


def read(body):
    request = chat_completions.read(body)
    if _ATTACHED in request.texts:  # the files follow the prompt, as texts of their own
        del request.texts[request.texts.index(_ATTACHED) :]
    request.texts = [_REMINDER.sub("", text) for text in request.texts]
    return request


def shell_call(request, command):
    return Call("run_shell_command", {"command": command})


def used_up(resets_at):
    if resets_at is None:
        return chat_completions.used_up(None)
    reset = f"{datetime.fromtimestamp(resets_at, UTC):%m-%d %H:%M:%S} UTC"
    message = f"Your token-plan 1-week quota has been exhausted. The quota will reset at {reset}."
    return {}, {"type": "insufficient_quota", "code": "insufficient_quota", "message": message}
