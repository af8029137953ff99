"""Tells Codex of an agent's skills, in its instructions.

It looks for skills only beside its configuration files, in the repository and in installed plugins, and no
flag adds a folder. But all that it does with a skill is to list it for the model, which then reads the file.
"""

from tauwatch.common.texts import one_line
from tauwatch.runtime.providers.base import LaunchPlan

_LONGEST_DESCRIPTION = 1024
_ROOM = 40_000  # bytes for all descriptions; the instructions go in one variable, of at most 128 KiB
_PREFACE = """\
Beside any other skills, you have those below. Each is the file NAME/SKILL.md in {folder}. When the user \
names one, or a task fits its description, read that file first and follow it. Paths in it start from its \
folder."""


def _shortened(description: str, room: int) -> str:
    return one_line(description, _LONGEST_DESCRIPTION).encode()[:room].decode(errors="ignore")


def with_skills(plan: LaunchPlan) -> str:
    """The instructions, and then the list of skills."""
    if not plan.skill_descriptions:
        return plan.instructions
    room = _ROOM // len(plan.skill_descriptions)
    lines = (f"- {name}: {_shortened(text, room)}" for name, text in plan.skill_descriptions.items())
    return "\n".join((plan.instructions, "", _PREFACE.format(folder=plan.skills), *lines))
