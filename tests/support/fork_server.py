"""Starts sessions by forking a process that has imported tauwatch already.

Those imports take most of a second, which is more than the rest of most tests. A session that a test starts
by the `tauwatch` command, or with other settings for Python, is a new program as usual.
"""

import functools
import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading

_SESSION = [sys.executable, "-P", "-m", "tauwatch.host.session"]
# The last two are what most sessions import later. pygit2 is not here, since it reads HOME as it loads.
_IMPORTED = (
    "tauwatch.host.attachment",
    "tauwatch.host.serving",
    "anyio._backends._asyncio",
    "genai_prices.data",
)
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TAUWATCH_DEMO", "TEXTUAL")
_USUAL = {"LANG": "C.UTF-8"}
_run = subprocess.run
_one_at_a_time = threading.Lock()


@functools.cache
def _server():
    """The socket to it, and its process, which ends when this one does."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-P", __file__]
        process = subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL, env=_USUAL)
    return ours, process


def run(command, **options):
    """As `subprocess.run`, but the command that starts a session is served by a fork."""
    environment = options.get("env") or {}
    settings = {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}
    if command[:4] != _SESSION or settings != _USUAL or sys.platform != "linux":
        return _run(command, **options)
    request = json.dumps([command[4:], options["cwd"], environment]).encode()
    announced, announcing = os.pipe()
    with _one_at_a_time:
        socket.send_fds(_server()[0], [request], [announcing, options["stderr"].fileno()])
    os.close(announcing)
    with open(announced, "rb") as response:
        return subprocess.CompletedProcess(command, 0, response.read())


def _become_session(arguments, directory, environment, output, log):
    from tauwatch.host import serving

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setsid()
    os.chdir(directory)
    for number, fd in enumerate((os.open(os.devnull, os.O_RDONLY), output, log)):
        os.dup2(fd, number)
        os.close(fd)
    os.environ.clear()
    os.environ.update(environment)
    serving.run(*arguments)


def _serve():
    for module in _IMPORTED:
        importlib.import_module(module)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    tests = socket.socket(fileno=0)
    while (received := socket.recv_fds(tests, 1 << 20, 2))[0]:
        if os.fork() == 0:
            tests.detach()
            _become_session(*json.loads(received[0]), *received[1])
        for fd in received[1]:
            os.close(fd)


if __name__ == "__main__":
    _serve()
