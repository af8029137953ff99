"""A real sshd on loopback for one box, behind a wire that a test can cut or stall."""

import contextlib
import os
import shutil
import socket
import subprocess
import threading

import pytest

from tests.support.box import TAUWATCH
from tests.support.waiting import until


def program(name):
    """Its path; the test is skipped without it."""
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"no {name}")


def make_key(path, kind="ed25519", comment="a key"):
    subprocess.run([program("ssh-keygen"), "-q", "-t", kind, "-N", "", "-C", comment, "-f", path], check=True)
    return path.with_name(f"{path.name}.pub")


class Wire:
    def __init__(self, port):
        self._to = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.outward, self.back = threading.Event(), threading.Event()  # bytes flow while set
        self.is_plugged_in = True
        self.held_up = False
        self._ends = []
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_plugged_in:
                    near.close()
                    continue
                far = socket.create_connection(self._to)
                self._ends += near, far
                for way in ((near, far, self.outward), (far, near, self.back)):
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, sink, flows):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                self.held_up |= not flows.is_set()
                flows.wait()
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def stall(self):
        self.outward.clear()
        self.back.clear()

    def cut(self):
        """Whatever was held up is lost. New connections fail until it is mended."""
        self.is_plugged_in = False
        while self._ends:
            with contextlib.suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.is_plugged_in = True
        self.outward.set()
        self.back.set()

    def close(self):
        self.cut()
        self.mend()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


class Sshd:
    """Whoever logs in gets the box's environment."""

    def __init__(self, box):
        self.box, self.folder = box, box.home / "sshd"
        self.keys = box.home / ".ssh" / "authorized_keys"
        for folder in (self.folder, self.keys.parent):
            folder.mkdir(mode=0o700)
        make_key(self.folder / "host")
        self.key = self.folder / "user"
        self.keys.write_bytes(make_key(self.key).read_bytes())
        (box.bin / "tauwatch").symlink_to(TAUWATCH)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        variables = " ".join(f"{key}={value}" for key, value in box.environment.items() if key != "TERM")
        self.config = self.folder / "config"
        self.config.write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {self.folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {self.keys}\nStrictModes no\nPermitUserRC no\nPasswordAuthentication no\n"
            f"KbdInteractiveAuthentication no\nPrintMotd no\nPrintLastLog no\nSetEnv {variables}\n"
        )
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # sshd's package makes it only when it starts the service
        log = self.folder / "log"
        self._process = subprocess.Popen([program("sshd"), "-D", "-E", log, "-f", self.config])
        until(lambda: log.exists() and "Server listening" in log.read_text(), log.read_text)
        self.wire = Wire(port)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wire.close()
        self._process.terminate()
        self._process.wait()

    def introduce(self, client, alias, key=None):
        """Put it in the ssh config of another box. Returns that box's ssh, which reads no other config."""
        config, ssh = client.home / "ssh_config", client.bin / "ssh"
        known = client.home / f"known-{alias}"
        known.write_text(f"[127.0.0.1]:{self.wire.port} {(self.folder / 'host.pub').read_text()}")
        with config.open("a") as file:
            file.write(
                f"Host {alias}\nHostName 127.0.0.1\nPort {self.wire.port}\nIdentityFile {key or self.key}\n"
                f"IdentitiesOnly yes\nUserKnownHostsFile {known}\nGlobalKnownHostsFile /dev/null\n"
            )
        if not ssh.exists():
            ssh.write_text(f'#!/bin/sh\nexec {program("ssh")} -F {config} "$@"\n')
            ssh.chmod(0o755)
        return str(ssh)
