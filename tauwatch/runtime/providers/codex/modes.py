"""Codex's permission mode: a sandbox, an approval policy and a reviewer, stored as one text."""

import json
from typing import Any

# From the narrowest to the widest.
_SANDBOXES = {
    ":read-only": "read-only",
    ":workspace": "workspace-write",
    ":danger-full-access": "danger-full-access",
}


def mode_of(settings: dict[str, Any]) -> str | None:
    """The mode of a thread's settings. None for a profile or a policy that no flag can name."""
    sandbox = _SANDBOXES.get((settings.get("active_permission_profile") or {}).get("id", ""))
    if sandbox is None or not isinstance(policy := settings.get("approval_policy"), str):
        return None
    return f"{sandbox} {policy} {settings.get('approvals_reviewer') or 'user'}"


def flags_for(mode: str) -> list[str]:
    sandbox, policy, reviewer = mode.split(" ", 2)
    return [
        *("-s", sandbox),
        *("-c", f"approval_policy={json.dumps(policy)}"),
        *("-c", f"approvals_reviewer={json.dumps(reviewer)}"),
    ]


def is_narrower(mode: str, sandbox: str | None) -> bool:
    """Whether the mode's sandbox allows less than that one."""
    order = list(_SANDBOXES.values())
    return sandbox in order and mode.partition(" ")[0] in order[: order.index(sandbox)]
