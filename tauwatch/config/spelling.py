"""Makes hand-written files forgiving: accepts a choice in any letter case, and explains a wrong type."""

import re
from typing import Any

from msgspec import inspect

_WRONG_TYPE = re.compile(r"Expected `([^`]+)`, got `(\w+)`(?: - at `\$\.?(.*)`)?")
_TYPES = {  # what each is called, and how it is written
    "bool": ("true or false", "Write true or false, without quotes."),
    "int": ("a whole number", "Write it without quotes, as in 50."),
    "float": ("a number", "Write it without quotes, as in 50.5."),
    "str": ("text", 'Write it in quotes, as in "text".'),
    "array": ("a list", 'Write it in brackets, as in ["a", "b"].'),
    "object": ("a table", "Write it as a [heading], with its keys below."),
}


def choice_for(word: str, choices: Any) -> str:
    """The one among `choices` that differs from `word` at most in letter case, or else `word`."""
    return next((each for each in choices if str(each).lower() == word.lower()), word)


def respelt(value: Any, kind: inspect.Type) -> Any:
    """`value`, with each choice in it spelt as `kind` spells it."""
    match kind, value:
        case inspect.Metadata(), _:
            return respelt(value, kind.type)
        case inspect.UnionType(), _:
            for each in kind.types:
                value = respelt(value, each)
        case inspect.LiteralType(), str():
            return choice_for(value, kind.values)
        case inspect.EnumType(), str():
            return choice_for(value, [each.value for each in kind.cls])
        case inspect.CollectionType(), list():
            return [respelt(each, kind.item_type) for each in value]
        case inspect.DictType(), dict():
            return {key: respelt(each, kind.value_type) for key, each in value.items()}
        case inspect.StructType(), dict():
            kinds = {field.encode_name: field.type for field in kind.fields}
            return {key: respelt(each, kinds[key]) if key in kinds else each for key, each in value.items()}
    return value


def wrong_type(message: str) -> tuple[str, str] | None:
    """For msgspec's message about a value of the wrong type, a sentence and what to write."""
    if not (found := _WRONG_TYPE.fullmatch(message)):
        return None
    wanted = [_TYPES[name] for name in found[1].split(" | ") if name in _TYPES]
    if not wanted:
        return None
    given = _TYPES[found[2]][0] if found[2] in _TYPES else "a date or time"
    key = (found[3] or "the value").replace("[...]", ".*")
    is_single_heading = (found[1], found[2]) == ("array", "object") and key.isidentifier()
    hint = f"A list of tables has [[{key}]] above each." if is_single_heading else wanted[0][1]
    return f"{key} must be {' or '.join(name for name, _ in wanted)}, not {given}", hint
