"""Watches a few folders for changes, from within the session process.

To follow files, loop over `changes_in` in a task that `Tasks.keep_going` started. The first outlasts a fault
of the watch, and the second a fault of the loop's own body. A whole directory tree needs a process of its
own: see `files/tree_watch.py`.
"""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncGenerator, Iterable
from typing import Any, cast

import watchfiles

log = logging.getLogger(__name__)
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 4.0


class _Cancelled:
    """Tells watchfiles' thread that the watching task is cancelled. That would else wait for its timeout."""

    def __init__(self) -> None:
        self._task = asyncio.current_task()

    def is_set(self) -> bool:
        return self._task is not None and self._task.cancelling() > 0

    def set(self) -> None:
        """watchfiles calls this on a cancellation, which `is_set` has seen already."""


async def changes_in(
    folders: Iterable[str | os.PathLike[str]], *, step: int, recursive: bool = False
) -> AsyncGenerator[set[str] | None]:
    """Yield each batch of changed paths, once `step` ms have passed quietly.

    None means that any may have changed. It comes when a watch has begun, and when it has failed. While no
    watch is to be had, that amounts to polling.
    """
    paths = [os.fspath(folder) for folder in folders]
    pause = _FIRST_PAUSE
    while True:
        # Told to ignore denied permissions, watchfiles ignores every fault, inotify's limit included.
        watch = watchfiles.awatch(
            *paths, recursive=recursive, watch_filter=None, ignore_permission_denied=False,
            step=step, rust_timeout=5 * step, yield_on_timeout=True, stop_event=cast(Any, _Cancelled()),
        )  # fmt: skip
        try:
            async with contextlib.aclosing(watch):
                await anext(watch)
                yield None
                async for changes in watch:
                    pause = _FIRST_PAUSE
                    if changes:
                        yield {path for _, path in changes}
        except Exception as error:  # a name that is not UTF-8, inotify's limits, or a folder that has gone
            if pause == _FIRST_PAUSE:
                cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                log.warning("A watch of files failed with %s, and is started again", type(cause).__name__)
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
        yield None
