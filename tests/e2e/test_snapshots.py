"""Every screen, as the installed command draws it on a real pty."""

import psutil
import pygit2
import pytest

from tauwatch.runtime.terminal.emulator import Palette
from tests.support.absence import go_away
from tests.support.box import approval
from tests.support.conversations import store
from tests.support.repository import Repository
from tests.support.snapshots import LIGHT, assert_snapshot, unreadable
from tests.support.terminal import PLAIN_XTERM, PREFIX, SHIFT_TAB
from tests.support.transcript import Transcript, response, tool_result, tool_use
from tests.support.waiting import until

BLACK_XTERM = Palette("rgb:e5/e5/e5", "rgb:00/00/00")


@pytest.fixture
def fleet(session):
    """One agent working with a queue, one blocked, one finished and one paused."""
    pygit2.init_repository(session.project, initial_head="main")
    (session.home / "infra").mkdir()
    api, tests, docs = (
        session.puppet("api"),
        session.puppet("tests", "--parent", "api"),
        session.puppet("docs"),
    )
    session.call("graph add", "tests", "docs", "--quiet")
    session.call("team create", "web", "api", "tests")
    session.call("watchlist create", "web", "tests", "api", "docs")
    session.call("watchlist set", "web", "--columns", "state,time,queue,branch,title,team")
    session.library_file("library/prompts/review.md", "Review the last commit.")
    session.shell("deploy", "--cwd", "~/infra")
    session.call("agent pause", "deploy")
    first = session.send("api", "Add rate limiting to /login")
    session.wait_for_delivery(first, delivery_state="submitted")
    api.report("working")
    api.say("\x1b[1m> Add rate limiting to /login\x1b[m\r\n\r\n\x1b[32m●\x1b[m Reading 日本語.md 🚀\r\n")
    session.wait("api", "busy")
    session.send("api", "Now cover it with tests")
    session.send("api", "Update the changelog")
    docs.report("working")
    docs.report("done", "Docs updated: three pages rewritten")
    tests.report("blocked", "needs approval: rm -rf build/")
    until(lambda: len(session.inbox()) == 2)
    session.call("status", "working", "rate limiting", **api.identity)
    session.call("status", "waiting", "for a review", **docs.identity)
    session.call(*approval(title="Publish the new pages?", expires_in="90h"), **docs.identity)
    return session


SCREENS = {
    "main": ((), "2 queued"),
    "picker": ((PREFIX, "b"), "Agents"),
    "compose": ((PREFIX, "m", "Then open a pull request"), "pull request"),
    "inbox": ((PREFIX, "i"), "dismiss"),
    "approval": ((PREFIX, "i", "j"), "Risk"),
    "completion": ((PREFIX, "i", "jj"), "@docs  finished"),
    "watch-rows": ((PREFIX, "w", "j"), "Esc back"),
    "tree": ((PREFIX, ":tree\r"), "spawned"),
    "new-agent": ((PREFIX, "n"), "New agent"),
    "help": ((PREFIX, "?"), "Help"),
    "key-hints": ((PREFIX,), "Pick an agent"),
    "command-line": ((PREFIX, ":agent re"), "rename"),
    "quit": ((PREFIX, ":quit-session\r"), "Stop the session?"),
    "copy-mode": ((PREFIX, "/reading\r", "kkV"), "COPY"),
    "paused": ((PREFIX, "h"), "resume"),
    "broadcast": ((PREFIX, "l", PREFIX, ":split-down docs\r", PREFIX, "Y"), "BROADCAST to"),
    "library": ((PREFIX, "L", "j"), "You implement"),
    "settings": ((PREFIX, ","), "Default: terminal"),
    "palette": ((PREFIX, "p"), "Commands"),
    "runs": ((PREFIX, "r"), "no run yet"),
    "search": ((PREFIX, "S", "xyzzy"), "Nothing matches"),
    "overview": ((PREFIX, "o", " "), "1 marked"),
    "agent-menu": ((PREFIX, "."), "restart"),
    "compose-to": ((PREFIX, "m", SHIFT_TAB), "team:web"),
    "saved-prompts": ((PREFIX, "m", "\x0f"), "review"),
    "watchlist": ((PREFIX, "o", "w"), "web · "),
}


