"""The flags that every command takes, and how any of them reports a failure."""

import json
import sys

from tauwatch.common import paths
from tauwatch.common.errors import Failure


class Invocation:
    """A command line with `-s`, `--host` and `--json`, which may stand anywhere before `--`, taken out."""

    def __init__(self, argv: list[str]) -> None:
        dashes = argv.index("--") if "--" in argv else len(argv)
        self.json = "--json" in argv[:dashes]
        self.words: list[str] = []
        options: dict[str, str] = {}
        ahead = (word for word in argv[:dashes] if word != "--json")
        for word in ahead:
            flag, equals, value = ("--session" if word == "-s" else word).partition("=")
            if flag in ("--session", "--host"):
                options[flag] = value if equals else next(ahead, "")
            else:
                self.words.append(word)
        self.host = options.get("--host")
        self.named_session = options.get("--session")
        self.session = paths.default_session() if self.named_session is None else self.named_session
        self.words += argv[dashes:]

    def report(self, failure: Failure) -> int:
        if self.json:
            print(json.dumps({"error": failure.as_json()}), file=sys.stderr)
        else:
            from tauwatch.common.texts import safe_text

            print(safe_text(f"tauwatch: {failure}"), file=sys.stderr)
        return failure.exit_code
