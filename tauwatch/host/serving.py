"""The session process: one Runtime, its socket, and an App for each attached client."""

import asyncio
import contextlib
import gc
import json
import logging
import os
import resource
import signal
import sys
from pathlib import Path
from typing import NoReturn

from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.host.log import keep_log
from tauwatch.host.server import Server
from tauwatch.host.session_lock import hold_session_lock
from tauwatch.host.start_faults import explain
from tauwatch.protocol.results.sessions import SessionView
from tauwatch.runtime.handlers.executor import Executor
from tauwatch.runtime.runtime import Runtime

log = logging.getLogger(__name__)
_MAX_FILES = 1 << 20


def raise_file_limit() -> None:
    """Allow as many open files as the system does. macOS calls that unlimited, and refuses such a limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MAX_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_FILES)
    while soft != resource.RLIM_INFINITY and wanted > soft:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            return
        wanted //= 2


def _announce(failure: Failure | None) -> None:
    """Tell the client that started this process how that went, and let go of it."""
    with contextlib.suppress(BrokenPipeError):
        os.write(1, json.dumps({"error": failure and failure.as_json()}).encode())
    os.dup2(2, 1)


def _give_up(failure: Failure) -> NoReturn:
    _announce(failure)
    os._exit(1)  # without waiting for the journal's thread


async def serve(session: SessionView, directory: Path, config: Path) -> None:
    loop = asyncio.get_running_loop()
    if sys.version_info >= (3, 12):
        # Textual installs it with its first App; the runtime must not behave differently from then on.
        loop.set_task_factory(asyncio.eager_task_factory)
    running = directory / paths.RUNNING
    try:
        runtime = await Runtime.open(session, directory, config)
        replace_file(str(running), os.fsencode(session.project_root))
        executor = Executor(runtime)
        with runtime.polling_for_hooks():
            await runtime.start()
            server = await Server(executor).listen()
    except Exception as error:
        _give_up(explain(error, directory))
    loop.add_signal_handler(signal.SIGTERM, runtime.services.stop_requested.set)
    _announce(None)
    await runtime.services.stop_requested.wait()
    server.close()
    if runtime.services.handing_over.is_set():
        await runtime.hand_over()
        os._exit(0)  # as a crash would, which the next process knows how to follow
    running.unlink(missing_ok=True)
    return await runtime.stop()


def run(session_id: str, directory: str, config: str, project_root: str) -> NoReturn:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    gc.freeze()
    gc.set_threshold(10_000)  # one Textual frame makes thousands of short-lived objects
    raise_file_limit()
    try:
        hold_session_lock(directory)
    except (Failure, OSError) as error:
        _give_up(explain(error, Path(directory)))
    keep_log(os.path.join(directory, "session.log"))
    root = os.fsencode(os.path.realpath(project_root)).decode(errors="replace")
    try:
        asyncio.run(serve(SessionView(session_id, root, os.getpid()), Path(directory), Path(config)))
    except BaseException:
        log.exception("The session failed")
        os._exit(1)  # or the journal's thread would keep the process, and so the lock
    os._exit(0)  # or asyncio would kill a helper process in the middle of its work
