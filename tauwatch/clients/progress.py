"""Shows a spinner on standard error while a slow command runs."""

import contextlib
import itertools
import sys
import threading
import time
from collections.abc import Iterator

from tauwatch.common.durations import exact_duration

_SLOW = 1.0
_EVERY = 0.2
_WIPE = "\r\x1b[K"


@contextlib.contextmanager
def progress(words: str) -> Iterator[None]:
    done = threading.Event()
    began = time.monotonic()

    def spin() -> None:
        if done.wait(_SLOW):
            return
        with contextlib.suppress(OSError):
            for mark in itertools.cycle("|/-\\"):
                print(
                    f"{_WIPE}{mark} {words} {exact_duration(time.monotonic() - began)}",
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
                if done.wait(_EVERY):
                    break
            print(_WIPE, end="", file=sys.stderr, flush=True)

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield
    finally:
        done.set()
        spinner.join()
