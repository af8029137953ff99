"""Runs the user's editor on the attach client's own terminal."""

import os
import shlex
import subprocess
import tempfile

from tauwatch.protocol.errors import Failure
from tauwatch.protocol.texts import decode_text, read_limited


def edit(text: bytes) -> dict[str, str]:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="tauwatch-") as directory:
        path = os.path.join(directory, "message.md")
        with open(path, "wb") as draft:
            draft.write(text)
        # By convention the variable is a shell command, such as `code --wait`.
        if status := subprocess.call(f"{editor} {shlex.quote(path)}", shell=True):
            return {"error": f"{editor} exited with status {status}; the text is unchanged."}
        try:
            with open(path, "rb") as saved:
                return {"text": decode_text(read_limited(saved), "The saved text")}
        except (Failure, OSError) as error:
            return {"error": str(error)}
