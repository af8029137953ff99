import contextlib
import json
import sqlite3

from tests.providers.clis import opencode
from tests.support.model_server import call


class Driver(opencode.Driver):
    line = 1
    program = "@opencode/cli-linux-*/bin/opencode"
    one_shot = ("run", "--standalone")  # or it would leave its service running
    lacks = opencode.Driver.lacks | frozenset({"plans", "last release"})
    puts_back_a_blocked_prompt = True
    retries_for_minutes = True

    def configure(self, url):
        super().configure(url)
        self.change_config(
            permission={},
            permissions=[
                {"action": action, "resource": "*", "effect": "ask"} for action in ("shell", "edit")
            ],
        )

    def _live_in(self, mcp_server, hook):
        config = self._move_config("XDG_CONFIG_HOME", "dotfiles", "dotfiles/opencode")
        keys = {"input.submit": "alt+return", "input.newline": "return,ctrl+j", "leader": "ctrl+o"}
        settings = {"theme": {"name": "system"}, "keybinds": keys, "tabs": {"mode": "on"}}
        (config / "cli.json").write_text(json.dumps(settings))
        self.submit_key = "\x1b[13;3u"
        mine = {"type": "local", "command": mcp_server, "codemode": False}
        self.change_config(mcp={"servers": {"mine": mine}})
        self.add_users_hook("UserPromptSubmit", hook)

    def add_plugin(self, setup):
        """`setup` is the body of its function, which is given `context`."""
        (plugin := self.box.home / "users-plugin").mkdir(exist_ok=True)
        (plugin / "server.js").write_text(
            f"export default {{ id: 'mine', async setup(context) {{ {setup} }} }}"
        )
        self.change_config(plugins=[str(plugin)])

    def add_users_hook(self, event, command):
        run = f"await Bun.$`sh -c ${{{json.dumps(command)}}} < ${{Response.json(input)}}`.quiet()"
        hook = {"UserPromptSubmit": "prompt", "Stop": "http.response"}[event]
        self.add_plugin(f"await context.session.hook('{hook}', async (input) => {{ {run} }})")

    def read_file(self, path):
        return call("read", path=str(path), limit=5)

    def write_file(self, path, text):
        return call("write", path=str(path), content=text)

    def run_in(self, directory, command):
        return call("shell", command=command, workdir=directory)

    def start_job(self, command):
        return call("shell", command=command, background=True)

    def delegate(self, prompt):
        return call("subagent", description="A part", prompt=prompt, agent="general")

    def has_ended_a_turn(self):
        path = self.box.home / ".local" / "share" / "opencode" / "opencode.db"
        with contextlib.closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT 1 FROM session_message WHERE type = 'idle'").fetchone()
