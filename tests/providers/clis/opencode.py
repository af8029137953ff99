import json
import re
from pathlib import Path

from tests.providers.clis.base import Cli
from tests.support.model_server import call, in_turn
from tests.support.waiting import until

_HOOKS = {
    "UserPromptSubmit": '"chat.message": async (_, input) =>',
    "Stop": 'event: async (input) => input.event.type === "session.idle" &&',
}


class Driver(Cli):
    name = "opencode"
    program = "opencode-linux-*/bin/opencode"
    config = ".config/opencode/opencode.json"
    conversations = (".local/share/opencode/*.db*",)
    tool_prefix = "tauwatch_"
    interrupt = "\x1b[27u" * 2
    menu = ("/models", "Select model")
    plan_approved = "has been approved"
    allow_all = ("--auto",)
    one_shot = ("run",)
    allow = "Allow once"
    lacks = frozenset({"a mode that asks", "requests for tools"})
    opening = ("--prompt",)
    gpt_5 = "mock/gpt-5"

    def configure(self, url):
        sees = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
        models = {
            name: {"limit": {"context": 1_000_000, "output": 8000}, **sees}
            for name in ("one", "two", "gpt-5")
        }
        options = {"baseURL": f"{url}/v1", "apiKey": "made-up"}
        settings = {
            "$schema": "https://opencode.ai/config.json",  # or it writes this line itself
            "enabled_providers": ["mock"],
            "model": "mock/one",
            "permission": {"bash": "ask", "edit": "ask"},
            "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}},
        }
        (self.box.home / self.config).write_text(json.dumps(settings))
        (no_catalogue := self.box.home / "models.json").write_text("{}")
        self.box.environment |= {
            "OPENCODE_MODELS_PATH": str(no_catalogue),  # reading its own takes half of a test's time
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        }

    def move_in(self):
        del self.box.environment["OPENCODE_MODELS_PATH"]  # so that it is as slow to start as it really is
        return super().move_in()

    def _live_in(self, mcp_server, hook):
        config = self._move_config("XDG_CONFIG_HOME", "dotfiles", "dotfiles/opencode")
        keys = {"input_submit": "alt+return", "input_newline": "return,ctrl+j", "leader": "ctrl+o"}
        (config / "tui.json").write_text(json.dumps({"theme": "system", "keybinds": keys}))
        self.submit_key = "\x1b[13;3u"
        self.change_config(mcp={"mine": {"type": "local", "command": mcp_server}})
        self.add_users_hook("UserPromptSubmit", hook)

    def change_config(self, **settings):
        path = self.box.home / self.config
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))

    def add_plugin(self, hooks):
        plugin = self.box.home / "users-plugin.js"
        plugin.write_text(f"export const Plugin = async () => ({{ {hooks} }})")
        self.change_config(plugin=[plugin.as_uri()])

    def add_users_hook(self, event, command):
        run = f"await Bun.$`sh -c ${{{json.dumps(command)}}} < ${{Response.json(input)}}`.quiet()"
        self.add_plugin(f"{_HOOKS[event]} {run}")

    def read_file(self, path):
        return call("read", filePath=str(path), limit=5)

    def write_file(self, path, text):
        return call("write", filePath=str(path), content=text)

    def run_in(self, directory, command):
        return call("bash", command=command, workdir=directory, description="A command")

    def put_questions(self, *questions):
        return call("question", questions=[{"multiple": each["multiSelect"], **each} for each in questions])

    def start_planning(self, model):
        self.change_config(permission={})
        self.start("--env", "OPENCODE_EXPERIMENTAL_PLAN_MODE=1", args=["--agent", "plan"])
        self.ask("hello")
        path = Path(re.search(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(model.requests[-1].body))[0])

        def propose(plan):
            path.write_text(plan)
            return in_turn([call("plan_exit")])

        return propose

    def delegate(self, prompt):
        return call("task", description="A part", prompt=prompt, subagent_type="general")

    def choose(self, words):
        """Its dialogs open on the choice that allows once, and take keys from the start."""
        self.box.wait_for_text(self.agent, words)
        self.press("\r")

    def has_ended_a_turn(self):
        logs = (self.box.home / ".local" / "share" / "opencode" / "log").iterdir()
        return any("exiting loop" in path.read_text() for path in logs)

    def switch_model(self):
        box, agent = self.box, self.agent
        box.send(agent, self.menu[0], "--as-command")
        box.wait_for_text(agent, self.menu[1])
        self.press("two")
        until(lambda: not re.search(r"\bone\b", box.read(agent)), lambda: box.read(agent))
        self.press("\r")
        if self.line:
            self.choose("Select variant")
        box.wait_for_text(agent, "two mock")
        return "two"
