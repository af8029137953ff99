"""Real Git repositories."""

import subprocess
from pathlib import Path

CONFIG = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
TWENTY = "".join(f"line {number}\n" for number in range(1, 21))


class Repository:
    def __init__(self, box, path):
        self.box, self.path = box, Path(path)

    @classmethod
    def create(cls, box, path=None, *options):
        (box.home / ".gitconfig").write_text(CONFIG)
        made = cls(box, path or box.project)
        made.path.mkdir(exist_ok=True)
        made.git("init", *options)
        return made

    def __truediv__(self, name):
        return self.path / name

    def git(self, *words, check=True):
        done = subprocess.run(
            ["git", "-c", "protocol.file.allow=always", *map(str, words)],
            cwd=self.path,
            env=self.box.environment | {"PATH": "/usr/bin:/bin"},
            capture_output=True,
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message)
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def script(self, name, body):
        self.write({name: f"#!/bin/sh\n{body}\n"})
        (self / name).chmod(0o755)
