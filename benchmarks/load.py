"""Output for the panes. It is written to their ttys from outside, so that it costs both sides alike."""

import contextlib
import itertools
import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.rigs import Rig, wait_until

PROGRAMS = ("claude", "codex", "gemini", "opencode")
_RECORDINGS = Path(__file__).parent.parent / "tests" / "recordings"
_FRAMES_A_SECOND = 10


def recording(program: str) -> bytes:
    return (_RECORDINGS / f"{program}-markdown.bin").read_bytes()


def frames(program: str) -> list[bytes]:
    # Claude Code starts each frame at the home position; the others end each with mode 2026.
    boundary = rb"(?=\x1b\[H)" if program == "claude" else rb"(?<=\x1b\[\?2026l)"
    return [frame for frame in re.split(boundary, recording(program)) if frame]


def log_lines(count: int) -> bytes:
    """Lines of real text, about 70 cells each, with a coloured number in front."""
    words = itertools.cycle(Path(os.__file__).read_text().split())
    lines = (
        f"\x1b[33m{number:6}\x1b[m {' '.join(itertools.islice(words, 9))[:100]}\r\n"
        for number in range(count)
    )
    return "".join(lines).encode()


def open_tty(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_NOCTTY)


def write_through(rig: Rig, name: str, data: bytes, times: int = 1) -> None:
    """Returns once the pane's screen shows that it has taken all of it in."""
    mark = f"end{time.monotonic_ns()}"
    with open(open_tty(rig.ttys[name]), "wb") as tty:
        for _ in range(times):
            tty.write(data)
        tty.write(f"\r\n{mark}".encode())
    wait_until(lambda: mark in rig.screen(name))


def replay(ttys: list[str], first: int = 0) -> None:
    """Each tty gets ten frames a second. They take the four recordings in turn, and start apart."""
    films = [frames(program) for program in PROGRAMS]
    players = []
    for number, tty in enumerate(ttys, first):
        film = films[number % len(films)]
        fd = open_tty(tty)
        start = number * 37 % len(film)
        os.write(fd, b"".join(film[:start]))
        players.append((fd, itertools.cycle(film[start:] + film[:start])))
    due = time.monotonic()
    for fd, film_frames in itertools.cycle(players):
        due += 1 / _FRAMES_A_SECOND / len(ttys)
        time.sleep(max(due - time.monotonic(), 0))
        os.write(fd, next(film_frames))


def flood(tty: str) -> None:
    fd = open_tty(tty)
    data = log_lines(1000)
    while True:
        os.write(fd, data)


@contextlib.contextmanager
def in_background(work: Callable[[], object]) -> Iterator[multiprocessing.process.BaseProcess]:
    process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    process.start()
    try:
        yield process
    finally:
        process.terminate()
        process.join()


@contextlib.contextmanager
def streaming(ttys: list[str], *, apart: bool) -> Iterator[None]:
    """Replay into the ttys: from one process, evenly spaced, or `apart`, from a process for each."""
    with contextlib.ExitStack() as stack:
        for first, some in enumerate([[tty] for tty in ttys] if apart else [ttys]):
            stack.enter_context(in_background(partial(replay, some, first)))
        yield
