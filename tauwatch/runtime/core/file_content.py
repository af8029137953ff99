"""Turns a file's bytes into text or metadata, and edited text back into bytes."""

import codecs
import contextlib
import mimetypes
import re
from collections import defaultdict, deque
from typing import IO, Any

from tauwatch.common.errors import Failure
from tauwatch.protocol.results.files import LARGEST_FILE, REASONS, FileView
from tauwatch.runtime.core.ids import sha256

_LINE = re.compile(r"(.*?)(\r?\n)")


def _text_bytes(file: IO[bytes]) -> bytes | None:
    """Read the file if it is text. Stop, and return None, at the first sign that it is not."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    data = bytearray()
    with contextlib.suppress(UnicodeDecodeError):
        while len(data) <= LARGEST_FILE and b"\0" not in (chunk := file.read(65536)) and data[:5] != b"%PDF-":
            decoder.decode(chunk, final=not chunk)
            if not chunk:
                return bytes(data)
            data += chunk
    return None


def _metadata(file: IO[bytes]) -> dict[str, Any]:
    import filetype
    import imagesize

    file.seek(0)
    facts = {"media_type": filetype.guess_mime(file.read(8192))}
    if (facts["media_type"] or "").startswith("image/"):
        file.seek(0)
        with contextlib.suppress(Exception):  # a damaged picture has no size
            width, height = imagesize.get(file)
            facts |= {"width": width, "height": height} if width > 0 else {}
    return facts


def as_text(data: bytes) -> str:
    return data.decode("utf-8-sig").replace("\r\n", "\n")


def describe(path: str, file: IO[bytes], size: int) -> tuple[FileView, bytes | None]:
    """Return a view of the file, and its bytes if it is text."""
    by_name = mimetypes.guess_type(f"/{path}")[0]
    if size <= LARGEST_FILE and (data := _text_bytes(file)) is not None:
        kind = by_name if (by_name or "").startswith("text/") else None
        return FileView(
            path=path, size=size, media_type=kind or "text/plain", sha256=sha256(data), text=as_text(data)
        ), data
    facts = _metadata(file)
    facts["media_type"] = facts["media_type"] or by_name or "application/octet-stream"
    return FileView(
        path=path,
        size=size,
        reason="file_too_large" if size > LARGEST_FILE else "unsupported_content",
        **facts,
    ), None


def check_has_text(view: FileView) -> None:
    if view.reason:
        raise Failure(view.reason, f"{view.path} cannot be read as text. {REASONS[view.reason]}", result=view)


def as_bytes(text: str, before: bytes) -> bytes:
    """Encode edited text with the BOM and line ends that `before` has.

    Where those are mixed, each old line keeps its own.
    """
    if text == as_text(before):
        return before
    text = text.replace("\r\n", "\n")
    crlf = before.count(b"\r\n")
    usual = "\r\n" if 2 * crlf > before.count(b"\n") else "\n"
    if 0 < crlf < before.count(b"\n"):
        ends = defaultdict[str, deque[str]](deque)
        for line, end in _LINE.findall(before.decode("utf-8-sig").rpartition("\n")[0] + "\n"):
            ends[line].append(end)
        *lines, rest = text.split("\n")
        text = "".join(line + (ends[line].popleft() if ends[line] else usual) for line in lines) + rest
    else:
        text = text.replace("\n", usual)
    data = text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
    if len(data) > LARGEST_FILE:
        raise Failure("file_too_large", f"The text is over {LARGEST_FILE >> 20} MiB.", "Nothing was written.")
    if b"\0" in data:
        raise Failure("unsupported_content", "The text holds a NUL character.", "Nothing was written.")
    return data
