"""Files that go with a message. The client reads them, so they reach an agent on any machine."""

import os
from collections.abc import Iterable

from msgspec import Struct

from tauwatch.common.errors import Failure
from tauwatch.common.paths import from_directory
from tauwatch.common.texts import printable

MOST_BYTES = 5 * 1024 * 1024  # for all of a message's
MOST_FILES = 10


class Attachment(Struct, frozen=True):
    name: str
    content: bytes


def check_attachments(files: Iterable[Attachment]) -> None:
    sizes = [len(each.content) for each in files]
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        message = f"A message takes {MOST_FILES} files, of {MOST_BYTES >> 20} MiB in all."
        raise Failure("too_large", message, "Copy a larger one to the agent's directory, and name it.")


def read_attachment(path: str, cwd: str) -> Attachment:
    whole = from_directory(cwd, os.path.expanduser(path))
    if not os.path.isfile(whole):  # opening a pipe could wait for ever
        code, fault = (
            ("bad_input", "is not a file") if os.path.exists(whole) else ("not_found", "does not exist")
        )
        raise Failure(code, f"{printable(path)[:200]} {fault}.", "Check the path.")
    try:
        with open(whole, "rb") as file:
            attachment = Attachment(printable(os.path.basename(whole)), file.read(MOST_BYTES + 1))
    except OSError as error:
        raise Failure("bad_input", f"Cannot read {printable(path)}: {error.strerror}.") from None
    check_attachments([attachment])
    return attachment