@pytest.mark.parametrize("size", [(120, 40), (80, 24), (45, 20)], ids=str)
def test_screens(fleet, size):
    for name, (keys, sign) in SCREENS.items():
        terminal = fleet.attach(size=size)
        terminal.press(*keys)
        terminal.wait_for(sign)
        assert_snapshot(terminal, f"{name}-{size[0]}x{size[1]}")
        terminal.hang_up()


@pytest.mark.parametrize("size", [(120, 40), (80, 24), (45, 20)], ids=str)
def test_git_and_file_screens(session, size):
    repo = Repository.create(session)
    login = (
        'def login(user):\n    """Let a user in."""\n    check(user)\n    return Session(user, ttl=3600)\n'
    )
    repo.commit({"api/login.py": login, "README.md": "# Shop\n\nSells **things**:\n\n- hats\n- `socks`\n"})
    session.puppet("api", "--worktree")
    tree = Repository(session, session.home / "shop.wt/api")
    tree.write({"api/limit.py": "RATE = 5\n"})
    tree.git("add", ".")
    tree.write(
        {"api/login.py": login.replace("check(user)", "if not allowed(user, RATE):\n        raise TooMany")}
    )
    session.call("review add", "api", "api/login.py", "4", "Say when to retry")
    screens = {
        "git": ((PREFIX, "g"), "TooMany"),
        "git-commit": ((PREFIX, "g", "Cs"), "[x]"),
        "files": ((PREFIX, "f", "jj"), "socks"),
        "editor": ((PREFIX, "f", "/login\re"), "save"),
    }
    for name, (keys, sign) in screens.items():
        terminal = session.attach(size=size)
        terminal.press(*keys)
        terminal.wait_for(sign)
        assert_snapshot(terminal, f"{name}-{size[0]}x{size[1]}")
        terminal.hang_up()


@pytest.mark.parametrize("size", [(120, 40), (80, 24), (45, 20)], ids=str)
def test_automation_screens(session, size):
    session.shell("sh")
    steps = {
        "build": {"run": "echo built"},
        "test": {"needs": ["build"], "run": "echo 2 failed; exit 1", "allow_failure": True},
        "docs": {"needs": ["build"], "when": "{{ steps.build.output }} == docs", "run": "true"},
        "mend": {"kind": "loop", "needs": ["test"], "max": 2, "steps": {"fix": {"run": "echo fixed one"}}},
        "gate": {"kind": "approval", "needs": ["mend", "docs"], "prompt": "Push it?"},
        "push": {"needs": ["gate"], "run": "true"},
    }
    run_id = session.automate(steps)
    session.wait_for_automation(run_id, "awaiting_approval")
    session.call("automation approve", run_id, "--reject")
    session.wait_for_automation(run_id, "failed")
    # Times never repeat, so fixed ones are stored in their place.
    session.query(
        "UPDATE steps SET record = json_set(record, '$.view.started_at', ?1 || '00Z', '$.view.ended_at',"
        " ?1 || '04Z', '$.view.error', replace(record ->> '$.view.error', ?2, 'dev'))"
        " WHERE record ->> '$.view.started_at' IS NOT NULL",
        *("2030-03-01T03:00:", psutil.Process().username()),
    )
    session.query(
        "UPDATE automations SET record = json_set(record, '$.summary.created_at', '2030-03-01T03:00')"
    )
    for name, (keys, sign) in {"automation": ("A", "gate"), "blueprints": ("A2", "description")}.items():
        terminal = session.attach(size=size)
        terminal.press(PREFIX, keys)
        terminal.wait_for(sign)
        assert_snapshot(terminal, f"{name}-{size[0]}x{size[1]}")
        terminal.hang_up()


@pytest.mark.parametrize("size", [(120, 40), (80, 24), (45, 20)], ids=str)
def test_task_screens(session, tasks, size):
    work = "basename $PWD >hat; echo Added a hat."
    tasks.give("hat", work, "--check", "read name <hat; [ $name = hat-claude1 ]", provider="claude,claude")
    until(lambda: [session.agent(name)["task"]["check"] for name in tasks.names] == ["passed", "failed"])
    session.call("inbox dismiss", tasks.item("hat-claude2")["id"])
    store(session, "old", "Fix the login")
    screens = {
        "task-form": ((PREFIX, "n", "Add socks"), "Add socks"),
        "task-item": ((PREFIX, "i"), "compare"),
        "rivals": ((PREFIX, ":rivals\r"), "Added a hat."),
        "conversations": ((PREFIX, "n", "\x12"), "Fix the login"),
        "review-with": ((PREFIX, ":review-with\r"), "with…"),
        "task-overview": ((PREFIX, "o"), "Overview"),
        "git-base": ((PREFIX, "g", "2"), "hat-claude1"),
    }
    for name, (keys, sign) in screens.items():
        terminal = session.attach(size=size)
        terminal.press(*keys)
        terminal.wait_for(sign)
        assert_snapshot(terminal, f"{name}-{size[0]}x{size[1]}")
        terminal.hang_up()


