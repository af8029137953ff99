"""Shell scripts in the place of programs that are too old, or misbehave."""


def put_script(box, name, script):
    """Put it on the box's PATH as a new file, as an installer would."""
    path = box.bin / name
    path.unlink(missing_ok=True)  # it may be a link to the real program
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
