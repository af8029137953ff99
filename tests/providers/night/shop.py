"""The night's repository: a package of pricing rules with tests, and the commands that work on it."""

import json
import shlex
import sys

from tests.providers.night.plan import Fate
from tests.support.repository import Repository

PYTHON = f"{sys.executable} -S -B"
CHECK = f"{PYTHON} -m unittest -q"
_FILES = {
    ".tauwatch.toml": f"[land]\ncheck = {json.dumps(CHECK)}\n",
    "shop/__init__.py": """\
import importlib
import pkgutil


def rules():
    return [importlib.import_module(f"shop.{each.name}") for each in pkgutil.iter_modules(__path__)]
""",
    "tests/__init__.py": "",
    "tests/test_codes.py": """\
import unittest

import shop


class Codes(unittest.TestCase):
    def test_each_rule_has_its_own(self):
        codes = [rule.CODE for rule in shop.rules()]
        self.assertEqual(len(codes), len(set(codes)))
""",
}
_RULE = "CODE = {code!r}\n\n\ndef price(amount):\n    return amount * {factor}\n"
_TEST = """\
import unittest

from shop import rule_{name}


class Rule(unittest.TestCase):
    def test_{name}(self):
        self.assertEqual(rule_{name}.price(2), 4)
"""
_SERVER = """\
import os, socket, sys, time

server = socket.create_server(("127.0.0.1", int(os.environ["TAUWATCH_PORT"])))
with open(os.path.expanduser("~/ports"), "a") as notes:
    print(server.getsockname()[1], file=notes)
time.sleep(float(sys.argv[1]))
"""


def create(box):
    (box.home / "server.py").write_text(_SERVER)
    repo = Repository.create(box)
    repo.commit(_FILES, "Start the shop")
    return repo


def _writing(files):
    return "; ".join(
        f"printf %b {shlex.quote(text.replace(chr(10), chr(92) + 'n'))} >{path}"
        for path, text in files.items()
    )


def notes_of(task):
    """The file that a conflict is about, and what it holds once both sides have landed."""
    return f"notes_{task.name}.txt", f"{task.partner.name}\n{task.name}\n"


def work(task, tasks, is_mended=False):
    """The command that does a task."""
    is_broken = task.fate in (Fate.BREAKS, Fate.STAYS_BROKEN) and not is_mended
    code = task.partner.name if task.fate is Fate.CLASHES and not is_mended else task.name
    files = {
        f"shop/rule_{task.name}.py": _RULE.format(code=code, factor=3 if is_broken else 2),
        f"tests/test_{task.name}.py": _TEST.format(name=task.name),
    }
    for each in tasks:
        if each.fate is Fate.CONFLICTS and task in (each, each.partner):
            path, both = notes_of(each)
            files[path] = both if is_mended else f"{task.name}\n"
    return _writing(files)


def job(task, home):
    """A server on the worktree's port, which ends soon or never."""
    return f"{PYTHON} {home}/server.py {86400 if task.is_severe else 3}"
