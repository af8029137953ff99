"""What is particular to OpenCode: its dialogs and modes, its configuration, and the plugin's link."""

import json
import socket

import psutil
import pytest

from tauwatch.common.errors import Failure
from tauwatch.config.versions import AGENT_CLIS
from tests.support.model_server import call
from tests.support.waiting import until

pytestmark = pytest.mark.providers


@pytest.fixture
def cli(install):
    return install("opencode")


def last_request(model):
    return json.dumps(model.requests[-1].body)


def titles(box):
    return [item["title"] for item in box.inbox("action_needed")]


def test_text_that_it_would_attach_complete_or_obey_arrives_as_text(cli, box, model):
    files = ["notes.txt", "a shot.png", "logo.svg", "paper.pdf"]
    for name in files:
        (box.project / name).write_text("contents")
    cli.start()
    awkward = [
        *files,
        f"'{box.project}/a shot.png'",
        f"file://{box.project}/logo.svg",
        f"file://{box.project}/logo.sv%67",
        "paper.p\\df",
        ":q",
        "日本語 👩‍👩‍👧 @notes",
        "a\n@notes",
        "@general",
        "/init\n\n\n" + "x" * 200,
        "[Pasted ~1 lines] $& {env:HOME} " + "日本語" * 60,
    ]
    for text in awkward:
        assert cli.ask(text)["answer"] == "ok"
        assert text in model.prompts[-1]
    assert cli.ask(" \ufeff")["answer"] == "ok"
    assert len(model.prompts) == len(awkward) + 1


def test_message_never_answers_a_question(cli, box):
    options = [{"label": name, "description": name} for name in ("Mauve", "Teal")]
    cli.start()
    asking = box.send(
        "bot", call("question", questions=[{"question": "Which?", "header": "Hue", "options": options}])
    )
    until(lambda: titles(box) == ["Which?"], lambda: box.read("bot"))
    held = box.send("bot", "hi")
    assert held["reason"] == "action_required"

    box.wait_for_text("bot", "2. Teal")
    cli.press("2")
    assert "Teal" in box.wait_for_delivery(asking, delivery_phase="finished")["answer"]
    box.wait_for_delivery(held, answer="ok")


def test_subagents_permission_dialog_blocks_the_agent(cli, box):
    cli.start()
    delivery = box.send("bot", cli.delegate("[[run touch approved]]"))
    until(lambda: titles(box) == ["needs approval for bash: touch approved"], lambda: box.read("bot"))
    assert box.send("bot", "hi")["reason"] == "action_required"
    cli.choose(cli.allow)
    assert "<task" in box.wait_for_delivery(delivery, delivery_phase="finished")["answer"]
    assert (box.project / "approved").exists()


def test_permission_that_it_grants_by_itself_needs_nobody(cli, box):
    cli.start(args=["--auto"])
    of_its_start = box.call("inbox list", "--all")  # a slow one raises an item
    assert cli.ask("[[run touch approved]]")["answer"].startswith("Tool said")
    items = [item for item in box.call("inbox list", "--all") if item not in of_its_start]
    assert [item["kind"] for item in items] == ["completion"]


def test_message_waits_while_the_empty_box_would_run_it_in_a_shell(cli, box, model):
    cli.start()
    cli.press("!")
    box.wait_for_text("bot", "exit shell mode")
    held = box.send("bot", "touch ran")
    with pytest.raises(Failure):
        box.send("bot", "behind", "--wait", "accepted", "--timeout", "2")
    box.wait_for_delivery(held, delivery_state="queued", reason="user_draft")

    cli.press("\x1b")
    box.wait_for_delivery(held, answer="ok")
    assert not (box.project / "ran").exists()


def test_message_waits_for_a_first_sign_in(cli, box):
    cli.change_config(enabled_providers=[])
    cli.spawn("--prompt", "hello")
    until(lambda: titles(box) == ["needs you to sign in"], lambda: box.read("bot"))
    assert [each["reason"] for each in box.call("message list")] == ["action_required"]


def test_what_it_lacks_without_plugins_is_said(cli, box):
    cli.spawn(args=["--pure"])
    assert "none of tauwatch's tools" in box.inbox("update")[0]["body"]
    assert "--pure" in box.call("agent explain", "bot")["evidence"]["plugin"]


