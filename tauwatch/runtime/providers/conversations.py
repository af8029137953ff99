"""Finds stored conversations across the agent CLIs. It blocks, and needs no session."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import psutil

from tauwatch.common.dates import iso_time
from tauwatch.common.errors import Failure
from tauwatch.common.texts import one_line, printable
from tauwatch.protocol.results.agents import ConversationView
from tauwatch.runtime.providers import PROVIDERS
from tauwatch.runtime.providers.archive import Archive, Conversation
from tauwatch.runtime.providers.evidence import Said
from tauwatch.runtime.providers.transcript import RecordedPrompt


class Found(NamedTuple):
    """A conversation, with all that an agent which continues it needs."""

    provider: str
    conversation: Conversation
    exchanges: list[RecordedPrompt | Said]
    open_in: int | None  # a process that seems to have it open


def _archives(environment: Mapping[str, str], provider: str | None) -> dict[str, Archive]:
    archives = {name: each.archive(environment) for name, each in PROVIDERS.items() if each.archive}
    if provider is None:
        return archives
    if provider not in archives:
        raise Failure(
            "bad_usage", f"{provider[:80]!r} stores no conversations.", f"Use {', '.join(archives)}."
        )
    return {provider: archives[provider]}


def _all(archives: dict[str, Archive]) -> list[tuple[str, Conversation]]:
    """The latest first. Of several files for one conversation, the latest counts."""
    found = [
        (name, each)
        for name, archive in archives.items()
        for each in archive.conversations()
        if isinstance(each.title, str) and isinstance(each.directory, str)
    ]
    found.sort(key=lambda pair: pair[1].updated_at)
    latest = {(name, each.id): (name, each) for name, each in found}
    return sorted(latest.values(), key=lambda pair: pair[1].updated_at, reverse=True)


def _well_formed(text: str) -> str:
    """JSON can hold half an emoji, which nothing could print."""
    return text.encode(errors="replace").decode()


def listed(
    environment: Mapping[str, str], directory: str | None, provider: str | None
) -> list[ConversationView]:
    below = f"{os.path.realpath(directory).rstrip('/')}/" if directory else ""
    return [
        ConversationView(
            printable(each.id),
            name,
            one_line(_well_formed(each.title)),
            _well_formed(each.directory),
            iso_time(each.updated_at),
        )
        for name, each in _all(_archives(environment, provider))
        if f"{each.directory}/".startswith(below)
    ]


def _open_in(provider: str, conversation: Conversation, session: str) -> int | None:
    """A process of that CLI that names the conversation, or ran in its directory when it last changed."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            words = process.cmdline()
            if provider not in [Path(word).stem for word in words[:2]]:
                continue
            is_named = any(conversation.id in word for word in words)
            is_there = (
                process.cwd() == conversation.directory and process.create_time() < conversation.updated_at
            )
            if (is_named or is_there) and process.environ().get("TAUWATCH_SESSION_DIR") != session:
                return process.pid
    return None


def find(environment: Mapping[str, str], wanted: str, provider: str | None, session: str) -> Found:
    """`session` is the directory of the session that asks, which knows what its own agents have open."""
    archives = _archives(environment, provider)
    for name, each in _all(archives):
        if each.id == wanted:
            # A row that was written again keeps its place, and has its last text.
            unique = {
                (type(entry), entry.id): entry for entry in archives[name].exchanges(each) if entry.text
            }
            exchanges = [
                entry._replace(text=_well_formed(entry.text))
                if isinstance(entry, RecordedPrompt)
                else Said(entry.id, entry.at, _well_formed(entry.text), entry.is_reasoning, entry.thread)
                for entry in unique.values()
            ]
            return Found(name, each, exchanges, _open_in(name, each, session))
    raise Failure(
        "not_found", f"There is no conversation {wanted[:80]!r}.", "See `tauwatch conversation list`."
    )
