"""Walks the main steps of docs/guide.md, with a puppet in Claude Code's place, and takes its pictures."""

import pytest

from tests.support.puppet import Puppet, pasted
from tests.support.repository import Repository
from tests.support.snapshots import assert_snapshot
from tests.support.terminal import ESCAPE, PREFIX
from tests.support.waiting import until

SIZE = (96, 20)
NAME = "add-rate-limiting-login"
RULE, DASHES = "─" * 40, "╌" * 40
TASK, FOLLOW_UP = "Add rate limiting to /login", "Now cover it with tests"
COMMAND = "pytest tests/test_login.py"
LOGIN = 'def login(user):\n    """Let a user in."""\n    check(user)\n    return Session(user)\n'
LIMITED_LOGIN = LOGIN.replace("    check(", "    if attempts(user) > 5:\n        raise TooMany\n    check(")


@pytest.fixture
def agent(box):
    with Puppet(box.home / "claude") as puppet:
        (box.bin / "claude").symlink_to(puppet.program)
        yield puppet


def draw_prompt_box(agent):
    agent.say(f"\x1b[2J\x1b[2H❯ \r\n{RULE}\x1b[2;3H")


def accept(agent, prompt):
    until(lambda: agent.received.endswith(pasted(prompt + " ")), lambda: agent.received)
    agent.report("working")
    agent.hook("UserPromptSubmit", prompt=prompt)


def answer(agent, text):
    draw_prompt_box(agent)
    agent.hook("Stop", last_assistant_message=text)
    agent.report("done")


def ask_permission(agent):
    rows = RULE, DASHES, f" {COMMAND}", DASHES, " Do you want to proceed?", " ❯ 1. Yes", " 2. No"
    agent.say("\x1b[2J\x1b[H" + "\r\n".join(rows))
    agent.report("blocked")
    # The Inbox shows the directory in full, and the real one differs from run to run.
    directory = f"/home/dev/shop.wt/{NAME}"
    agent.hook("PermissionRequest", tool_name="Bash", tool_input={"command": COMMAND}, cwd=directory)


def test_first_task(box, agent):
    repo = Repository.create(box)
    repo.commit({"api/login.py": LOGIN})
    tree = Repository(box, box.home / "shop.wt" / NAME)

    terminal = box.attach(size=SIZE)
    terminal.wait_for("New agent")
    terminal.press(TASK)
    assert_snapshot(terminal, "guide-new-agent")
    terminal.press("\r")
    agent.wait_for_launch()
    draw_prompt_box(agent)
    agent.report("idle")
    accept(agent, TASK)

    terminal.wait_for(f"@{NAME}")
    terminal.press(PREFIX, "m", FOLLOW_UP, "\r")
    terminal.wait_for("the agent is busy")
    assert_snapshot(terminal, "guide-receipt")

    terminal.press(ESCAPE)
    ask_permission(agent)
    until(lambda: any(item["choices"] for item in box.inbox()))
    terminal.press(PREFIX, "i")
    terminal.wait_for("y allow")
    assert_snapshot(terminal, "guide-permission")
    terminal.press("y")
    until(lambda: agent.received.endswith(b"1"), lambda: terminal.text)
    agent.report("working")
    box.wait(NAME, "busy")
    tree.write({"api/login.py": LIMITED_LOGIN})
    answer(agent, "Logins are limited to five attempts.")
    accept(agent, FOLLOW_UP)
    tree.write({"tests/test_limit.py": "def test_sixth_attempt_is_refused(): ...\n"})
    answer(agent, "Added a test.")
    terminal.wait_for("Added a test.", "F finish")
    assert_snapshot(terminal, "guide-result")

    terminal.press("g")
    terminal.wait_for("TooMany", "tests/test_limit.py")
    assert_snapshot(terminal, "guide-diff")
    terminal.press("F")
    terminal.wait_for("Landed in main")
    assert (repo / "api/login.py").read_text() == LIMITED_LOGIN
    assert repo.git("log", "-1", "--format=%s") == TASK
    assert repo.git("branch") == "* main" and not tree.path.exists()
