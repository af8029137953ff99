"""Puts a message's files where its agent may read them."""

import os
import re

from tauwatch.common.errors import Failure
from tauwatch.common.files import replace_file
from tauwatch.protocol.attachments import Attachment
from tauwatch.runtime.agents.agent import Agent
from tauwatch.runtime.core.ids import sha256
from tauwatch.runtime.providers.assistant import PICTURE

_LONGEST_NAME = 60


def stored_name(file: Attachment) -> str:
    """A name that every CLI reads as one word. It ends as a picture's only if the file is one."""
    import filetype

    stem, suffix = os.path.splitext(re.sub(r"[^\w.-]+", "_", file.name, flags=re.ASCII)[-_LONGEST_NAME:])
    if (picture := filetype.image_match(file.content)) and re.fullmatch(PICTURE, f".{picture.extension}"):
        suffix = f".{picture.extension}"
    elif re.fullmatch(PICTURE, suffix, re.IGNORECASE):
        raise Failure("unsupported_content", f"{file.name[:200]} is named as a picture, but is none.")
    return f"{sha256(file.content)[:8]}-{stem}{suffix}".rstrip(".-")


def store(agent: Agent, files: dict[str, Attachment]) -> None:
    """`files` are by their stored names. Blocks."""
    agent.long_messages.mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        replace_file(str(agent.long_messages / name), file.content)
