"""Builds the text that is typed for a message, with its sender's label and its request's id."""

from pathlib import Path

from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.delivery.transaction import Delivery


def file_for(delivery: Delivery, agent: Agent) -> Path | None:
    """Where the text goes, if it is too long to paste."""
    longest = agent.provider.longest_paste
    if longest is None or delivery.as_command or len(delivery.text.encode()) <= longest:
        return None
    return agent.long_messages / f"{delivery.id}.txt"


def _attached(delivery: Delivery, agent: Agent) -> list[Path]:
    return [agent.long_messages / name for name in delivery.attachments]


def given_apart(delivery: Delivery, agent: Agent) -> list[Path]:
    """The attachments that the prompt does not mention, and that the agent's observer must give it."""
    return [path for path in _attached(delivery, agent) if agent.provider.mention(path) is None]


def prompt(delivery: Delivery, agent: Agent) -> str:
    """The text to type. What is added stays on the text's own lines, since some programs read only one."""
    text = delivery.text
    if path := file_for(delivery, agent):
        text = f"This message is too long to paste. Read all of {path} and take it as the message."
    if delivery.label:
        text = f"[from {delivery.label}] {text}"
    if request := delivery.request_id:
        text = (
            f"{text.rstrip()} [This is request {request} - answer it with the `reply` tool, "
            f'or run: tauwatch reply {request} "YOUR ANSWER"]'
        )
    provider = agent.provider
    if delivery.preface:
        text = (
            f"{provider.without_attachments(' '.join(delivery.preface), agent.record.cwd)} [Message:] {text}"
        )
    text = " ".join([text, *filter(None, map(provider.mention, _attached(delivery, agent)))])
    typed = provider.prompt(text, delivery.as_command)
    return provider.without_attachments(typed, agent.record.cwd) if delivery.label else typed
