"""The version of each agent CLI that the tests run."""

TESTED = {"claude": "2.1.358", "codex": "0.177.3", "gemini": "0.72.0", "opencode": "1.19.5"}
