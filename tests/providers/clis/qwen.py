import json

from tests.providers.clis.base import MODULES, NODE, Cli, hooks_json
from tests.support.model_server import call


class Driver(Cli):
    name = "qwen"
    program = "@qwen-code/qwen-code/cli-entry.js"
    lacks = frozenset({"last release"})
    config = ".qwen/settings.json"
    conversations = (".qwen/projects",)
    allow_all = ("--yolo",)
    one_shot = ("--prompt",)
    menu = ("/model", "Select Model")
    allow = "Yes, allow once"
    compact = "/compress"
    retries_for_minutes = True
    plan_approved = "User approved"

    def configure(self, url):
        box = self.box
        (box.bin / "node").unlink(missing_ok=True)
        (box.bin / "node").symlink_to(NODE)
        self.set(
            security={"auth": {"selectedType": "openai"}},
            general={"enableAutoUpdate": False, "preventSystemSleep": False},
            privacy={"usageStatisticsEnabled": False},
            tools={"approvalMode": "default", "useRipgrep": False},  # or a model decides what to ask about
            permissions={"allow": ["Agent"]},
            memory={"enableManagedAutoMemory": False, "enableManagedAutoDream": False},  # by further calls
            ui={"enableFollowupSuggestions": False},
            **{"$version": 4},  # which it would write itself
        )
        box.environment |= {
            "OPENAI_BASE_URL": f"{url}/compatible-mode/v1",
            "OPENAI_API_KEY": "made-up",
            "OPENAI_MODEL": "gpt-5",
            # Each of these saves seconds of every start.
            "QWEN_CODE_NO_RELAUNCH": "true",
            "NODE_COMPILE_CACHE": str(MODULES / ".cache" / "qwen"),
        }

    def change(self, section, **values):
        """Add to one section of its settings."""
        settings = json.loads((self.box.home / self.config).read_text())
        self.set(**{section: settings.get(section, {}) | values})
        return self

    def _live_in(self, mcp_server, hook):
        self._move_config("QWEN_HOME", "dotfiles/qwen", "dotfiles/qwen")
        del self.box.environment["QWEN_CODE_NO_RELAUNCH"]
        self.use_vim().add_users_hook("UserPromptSubmit", hook)
        mine = {"command": mcp_server[0], "args": mcp_server[1:], "alwaysLoadTools": True}
        self.set(mcpServers={"mine": mine})
        status_line = {"type": "command", "command": "printf 'my line'"}
        self.set(ui={"theme": "GitHub", "useTerminalBuffer": False, "statusLine": status_line})

    def use_vim(self):
        return self.change("general", vimMode=True)

    def give_up_soon(self):
        return self.change("model", generationConfig={"maxRetries": 0})

    def add_users_hook(self, event, command):
        self.set(**json.loads(hooks_json(event, command)))

    def read_file(self, path):
        return call("read_file", file_path=str(path), limit=5)

    def write_file(self, path, text):
        return call("write_file", file_path=str(path), content=text)

    def run_in(self, directory, command):
        return call("run_shell_command", command=command, directory=str(self.box.project / directory))

    def start_job(self, command):
        return call("run_shell_command", command=command, is_background=True)

    def delegate(self, prompt):
        return call(
            "agent", description="A part", prompt=prompt, subagent_type="general-purpose", run_in_background=False
        )

    def put_questions(self, *questions):
        return call("ask_user_question", questions=questions)

    def start_planning(self, model):
        self.start(args=["--approval-mode=plan"])
        return lambda plan: call("exit_plan_mode", plan=plan)
