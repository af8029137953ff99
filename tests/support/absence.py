"""Makes a session believe that its user has been away."""

import json
import time

from tests.support.waiting import until


def go_away(box, spent=None):
    """All that has happened, and happens until the next client, is then news."""
    file = box.session_directory / "presence.json"
    until(file.exists)
    file.write_text(json.dumps({"since": time.time() - 8.1 * 3600, "usage": spent or {}}))
    box.restart()
