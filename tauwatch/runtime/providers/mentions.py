"""Escapes the @paths in an agent's message.

Some CLIs attach the file at an @path without asking, which only a person may have them do.
"""

import os
import re

from tauwatch.runtime.providers.invisibles import INVISIBLE

_LONGEST = 256
_MENTION = re.compile(rf"(?<![!-~])@(?=(\S{{1,{_LONGEST}}}))")
_NAME_ENDS = re.compile(r"[#,;!?()\[\]{}]")


def _may_name_a_file(mention: str, directory: str) -> bool:
    word = INVISIBLE.sub("", mention)
    if len(mention) == _LONGEST or word.startswith(("/", "~", ".", '"', "'")) or "../" in word:
        return True
    first = word.partition("/")[0]
    names = {
        each
        for name in (first, _NAME_ENDS.split(first)[0])
        for each in (name, re.sub(r"[^\w]+$", "", name, flags=re.ASCII))
    }
    return any(name and os.path.lexists(os.path.join(directory, name)) for name in names)


def without_attachments(prompt: str, directory: str) -> str:
    """The prompt with each mention escaped that could name a file.

    `@scope/package` and `@decorator` thus stay whole.
    """
    return _MENTION.sub(lambda found: "\\@" if _may_name_a_file(found[1], directory) else "@", prompt)
