"""Provides the files and variables that a definition declares, in the agent's private folder."""

import json
import os
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tauwatch.common.errors import Failure
from tauwatch.config.definition import Definition, Home
from tauwatch.config.placeholders import filled
from tauwatch.runtime.providers.assistant import HOOK_COMMAND, MCP_COMMAND
from tauwatch.runtime.providers.base import LaunchPlan

FOLDER = "provided"  # in the agent's own


def values(plan: LaunchPlan) -> Callable[[str], str]:
    """What each `{{name}}` stands for in this launch."""
    return {
        "folder": str(plan.folder / FOLDER),
        "hook": HOOK_COMMAND,
        "mcp": shlex.join(MCP_COMMAND),
        "instructions": plan.instructions,
        "conversation": plan.conversation_id or "",
    }.__getitem__


def variables(definition: Definition, plan: LaunchPlan) -> dict[str, str]:
    own = {name: filled(value, values(plan)) for name, value in definition.variables.items()}
    return own | ({definition.home.variable: str(plan.folder / FOLDER)} if definition.home else {})


def users_folder(home: Home, environment: Mapping[str, str]) -> str:
    """Where the program would keep its configuration if tauwatch had not started it."""
    given = environment.get(home.variable) or home.default
    if given == "~" or given.startswith("~/"):
        return (environment.get("HOME") or str(Path.home())) + given[1:]
    return given


def provide_files(definition: Definition, plan: LaunchPlan) -> None:
    """Write the files. With a `home`, all else in the user's folder is linked beside them."""
    folder = plan.folder / FOLDER
    users = Path(plan.cwd, users_folder(definition.home, plan.environment)) if definition.home else None
    files = {Path(name): content for name, content in definition.files.items()}
    levels = sorted({Path(), *(parent for path in files for parent in path.parents)})
    try:
        for level in levels:
            if (folder / level).is_symlink():  # or a file would be written into the user's folder
                (folder / level).unlink()
            (folder / level).mkdir(0o700, parents=True, exist_ok=True)
            if users:
                own = {path.name for path in (*files, *levels) if path.parent == level}
                _link_all(folder / level, users / level, own)
        for path, content in files.items():
            text = _text(content, users / path if users else None, values(plan))
            (folder / path).unlink(missing_ok=True)  # it too may be a link
            (folder / path).write_text(text, "utf-8", "surrogateescape")
            (folder / path).chmod(0o700 if text.startswith("#!") else 0o600)
    except OSError as error:
        raise Failure("bad_input", f"The provider's files could not be written: {error}.") from None


def _link_all(ours: Path, theirs: Path, own: set[str]) -> None:
    """Link what the user's folder has now, but for the names in `own`."""
    for path in ours.iterdir():
        if path.is_symlink():
            path.unlink()
    for name in set(os.listdir(theirs) if theirs.is_dir() else ()) - own:
        if not _is_kept(ours / name, theirs / name):
            (ours / name).unlink(missing_ok=True)
            (ours / name).symlink_to(theirs / name)


def _is_kept(ours: Path, theirs: Path) -> bool:
    """Whether what the program has saved here stays. A folder does, as it may hold conversations."""
    if not ours.is_file():
        return ours.is_dir()
    return not theirs.exists() or ours.stat().st_mtime_ns > theirs.stat().st_mtime_ns


def _text(content: str | dict[str, Any], users: Path | None, value_of: Callable[[str], str]) -> str:
    """A file's text. It follows the text of the user's file, and a table is merged into theirs."""
    theirs = users.read_text("utf-8-sig", "surrogateescape") if users and users.is_file() else ""
    if isinstance(content, str):
        ours = filled(content, value_of)
        return f"{theirs}\n{ours}" if theirs.strip() else ours
    try:
        table = json.loads(theirs) if theirs.strip() else {}
    except (ValueError, RecursionError) as error:
        message = f"{users} is not JSON, so the provider's file cannot be merged with it: {error}."
        raise Failure("bad_input", message, "Mend the file.") from None
    return json.dumps(_merged(table, _filled_table(content, value_of)))


def _filled_table(value: Any, value_of: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {filled(key, value_of): _filled_table(each, value_of) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled_table(each, value_of) for each in value]
    return filled(value, value_of) if isinstance(value, str) else value


def _merged(theirs: Any, ours: Any) -> Any:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return theirs | {key: _merged(theirs.get(key), each) for key, each in ours.items()}
    return theirs + ours if isinstance(theirs, list) and isinstance(ours, list) else ours
