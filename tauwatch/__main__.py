"""The `tauwatch` command."""

import gc
import sys

from tauwatch.clients.entry import run
from tauwatch.clients.invocation import Invocation


def main() -> int:
    if sys.argv[1:2] == ["--complete"]:
        from tauwatch.clients.completion import complete

        sys.stdout.writelines(f"{word}\n" for word in complete(sys.argv[2:]))
        return 0
    # A short command would spend a tenth of its time searching its modules for garbage, mostly as it exits.
    gc.set_threshold(100_000)
    status = run(Invocation(sys.argv[1:]))
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
