import json

from tests.providers.clis.base import Cli, hooks_json
from tests.support.model_server import call


class Driver(Cli):
    name = "codex"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"
    config = ".codex/config.toml"
    conversations = (".codex/sessions",)
    ask_before_edits = ("--sandbox", "read-only")
    trust = "Trust and"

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

    def add_users_hook(self, event, command):
        (self.box.home / ".codex" / "hooks.json").write_text(hooks_json(event, command))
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

    def delegate(self, prompt):
        return call("spawn_agent", task_name="part", message=prompt, fork_turns="none")

    def submit(self):
        """To Codex, Enter right after quick typing is part of a paste. End, in between, says otherwise."""
        self.press("\x1b[F\r")
