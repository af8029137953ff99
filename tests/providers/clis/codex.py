import json
import re

from tests.providers.clis.base import Cli, hooks_json
from tests.support.model_server import call, in_turn
from tests.support.waiting import until


class Driver(Cli):
    name = "codex"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"
    config = ".codex/config.toml"
    conversations = (".codex/sessions",)
    ask_before_edits = ("--sandbox", "read-only")
    takes_several_answers = False
    plan_approved = "Implement the plan"
    allow_all = ("--dangerously-bypass-approvals-and-sandbox",)
    one_shot = ("exec", "--skip-git-repo-check")
    trust = "Trust and"
    lacks = frozenset({"requests of subagents"})

    def configure(self, url):
        (self.box.home / self.config).write_text(f"""\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[projects."{self.box.project}"]
trust_level = "trusted"
""")
        self.box.environment["MOCK_API_KEY"] = "made-up"

    def _live_in(self, mcp_server, hook):
        self._move_config("CODEX_HOME", "dotfiles/codex", "dotfiles/codex")
        self.use_vim().add_config(f"""\
status_line = ["model", "context-used", "five-hour-limit"]
[tui.keymap.composer]
submit = "alt-enter"
[tui.keymap.editor]
insert_newline = ["enter", "ctrl-j"]
[mcp_servers.mine]
command = {json.dumps(mcp_server[0])}
args = {json.dumps(mcp_server[1:])}
[[hooks.UserPromptSubmit]]
hooks = [{{type = "command", command = {json.dumps(hook)}}}]
""")
        self.submit_key = "\x1b[13;3u"
        self.wrapped_as = "REAL --dangerously-bypass-hook-trust -c model_reasoning_effort=ultra"

    def use_vim(self):
        self.add_config("[tui]\nvim_mode_default = true\n")
        return self

    def add_config(self, tables):
        path = self.box.home / self.config
        path.write_text(path.read_text() + tables)

    def give_up_soon(self):
        path, line = self.box.home / self.config, 'name = "mock"\n'
        path.write_text(
            path.read_text().replace(line, f"{line}request_max_retries = 0\nstream_max_retries = 2\n")
        )
        return self

    def add_users_hook(self, event, command):
        (self.box.home / self.config).with_name("hooks.json").write_text(hooks_json(event, command))
        self.spawn()  # the user trusts it once, in Codex's dialog
        self.choose("Trust all")
        self.box.wait(self.agent, "ready")
        self.box.call("agent delete", self.agent, "--force")

    def read_file(self, path):
        return call("exec_command", cmd=f"head -n 5 {path}")

    def write_file(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}*** End Patch"
        return f"[[call apply_patch {json.dumps(patch)}]]"

    def run_in(self, directory, command):
        escalated = {"sandbox_permissions": "require_escalated", "justification": "Run?"}
        return call("exec_command", cmd=command, workdir=directory, **escalated)

    def _enter_plan_mode(self):
        self.ask("hello")  # it refuses the command while its MCP servers start
        self.box.send(self.agent, "/plan", "--as-command", "--wait", "answered")

    def start_asking(self):
        self.start("--model", "gpt-5")  # its default model asks without waiting
        self._enter_plan_mode()

    def put_questions(self, *questions):
        return call("request_user_input", questions=[{"id": f"q{n}", **q} for n, q in enumerate(questions)])

    def start_planning(self, model):
        self.start()
        self._enter_plan_mode()
        return lambda plan: in_turn([f"[[say <proposed_plan>\n{plan}</proposed_plan>]]"])

    def run_unasked(self, command):
        return call("exec_command", cmd=command)

    def start_job(self, command):
        return call("exec_command", cmd=command, yield_time_ms=250)

    def delegate(self, prompt):
        return call("spawn_agent", task_name="part", message=prompt, fork_turns="none")

    def submit(self):
        """To Codex, Enter right after quick typing is part of a paste. End, in between, says otherwise."""
        self.press("\x1b[F" + self.submit_key)

    def switch_model(self):
        box, agent = self.box, self.agent
        box.send(agent, self.menu[0], "--as-command")
        box.wait_for_text(agent, self.menu[1])
        self.press_until("2", lambda: "Select Reasoning Level" in box.read(agent))
        self.press("s")  # for this session only, so that its configuration does not keep it
        changed = re.compile(r"Model changed to (\S+) ")
        return until(lambda: changed.search(box.read(agent)), lambda: box.read(agent))[1]
