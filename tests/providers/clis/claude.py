import json
import re

from tests.providers.clis.base import Cli, hooks_json
from tests.support.model_server import call, in_turn

_MADE_UP_KEY = "sk-ant-mock-" + "0" * 26


class Driver(Cli):
    name = "claude"
    puts_back_a_blocked_prompt = True
    program = "@anthropic-ai/claude-code-linux-*/claude"
    ask_first = ("--permission-mode", "manual")
    config = ".claude/settings.json"
    conversations = (".claude/projects",)
    plan_approved = "approved your plan"
    allow_all = ("--allowedTools=Bash",)
    one_shot = ("--print",)
    trust = "Yes, I trust"
    first_model = "sonnet"
    priced = ("claude-sonnet-4-5", (3, 0.3, 3.75, 15))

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

    def _live_in(self, mcp_server, hook):
        home = self.box.home
        config = self.use_plan()._move_config("CLAUDE_CONFIG_DIR", "dotfiles/claude", "dotfiles/claude")
        state = json.loads((home / ".claude.json").read_text())
        servers = {"mine": {"command": mcp_server[0], "args": mcp_server[1:]}}
        (config / ".claude.json").write_text(json.dumps(state | {"mcpServers": servers}))
        keys = {"enter": "chat:newline", "meta+enter": "chat:submit"}
        (config / "keybindings.json").write_text(
            json.dumps({"bindings": [{"context": "Chat", "bindings": keys}]})
        )
        self.submit_key = "\x1b[13;3u"
        self.use_vim().set(statusLine={"type": "command", "command": "echo 'my line ❯ 1. 2.'"}, theme="light")
        self.set(**json.loads(hooks_json("UserPromptSubmit", hook)))
        self.box.environment["CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION"] = "1"
        (home / "mine.json").write_text('{"permissions": {"deny": ["Bash(shred:*)"]}}')
        self.wrapped_as = f"REAL --settings {home}/mine.json"

    def use_vim(self):
        self.set(editorMode="vim")
        return self

    def give_up_soon(self):
        self.box.environment["CLAUDE_CODE_MAX_RETRIES"] = "3"
        self.set(autoContinueAtUsageLimit=False)
        return self

    def add_users_hook(self, event, command):
        self.set(**json.loads(hooks_json(event, command)))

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

    def start_job(self, command):
        return call("Bash", command=command, run_in_background=True)

    def delegate(self, prompt):
        return call("Agent", description="A part", prompt=prompt, run_in_background=False)

    def switch_model(self):
        self.box.send(self.agent, "/model haiku", "--as-command")
        self.choose("Yes, switch")
        return "haiku"
