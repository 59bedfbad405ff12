"""Which of a model's classes count as explicit, and which as suggestive."""

import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, cast, get_args

from rich.console import Console
from rich.prompt import Prompt
from rich.text import Text

from edge.errors import EdgeVeilError
from edge.models import Description
from edge.terminal import printable
from export.data.names import plain_name, some_of

Role = Literal["explicit", "suggestive", "harmless"]
Chosen = Mapping[Role, Sequence[str]]
"""The classes that the user named for each role."""

_WORDS: dict[Role, str] = {
    "explicit": "explicit nsfw porn porno pornography pornographic hentai nude nudes nudity xxx",
    "suggestive": "suggestive sexy racy",
    "harmless": "harmless safe sfw neutral normal regular clean benign drawing drawings",
}
_OBVIOUS = {word: role for role, words in _WORDS.items() for word in words.split()}
_MOST_TO_ASK = 12


@dataclass(frozen=True)
class LabelMap:
    labels: tuple[str, ...]
    roles: tuple[Role, ...]

    @property
    def is_nsfw(self) -> list[bool]:
        """For each label, whether it is explicit or suggestive."""
        return [role != "harmless" for role in self.roles]

    def named(self, role: Role) -> tuple[str, ...]:
        return tuple(name for name, its in zip(self.labels, self.roles, strict=True) if its == role)

    def __str__(self) -> str:
        used = (role for role in get_args(Role) if role in self.roles)
        return "; ".join(f"{some_of(self.named(role))} ({role})" for role in used)


def roles_of(description: Description) -> dict[str, Role]:
    """By `plain_name`."""
    roles: dict[str, Role] = dict.fromkeys(description.labels, "harmless")
    roles |= dict.fromkeys(description.suggestive_labels, "suggestive")
    roles |= dict.fromkeys(description.explicit_labels, "explicit")
    return {plain_name(label): role for label, role in roles.items()}


def choose_label_map(
    labels: Sequence[str],
    chosen: Chosen,
    known: Mapping[str, Role] = {},
    may_ask: bool = True,
    needs_both_sides: bool = True,
) -> LabelMap:
    """From the user's choice, then a model's `known` roles, then the names, and last by asking."""
    if needs_both_sides and len(labels) < 2:
        raise EdgeVeilError(f"two classes or more are needed, and there is only {some_of(labels)}")
    roles = {label: known.get(label) or _obvious(label) for label in labels}
    roles |= _given(labels, chosen)
    unknown = [label for label, role in roles.items() if role is None]
    one_against_the_rest = len(labels) == 2 and "explicit" in roles.values()
    ask: Callable[[str], Role] = _ask
    if chosen.get("explicit") or one_against_the_rest:
        ask = _harmless
    elif unknown and not (may_ask and sys.stdin.isatty() and len(unknown) <= _MOST_TO_ASK):
        if len(labels) == 1:
            name = shlex.quote(labels[0])
            raise EdgeVeilError(
                f"it is not clear what the pictures in {name} are. Add --harmless {name} if they "
                f"are false alarms, or --explicit {name} if they are misses. For both, give a "
                "folder for each class, such as nsfw and safe"
            )
        raise EdgeVeilError(
            f"it is not clear which of these classes are explicit: {some_of(unknown)}. Name each "
            "explicit class with --explicit CLASS, and any suggestive one with --suggestive CLASS"
        )
    result = LabelMap(tuple(labels), tuple(role or ask(label) for label, role in roles.items()))
    for needed in ("explicit", "harmless"):
        if needs_both_sides and needed not in result.roles:
            raise EdgeVeilError(f"no class is {needed} ({result}); name one with --{needed} CLASS")
    return result


def _obvious(label: str) -> Role | None:
    name = plain_name(label)
    negated = re.fullmatch(r"(?:not|non|no)[ _-]?(\w+)", name)
    if negated and _OBVIOUS.get(negated[1]) == "explicit":
        return "harmless"
    return _OBVIOUS.get(name)


def _given(labels: Sequence[str], chosen: Chosen) -> dict[str, Role]:
    known = {plain_name(label): label for label in labels}
    given: dict[str, Role] = {}
    for role, names in chosen.items():
        for text in names:
            for name in [text] if plain_name(text) in known else text.split(","):
                if (label := known.get(plain_name(name))) is None:
                    raise EdgeVeilError(f"--{role} {name} is not among {some_of(labels)}")
                if given.setdefault(label, role) != role:
                    raise EdgeVeilError(f"{label} cannot be both {given[label]} and {role}")
    return given


def _harmless(label: str) -> Role:
    return "harmless"


def _ask(label: str) -> Role:
    question, console = Text(f"The class {printable(label)} is"), Console(stderr=True)
    answer = Prompt.ask(question, console=console, choices=list(get_args(Role)))
    return cast(Role, answer)
