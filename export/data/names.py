"""The names of classes and groups, as people type them and as they are shown."""

import re
import unicodedata
from collections.abc import Iterable

_MOST_NAMED = 12
_FORMULA = ("=", "+", "-", "@")


def plain_name(text: str) -> str:
    """The same however it was typed, or saved by a spreadsheet."""
    name = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    name = name[1:] if name[:1] == "'" and name[1:].startswith(_FORMULA) else name
    return re.sub(r"^(\d+)[.,]0+$", r"\1", name)


def as_cell(name: str) -> str:
    """So that a spreadsheet does not run it. `plain_name` undoes this."""
    return f"'{name}" if name.lstrip().startswith(_FORMULA) else name


def some_of(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
