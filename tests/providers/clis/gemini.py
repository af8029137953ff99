import json
import re

from tests.providers.clis.base import Cli, hooks_json
from tests.support.model_server import call, in_turn
from tests.support.waiting import until

_EVENTS = {"UserPromptSubmit": "BeforeAgent", "Stop": "AfterAgent"}


class Driver(Cli):
    name = "gemini"
    retries_for_minutes = True
    program = ".bin/gemini"
    config = ".gemini/settings.json"
    conversations = (".gemini/tmp/*/chats",)
    tool_prefix = "mcp_tauwatch_"
    plan_approved = "Plan approved"
    allow_all = ("--yolo",)
    one_shot = ("--prompt",)
    trust = "Trust folder"
    allow = "Allow once"
    compact = "/compress"
    opening = ("-i",)
    first_model = "gemini-2.5-pro"
    priced = ("gemini-2.5-flash", (0.3, 0.03, 0, 2.5))

    def configure(self, url):
        box = self.box
        self.set(
            security={"auth": {"selectedType": "gemini-api-key"}},
            general={"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            privacy={"usageStatisticsEnabled": False},
            model={"name": "gemini-2.5-flash"},  # or it asks a model which model to ask
        )
        (box.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(box.project): "TRUST_FOLDER"}))
        box.environment |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "made-up"}

    def _live_in(self, mcp_server, hook):
        config = self._move_config("GEMINI_CLI_HOME", "dotfiles", "dotfiles/.gemini")
        keys = [
            {"command": "-input.submit", "key": "enter"},
            {"command": "-input.newline", "key": "alt+enter"},
            {"command": "input.submit", "key": "alt+enter"},
            {"command": "input.newline", "key": "enter"},
        ]
        (config / "keybindings.json").write_text(f"// mine\n{json.dumps(keys)}")
        self.submit_key = "\x1b[13;3u"
        self.use_vim().add_users_hook("UserPromptSubmit", hook)
        self.set(
            mcpServers={"mine": {"command": mcp_server[0], "args": mcp_server[1:]}},
            ui={
                "theme": "GitHub",
                "showStatusInTitle": True,
                "loadingPhrases": "all",
                "footer": {"hideCWD": True},
            },
        )

    def use_vim(self):
        general = json.loads((self.box.home / self.config).read_text())["general"]
        self.set(general=general | {"vimMode": True})
        return self

    def go_back_to(self, conversation_id):
        self.box.send(self.agent, "/resume", "--as-command")
        self.box.wait_for_text(self.agent, "the aardvark")
        self.press_until("\x1b[B", lambda: re.search("❯.*the aardvark", self.box.read(self.agent)))
        self.press_until("\r", lambda: "Chat Sessions" not in self.box.read(self.agent))

    def add_users_hook(self, event, command):
        self.set(**json.loads(hooks_json(_EVENTS[event], command)))

    def read_file(self, path):
        return call("read_file", file_path=str(path), start_line=1, end_line=5)

    def write_file(self, path, text):
        return call("write_file", file_path=str(path), content=text)

    def run_in(self, directory, command):
        return call("run_shell_command", command=command, dir_path=directory)

    def put_questions(self, *questions):
        return call("ask_user", questions=[{"type": "choice", **each} for each in questions])

    def start_planning(self, model):
        self.start(args=["--approval-mode=plan"])
        return lambda plan: in_turn(
            [self.write_file("plan.md", plan), call("exit_plan_mode", plan_filename="plan.md")]
        )

    def start_job(self, command):
        return call("run_shell_command", command=command, is_background=True)

    def trust_worktrees(self):
        path = self.box.home / ".gemini/trustedFolders.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {f"{self.box.project}.wt": "TRUST_FOLDER"}))

    def delegate(self, prompt):
        return call("invoke_agent", agent_name="generalist", prompt=prompt)

    def submit(self):
        """It misses an Enter, or makes a new line of it, if that comes as soon as the text shows."""

        def look():
            return [row for row in self.box.read(self.agent).splitlines() if row.lstrip()[:1] in (">", "│")]

        before = until(look)  # half way through a redraw there are none
        self.press_until(self.submit_key, lambda: look() not in ([], before))

    def choose(self, words):
        if words != self.trust:
            return super().choose(words)
        # This dialog stays on the screen while Gemini restarts.
        self.box.wait_for_text(self.agent, f"● 1. {words}")
        return self.press_until("\r", lambda: "restarting" in self.box.read(self.agent))

    def switch_model(self):
        self.box.send(self.agent, "/model set gemini-2.5-flash", "--as-command")
        return "flash"
