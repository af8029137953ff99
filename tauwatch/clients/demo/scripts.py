"""What the demo's agents do for each task. No two scripts write the same file, so all of them can land."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tauwatch.clients.demo.project import FILES


class Script(NamedTuple):
    """One turn of a scripted agent."""

    task: str
    keyword: str  # a prompt that has it is taken for this task
    writes: Mapping[str, str]
    answer: str
    reads: tuple[str, ...] = ()
    asks_to_test: bool = False
    step_seconds: float = 0.6


RATE_LIMIT = Script(
    task="Add rate limiting to /login",
    keyword="rate limit",
    reads=("shop/login.py",),
    writes={
        "shop/login.py": '''\
from collections import Counter

MOST_FAILURES = 5
failures = Counter()


def login(user, password, passwords):
    """The HTTP status of an attempt to log in."""
    if failures[user] >= MOST_FAILURES:
        return 429
    if passwords.get(user) != password:
        failures[user] += 1
        return 401
    del failures[user]
    return 200
''',
        "tests/test_login.py": """\
from unittest import TestCase

from shop.login import login


class Login(TestCase):
    def test_sixth_attempt_is_refused(self):
        statuses = [login("admin", "guess", {}) for _ in range(6)]
        assert statuses == [401] * 5 + [429]
""",
    },
    asks_to_test=True,
    answer="/login now answers 429 after five failures.",
)

ROUNDING = Script(
    task="Fix the cart's rounding",
    keyword="rounding",
    writes={"shop/cart.py": FILES["shop/cart.py"].replace("return int(", "return round(")},
    answer="A total is now rounded to the nearest cent.",
)

README = Script(
    task="Describe the routes in the README",
    keyword="routes in the readme",
    reads=("README.md", "shop/routes.py", "shop/cart.py", "shop/login.py"),
    writes={
        "README.md": FILES["README.md"] + "\n- `/cart` adds up a cart.\n- `/login` checks a password.\n",
    },
    answer="The README lists both routes.",
    step_seconds=8,
)

CHANGELOG = Script(
    task="Now start a changelog",
    keyword="changelog",
    reads=("README.md",),
    writes={"CHANGELOG.md": "# Changelog\n\n- The README describes the routes.\n"},
    answer="The changelog has its first entry.",
    step_seconds=4,
)

HEALTH = Script(
    task="Add a health check",
    keyword="health",
    reads=("shop/routes.py",),
    writes={
        "shop/routes.py": '''\
from shop.cart import total
from shop.login import login


def health():
    """The HTTP status that says the shop is up."""
    return 200


ROUTES = {
    "/cart": total,
    "/health": health,
    "/login": login,
}
''',
        "tests/test_health.py": """\
from unittest import TestCase

from shop.routes import ROUTES


class Health(TestCase):
    def test_shop_is_up(self):
        assert ROUTES["/health"]() == 200
""",
    },
    asks_to_test=True,
    answer="/health now answers 200.",
)

REVIEW = Script(
    task="Review the changes",
    keyword="review the changes",
    writes={},
    answer="I am scripted, so I have no findings. A real agent would give its own here.",
)


def _text_of(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def script_for(prompt: str, checkout: Path) -> Script:
    """The script that the prompt asks for, unless it has run here. Any other prompt is written down."""
    for script in (REVIEW, RATE_LIMIT, ROUNDING, README, CHANGELOG, HEALTH):
        has_run = any(_text_of(checkout / name) == text for name, text in script.writes.items())
        if script.keyword in prompt.lower() and not has_run:
            return script
    notes = f"notes/{checkout.name}.md"
    return Script(
        task=prompt,
        keyword="",
        writes={notes: f"{_text_of(checkout / notes)}- {prompt}\n"},
        asks_to_test=True,
        answer=f"I have no script for that, so I wrote it down in {notes}.",
    )
