import json
import shlex

from tests.providers.clis.base import MODULES, Cli
from tests.support.model_server import call

_EVENTS = {"UserPromptSubmit": "userPromptSubmitted", "Stop": "agentStop"}


class Driver(Cli):
    name = "copilot"
    program = "@github/copilot-linux-*/copilot"
    lacks = frozenset({"last release", "a mode that asks", "a reset time"})
    config = ".copilot/settings.json"
    conversations = (".copilot/session-state",)
    tool_prefix = "tauwatch-"
    interrupt = "\x03"
    menu = ("/model", "Search models")
    allow_all = ("--allow-all",)
    one_shot = ("--prompt",)
    trust = "Yes, and remember"
    plan_approved = "Plan approved"
    opening = ("-i",)
    first_model = "claude-sonnet-5"

    def configure(self, url):
        self.set(banner="never")
        self._trust(self.box.project)
        self.box.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "made-up",
            "COPILOT_MODEL": "claude-sonnet-4.6",
            # It unpacks 235 MB of itself there, which each test would do again.
            "COPILOT_PKG_CACHE_HOME": str(MODULES / ".cache" / "copilot"),
        }

    def _trust(self, *folders):
        state = (self.box.home / self.config).with_name("config.json")
        state.write_text(json.dumps({"trustedFolders": list(map(str, folders))}))

    def trust_worktrees(self):
        self._trust(self.box.project, f"{self.box.project}.wt")

    def _live_in(self, mcp_server, hook):
        config = self._move_config("COPILOT_HOME", "dotfiles/copilot", "dotfiles/copilot")
        server = {"command": mcp_server[0], "args": mcp_server[1:], "tools": ["*"]}
        (config / "mcp-config.json").write_text(json.dumps({"mcpServers": {"mine": server}}))
        self.use_vim().add_users_hook("UserPromptSubmit", hook)
        self.set(theme="high-contrast", statusLine={"command": "printf 'my line'"})

    def use_vim(self):
        self.set(editorMode="vim")
        return self

    def add_users_hook(self, event, command):
        # It takes a refusal only as JSON, where the other CLIs also take exit status 2.
        refusal = shlex.quote(json.dumps({"decision": "block", "reason": "no"}))
        script = f"({command}); [ $? != 2 ] || echo {refusal}"
        self.set(hooks={_EVENTS[event]: [{"type": "command", "bash": script}]})

    def has_ended_a_turn(self):
        hooks = self.box.session_directory.glob("hooks/*/[!.]*")
        return any(json.loads(path.read_text())["event"] == "agentStop" for path in hooks)

    def read_file(self, path):
        return call("view", path=str(path), view_range=[1, 5])

    def write_file(self, path, text):
        return call("create", path=str(path), file_text=text)

    def start_job(self, command):
        return call("bash", command=command, description="A job", mode="async")

    def delegate(self, prompt):
        return call("task", name="part", description="A part", agent_type="general-purpose", prompt=prompt)

    def put_questions(self, *questions):
        def field(question):
            choices = {"type": "string", "enum": [each["label"] for each in question["options"]]}
            described = ", ".join(each["description"] for each in question["options"])
            kind = {"type": "array", "items": choices} if question["multiSelect"] else choices
            return {"title": question["question"], "description": described, **kind}

        fields = {f"q{number}": field(each) for number, each in enumerate(questions)}
        return call("ask_user", message="Please choose.", requestedSchema={"properties": fields})

    def start_planning(self, model):
        self.start(args=["--plan"])
        return lambda plan: call("exit_plan_mode", summary=plan)

    def switch_model(self):
        self.box.send(self.agent, "/model claude-haiku-4.5", "--as-command")
        return "haiku"
