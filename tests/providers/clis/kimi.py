import hashlib
import json
import re

from tests.providers.clis.base import Cli
from tests.support.model_server import call
from tests.support.waiting import until

_CONFIG = """default_model = "one"
telemetry = false

[providers.mock]
type = "openai"
base_url = "{url}/v1"
api_key = "made-up"

[models.one]
provider = "mock"
model = "one"
max_context_size = 1000000
"""


class Driver(Cli):
    name = "kimi"
    program = "@moonshot-ai/kimi-code/dist/main.mjs"
    lacks = frozenset({"a package", "questions", "plans", "last release", "a prompt argument"})
    config = ".kimi-code/config.toml"
    conversations = (".kimi-code/sessions",)
    tool_prefix = "mcp__plugin-tauwatch_tauwatch__"
    users_tool_prefix = "mcp__mine__"
    allow_all = allow_tools = ("--auto",)
    one_shot = ("--prompt",)
    allow = "Approve once"
    trust = "Trust this folder"
    hangs_after_a_blocked_prompt = True
    clear = "/new"
    resumes_an_empty_conversation = True
    cuts_a_narrow_dialog_short = True

    @property
    def folder(self):
        return (self.box.home / self.config).parent

    def configure(self, url):
        box = self.box
        (box.home / self.config).write_text(_CONFIG.format(url=url))
        (self.folder / "sessions").mkdir(exist_ok=True)
        (self.folder / "workspace-trust").mkdir(exist_ok=True)
        digest = hashlib.sha256(bytes(box.project)).hexdigest()[:12]
        trust = self.folder / "workspace-trust" / f"wd_{box.project.name}_{digest}"
        trust.write_text(json.dumps({"root": str(box.project), "trustedAt": 1}))
        box.environment["KIMI_CODE_NO_AUTO_UPDATE"] = "1"

    def _live_in(self, mcp_server, hook):
        folder = self._move_config("KIMI_CODE_HOME", "dotfiles/kimi", "dotfiles/kimi")
        mine = {"command": mcp_server[0], "args": mcp_server[1:]}
        (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"mine": mine}}))
        (folder / "tui.toml").write_text('theme = "light"\n')
        self.add_users_hook("UserPromptSubmit", hook)

    def add_users_hook(self, event, command):
        """The hook is not given the conversation's title, which repeats its first prompt."""
        command = f"""sed 's/"session_title":"[^"]*"//' | {{ {command}; }}"""
        with (self.box.home / self.config).open("a") as file:
            file.write(f'\n[[hooks]]\nevent = "{event}"\ncommand = {json.dumps(command)}\n')

    def read_file(self, path):
        return call("Read", path=str(path), n_lines=5)

    def write_file(self, path, text):
        return call("Write", path=str(path), content=text)

    def run_in(self, directory, command):
        return call("Bash", command=command, cwd=str(self.box.project / directory))

    def delegate(self, prompt):
        return call("Agent", description="A task", prompt=prompt)

    def submit(self):
        """To it, Enter right after quick typing is part of a paste. End, in between, says otherwise."""
        self.press("\x1b[F" + self.submit_key)

    def choose(self, words):
        """Its dialogs open on the first choice, and take keys from the start."""
        until(
            lambda: re.search(rf"(▶ 1\.|❯) {words}", self.box.read(self.agent)),
            lambda: self.box.read(self.agent),
        )
        self.press("\r")

    def has_ended_a_turn(self):
        logs = self.folder.glob("sessions/*/*/agents/main/wire.jsonl")
        return any('"turn.ended"' in path.read_text() for path in logs)
