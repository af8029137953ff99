"""The `tauwatch` command. Chooses between attaching and the CLI before importing either."""

import contextlib
import os
import sys

from tauwatch.clients.invocation import Invocation
from tauwatch.protocol.errors import Failure


def main() -> int:
    invocation = Invocation(sys.argv[1:])
    try:
        if invocation.words:
            from tauwatch.clients.cli import run

            run(invocation)
        else:
            from tauwatch.clients.attach import attach

            if farewell := attach(invocation.session):
                with contextlib.suppress(OSError):
                    print(farewell, flush=True)
    except Failure as failure:
        return invocation.report(failure)
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain again while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return invocation.report(Failure("failed", f"{where}{error.strerror or error}."))
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