# Times never repeat, so each kind of event gets a fixed second.
SECONDS = "agent_created agent_launched message_sent prompt_taken delivery_changed turn_started tool_started"
SECONDS += " tool_ended assistant_said turn_ended"


@pytest.mark.parametrize("size", [(120, 40), (80, 24), (45, 20)], ids=str)
def test_history_screens(session, claude, size):
    session.send("bot", "Fix the login")
    call = response(tool_use("call", "make test"), tokens=(400_000, 0, 0, 4000))
    Transcript(session, claude).turn(claude.prompt(1), lambda: call, lambda: tool_result("call", "3 passed"))
    until(lambda: session.agent("bot")["usage"]["tokens"] == 405_100)
    session.puppet("tests").report("blocked", "needs approval: rm -rf build/")
    session.wait("tests", "action_required")
    for second, kind in enumerate(SECONDS.split()):
        session.query("UPDATE events SET at = ? WHERE kind = ?", f"2030-03-01T09:00:0{second}.000Z", kind)
    go_away(session)
    screens = {
        "summary": ((), "rm -rf build/"),
        "timeline": ((PREFIX, "t", "kk"), "3 passed"),
        "usage": ((PREFIX, "u", "ss"), "30 days ago"),
    }
    for name, (keys, sign) in screens.items():
        terminal = session.terminal(size=size)
        terminal.wait_for("Inbox")
        if name == "timeline":
            terminal.press(*keys[:2])
            terminal.wait_for("make test")
            keys = keys[2:]
        terminal.press(*keys)
        terminal.wait_for(sign)
        assert_snapshot(terminal, f"{name}-{size[0]}x{size[1]}")
        terminal.hang_up()


def test_light_terminal(fleet):
    terminal = fleet.attach(size=(120, 40), colours=LIGHT)
    assert_snapshot(terminal, "main-light", LIGHT)
    terminal.press(PREFIX, "i", "jj")
    assert_snapshot(terminal, "inbox-light", LIGHT)


@pytest.mark.parametrize(
    "differences",
    [
        pytest.param({}, id="white xterm"),
        pytest.param({"colours": BLACK_XTERM}, id="black xterm"),
        pytest.param({"withholds": rb"\x1b\]4"}, id="white, with 16 colours"),
        pytest.param({"withholds": rb"\x1b\]", "TERM": "xterm-256color"}, id="white, and does not say"),
        pytest.param(
            {"colours": BLACK_XTERM, "withholds": rb"\x1b\]", "TERM": "xterm-256color"},
            id="black, and does not say",
        ),
    ],
)
def test_default_theme_is_readable(fleet, differences):
    (fleet.project / "a.md").write_text(
        "# Hat\n\n- `x` [y](z)\n\n> w\n\n```py\n@a\ndef f(): 'socks', 1  # g\n```"
    )
    scenes = [SCREENS[name] for name in ("approval", "help", "copy-mode", "broadcast")]
    for keys, sign in (((PREFIX, "f", "j"), "socks"), *scenes):
        terminal = fleet.attach(size=(120, 40), **PLAIN_XTERM | differences)
        terminal.press(*keys)
        terminal.wait_for(sign)

        def faults(terminal=terminal):
            found = terminal.look(lambda screen: unreadable(screen, terminal.colours))
            return [text for text in found if text != "●"]  # the agent's own, which keeps its colour

        until(lambda: not faults(), faults)
        terminal.hang_up()


def test_no_color(fleet):
    terminal = fleet.attach(size=(80, 24), NO_COLOR="1")
    terminal.press(PREFIX, "m")
    assert_snapshot(terminal, "compose-no-color")
    styles = terminal.look(lambda screen: {style for y in range(24) for _, style in screen.runs(y)})
    assert {(style.foreground, style.background) for style in styles} == {(None, None)}


def test_empty_session(box):
    terminal = box.attach(size=(80, 24))
    terminal.wait_for("New agent")
    assert_snapshot(terminal, "first-run")
