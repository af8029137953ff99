import json
import os
import shlex

from tests.providers.clis.base import Cli, hooks_json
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
    opening = ("-i",)
    typed_address = "a\\@b.c"  # it would put a space before that @

    def configure(self, url):
        box = self.box
        address = f"{url}/compatible-mode/v1"
        models = [{"id": name, "baseUrl": address, "envKey": "OPENAI_API_KEY"} for name in ("gpt-5", "two")]
        self.set(
            modelProviders={"openai": models},
            model={"name": "gpt-5"},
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
            "OPENAI_API_KEY": "made-up",
            "QWEN_CODE_NO_RELAUNCH": "true",  # which saves seconds of every start
        }

    def _settings(self):
        return json.loads((self.box.home / self.config).read_text())

    def change(self, section, **values):
        """Add to one section of its settings."""
        self.set(**{section: self._settings().get(section, {}) | values})
        return self

    def _live_in(self, mcp_server, hook):
        self._move_config("QWEN_HOME", "dotfiles/qwen", "dotfiles/qwen")
        del self.box.environment["QWEN_CODE_NO_RELAUNCH"]
        self.use_vim().add_users_hook("UserPromptSubmit", hook)
        mine = {"command": mcp_server[0], "args": mcp_server[1:], "alwaysLoadTools": True}
        self.set(mcpServers={"mine": mine})
        status_line = {"type": "command", "command": "printf 'my line'"}
        self.set(ui={"theme": "GitHub", "statusLine": status_line})

    def use_vim(self):
        return self.change("general", vimMode=True)

    def start(self, *options, args=()):
        """With vim's keys it starts in normal mode, which a person would leave before typing."""
        agent = super().start(*options, args=args)
        if self._settings()["general"].get("vimMode"):
            self.press("i")
            self.box.wait_for_text(self.agent, "-- INSERT --")
        return agent

    def give_up_soon(self):
        models = self._settings()["modelProviders"]["openai"]
        return self.change(
            "modelProviders", openai=[each | {"generationConfig": {"maxRetries": 0}} for each in models]
        )

    def add_users_hook(self, event, command):
        self.set(**json.loads(hooks_json(event, command)))

    def read_file(self, path):
        if not os.path.isabs(path):  # which its tools for files refuse
            return f"[[run head -5 {path}]]"
        return call("read_file", file_path=str(path), limit=5)

    def write_file(self, path, text):
        if not os.path.isabs(path):
            return call("run_shell_command", command=f"printf %s {shlex.quote(text)} >{path}")
        return call("write_file", file_path=str(path), content=text)

    def run_in(self, directory, command):
        return call("run_shell_command", command=command, directory=str(self.box.project / directory))

    def start_job(self, command):
        return call("run_shell_command", command=command, is_background=True)

    def delegate(self, prompt):
        return call(
            "agent",
            description="A part",
            prompt=prompt,
            subagent_type="general-purpose",
            run_in_background=False,
        )

    def put_questions(self, *questions):
        return call("ask_user_question", questions=questions)

    def start_planning(self, model):
        self.start(args=["--approval-mode=plan"])
        return lambda plan: call("exit_plan_mode", plan=plan)

    def switch_model(self):
        self.box.send(self.agent, "/model two", "--as-command")
        return "two"
