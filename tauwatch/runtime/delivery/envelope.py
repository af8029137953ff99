"""What is typed for a message."""

import glob
import os
import re
from pathlib import Path

from tauwatch.protocol.texts import inert
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.delivery.transaction import Delivery

_MENTION = re.compile(r"(?<![\w\\])@(?=(\S{1,4096}))")


def _without_attachments(text: str, directory: str) -> str:
    """The CLIs attach the file at an @path without asking, as only a person may have them do."""

    def escaped(mention: re.Match[str]) -> str:
        word = mention[1]
        may_lead_out = "/" in word or word.startswith(("~", "..", '"', "'", *links))
        return "\\@" if may_lead_out else "@"

    links = (
        [
            name
            for name in glob.glob("*", root_dir=directory, include_hidden=True)
            if os.path.islink(os.path.join(directory, name))
        ]
        if "@" in text
        else []
    )
    return _MENTION.sub(escaped, text)


def file_for(delivery: Delivery, agent: Agent) -> Path | None:
    """Where the text goes, if it is too long to paste."""
    longest = agent.provider.longest_paste
    if longest is None or delivery.as_command or len(delivery.text.encode()) <= longest:
        return None
    return agent.long_messages / f"{delivery.id}.txt"


def prompt(delivery: Delivery, agent: Agent) -> str:
    """What is added stays on the text's own lines, since some programs read only one."""
    text = delivery.text
    if path := file_for(delivery, agent):
        text = f"This message is too long to paste. Read all of {path} and take it as the message."
    if delivery.label:
        text = inert(text)
        text = _without_attachments(text, agent.record.cwd) if agent.provider.is_assistant else text
        text = f"[from {delivery.label}] {text}"
    if request := delivery.request_id:
        text = (
            f"{text.rstrip()} [This is request {request} - answer it with the `reply` tool, "
            f'or run: tauwatch reply {request} "YOUR ANSWER"]'
        )
    return agent.provider.prompt(text, delivery.as_command)
