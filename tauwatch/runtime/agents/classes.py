"""The roles that an agent can be given, each with its instructions."""

from tauwatch.protocol.errors import Failure

CLASSES = {
    "coder": "You implement changes. Keep them small, run the tests, and say what you did not check.",
    "reviewer": "You review changes and edit nothing. Report faults by file and line, the worst first.",
    "tester": "You test as a user would. Report each failure with the steps that reproduce it.",
    "architect": "You design and edit no code. Weigh the options, recommend one, and name its risks.",
    "orchestrator": "You split work into tasks, ask other agents to do them, and check what comes back.",
}


def check_class(name: str) -> str:
    if name not in CLASSES:
        raise Failure("not_found", f"There is no class {name[:80]!r}.", f"Use {', '.join(CLASSES)}.")
    return name
