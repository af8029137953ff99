"""The keeper's wire format. Frozen: a keeper outlives the release that started it.

A message is a 32-bit length and a JSON object, with at most one file descriptor attached.

To the keeper:
    {op: "spawn", key, argv, cwd, env, columns, lines}
    {op: "release", key}     forget a child and close its pty
From the keeper:
    {op: "child", key, pid, backlog} + fd    on connecting, once per child; also answers "spawn"
    {op: "exited", key, code}                negative for a signal; repeated on connecting
    {op: "refused", key, message}
    {op: "ready", pid}                       ends the list sent on connecting
"""

import json
import socket
import struct
from typing import Any

SOCKET = "keeper.sock"
BACKLOG_BYTES = 2 * 1024 * 1024  # the latest, of each child
_LENGTH = struct.Struct(">I")


def send(connection: socket.socket, message: dict[str, Any], fd: int | None = None) -> None:
    body = json.dumps(message).encode()
    socket.send_fds(connection, [_LENGTH.pack(len(body))], [] if fd is None else [fd])
    connection.sendall(body)


def receive(connection: socket.socket) -> tuple[dict[str, Any], int | None]:
    """The next message. Raises ConnectionError once the other side has gone."""
    header, fds, _, _ = socket.recv_fds(connection, _LENGTH.size, 1)
    if len(header) < _LENGTH.size:
        raise ConnectionResetError
    (length,) = _LENGTH.unpack(header)
    body = bytearray()
    while len(body) < length:
        part = connection.recv(length - len(body))
        if not part:
            raise ConnectionResetError
        body += part
    return json.loads(body), fds[0] if fds else None
