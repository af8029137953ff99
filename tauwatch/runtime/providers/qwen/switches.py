"""Finds in Qwen Code's transcript the model that a person has switched to."""

import contextlib
import functools
import os
import re
from typing import Any

from tauwatch.runtime.providers.transcript import UNKNOWN_FORM, latest_rows, time_of

_COMMAND = re.compile(r"/model(?: --(?:project|global))?(?: [^-\s]\S*)?(?: --(?:project|global))?\s*")
_FROM_THE_DIALOG = re.compile(r"^Using (?:runtime )?model: (\S+)", re.MULTILINE)
_FROM_THE_COMMAND = re.compile(r"[^:\s]+: (\S+)")  # after a word that is translated


def _model_in(result: Any) -> str | None:
    """The main model that the result of a command names as chosen."""
    command = result["rawCommand"]
    for item in result["outputHistoryItems"] if _COMMAND.fullmatch(command) else ():
        if found := _FROM_THE_DIALOG.search(item["text"]):
            return found[1]
        if (
            item["type"] == "info"
            and (found := _FROM_THE_COMMAND.match(item["text"]))
            and found[1] in command
        ):
            return found[1]
    return None


def model_chosen_since(path: str, since: float) -> str | None:
    """The latest such model. The transcript is read again only if it has grown."""
    try:
        return _model_chosen_since(path, os.stat(path).st_size, since)
    except OSError:
        return None


@functools.lru_cache(maxsize=64)
def _model_chosen_since(path: str, size: int, since: float) -> str | None:
    for row in latest_rows(path):
        with contextlib.suppress(*UNKNOWN_FORM):
            if time_of(row) <= since:
                break
            if row["subtype"] == "slash_command" and (model := _model_in(row["systemPayload"])):
                return model
    return None
