"""Tells tauwatch's plugins, in either version of OpenCode, what to add to one launch."""

import json
from collections.abc import Mapping

from tauwatch.runtime.core.installation import INSTALLATION
from tauwatch.runtime.providers.assistant import (
    MCP_COMMAND,
    MCP_TIMEOUT,
    MCP_VARIABLES,
    RUN_MCP_COMMAND,
    RUN_TOOLS,
    UNASKED_TOOLS,
)
from tauwatch.runtime.providers.base import LaunchPlan

DECISION_FILE = "decision.json"
CONTENT = "OPENCODE_CONFIG_CONTENT"  # the variable through which a plugin is loaded
_ADDITIONS = "TAUWATCH_OPENCODE"
_FORKS = "TAUWATCH_OPENCODE_FORKS"


def additions(plan: LaunchPlan, theirs: Mapping[str, str], for_run: bool) -> dict[str, str]:
    """Write the files that the plugins read, and return the variables that they read.

    `theirs` has the user's values of the variables that the launch changes, which its commands get back.
    """
    INSTALLATION.check(afresh=True)  # the plugins are files of this release
    instructions = plan.folder / "instructions.md"
    instructions.write_text(plan.instructions, "utf-8")
    (plan.folder / DECISION_FILE).unlink(missing_ok=True)
    added = {
        "instructions": str(instructions),
        "mcp": {
            "type": "local",
            "command": RUN_MCP_COMMAND if for_run else MCP_COMMAND,
            "environment": {name: plan.environment[name] for name in MCP_VARIABLES},
            "timeout": MCP_TIMEOUT * 1000,
        },
        "decision": str(plan.folder / DECISION_FILE),
        "unaskedTools": RUN_TOOLS if for_run else UNASKED_TOOLS,
        "model": plan.model if for_run else None,
        "skills": [str(plan.skills)] if plan.skills else [],
        "directories": [*plan.add_dirs, str(plan.long_messages)],
        "longMessages": str(plan.long_messages),
        "resumes": plan.conversation_id,
        "shellVariables": {**theirs, _ADDITIONS: "", _FORKS: ""},
    }
    return {_ADDITIONS: json.dumps(added), _FORKS: plan.forks or ""}
