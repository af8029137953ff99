"""Puppets in Claude Code's place that show its permission dialogs."""

from tests.support.puppet import COMPOSER, Puppet
from tests.support.waiting import until

RULE, DASHES = "─" * 40, "╌" * 40


class Asker:
    def __init__(self, session, puppet, name):
        self.session, self.puppet, self.name = session, puppet, name

    @classmethod
    def spawn(cls, session, name, *options):
        puppet = session._closing.enter_context(Puppet(session.home / f"claude-{name}"))
        (session.bin / "claude").unlink(missing_ok=True)
        (session.bin / "claude").symlink_to(puppet.program)
        session.call("agent spawn", name, "--provider", "claude", *options)
        puppet.wait_for_launch()
        puppet.say(COMPOSER)
        puppet.report("idle")
        session.wait(name, "ready")
        return cls(session, puppet, name)

    def show(self, tool, arguments, box, question="Do you want to proceed?", cwd=None):
        """The hook comes first, as Codex's does, so that no timer runs while its process starts."""
        self.puppet.report("working")
        self.session.wait(self.name, "busy")
        cwd = cwd or self.session.agent(self.name)["cwd"]
        self.puppet.hook("PermissionRequest", tool_name=tool, tool_input=arguments, cwd=str(cwd))
        rows = RULE, DASHES, f" {box}", DASHES, f" {question}", " ❯ 1. Yes", " 2. No"
        self.puppet.say("\x1b[2J\x1b[H" + "\r\n".join(rows))
        self.puppet.report("blocked")

    def run(self, command, cwd=None, **arguments):
        self.show("Bash", {"command": command, **arguments}, command, cwd=cwd)

    def items(self):
        return [each for each in self.session.inbox("action_needed") if each["agent"] == self.name]

    def offered(self):
        """Its request, once that can be answered from the Inbox."""
        return until(lambda: [each for each in self.items() if each["choices"]], self.items)[0]

    def asks(self, command, **arguments):
        self.run(command, **arguments)
        return self.offered()

    def takes(self, keys):
        """Close the dialog, once it has had exactly these keys in all."""
        self.puppet.wait_for(keys)
        self.go_on()

    def go_on(self):
        self.puppet.say(COMPOSER)
        self.puppet.report("working")
        self.session.wait(self.name, "busy")
