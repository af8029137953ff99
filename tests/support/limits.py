"""Lengthens the product's short time limits, in the tests that would otherwise race them."""

import importlib

from tests.support.waiting import PATIENCE

_SETTER = """
import sys
if any(word.endswith({process!r}) for word in sys.orig_argv[:4]):
    import {module}
    {module}.{name} = {seconds}
"""


def lengthen(box, limit, seconds=PATIENCE):
    """For the processes that start from now on. `limit` is a constant, such as `host.router._HINTS_AFTER`."""
    module, _, name = f"tauwatch.{limit}".rpartition(".")
    assert hasattr(importlib.import_module(module), name)
    process = "/tauwatch" if limit.startswith("clients.") else "tauwatch.host.session"
    with (box.home / "sitecustomize.py").open("a") as file:
        file.write(_SETTER.format(process=process, module=module, name=name, seconds=seconds))
    box.environment["PYTHONPATH"] = str(box.home)
