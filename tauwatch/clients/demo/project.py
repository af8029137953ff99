"""The small Git repository that the demo's agents work on."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from tauwatch.common.errors import Failure
from tauwatch.config.versions import OLDEST_GIT, is_older, version_in

NAME = "shop"
CHECK = "python -m unittest"
FILES = {
    ".gitignore": "__pycache__/\n",
    ".tauwatch.toml": f'[land]\ncheck = "{CHECK}"\n',
    "README.md": "# shop\n\nA very small web shop.\n",
    "shop/__init__.py": "",
    "shop/cart.py": '''\
def total(cents, discount=0):
    """What a cart costs, in cents."""
    return int(sum(cents) * (1 - discount))
''',
    "shop/login.py": '''\
def login(user, password, passwords):
    """The HTTP status of an attempt to log in."""
    if passwords.get(user) != password:
        return 401
    return 200
''',
    "shop/routes.py": """\
from shop.cart import total
from shop.login import login

ROUTES = {
    "/cart": total,
    "/login": login,
}
""",
    "tests/__init__.py": "",
    "tests/test_shop.py": """\
from unittest import TestCase

from shop.routes import ROUTES


class Shop(TestCase):
    def test_cart_adds_up(self):
        assert ROUTES["/cart"]([250, 100]) == 350

    def test_wrong_password_is_refused(self):
        assert ROUTES["/login"]("guest", "wrong", {"guest": "right"}) == 401
""",
}
_GET_GIT = "Get it from https://git-scm.com/downloads"


def _git(*words: str) -> str:
    done = subprocess.run(["git", *words], stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode:
        raise Failure("git_failed", f"The demo needs Git, which failed: {done.stderr.strip()}")
    return done.stdout


def require_git() -> None:
    """Fail unless there is a Git that tauwatch can use."""
    if not shutil.which("git"):
        raise Failure("not_found", "The demo needs Git, which is not on your PATH.", _GET_GIT)
    if (version := version_in(_git("--version"))) and is_older(version, OLDEST_GIT):
        raise Failure("failed", f"The demo needs Git {OLDEST_GIT} or later, and this is {version}.", _GET_GIT)


def write(root: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


def create(root: Path) -> None:
    """Make the repository, with one commit on `main`."""
    write(root, FILES)
    for words in (
        ("init", "--initial-branch=main", "--template="),
        ("config", "user.name", "tauwatch demo"),
        ("config", "user.email", "demo@example.invalid"),
        ("config", "maintenance.auto", "false"),  # which would go on in the background
        ("add", "--all"),
        ("commit", "--message=Open the shop"),
    ):
        _git("-C", str(root), *words)
