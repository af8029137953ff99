"""The real agent CLIs, in a throwaway home, able to reach nothing but the mock model server."""

import contextlib
import json
import re
import socket
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer
from tests.support.waiting import until

_MODULES = Path(__file__).parents[2] / ".providers" / "node_modules"
_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
}
_ASK_FIRST = {"claude": ("--permission-mode", "manual"), "codex": ()}
_MADE_UP_KEY = "sk-ant-mock-" + "0" * 26


class Cli:
    def __init__(self, name, box):
        self.name, self._box = name, box

    def spawn(self, *options, args=()):
        arguments = ("--", *_ASK_FIRST[self.name], *args)
        return self._box.call("agent spawn", "bot", "--provider", self.name, *options, *arguments)

    def start(self, *options, args=()):
        self.spawn(*options, args=args)
        return self._box.wait("bot", "ready")

    def add_users_hook(self, event, command):
        """Returns the provider's main config file."""
        box, hooks = (
            self._box,
            json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}),
        )
        if self.name == "claude":
            (box.home / ".claude" / "settings.json").write_text(hooks)
            return box.home / ".claude" / "settings.json"
        (box.home / ".codex" / "hooks.json").write_text(hooks)
        self.spawn()  # the user trusts it once, in Codex's dialog
        self.choose("Trust all")
        box.wait("bot", "ready")
        box.call("agent delete", "bot", "--force")
        return box.home / ".codex" / "config.toml"

    def ask(self, text):
        return self._box.send("bot", text, "--wait", "answered", "--timeout", "30")

    def press(self, keys):
        self._box.call("agent input", "bot", "--", keys)

    def submit(self):
        """To Codex, Enter right after quick typing is part of a paste. End, in between, says otherwise."""
        self.press("\x1b[F\r")

    def choose(self, words):
        """Answer a dialog. Dialogs ignore keys for a moment after they open, so keep at it."""
        box = self._box
        box.wait_for_text("bot", words)

        def is_answered():
            screen = box.read("bot")
            if words not in screen:
                return True
            self.press("\r" if re.search(f"[❯›] (\\d\\. )?{words}", screen) else "\x1b[B")
            with contextlib.suppress(AssertionError):
                until(lambda: box.read("bot") != screen, patience=1)
            return False

        until(is_answered, lambda: box.read("bot"))


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


def _configure(box, url):
    claude = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [_MADE_UP_KEY[-20:]], "rejected": []},
        "projects": {str(box.project): {"hasTrustDialogAccepted": True}},
    }
    (box.home / ".claude.json").write_text(json.dumps(claude))
    (box.home / ".claude").mkdir()
    (box.home / ".codex").mkdir()
    (box.home / ".codex" / "config.toml").write_text(f"""\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[projects."{box.project}"]
trust_level = "trusted"
""")
    box.environment |= {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": _MADE_UP_KEY,
        "CLAUDE_CODE_TMPDIR": box.environment["TMPDIR"],
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "MOCK_API_KEY": "made-up",
    }


@pytest.fixture
def offline(box, model):
    """A running session whose PATH has both CLIs."""
    if [name for _, name in socket.if_nameindex()] != ["lo"] or not _MODULES.is_dir():
        pytest.skip("run with `make test-providers`, which installs the CLIs and cuts off the network")
    for name, pattern in _PROGRAMS.items():
        (box.bin / name).symlink_to(min(_MODULES.glob(pattern), key=lambda path: len(str(path))))
    _configure(box, model.url)
    return box.start()


@pytest.fixture(params=list(_PROGRAMS))
def cli(request, offline):
    return Cli(request.param, offline)
