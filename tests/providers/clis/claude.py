import json

from tests.providers.clis.base import Cli, hooks_json
from tests.support.model_server import call

_MADE_UP_KEY = "sk-ant-mock-" + "0" * 26


class Driver(Cli):
    name = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"
    ask_first = ("--permission-mode", "manual")
    config = ".claude/settings.json"
    conversations = (".claude/projects",)
    trust = "Yes, I trust"

    def configure(self, url):
        box = self.box
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [_MADE_UP_KEY[-20:]], "rejected": []},
            "projects": {str(box.project): {"hasTrustDialogAccepted": True}},
        }
        (box.home / ".claude.json").write_text(json.dumps(state))
        (box.home / self.config).write_text('{"theme": "dark",   "env": {}}\n')
        box.environment |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": _MADE_UP_KEY,
            "CLAUDE_CODE_TMPDIR": box.environment["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def use_plan(self, token="made-up"):
        """As on a subscription."""
        del self.box.environment["ANTHROPIC_API_KEY"]
        self.box.environment["CLAUDE_CODE_OAUTH_TOKEN"] = token
        return self

    def add_users_hook(self, event, command):
        (self.box.home / self.config).write_text(hooks_json(event, command))

    def read_file(self, path):
        return call("Read", file_path=str(path), limit=5)

    def write_file(self, path, text):
        return call("Write", file_path=str(path), content=text)

    def delegate(self, prompt):
        return call("Agent", description="A part", prompt=prompt, run_in_background=False)
