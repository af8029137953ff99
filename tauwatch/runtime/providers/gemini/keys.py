"""Reads the keys that a user has bound in Gemini CLI."""

from pathlib import Path

from tauwatch.runtime.providers import keybindings
from tauwatch.runtime.providers.commented_json import read_commented
from tauwatch.runtime.providers.keybindings import Keys

_USUAL = {
    "input.submit": ["enter"],
    "basic.cancel": ["escape", "ctrl+["],
    "input.newline": ["ctrl+j", "shift+enter", "ctrl+enter", "alt+enter"],
}


def read_keys(path: Path) -> Keys:
    """The keys that its keybindings.json leaves in force.

    An entry adds keys to a command, or with a minus before the command takes them away.
    """
    bound = {command: list(names) for command, names in _USUAL.items()}
    try:
        for entry in read_commented(path.read_text("utf-8-sig")):
            names = [*filter(None, [entry.get("key")]), *entry.get("keys", ())]
            command = entry["command"]
            if command in bound:
                bound[command] += names
            elif command[1:] in bound:
                gone = set(map(keybindings.encode, names))
                bound[command[1:]] = [
                    each for each in bound[command[1:]] if keybindings.encode(each) not in gone
                ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Keys()
    submit = keybindings.choose(bound["input.submit"], Keys().submit)
    submits = set(map(keybindings.encode, bound["input.submit"]))
    newlines = (each for each in bound["input.newline"] if keybindings.encode(each) not in submits)
    interrupt = keybindings.choose(bound["basic.cancel"], Keys().interrupt)
    return Keys(submit, interrupt, keybindings.choose(newlines, Keys().newline))
