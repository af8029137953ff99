import json

from tests.providers.clis.base import Cli
from tests.support.model_server import call

# A hook is an extension that runs a command, and drops the prompt if that exits with 2.
_HOOK = """
import {{ spawnSync }} from "node:child_process"
export default (pi) => pi.on("{event}", (event) => {{
  const {{ status }} = spawnSync("sh", ["-c", {command}], {{ input: JSON.stringify(event) }})
  if (status === 2) return {{ action: "handled" }}
}})
"""
_EVENTS = {"UserPromptSubmit": "input", "Stop": "agent_settled"}


class Driver(Cli):
    name = "pi"
    program = "@earendil-works/pi-coding-agent/dist/bundle/cli.js"
    lacks = frozenset({"questions", "plans", "subagents", "pictures", "last release"})
    config = ".pi/agent/settings.json"
    conversations = (".pi/agent/sessions",)
    ask_first = ("--tauwatch-mode", "ask")
    allow_all = ("--tauwatch-mode", "all")
    one_shot = ("--print",)
    menu = ("/model", "two [mock]")
    clear = "/new"
    gpt_5 = "mock/gpt-5"

    @property
    def folder(self):
        return (self.box.home / self.config).parent

    def configure(self, url):
        box = self.box
        models = [
            {"id": name, "contextWindow": 1_000_000, "input": ["text", "image"]}
            for name in ("one", "two", "gpt-5")
        ]
        mock = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "made-up", "models": models}
        (self.folder / "models.json").write_text(json.dumps({"providers": {"mock": mock}}))
        # It would write the last of these itself.
        self.set(defaultProvider="mock", defaultModel="one", lastChangelogVersion="99.0.0")
        self.set(compaction={"keepRecentTokens": 1})  # or a short conversation has nothing to compact
        box.environment["PI_OFFLINE"] = "1"

    def _live_in(self, mcp_server, hook):
        folder = self._move_config("PI_CODING_AGENT_DIR", "dotfiles/pi", "dotfiles/pi")
        keys = {"tui.input.submit": "ctrl+s", "tui.input.newLine": "enter", "app.interrupt": "ctrl+q"}
        (folder / "keybindings.json").write_text(json.dumps(keys))
        self.submit_key = "\x13"
        self.set(theme="light", tuiMode="regular", editorPaddingX=2, showHardwareCursor=True)
        mine = {"command": mcp_server[0], "args": mcp_server[1:], "exposure": "direct"}
        (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"mine": mine}}))
        self.add_users_hook("UserPromptSubmit", hook)

    def add_extension(self, name, source):
        (self.folder / "extensions").mkdir(exist_ok=True)
        (self.folder / "extensions" / f"{name}.js").write_text(source)

    def add_users_hook(self, event, command):
        self.add_extension(event, _HOOK.format(event=_EVENTS[event], command=json.dumps(command)))

    def give_up_soon(self):
        self.set(retry={"maxRetries": 1, "baseDelayMs": 1000})
        return self

    def read_file(self, path):
        return call("read", path=str(path), limit=5)

    def write_file(self, path, text):
        return call("write", path=str(path), content=text)

    def choose(self, words):
        """Its dialogs open on the first choice, and take keys from the start."""
        self.box.wait_for_text(self.agent, f"→ {words}")
        self.press("\r")

    def has_ended_a_turn(self):
        hooks = self.box.session_directory.glob("hooks/*/[!.]*")
        return any(note.get("activity") == "done" for path in hooks for note in json.loads(path.read_text()))

    def switch_model(self):
        self.box.send(self.agent, "/model mock/two", "--as-command")
        return "two"
