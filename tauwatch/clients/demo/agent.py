"""The demo's stand-in for a coding agent. It follows a script and uses no model, but its edits are real."""

import base64
import contextlib
import os
import subprocess
import sys
import termios
import textwrap
import time
import tty
from pathlib import Path

from tauwatch.clients.demo import project
from tauwatch.clients.demo.scripts import HEALTH, script_for
from tauwatch.common import demo

TOUR_FLAG = "--tour"
_HEADING = "\x1b[1mScripted demo agent\x1b[m \x1b[2m· no model, real edits\x1b[m\n"
_TOUR = f"""\
Press \x1b[1mCtrl-\\\x1b[m, let go, and then:
  \x1b[1;36mi\x1b[m  the Inbox: \x1b[1my\x1b[m allows a request,
     \x1b[1mg\x1b[m shows a diff, \x1b[1mF\x1b[m lands it
  \x1b[1;36mn\x1b[m  a new task: try "{HEALTH.task}"
  \x1b[1;36mo\x1b[m  see all agents
  \x1b[1;36md\x1b[m  leave, and remove the demo
"""


def _report(state: str, message: str = "") -> None:
    encoded = base64.b64encode(message.encode(errors="replace")).decode()
    print(f"\x1b]7501;state={state}:app=demo:msg={encoded}\x1b\\", end="", flush=True)


def _step(words: str, seconds: float = 0) -> None:
    print(f"  \x1b[36m●\x1b[m {words}", flush=True)
    time.sleep(seconds)


def _may_run(command: str) -> bool:
    """Ask for permission, and wait for one key. The Inbox presses the same keys as a person would."""
    settings = termios.tcgetattr(0)
    tty.setcbreak(0, termios.TCSAFLUSH)  # what was typed ahead is no answer
    try:
        print(f"  \x1b[33m?\x1b[m Run \x1b[1m{command}\x1b[m? [y/n] ", end="")
        _report("blocked", command)
        while (key := os.read(0, 1).lower()) not in (b"y", b"n"):
            if not key:
                raise EOFError
    finally:
        termios.tcsetattr(0, termios.TCSAFLUSH, settings)
    print(key.decode())
    _report("working")
    return key == b"y"


def _test() -> str:
    """Run the project's tests if that is allowed, and say how it went."""
    if not _may_run(project.CHECK):
        return "I did not run the tests."
    _step(f"Run {project.CHECK}")
    tests = subprocess.run(project.CHECK, shell=True, stdin=subprocess.DEVNULL, capture_output=True)
    return "The tests fail." if tests.returncode else "The tests pass."


def _work(prompt: str) -> str:
    """Take one turn, and return its answer."""
    checkout = Path.cwd()
    home = demo.folder()
    if home is None or not checkout.is_relative_to(home):
        return "I work only on the demo's own project."
    script = script_for(prompt, checkout)
    for name in script.reads:
        _step(f"Read {name}", script.step_seconds)
    for name, text in script.writes.items():
        project.write(checkout, {name: text})
        _step(f"Edit {name}", script.step_seconds)
    return f"{script.answer} {_test()}" if script.asks_to_test else script.answer


def main() -> None:
    import readline  # noqa: F401 (gives `input` line editing)

    print(_HEADING)
    if TOUR_FLAG in sys.argv:
        print(_TOUR)
    _report("idle")
    while True:
        try:
            if prompt := input("❯ ").strip():
                _report("working")
                answer = _work(prompt.encode(errors="replace").decode())
                lines = textwrap.wrap(answer, max(os.get_terminal_size().columns - 4, 10))
                print("", *(f"  {line}" for line in lines), "", sep="\n")
                _report("done", answer)
        except KeyboardInterrupt:
            print("\n  Interrupted.\n")
            _report("idle")


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        main()
