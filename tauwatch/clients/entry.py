"""Runs one call of `tauwatch`. Chooses between attaching and the CLI before importing either."""

import contextlib
import os
import sys

from tauwatch.clients.invocation import Invocation
from tauwatch.common.errors import Failure


def _dispatch(invocation: Invocation) -> None:
    if invocation.words == ["--stdio"]:
        from tauwatch.clients import bridge

        bridge.serve()
    elif invocation.words:
        from tauwatch.clients import cli

        cli.run(invocation)
    else:
        from tauwatch.clients.attach import attach, attach_over_ssh

        if invocation.host is None:
            farewell = attach(invocation.session)
        else:
            farewell = attach_over_ssh(invocation.host, invocation.named_session)
        with contextlib.suppress(OSError):
            print(farewell, end="\n" * bool(farewell), flush=True)


def run(invocation: Invocation) -> int:
    try:
        _dispatch(invocation)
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
