"""A scripted agent in Claude Code's place, which does the work that its prompt spells out.

It runs the `[[COMMAND]]` in a prompt with sh, and answers with the output. For a prompt without one, such as
a hand-back, it runs `~/mend` if that exists. `~/NAME.prompts` notes the prompts of the worktree NAME.
"""

import json
import os
import re
import subprocess
import sys
import tty
from pathlib import Path


def show(text):
    os.write(1, text.encode())


def report(state):
    show(f"\x1b]7501;state={state}\x1b\\")


def draw(line):
    show(f"\x1b[2J\x1b[2H──────\x1b[H❯ {' '.join(line[:20].split())}")


def hook(command, event, **payload):
    body = json.dumps({"hook_event_name": event, "session_id": "one", **payload})
    subprocess.run(command, shell=True, input=body.encode())


def take_turn(hook_command, prompt):
    with open(Path.home() / f"{Path.cwd().name}.prompts", "a") as notes:
        print(json.dumps(prompt), file=notes)
    report("working")
    hook(hook_command, "UserPromptSubmit", prompt=prompt)
    work = re.search(r"(?s)\[\[(.*)\]\]", prompt.rpartition("[Message:]")[2])
    script = work[1] if work else "[ ! -e ~/mend ] || . ~/mend"
    done = subprocess.run(script, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    hook(hook_command, "Stop", last_assistant_message=done.stdout.strip() or "Done.")
    report("done")


def main(hook_command):
    if not os.isatty(0):  # tauwatch asks for its version, or what it adds to the arguments
        return
    (Path.home() / f"{Path.cwd().name}.arguments").write_text(json.dumps(sys.argv[1:]))
    tty.setraw(0)
    show("\x1b[?2004h")
    draw(line := "")
    report("idle")
    unread = b""
    while data := os.read(0, 65536):
        unread += data
        while found := re.match(rb"(?s)\x1b\[200~(.*?)\x1b\[201~|([^\x1b])", unread):
            unread = unread[found.end() :]
            if found[2] == b"\r" and line:
                draw("")
                take_turn(hook_command, line)
            line = "" if found[2] in (b"\r", b"\x15") else line + (found[1] or found[2]).decode()
            draw(line)
