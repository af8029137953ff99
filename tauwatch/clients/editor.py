"""Runs the user's editor on the attach client's own terminal."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from tauwatch.common import paths
from tauwatch.common.errors import Failure
from tauwatch.common.texts import MAX_TEXT_BYTES, decode_text
from tauwatch.protocol.results.files import LARGEST_FILE


def _run(path: Path, most: int) -> dict[str, str]:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    # By convention the variable is a shell command, such as `code --wait`.
    if status := subprocess.call(f"{editor} {shlex.quote(str(path))}", shell=True):
        return {"error": f"{editor} exited with status {status}; the text is unchanged."}
    try:
        if path.stat().st_size > most:
            return {"error": f"The saved text is over {most >> 20} MiB."}
        return {"text": decode_text(path.read_bytes(), "The saved text")}
    except (Failure, OSError) as error:
        return {"error": str(error)}


def edit(payload: bytes, is_awaited: Callable[[], bool]) -> dict[str, str]:
    """Run the editor on the text of an EDIT frame, and return the reply for the session.

    The editor works on a copy. A file's copy is kept if what was written there will not arrive.
    """
    name, _, text = payload.partition(b"\0") if b"\0" in payload else (b"", b"", payload)
    if name:
        os.makedirs(paths.edits_directory(), mode=0o700, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="tauwatch-", dir=paths.edits_directory() if name else None))
    path = folder / (os.path.basename(os.fsdecode(name)) or "message.md")
    path.write_bytes(text)
    reply = _run(path, LARGEST_FILE if name else MAX_TEXT_BYTES)
    if name and ("error" in reply or not is_awaited()) and path.is_file() and path.read_bytes() != text:
        (folder / paths.KEPT_EDIT).symlink_to(path.name)
        return {"error": f"{reply.get('error', '')} What you wrote is in {path}.".lstrip()}
    shutil.rmtree(folder, ignore_errors=True)
    return reply
