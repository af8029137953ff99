"""Tells a shell's own prompt from whatever else it shows before the cursor while it reads a line.

It does no I/O.
"""

import re
import shlex
from collections.abc import Iterable

from msgspec import Struct

from tauwatch.runtime.providers.evidence import ComposerState

_MOST_KNOWN = 16
_LONGEST_COMMAND = 8192  # that is looked into
_SIGNS = "$#%>❯❱➜➤▶►›»λ→⟩〉"
_ZSH_STATES = (
    "for|foreach|while|until|repeat|select|if|then|else|elif|elif-then|case|function|math|cond|cmdor|cmdand"
    "|pipe|errpipe|subsh|cursh|array|[db]?quote|cmdsubst|mathsubst|heredocd?|brace|braceparam|always"
)
# With those of `select`, and of fish's `read`.
_CONTINUATION = re.compile(rf"(?:(?:{_ZSH_STATES}|read) ?)+>|#\?|\?#|[∙·…│┃.\\]+")
_QUESTION = re.compile(r"(?:\?|\by(?:es)?/no?\W*)\Z", re.IGNORECASE)
_TYPED_AHEAD = re.compile(rf"[{_SIGNS}] .*[^\s{_SIGNS}]\Z")
_READS = re.compile(r"\b(?:read|vared)\b")
_SETS_PROMPT = re.compile(r"\b(?:PS1|PROMPT|prompt)\+?=|\bfish_prompt\b")
_HEREDOC = re.compile(r"(?<!<)<<-?\s*['\"\\]?(\w+)")
_DEPTHS = dict.fromkeys(("if", "case", "for", "while", "until", "select", "{"), 1) | dict.fromkeys(
    ("fi", "esac", "done", "end", "}"), -1
)
_BEFORE_A_COMMAND = {";", ";;", "&", "&&", "||", "|", "(", ")", "()", "{", "then", "else", "do"}


class Clues(Struct, frozen=True):
    """What has led up to a prompt."""

    entered: tuple[str, ...]  # since the shell's own prompt was last seen
    was_cancelled: bool  # by Ctrl-C, which leads back to that prompt
    directory: str  # the last part of its path
    is_editing: bool  # a line editor has the terminal
    has_editor: bool  # as a rule


def _is_unfinished(entered: tuple[str, ...]) -> bool:
    """Roughly, whether a shell would ask for more of this command."""
    command = "\n".join(entered)
    if len(command) > _LONGEST_COMMAND:
        return False
    if heredoc := _HEREDOC.search(command):
        return heredoc[1] not in map(str.strip, command.splitlines())
    lines = (line for line in command.replace("\\\n", "").splitlines() if not line.lstrip().startswith("#"))
    lexer = shlex.shlex(" ; ".join(lines), posix=True, punctuation_chars=True)
    try:
        words = list(lexer)
    except ValueError:  # an open quote, or a backslash at the end
        return True
    firsts = (word for before, word in zip([";", *words], words, strict=False) if before in _BEFORE_A_COMMAND)
    is_open = sum(_DEPTHS.get(word, 0) for word in firsts) > 0 or words.count("(") > words.count(")")
    return is_open or words[-1:] in (["|"], ["&&"], ["||"])


def _ending(prompt: str) -> str:
    """Its last character, with the spaces after that."""
    return prompt[len(prompt.rstrip()) - 1 :]


def _start(prompt: str) -> str:
    """A first symbol, or else three characters. A clock or a counter does not change it."""
    text = re.sub(r"\d+", "0", prompt)
    return text[:3] if text[:1].isascii() else text[:1]


def _may_be_first(text: str, names_place: bool, clues: Clues) -> bool:
    """Whether this may be the shell's first prompt.

    With no prompt to compare it with, it may as well be a question of a start-up file.
    """
    if clues.is_editing:
        return not text or names_place or any(each in f"{_SIGNS}@" or not each.isascii() for each in text)
    is_brief = names_place or " " not in text
    return text.endswith(tuple(_SIGNS if is_brief and not clues.has_editor else "$#%"))


class Prompts:
    """The prompts that a shell has shown. A new one counts as its own only if something speaks for that."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known = list(known)

    def learn(self, prompt: str) -> None:
        if prompt not in self.known:
            # The first stays, since a prompt with a clock in it would soon push it out.
            self.known = [*self.known[:1], *self.known[1:][2 - _MOST_KNOWN :], prompt]

    def without_prompt(self, row: str) -> str:
        return min((row.removeprefix(each) for each in self.known), key=len, default=row)

    def begins_a_line_of(self, text: str) -> bool:
        starts = tuple(each for each in self.known if each.strip())
        return any(line.startswith(starts) for line in text.splitlines())

    def judge(self, prompt: str, clues: Clues) -> ComposerState:
        """EMPTY at its own prompt, DRAFT with text after that, and ABSENT at anything else.

        `prompt` is the cursor's row, up to the cursor.
        """
        if self._asks_for_more(prompt, clues):
            return ComposerState.ABSENT
        if prompt in self.known:
            return ComposerState.EMPTY
        last = clues.entered[-1] if clues.entered else ""
        if _SETS_PROMPT.search(last) and not _READS.search(last):
            return ComposerState.EMPTY
        if self._has_text_after(prompt):
            return ComposerState.DRAFT
        return ComposerState.EMPTY if self._may_be_own(prompt, clues) else ComposerState.ABSENT

    def _asks_for_more(self, prompt: str, clues: Clues) -> bool:
        last = clues.entered[-1] if clues.entered else ""
        if prompt.strip() and _READS.search(last) and re.search(f"(['\"]){re.escape(prompt)}\\1", last):
            return True
        if prompt in self.known and prompt.strip() != ">":  # that one is also how a continuation looks
            return False
        is_wordless = not any(map(str.isalnum, prompt))
        return bool(_CONTINUATION.fullmatch(prompt.strip())) or (
            is_wordless and _is_unfinished(clues.entered)
        )

    def _has_text_after(self, prompt: str) -> bool:
        """Whether this is a known prompt with text after it.

        A prompt that has no sign at its end may grow there, as by the name of a branch.
        """
        for each in self.known:
            if each.strip() and prompt.startswith(each):
                added = prompt.removeprefix(each)
                has_grown = added.endswith(" ") and not added.rstrip()[-1:].isalnum()
                if each.rstrip()[-1] in _SIGNS or not has_grown:
                    return True
        return False

    def _may_be_own(self, prompt: str, clues: Clues) -> bool:
        text = prompt.strip()
        if _QUESTION.search(text) or text.endswith("^C"):
            return False
        if clues.was_cancelled and text:
            return True
        names_place = bool(clues.directory and clues.directory in text) or "~" in text
        if not self.known:
            return not _TYPED_AHEAD.search(prompt) and _may_be_first(text, names_place, clues)
        if not text or not any(prompt.endswith(" ") == each.endswith(" ") for each in self.known):
            return False
        if text[-1] in "$#%" or (len(text) == 1 and not text.isascii()):  # such as ✗ after a failure
            return True
        return any(self._is_alike(prompt, each, names_place) for each in self.known if each.strip())

    @staticmethod
    def _is_alike(prompt: str, known: str, names_place: bool) -> bool:
        ends_alike = _ending(prompt) == _ending(known)
        if known.rstrip()[-1] in _SIGNS and not ends_alike and prompt.rstrip()[-1] not in _SIGNS:
            return False
        is_grown = len(known.strip()) > 1 and known in prompt  # as by a virtual environment's name
        is_marked = ends_alike and (names_place or not known.rstrip()[-1].isascii())
        return is_grown or is_marked or _start(prompt) == _start(known)