def test_messages_go_on_once_the_plugin_is_switched_off(cli, box):
    (box.home / "switch.js").write_text(f"""\
const look = async (api) => (await Bun.file("{box.home}/off").exists()) && api.plugins.deactivate("tauwatch")
const tui = async (api) => void setInterval(look, 50, api)
export default {{ id: "switch", tui }}
""")
    (box.home / cli.config).with_name("tui.json").write_text(f'{{"plugin": ["{box.home}/switch.js"]}}')
    cli.start()
    assert box.call("agent explain", "bot")["evidence"]["version"] == AGENT_CLIS["opencode"].tested
    (box.home / "off").touch()
    until(lambda: box.call("agent explain", "bot")["evidence"]["plugin"] == "switched off")
    assert cli.ask("[[say on]]")["answer"] == "on"


@pytest.mark.timeout(240)  # 40 turns
def test_quick_turns_and_failures_in_a_row_each_have_their_own_outcome(cli, box, model):
    box.configure("[delivery]\nhold_after_failure = false\n")
    cli.start()
    answers = [str(number) if number % 4 else None for number in range(1, 41)]
    texts = [f"[[say {answer}]]" if answer else "[[error]]" for answer in answers]
    deliveries = [box.send("bot", text) for text in texts]
    for delivery, answer in zip(deliveries, answers, strict=True):
        finished = box.wait_for_delivery(delivery, delivery_phase="finished")
        assert (finished["answer"], finished["reason"]) == (answer, None if answer else "turn_failed")
    assert model.prompts == texts


