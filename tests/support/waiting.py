"""Waiting on conditions."""

import time

PATIENCE = 40


def until(condition, describe=lambda: "", patience=PATIENCE, longest_gap=None):
    """Returns the condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < patience, f"the condition never held\n{describe()}"
        # Asking costs the processor that the answer needs, so a long wait asks less and less often.
        time.sleep(min(0.004 + waited / 8, longest_gap or min(max(waited / 30, 0.04), 0.2)))
    return value
