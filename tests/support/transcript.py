"""A transcript in Claude Code's form, for a puppet to have written."""

import json
import time

from tauwatch.common.dates import iso_time
from tauwatch.runtime.core.ids import new_id
from tests.support.waiting import until

HAIKU = "claude-haiku-4-5"  # $1 in, $0.10 cached, $1.25 written and $5 out, for a million


def _row(kind, message, **fields):
    time.sleep(0.002)  # times are in milliseconds
    return (
        json.dumps(
            {
                "type": kind,
                "uuid": new_id("u"),
                "timestamp": iso_time(time.time()),
                "message": message,
                **fields,
            }
        )
        + "\n"
    )


def response(*blocks, id=None, model=HAIKU, tokens=(1000, 0, 0, 100), **fields):
    names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
    content = [{"type": "text", "text": each} if isinstance(each, str) else each for each in blocks]
    message = {
        "id": id or new_id("msg"),
        "model": model,
        "content": content,
        "usage": dict(zip(names, tokens, strict=True)),
    }
    return _row("assistant", message, **fields)


def said_by_user(text, **fields):
    return _row("user", {"content": text}, **fields)


def thought(text):
    return {"type": "thinking", "thinking": text}


def tool_use(id, command):
    return {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}


def tool_result(id, output, **fields):
    return _row(
        "user", {"content": [{"type": "tool_result", "tool_use_id": id, "content": output}]}, **fields
    )


class Transcript:
    def __init__(self, box, puppet, name="chat"):
        self.path, self._box, self._puppet = box.home / f"{name}.jsonl", box, puppet

    def add(self, *rows):
        with self.path.open("a") as file:
            file.write("".join(rows))

    def name(self):
        self._puppet.hook("PostToolUse", transcript_path=str(self.path))

    def turn(self, prompt, *steps, answer="ok", is_recorded=True):
        """Each step gives a row."""
        self._puppet.report("working")
        until(lambda: self._box.call("agent explain", "bot")["evidence"]["activity"].startswith("working"))
        self._puppet.hook("UserPromptSubmit", prompt=prompt, transcript_path=str(self.path))
        for step in (*steps, lambda: response(answer)) if is_recorded else ():
            self.add(step())
        self._puppet.hook("Stop", last_assistant_message=answer)
        self._puppet.report("done")
        self._box.wait("bot", "ready")
