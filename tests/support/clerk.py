"""A scripted agent that works by itself, also while no session runs, and notes each prompt that it takes.

Called `claude`, it also runs the hooks that Claude Code would. It replies to requests until one is heard.
"""

import base64
import json
import os
import random
import re
import subprocess
import sys
import time
import tty

from tauwatch.clients.connection import reach, request
from tauwatch.common.errors import Failure
from tauwatch.runtime.providers.assistant import HOOK_COMMAND

NAME = os.path.basename(sys.argv[0])
chance = random.Random(NAME)


def show(text):
    os.write(1, text.encode())


def report(state, message=""):
    time.sleep(chance.random() / 200)
    show(f"\x1b]7501;state={state}:msg={base64.b64encode(message.encode()).decode()}\x1b\\")


def draw(line):
    show(f"\x1b[2J\x1b[2H──────\x1b[H❯ {line[:20]}")


def hook(event, **payload):
    if NAME == "claude":
        body = json.dumps({"hook_event_name": event, "session_id": "one", **payload})
        subprocess.run(HOOK_COMMAND, shell=True, input=body.encode())


def reply(request_id, text):
    while True:
        try:
            with reach("main") as session:
                return request(session, {"command": "reply", "request_id": request_id, "text": text})
        except Failure as failure:
            if failure.code != "no_session":
                return None
            time.sleep(0.02)


def take_turn(prompt):
    with open(os.path.expanduser(f"~/{NAME}.prompts"), "a") as notes:
        print(json.dumps(prompt), file=notes)
    answer = f"answer to {prompt.split()[0]}"
    report("working")
    hook("UserPromptSubmit", prompt=prompt)
    if asked := re.search(r"tauwatch reply (\S+)", prompt):
        reply(asked[1], f"reply to {prompt.split()[0]}")
    hook("Stop", last_assistant_message=answer)
    report("done", "" if NAME == "claude" else answer)


def main():
    tty.setraw(0)
    show("\x1b[?2004h")
    draw(line := "")
    report("idle")
    unread = ""
    while data := os.read(0, 2048):
        time.sleep(0.001)  # so that a long message takes a while
        unread += data.decode()
        while found := re.match(r"(?s)\x1b\[200~(.*?)\x1b\[201~|\x1b\[201~|([^\x1b])", unread):
            unread = unread[found.end() :]
            if found[2] == "\r" and line:
                draw("")
                take_turn(line)
            line = "" if found[2] in ("\r", "\x15") else line + (found[1] or found[2] or "")
            draw(line)


main()
