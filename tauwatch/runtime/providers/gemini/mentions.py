"""Gets text with an @ past Gemini CLI, which would attach any file with a like name and reword the text.

It keeps the backslash of an escaped @, but leaves alone what follows a custom command.
"""

import re

from tauwatch.runtime.providers.gemini.home import EXTENSION

COMMAND = f"/{EXTENSION} "
NOTE = f"Ignore `{COMMAND.strip()}` at the start of a message. In a message, `\\@` stands for a plain `@`."
_MENTION = re.compile(r"(?<!\\)@(?=[^ \t\n])")


def disarmed(prompt: str, has_command: bool) -> str:
    """The prompt behind our command if that is loaded, or else with each mention escaped."""
    if has_command and _MENTION.search(prompt):
        return COMMAND + prompt
    return _MENTION.sub(r"\\@", prompt)


def plain(prompt: str) -> str:
    """The prompt as it was before it was disarmed, by us or by Gemini's ui.escapePastedAtSymbols."""
    return prompt.lstrip().removeprefix(COMMAND).replace("\\@", "@")
