"""The `tauwatch` command."""

import sys

from tauwatch.clients.entry import run
from tauwatch.clients.invocation import Invocation


def main() -> int:
    if sys.argv[1:2] == ["--complete"]:
        from tauwatch.clients.completion import complete

        sys.stdout.writelines(f"{word}\n" for word in complete(sys.argv[2:]))
        return 0
    return run(Invocation(sys.argv[1:]))


if __name__ == "__main__":
    sys.exit(main())
