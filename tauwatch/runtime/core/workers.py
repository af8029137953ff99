"""Runs functions in helper processes.

A thread will not do: pygit2 and the lexers keep the interpreter's lock for tenths of a second at a time.
Nor will a ProcessPoolExecutor, whose processes outlive a session that is killed.
"""

import asyncio
import contextlib
import os
import pickle
import sys
import traceback
from asyncio.subprocess import PIPE, Process
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple, cast

from tauwatch.common.errors import Failure
from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.core.tasks import Tasks

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
_MOST = 12  # for short work, and again for each kind of long work
_IDLE_FOR = 60


async def start_helper(module: str, *arguments: str) -> Process:
    """Run one of tauwatch's modules as a process. It must end when its standard input does."""
    INSTALLATION.check(afresh=True)
    return await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", module, *arguments, stdin=PIPE, stdout=PIPE
    )


class Workers:
    """A pool of helper processes, each started when needed and ended after a minute's rest."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._slots_by_kind: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_MOST))
        self._idle: dict[Process, asyncio.TimerHandle] = {}

    async def run(self, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """Call a function in a worker. It runs to its end, even if its caller or the session does not."""
        return await self._run(self._slots_by_kind["short"], function, *arguments)

    async def run_long(self, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """As `run`, for what may take minutes. It waits only behind other calls of the same function."""
        return await self._run(self._slots_by_kind[function.__qualname__], function, *arguments)

    async def _run(self, slots: asyncio.Semaphore, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
        INSTALLATION.check()  # a worker loads its modules as it needs them
        call = self._tasks.start_for_caller(self._call(slots, pickle.dumps((function, arguments))))
        result, error = await asyncio.shield(call)
        if error:
            raise error
        return cast(T, result)

    async def _call(self, slots: asyncio.Semaphore, request: bytes) -> Any:
        async with slots:
            worker = await self._take()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(request)
                size = int.from_bytes(await worker.stdout.readexactly(8))
                answer = await worker.stdout.readexactly(size)
            except asyncio.IncompleteReadError:
                INSTALLATION.check(afresh=True)
                raise Failure("failed", "A helper process died.", "Look, and try again.") from None
            self._idle[worker] = asyncio.get_running_loop().call_later(_IDLE_FOR, self._retire, worker)
            return pickle.loads(answer)

    async def _take(self) -> Process:
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.returncode is None:
                return worker
        return await start_helper(__name__)

    def _retire(self, worker: Process) -> None:
        assert worker.stdin
        self._idle.pop(worker).cancel()
        worker.stdin.close()

    async def close(self) -> None:
        for worker in list(self._idle):
            self._retire(worker)
            await worker.wait()


def _outcome(
    function: Callable[..., object], arguments: tuple[object, ...]
) -> tuple[object, Exception | None]:
    try:
        return function(*arguments), None
    except (Failure, OSError) as error:
        return None, error
    except Exception as error:
        if any(kind.__name__ == "GitError" for kind in type(error).__mro__):
            return None, Failure("git_failed", f"The repository cannot be read: {error}.")
        frames = "".join(traceback.format_tb(error.__traceback__))  # and no message, which may quote a secret
        print(f"Traceback in a worker:\n{frames}{type(error).__name__}", file=sys.stderr, flush=True)
        return None, RuntimeError()


def _serve() -> None:
    os.nice(10)  # keys come first
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            answer = pickle.dumps(_outcome(*pickle.load(sys.stdin.buffer)))
            sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
            sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
