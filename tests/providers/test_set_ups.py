"""The real CLIs as people set them up: with other looks and keys, and with sources of evidence turned off."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.providers.profiles import only_lived_in
from tests.support.box import TAUWATCH
from tests.support.model_server import call
from tests.support.puppet import request_in
from tests.support.waiting import until

pytestmark = pytest.mark.providers
NO_TITLE = "CLAUDE_CODE_DISABLE_TERMINAL_TITLE"
# By CLI: settings, variables and arguments.
SET_UPS = {
    "claude without status reports": ({}, {NO_TITLE: "1"}, []),
    "claude without status reports by its settings": ({"env": {NO_TITLE: "1"}}, {}, []),
    "claude without hooks": ({"disableAllHooks": True}, {}, []),
    "claude without either": ({}, {NO_TITLE: "1"}, ["--bare"]),
    "claude with a hint and no colours": (
        {},
        {"NO_COLOR": "1", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "1"},
        [],
    ),
    "claude with plain symbols": (
        {"tui": "default", "theme": "light-ansi"},
        {"TERM": "linux"},
        ["--name=mine"],
    ),
    "claude for a screen reader": ({}, {}, ["--ax-screen-reader"]),
    "codex at its highest effort": (None, {}, ["-c", 'model_reasoning_effort="ultra"', "--no-alt-screen"]),
    "codex without hooks": (None, {}, ["--disable", "hooks"]),
    "copilot without hooks": ({"disableAllHooks": True}, {}, []),
    "gemini without a title": ({"ui": {"hideWindowTitle": True, "useAlternateBuffer": True}}, {}, []),
    "gemini without hooks": ({"hooksConfig": {"enabled": False}}, {}, []),
    "gemini for a screen reader": ({}, {}, ["--screen-reader"]),
    "opencode without plugins": (None, {}, ["--pure"]),
    "pi without status reports": ({}, {"PI_PROGRAM_STATUS": "0"}, []),
    "pi without extensions of its own": ({"tuiMode": "regular"}, {"NO_COLOR": "1"}, ["--no-extensions"]),
    "qwen without hooks": ({"disableAllHooks": True}, {}, []),
    "qwen without a title": (
        {"ui": {"hideWindowTitle": True, "useTerminalBuffer": False}},
        {"NO_COLOR": "1"},
        [],
    ),
}


def answers(box, *messages):
    return [box.wait_for_delivery(each, delivery_phase="finished")["answer"] for each in messages]


@pytest.mark.parametrize("set_up", SET_UPS)
def test_messages_arrive_once_with_their_own_answers_and_a_failure_has_its_cause(box, model, install, set_up):
    cli, (settings, variables, args) = install(set_up.split()[0]), SET_UPS[set_up]
    if settings:
        cli.set(**settings)
    cli.spawn(*(f"--env={name}={value}" for name, value in variables.items()), args=args)
    texts = ["[[say one]]", "two lines\n[[say two]]", "[[say one]]"]
    assert answers(box, *(box.send("bot", text) for text in texts)) == ["one", "two", "one"]
    held, behind = box.send("bot", "[[hold]]"), box.send("bot", "[[error]]")
    box.wait_for_delivery(held, delivery_state="provider_accepted")
    assert box.call("message show", behind["message_id"])["delivery_state"] == "queued"
    model.release.set()
    box.wait_for_delivery(behind, delivery_state="provider_accepted", reason="turn_failed")
    assert "mock error 400" in box.inbox("problem")[0]["body"]
    assert sum("[[say" in each.prompt for each in model.requests) == 3
    assert box.agent("bot")["conversation_id"]


@pytest.mark.parametrize("set_up", [each for each in SET_UPS if "without" in each and "settings" not in each])
def test_no_message_goes_into_a_dialog_with_a_source_turned_off(box, install, set_up):
    cli, (settings, variables, args) = install(set_up.split()[0]), SET_UPS[set_up]
    if settings:
        cli.set(**settings)
    cli.spawn(*(f"--env={name}={value}" for name, value in variables.items()), args=args)
    box.send("bot", "[[run touch made]]")
    behind = box.send("bot", "[[say next]]")
    box.wait_for_delivery(behind, reason="action_required")
    until(lambda: [each for each in box.inbox("action_needed") if "touch made" in each["body"]], box.inbox)
    assert not (box.project / "made").exists()
    cli.choose(cli.allow)
    assert answers(box, behind) == ["next"]


@only_lived_in
def test_what_the_user_has_set_up_works_beside_what_tauwatch_adds(box, model, cli):
    cli.start(args=cli.allow_tools)
    assert cli.ask("[[say one]]")["answer"] == "one"
    assert "say one" in cli.hook_log.read_text()
    assert "bot" in cli.ask(cli.tool("list"))["answer"]
    message = box.send("bot", call(cli.users_tool_prefix + "weather"))

    def allow_and_look():
        for item in box.inbox("action_needed"):
            if "allow" in item["choices"]:
                box.call("inbox resolve", item["id"], "allow")
        return box.call("message show", message["message_id"])["answer"]

    assert "sunny" in until(allow_and_look, lambda: box.read("bot"))
    assert "prompts_and_answers" not in box.call("agent explain", "bot")["evidence"]
    if cli.name == "claude":
        box.wait_for_text("bot", "my line")
        assert until(lambda: box.agent("bot")["plan"])
        assert "denied" in cli.ask("[[run shred x]]")["answer"]


def test_codex_without_status_reports_is_followed_by_its_title(box, install):
    cli = install("codex")
    (box.home / "quiet.py").write_text(
        "import os, pty, sys\n"
        "def read(fd): return os.read(fd, 1 << 20).replace(b']7501;', b']7599;')\n"
        "if not os.isatty(0): os.execv(sys.argv[1], sys.argv[1:])\n"
        "pty.spawn(['sh', '-c', 'stty rows 40 cols 120; exec \"$@\"', '-', *sys.argv[1:]], read)\n"
    )
    cli.wrap(f'exec {sys.executable} {box.home}/quiet.py REAL "$@"')
    cli.spawn()
    assert answers(box, *(box.send("bot", f"[[say {word}]]") for word in ("one", "two"))) == ["one", "two"]
    assert "window title" in box.call("agent explain", "bot")["evidence"]["status_reports"]


def test_hint_after_an_error_is_no_draft(box, model, install):
    cli = install("claude").give_up_soon()
    cli.start()
    model.outage = 529
    message = box.send("bot", "[[say one]]")
    box.wait_for_text("bot", "Send a message to try again")
    model.outage = None
    assert answers(box, message) == ["one"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "qwen"])
def test_vim_mode_is_interrupted_and_takes_messages_in_either_mode(box, install, name):
    cli = install(name).use_vim()
    cli.start()
    message = cli.hold_a_turn()
    box.call("agent interrupt", "bot")
    box.wait_for_delivery(message, reason="interrupted")
    assert cli.ask("[[say one]]")["answer"] == "one"
    cli.press("\x1b")
    assert cli.ask("dd [[say two]]")["answer"] == "two"


@pytest.mark.parametrize("name", ["claude", "codex", "opencode", "pi"])  # to Gemini CLI, the key means undo
def test_ctrl_z_does_not_stop_it_for_good(box, install, name):
    cli = install(name)
    cli.start()
    cli.ask("hello")
    box.wait("bot", "ready")
    cli.press("\x1a")
    assert cli.ask("[[say on]]")["answer"] == "on"


@pytest.mark.parametrize("job", ["command", "subagent"])
def test_turn_is_over_whatever_claude_runs_in_the_background(box, model, install, job):
    cli = install("claude")
    cli.set(permissions={"allow": ["Bash"]})
    cli.start()
    directive = call("Agent", description="A part", prompt="[[hold]]", run_in_background=True)
    if job == "command":
        directive = call("Bash", command="until [ -e stop ]; do sleep 0.1; done", run_in_background=True)
    request = box.call("ask", "bot", "--no-wait", directive)[0]
    assert "background" in answers(box, request | {"agent": "bot"})[0]
    assert box.wait("bot", "ready")["background_jobs"] == 1
    assert cli.ask("[[say next]]")["answer"] == "next"
    held = box.send("bot", "[[run touch begun; sleep 30]]")
    box.wait_for_delivery(held, delivery_state="provider_accepted")
    until((box.project / "begun").exists)
    box.call("agent interrupt", "bot")
    box.wait_for_delivery(held, reason="interrupted")
    assert (len(box.call("message list")), box.inbox("problem")) == (3, [])  # so no reminder yet
    (box.project / "stop").touch()
    model.release.set()
    until(lambda: box.call("request list")[0]["reminded"], lambda: box.read("bot"))
    assert box.agent("bot")["background_jobs"] == 0


def test_queue_goes_on_beside_a_background_terminal_of_codex(box, install):
    cli = install("codex")
    cli.start()
    cli.ask(call("exec_command", cmd="sleep 100", yield_time_ms=300))
    until(lambda: box.agent("bot")["background_jobs"] == 1)
    assert cli.ask("[[say next]]")["answer"] == "next"


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_request_of_a_background_subagent_is_in_the_inbox(box, install, name):
    cli = install(name)
    cli.start()
    task = "[[run touch made]]"
    in_background = call("Agent", description="A part", prompt=task, run_in_background=True)
    box.send("bot", cli.delegate(task) if name == "codex" else in_background)
    item = until(lambda: [each for each in box.inbox() if each["choices"]], lambda: box.read("bot"))[0]
    assert "touch made" in item["body"]
    box.call("inbox resolve", item["id"], "allow")
    until((box.project / "made").exists)
    assert cli.ask("[[say next]]")["answer"] == "next"


def test_long_ask_from_claude_gets_one_reply(box, model, install):
    cli, other = install("claude"), box.puppet("other")
    impatient = "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS=1000", "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT=2000"
    cli.start(*(f"--env={each}" for each in impatient))
    cli.ask(cli.tool("ask", to="other", text="Which?"))
    cli.ask("[[run sleep 4]]")
    box.call("reply", request_in(other.prompt(1)), "zebra", **other.identity)
    until(lambda: any("zebra" in json.dumps(each.body) for each in model.requests), lambda: box.read("bot"))
    box.wait("bot", "ready")
    cli.ask("[[say end]]")
    assert json.dumps(model.requests[-1].body).count("zebra") == 1


def test_slow_start_hook_of_the_users_costs_no_receipt(box, install):
    cli = install("claude")
    box.configure('[delivery]\nreceipt_timeout = "5s"\n')
    cli.add_users_hook("SessionStart", "sleep 13")
    cli.spawn()
    assert cli.ask("[[say one]]")["answer"] == "one"
    assert box.inbox("problem") == []


@pytest.mark.parametrize("line", ['exec REAL --settings mine.json "$@"', 'REAL "$@" --settings mine.json'])
def test_rule_that_a_wrapper_passes_holds(box, install, line):
    cli = install("claude")
    (box.project / "mine.json").write_text('{"permissions": {"deny": ["Bash(touch:*)"]}}')
    cli.wrap(line)
    cli.start(args=["--allowedTools=Bash"])
    assert "denied" in cli.ask("[[run touch made]]")["answer"]
    assert not (box.project / "made").exists()
    assert "prompts_and_answers" not in box.call("agent explain", "bot")["evidence"]


def test_hooks_on_codexs_command_line_still_run(box, install):
    cli = install("codex")

    def hook(event):
        return f'hooks.{event}=[{{hooks=[{{type="command",command="touch {event}"}}]}}]'

    cli.wrap(f"exec REAL -c '{hook('Stop')}' \"$@\"")
    cli.start(args=["-c", hook("UserPromptSubmit"), "--dangerously-bypass-hook-trust"])
    assert cli.ask("[[say one]]")["answer"] == "one"
    until(lambda: {path.name for path in box.project.iterdir()} >= {"Stop", "UserPromptSubmit"})
    assert "prompts_and_answers" not in box.call("agent explain", "bot")["evidence"]


def test_opencodes_rule_against_all_tools_keeps_out_tauwatchs_too(box, model, install):
    cli = install("opencode")
    cli.change_config(permission={"*": "deny", "read": "allow"})
    cli.start()
    cli.ask("hello")
    assert not [each for each in model.requests[-1].tools if each.startswith("tauwatch")]


@pytest.mark.parametrize("policy", ["managed-mcp.json", "managed-settings.json"])
def test_claude_under_a_policy_starts_without_the_tools_and_says_so(box, install, managed, policy):
    content = {"mcpServers": {}} if "mcp" in policy else {"disableSideloadFlags": True}
    cli = install("claude")
    managed(policy, json.dumps(content))
    cli.start()
    assert cli.ask("[[say one]]")["answer"] == "one"
    assert "MCP tools" in box.inbox("update")[0]["body"]


@pytest.fixture
def managed(box):
    """Starts the session anew, where /etc has a folder of Claude Code's policy with this one file."""

    def start_with(name, text):
        layer = box.home / "etc" / "claude-code"
        layer.mkdir(parents=True)
        (layer / name).write_text(text)
        box.stop()
        script = f'{shutil.which("mount")} -t overlay -o lowerdir={layer.parent}:/etc none /etc && exec "$@"'
        command = [
            shutil.which("unshare"),
            "--mount",
            "sh",
            "-c",
            script,
            "-",
            TAUWATCH,
            "session",
            "start",
            "--json",
        ]
        started = subprocess.run(
            command, env=box.environment, cwd=box.project, capture_output=True, check=True
        )
        box.pid = json.loads(started.stdout)["pid"]

    return start_with
