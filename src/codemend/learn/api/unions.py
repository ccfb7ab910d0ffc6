"""Types while they are being worked out: tuples of alternatives, each in the notation of packs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

Type = tuple[str, ...]

ANY: Type = ("Any",)
BUILTINS = frozenset({"str", "bytes", "int", "float", "bool", "list", "tuple", "dict", "set", "slice"})

_MAX_ALTERNATIVES = 4
_MAX_CHARACTERS = 300
_PATH = re.compile(r"""'[^']*'|"[^"]*"|(?P<path>[^\W\d]\w*(?:\.\w+)+)""")


def union(types: Iterable[Type]) -> Type:
    """Join types. Of a long list only the commonest stays, as a guess: no rule could use the whole."""
    counts = Counter(alternative for member in types for alternative in member)
    known = [name for name in counts if name not in ("None", "Any")]
    known = [name for name in known if "[" not in name or name.partition("[")[0] not in counts]
    if len(known) > _MAX_ALTERNATIVES:
        commonest, runner_up = sorted(known, key=counts.__getitem__, reverse=True)[:2]
        return (commonest, "Any") if counts[commonest] > counts[runner_up] else ANY
    if "Any" in counts:
        return (*known, "Any")
    return (*known, *(["None"] if "None" in counts else []))


def probably(type_: Type) -> Type:
    return union([type_, ANY])


def is_known(type_: Type) -> bool:
    """Whether it names anything that a rule could be about."""
    return any(alternative not in ("None", "Any") for alternative in type_)


def generic(name: str, *arguments: Type) -> Type:
    """Return `name[arguments]`, or the bare name if the arguments say nothing."""
    text = f"{name}[{', '.join(spell(argument or ANY) for argument in arguments)}]"
    if len(text) <= _MAX_CHARACTERS and any(is_known(argument) and argument != ("...",) for argument in arguments):
        return (text,)
    return (name,) if name in BUILTINS else ANY


def spell(type_: Type) -> str:
    return " | ".join(type_)


def alternatives(text: str) -> Type:
    """Undo `spell`."""
    found = [""]
    for part in text.split(" | "):
        is_inside = found[-1].count("[") > found[-1].count("]")
        found += [f"{found.pop()} | {part}" if is_inside else part]
    return tuple(found[1:])


def with_receiver(type_: Type, receiver: str) -> Type:
    """Put the receiver in place of `Self`."""
    return tuple(re.sub(r"(?<![\w.])Self\b", receiver, alternative) for alternative in type_)


def paths_in(text: str) -> list[str]:
    return [match["path"] for match in _PATH.finditer(text) if match["path"]]


def renamed(text: str, rename: Callable[[str], str]) -> str:
    """Return a type or guard with each dotted name replaced."""
    return _PATH.sub(lambda match: rename(match["path"]) if match["path"] else match[0], text)
