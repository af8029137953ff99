"""The entry point of the session process. It starts that detached, so that it is no client's child."""

import gc
import os
import sys

_DETACHED = "detached"


def main() -> None:
    session_id, directory, config, project_root, *stage = sys.argv[1:]
    if stage != [_DETACHED]:
        # A new program, not a fork: on macOS a forked process may crash when it starts to watch files.
        os.posix_spawn(sys.executable, [sys.executable, *sys.orig_argv[1:], _DETACHED], os.environ)
        return
    gc.set_threshold(0)  # while it imports, which leaves no garbage
    from tauwatch.host import serving  # slow, so only the process that stays imports it

    serving.run(session_id, directory, config, project_root)


if __name__ == "__main__":
    main()
