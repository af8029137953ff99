import json
import re

from tests.providers.clis.base import Cli, hooks_json
from tests.support.model_server import call, in_turn

_MADE_UP_KEY = "sk-ant-mock-" + "0" * 26


class Driver(Cli):
    name = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"
    ask_first = ("--permission-mode", "manual")
    config = ".claude/settings.json"
    conversations = (".claude/projects",)
    plan_approved = "approved your plan"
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

    def give_up_soon(self):
        self.box.environment["CLAUDE_CODE_MAX_RETRIES"] = "3"
        (self.box.home / self.config).write_text('{"autoContinueAtUsageLimit": false}')
        return self

    def add_users_hook(self, event, command):
        (self.box.home / self.config).write_text(hooks_json(event, command))

    def read_file(self, path):
        return call("Read", file_path=str(path), limit=5)

    def write_file(self, path, text):
        return call("Write", file_path=str(path), content=text)

    def put_questions(self, *questions):
        return call("AskUserQuestion", questions=questions)

    def start_planning(self, model):
        self.ask_first = ("--permission-mode", "plan")
        self.start()
        self.ask("hello")
        path = re.search(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(model.requests[-1].body))[0]
        return lambda plan: in_turn([self.write_file(path, plan), call("ExitPlanMode")])

    def delegate(self, prompt):
        return call("Agent", description="A part", prompt=prompt, run_in_background=False)
