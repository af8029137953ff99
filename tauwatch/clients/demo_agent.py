"""A scripted stand-in for a coding agent. It uses no model and touches no file."""

import base64
import contextlib
import json
import readline  # noqa: F401 (gives `input` line editing)
import subprocess
import time
from typing import Any

BANNER = """\
\x1b[1mScripted demo agent\x1b[m \x1b[2m- no model, no account, no file is changed\x1b[m

Type here as in any terminal, or press \x1b[1mCtrl-\\\x1b[m and then:
  \x1b[1;36mm\x1b[m  queue a message     \x1b[1;36mi\x1b[m  open the Inbox
  \x1b[1;36mb\x1b[m  pick an agent       \x1b[1;36mo\x1b[m  see them all
  \x1b[1;36mw\x1b[m  the watch rows      \x1b[1;36md\x1b[m  leave the demo
"""
STEPS = ("Reading the code", "Making a plan", "Editing two files", "Running the tests")
STEP_SECONDS = 1.2


def report(state: str, message: str = "", kind: str = "") -> None:
    fields = f"state={state}:app=demo" + (f":kind={kind}" if kind else "")
    encoded = base64.b64encode(message.encode(errors="replace")).decode()
    print(f"\x1b]7501;{fields}:msg={encoded}\x1b\\", end="", flush=True)


def tauwatch(*words: str) -> Any:
    return json.loads(subprocess.run(["tauwatch", "--json", *words], capture_output=True).stdout or "{}")


def approved(task: str) -> bool:
    print("  Waiting for your choice in the Inbox.", flush=True)
    tauwatch("status", "waiting", "for your approval")
    outcome = tauwatch(
        "notify",
        "approval",
        "All checks have passed.",
        f"--title={task[:150]}?",
        "--expires-in=1h",
        "--wait",
        "--action=Pretend to deploy to production",
        "--risk=None: this is a demo",
        "--choice=Deploy",
        "--choice=Not now",
    )
    return bool(outcome.get("choice") == "Deploy")


def work(task: str) -> str:
    report("working")
    if task.lower().startswith("release") and not approved(task):
        return "Did not release."
    tauwatch("status", "working", "--", task[:160])
    if task.lower().startswith("clean"):
        report("blocked", "needs approval: rm -rf build/", "permission")
        allowed = input("\n  Pretend to run rm -rf build/ ? [y/n] ").strip().lower().startswith("y")
        report("working")
        if not allowed:
            return "Left build/ alone, as you asked."
    for step in STEPS[:1] if task.lower().startswith("summar") else STEPS:
        print(f"  \x1b[36m●\x1b[m {step}", flush=True)
        time.sleep(STEP_SECONDS)
    return f"Done (scripted): {task[:200]}"


def main() -> None:
    print(BANNER)
    report("idle")
    while True:
        try:
            if task := input("❯ ").strip():
                answer = work(task)
                tauwatch("status", "waiting", "for a task")
                print(f"  \x1b[32m✓\x1b[m {answer}\n")
                report("done", answer)
        except KeyboardInterrupt:
            print("\n  Interrupted.\n")
            report("idle")


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        main()
