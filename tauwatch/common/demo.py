"""How a process knows that it belongs to `tauwatch demo`, which has a provider of its own."""

import os

VARIABLE = "TAUWATCH_DEMO"  # holds the demo's folder
PROVIDER = "scripted"


def folder() -> str | None:
    """The folder that holds all of the demo's files. None outside the demo."""
    return os.environ.get(VARIABLE) or None
