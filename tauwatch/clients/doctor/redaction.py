"""Takes out of a text whatever should not be pasted in a public bug report."""

import contextlib
import os
import pwd
import re
import socket
from collections.abc import Iterable, Mapping

_LONGEST = 600
_WORD = re.compile(r"[^\W_]+")
_QUOTED_RUN = 4  # so many words in a row that the screen has too are taken to be from it
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|HEADER|ACCOUNT|PROJECT|ORG", re.I)
_SHORTEST_SECRET = 4
_SHORTEST_VALUE = 12  # of any other variable; shorter ones are words such as `true`
_SHAPES = {
    r"\b[a-z][a-z0-9+.-]*://\S+": "<url>",
    r"[\w.+-]+@[a-z][\w-]*(?:\.[\w-]+)*": "<address>",
    r"\b\d{1,3}(?:\.\d{1,3}){3}\b|(?<![\w:])(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}\b": "<address>",
    r"(?<![\w>/])(?:~|(?=/[^\s/]+/))/[^\s'\"`,;)]*|(?<=<path>)/[^\s'\"`,;)]*": "<path>",
    r"\b(?:sk-|gh[opsu]_|AIza|ya29\.|eyJ|Bearer )\S+|(?<![\w+=-])(?=[\w+=-]*\d)[\w+=-]{20,}": "<secret>",
}


def _without_screen(text: str, screen: str) -> str:
    """Hides each whole line of the screen, and each run of words that the screen has."""
    words = list(_WORD.finditer(text))
    said = [word[0] for word in words]
    shown = _WORD.findall(screen)
    runs = {tuple(shown[at : at + _QUOTED_RUN]) for at in range(len(shown) - _QUOTED_RUN + 1)}
    runs |= {line for row in screen.splitlines() if 1 < len(line := tuple(_WORD.findall(row))) < _QUOTED_RUN}
    hidden: set[int] = set()
    for length in range(2, _QUOTED_RUN + 1):
        for at in range(len(said) - length + 1):
            if tuple(said[at : at + length]) in runs:
                hidden.update(range(at, at + length))
    for last in sorted((at for at in hidden if at + 1 not in hidden), reverse=True):
        first = last
        while first - 1 in hidden:
            first -= 1
        text = f"{text[: words[first].start()]}<screen>{text[words[last].end() :]}"
    return text


class Redactor:
    """Hides this user's names, folders and variables, and whatever has the shape of a key or an address."""

    def __init__(self, environment: Mapping[str, str], cwd: str, arguments: Iterable[str]) -> None:
        values = {
            value: "<secret>"
            for name, value in environment.items()
            if len(value) >= (_SHORTEST_SECRET if _SECRET_NAME.search(name) else _SHORTEST_VALUE)
        }
        values |= {each: "<secret>" for each in arguments if len(each) >= _SHORTEST_VALUE and each[0] != "-"}
        values |= {
            value: "<path>" for value in (*values, cwd, environment.get("HOME", "")) if value[:1] == "/"
        }
        values.pop("/", None)
        self._values = sorted(values.items(), key=lambda each: -len(each[0]))
        host = socket.gethostname()
        names = {host, host.partition(".")[0], os.path.basename(cwd)}
        names |= {os.path.basename(environment.get(each, "")) for each in ("USER", "LOGNAME", "HOME")}
        with contextlib.suppress(KeyError):
            user = pwd.getpwuid(os.getuid())
            names |= {user.pw_name, user.pw_gecos.partition(",")[0]}
        self._names = sorted(filter(None, names), key=lambda name: -len(name))

    def __call__(self, text: str, screen: str = "") -> str:
        """The redacted text. Only its first line is kept, since further ones quote a screen or a message."""
        text = text.strip().partition("\n")[0][: 4 * _LONGEST]
        for value, mark in self._values:
            text = text.replace(value, mark)
        for shape, mark in _SHAPES.items():
            text = re.sub(shape, mark, text)
        text = _without_screen(text, screen)
        for name in self._names:
            text = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", "<name>", text)
        return text.replace("<path><path>", "<path>")[:_LONGEST]
