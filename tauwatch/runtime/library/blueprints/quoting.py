"""Turns a shell step's text into a script. Values travel in variables, so the shell never parses one."""

import re

from tauwatch.runtime.library.blueprints import lookups

_MARK = "\0"  # stands for a look-up; no blueprint text holds one
_TOKEN = re.compile(
    r"""\\[^\0] | \$\(\( | \$\( | [\\$]?\0 | (?<![^\s;&|(])(?P<starts>\#|case\b)
    | (?<!<)<<-?[ \t]*(?P<quote>['"\\]?)(?P<end>[^\s;&|<>()'"\0]+)['"]? | .""",
    re.DOTALL | re.VERBOSE,
)
# In a here-document: arithmetic, $ or \ just before a mark, or a mark after a quote in a substitution.
_UNSAFE = re.compile(r"\$\(\(|(?<!\\)[\\$]\0|(?<!\\)(\$\([^)']*'[^)]*|`[^`']*'[^`]*)\0")
_DEEPEST = 100
_OPENED_BY = {"$((": "((", "$(": "(", "(": "(", "`": "`", '"': '"'}


def _places(text: str) -> list[bool]:
    """For each mark, whether it is in single quotes. Raises where a value cannot be given as data."""
    places: list[bool] = []
    inside = [""]
    documents = []
    at = 0
    last_mark = text.rfind(_MARK)
    while at <= last_mark and (token := _TOKEN.match(text, at)):
        if len(inside) > _DEEPEST:
            raise ValueError(f"a look-up cannot be inside more than {_DEEPEST} quotes and brackets")
        word = token[0]
        at = token.end()
        is_quoted = inside[-1] == '"'
        if word.endswith(_MARK):
            if word != _MARK:
                raise ValueError(f"a look-up cannot follow {word[0]}; drop it, or write \\{word[0]}")
            if "((" in inside:
                raise ValueError("inside $(( )) a value would be evaluated; use `expr`")
            places.append(False)
        elif word == {"(": ")", "((": ")"}.get(inside[-1], inside[-1]):
            inside.pop()
        elif word in _OPENED_BY and not (is_quoted and word == "("):
            inside += [_OPENED_BY[word]] * (2 if word == "$((" else 1)
        elif is_quoted or "((" in inside:
            at = token.start() + 1 if token["end"] else at
        elif token["starts"] == "case" and '"' in inside:
            raise ValueError('a `case` inside "$( )" hides where the quotes end; move it out')
        elif word == "'" or token["starts"] == "#":
            stop = text.find("'" if word == "'" else "\n", at) % (len(text) + 1)
            places += [word == "'"] * text.count(_MARK, at, stop)
            at = stop + (word == "'")
        elif token["end"]:
            documents.append(token)
        while word == "\n" and documents and not is_quoted:
            document = documents.pop(0)
            end = re.compile(rf"(?m)^\t*{re.escape(document['end'])}$\n?|\Z").search(text, at)
            assert end
            body = text[at : end.start()]
            at = end.end()
            if _MARK in body and (document["quote"] or _UNSAFE.search(body)):
                raise ValueError(
                    "in this here-document a look-up would not arrive as it is; set a variable first"
                )
            places += [False] * body.count(_MARK)
    return places


def script(template: str) -> tuple[str, dict[str, str]]:
    """The script, and the look-up that each of its variables stands for. Raises ValueError."""
    parts = lookups.split(template)
    variables = {name: f"TAUWATCH_VALUE_{number}" for number, name in enumerate(lookups.names(template))}
    for number, is_in_single_quotes in enumerate(_places(_MARK.join(parts[::2]))):
        variable = variables[parts[2 * number + 1]]
        word = f'${{{variable}+"${variable}"}}'  # one word, with or without double quotes around it
        parts[2 * number + 1] = f"'{word}'" if is_in_single_quotes else word
    return "".join(parts), {variable: name for name, variable in variables.items()}
