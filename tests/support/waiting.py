"""Waiting on conditions."""

import time

PATIENCE = 40


def until(condition, describe=lambda: "", patience=PATIENCE, longest_gap=0.04):
    """Returns the condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < patience, f"the condition never held\n{describe()}"
        # Asking costs the processor that the answer needs, so a long wait asks less and less often.
        time.sleep(max(min(0.004 + waited / 8, longest_gap), min(waited / 30, 0.2)))
    return value
