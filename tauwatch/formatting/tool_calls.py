"""Words tool calls and permission requests so that what they do comes first."""

import contextlib
import json
import re
import shlex

from msgspec.structs import replace

from tauwatch.protocol.results.reports import TimelineEntry

# The arguments that say most about a call, in the names that the agent CLIs use.
_SUBJECTS = ("command", "cmd", "pattern", "query", "file_path", "filePath", "path", "url", "text", "output")
_ASKING = re.compile(r"needs approval(?: for ([^:]+))?: (.+)")


def request_first(title: str) -> str:
    """The title of a permission request, with its command or file in front. Any other stays as it is."""
    asking = _ASKING.fullmatch(title)
    if asking is None:
        return title
    tool, subject = asking.groups()
    if tool in (None, "a command", "Bash", "bash"):
        return subject
    return f"{tool}: {subject}" if subject.startswith("{") else f"{subject} ({tool})"


def value_in_words(value: object) -> str:
    match value:
        case str():
            return value
        case dict():
            return ", ".join(f"{name}: {value_in_words(each)}" for name, each in value.items())
        case list() if all(isinstance(each, str) for each in value):
            return shlex.join(value)
        case list():
            return "\n".join(map(value_in_words, value))
    return json.dumps(value)


def in_words(text: str) -> str:
    """A call's arguments or result as lines: its subject, then the rest by name. Other text is kept."""
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(given := json.loads(text), dict):
            subject = [value_in_words(given.pop(name)) for name in _SUBJECTS if given.get(name)]
            rest = [
                f"{name}: {value_in_words(each)}"
                for name, each in given.items()
                if each not in (None, "", [], {})
            ]
            return "\n".join(subject + rest)
    return text


def readable(entry: TimelineEntry) -> TimelineEntry:
    """The entry, with no JSON if it is about a tool."""
    return replace(entry, text=in_words(entry.text)) if entry.kind in ("tool_call", "tool_result") else entry