def test_launch_does_not_wait_for_a_registry_that_is_out_of_reach(cli, box):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        del box.environment["npm_config_offline"]
        box.environment["npm_config_registry"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        cli.start()


def test_users_plugin_that_delays_and_rewrites_prompts_costs_no_turn_and_no_receipt(cli, box, model):
    cli.add_plugin(f"""\
"chat.message": async (_, {{ parts }}) => {{
  while (!(await Bun.file("{box.home}/go").exists())) await Bun.sleep(20)
  parts[0].text = "Please: " + parts[0].text
}}""")
    cli.start()
    cli.press("abc")
    box.wait_for_text("bot", "abc")
    cli.submit()
    box.wait("bot", "busy")
    behind = box.send("bot", "xyz")
    assert behind["reason"] == "busy"

    (box.home / "go").touch()
    box.wait_for_delivery(behind, delivery_state="provider_accepted", answer="ok")
    assert model.prompts == ["Please: abc", "Please: xyz"]


@pytest.mark.parametrize("leaves", [False, True], ids=["queued", "in a new conversation"])
def test_answer_is_not_that_of_a_prompt_typed_meanwhile(cli, box, model, leaves):
    cli.start()
    delivery = cli.hold_a_turn()
    if leaves:
        cli.press("/new")
        box.wait_for_text("bot", "New session")
        cli.submit()
        until(lambda: box.agent("bot")["conversation_id"] is None)
        box.wait_for_text("bot", "Ask anything")
    cli.press("[[error]]" if leaves else "[[say for the person]]")
    box.wait_for_text("bot", "[[error]]" if leaves else "for the person")
    cli.submit()
    box.wait_for_text("bot", "mock error" if leaves else "QUEUED")
    model.release.set()
    assert box.wait_for_delivery(delivery, delivery_phase="finished")["answer"] == "Thinking.\n\nReleased."
    box.wait("bot", "ready")


def test_users_own_command_runs_with_or_without_arguments(cli, box, model):
    cli.change_config(command={"greet": {"template": "Greet <$ARGUMENTS>"}})
    cli.start()
    cli.ask("hello")
    for command in ("/greet", "/greet Ada", "/greet @gen"):
        ran = box.send("bot", command, "--as-command", "--wait", "answered", "--timeout", "30")
        assert ran["answer"] == "ok"
    assert model.prompts == ["hello", "Greet <>", "Greet <Ada>", "Greet <@gen >"]


def test_model_directories_and_arguments_apply_to_each_launch(cli, box, model):
    (box.home / "library").mkdir()
    (box.home / "library" / "book").write_text("once upon a time")
    cli.spawn("--model", "mock/two", "--add-dir", box.home / "library", args=["--prompt", "[[say begun]]"])
    until(lambda: [item["body"] for item in box.inbox()] == ["begun"], lambda: box.read("bot"))
    box.call("agent pause", "bot")
    box.call("agent resume", "bot")
    assert "once upon" in cli.ask(cli.read_file(box.home / "library" / "book"))["answer"]
    assert {request.body["model"] for request in model.requests} == {"two"}
    assert len(model.prompts) == 2


def test_resumed_conversation_is_still_in_plan_mode_for_its_first_message(cli, box, model):
    cli.start()
    cli.press("\t")
    box.wait_for_text("bot", "Plan")
    cli.ask("first")
    box.call("agent pause", "bot")
    queued = box.send("bot", "second")
    box.call("agent resume", "bot")
    box.wait_for_delivery(queued, answer="ok")
    assert "Plan mode ACTIVE" in "".join(model.requests[-1].texts)


def test_resume_that_fails_keeps_the_conversation(cli, box, model):
    cli.start()
    cli.ask("the password is swordfish")
    box.call("agent pause", "bot")
    store = box.home / ".local" / "share" / "opencode"
    hidden = store.rename(box.home / "hidden")
    box.call("agent resume", "bot")
    box.wait("bot", "exited")
    store.rename(box.home / "empty")
    hidden.rename(store)
    box.call("agent resume", "bot")
    cli.ask("what was it?")
    assert "swordfish" in last_request(model)


@pytest.mark.parametrize(
    "options",
    [
        ("--model", "two"),
        ("--env", "OPENCODE_CONFIG_CONTENT={"),
        ("--env", 'OPENCODE_CONFIG_CONTENT={"plugin":1}'),
    ],
)
def test_launch_that_could_not_work_is_refused(cli, box, options):
    assert box.refusal("agent spawn", "bot", "--provider", cli.name, *options).code == "bad_input"


def test_users_configuration_in_variables_is_kept(cli, box, model):
    (box.home / "rules.md").write_text("Always wear a hat.")
    for kind in ("server", "tui"):
        body = f'await Bun.write("{box.home}/{kind}-ran", ""); return {{}}'
        (box.home / f"{kind}.js").write_text(f'export default {{ id: "mine", async {kind}() {{ {body} }} }}')
    (box.home / "mine.json").write_text('{"plugin": ["./tui.js"], /* mine */}')
    box.environment["OPENCODE_TUI_CONFIG"] = str(box.home / "mine.json")
    box.environment["OPENCODE_CONFIG_CONTENT"] = f"""{{
        "instructions": ["{{env:HOME}}/rules.md"],  // mine
        "plugin": ["file://{box.home}/server.js",],
    }}"""
    pid = cli.start()["pid"]
    cli.ask("hi")
    assert "wear a hat" in last_request(model) and "under the name bot" in last_request(model)
    assert (box.home / "server-ran").exists() and (box.home / "tui-ran").exists()
    assert list(box.project.iterdir()) == []
    assert [each for each in psutil.Process(pid).net_connections() if each.status == "LISTEN"] == []


def test_users_rules_decide_all_but_the_tools_and_long_messages(cli, box, model):
    cli.change_config(permission={"external_directory": "deny", "*": "ask", "tauwatch_notify": "deny"})
    cli.start()
    assert box.agent("bot")["id"] in cli.ask(cli.tool("list"))["answer"]
    assert "tauwatch_notify" not in model.requests[-1].tools
    cli.ask("long " * 10_000)
    path = next(word for word in model.prompts[-1].split() if word.endswith(".txt"))
    assert "long long" in cli.ask(cli.read_file(path))["answer"]

    box.send("bot", cli.tool("spawn", name="child"))
    until(lambda: [title.split(":")[0] for title in titles(box)] == ["needs approval for tauwatch_spawn"])


def test_opencode_that_the_agent_runs_is_not_the_agent(cli, box, model):
    pid = cli.start(args=["--auto"])["pid"]
    assert (
        "inner"
        in cli.ask(call("bash", command="opencode run '[[say inner]]'", description="Runs it"))["answer"]
    )
    (inner,) = (request for request in model.requests if "[[say inner]]" in request.prompt)
    assert "tauwatch_list" not in inner.tools and "under the name bot" not in json.dumps(inner.body)

    # Even with every variable of the agent's, as when one of its MCP servers starts it.
    conversation = box.agent("bot")["conversation_id"]
    other = box.terminal(str(box.bin / "opencode"), "--prompt", "[[hold]]", **psutil.Process(pid).environ())
    other.wait_for("Thinking.")
    assert cli.ask("[[say outer]]")["answer"] == "outer"
    assert box.agent("bot")["conversation_id"] == conversation


def test_plugin_reaches_a_session_whose_path_is_too_long_for_a_socket(cli, box):
    box.stop()
    box.environment["TAUWATCH_HOME"] = str(home := box.home / ("long" * 30))
    box.session_directory = home / "state" / "sessions" / "main"
    box.start()
    cli.start()
    assert cli.ask("hi")["answer"] == "ok"
