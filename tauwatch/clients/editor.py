"""Runs the user's editor on the attach client's own terminal."""

import os
import shlex
import subprocess
import tempfile

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.file_results import LARGEST_FILE
from tauwatch.protocol.texts import decode_text, read_limited


def edit(payload: bytes) -> dict[str, str]:
    name, _, text = payload.partition(b"\0") if b"\0" in payload else (b"", b"", payload)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="tauwatch-") as directory:
        path = os.path.join(directory, os.path.basename(os.fsdecode(name)) or "message.md")
        with open(path, "wb") as draft:
            draft.write(text)
        # By convention the variable is a shell command, such as `code --wait`.
        if status := subprocess.call(f"{editor} {shlex.quote(path)}", shell=True):
            return {"error": f"{editor} exited with status {status}; the text is unchanged."}
        try:
            with open(path, "rb") as saved:
                data = saved.read(LARGEST_FILE + 1) if name else read_limited(saved)
            if len(data) > LARGEST_FILE:
                return {"error": "The saved text is over 16 MiB."}
            return {"text": decode_text(data, "The saved text")}
        except (Failure, OSError) as error:
            return {"error": str(error)}
