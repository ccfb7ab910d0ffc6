"""A call of `warnings.warn` that was reached, and what the helpers on the way were told."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from codemend.learn.markers.marker import Place
from codemend.learn.markers.symbolic.index import HELPER
from codemend.learn.markers.symbolic.logic import FALSE, Atom, Formula, Test
from codemend.learn.markers.symbolic.natives import unwrapped
from codemend.learn.markers.symbolic.parameters import parameters
from codemend.learn.markers.symbolic.values import (
    HOLE,
    Closure,
    Frame,
    Record,
    Reference,
    Switch,
    Value,
    hole,
    is_literal,
    options,
)
from codemend.learn.modules import Modules

if TYPE_CHECKING:
    from codemend.learn.markers.symbolic.interpreter import Interpreter

_DEPRECATING = re.compile("Deprecat|RemovedIn|^FutureWarning$")
_SAYS_SO = re.compile(r"\bdeprecat(?:ed|ion)\b", re.IGNORECASE)
_PROVISIONAL = re.compile(r"experimental|provisional|in beta|unstable", re.IGNORECASE)
_VERSION = re.compile(r"v?(\d+\.\d+(?:\.\d+)?)")
_ALTERNATIVE = re.compile(r"alt(?:ernative|_name)?|replace(?:ment|d_by)|new(?:_\w*name|_func\w*)?|(?:use_)?instead")


@dataclass(frozen=True)
class Alarm:
    condition: Formula
    guards: tuple[Formula | None, ...]
    """In each frame, the tests of the branches around it: its condition, but for early returns."""
    failing: tuple[Formula, ...]
    """When the call has raised an error before it gets here."""
    message: Value
    """A text, or a choice of texts."""
    category: str | None
    """None if it is not known to be about a deprecation: a helper's callers decide that."""
    places: tuple[Place, ...]
    borrowed: bool = False
    """Whether it comes by way of another public callable, and so may be about that one."""
    pending: bool = False
    versions: tuple[str, ...] = ()
    """The versions among the helpers' arguments."""
    alternative: str | None = None


def warning_class(modules: Modules, value: Value) -> list[str]:
    """Return the names of a warning class and its ancestors. Any other value has none."""
    if not isinstance(value, Reference):
        return []
    names = [base.path.rpartition(".")[2] for base in modules.mro(value.definition)]
    return names if any(name.endswith("Warning") for name in names) else []


def raise_alarm(run: "Interpreter", arguments: Sequence[Value], keywords: dict[Value, Value]) -> Iterator[Alarm]:
    """Yield an alarm for each class of warning that a call of `warn` can issue, unless it is about something else."""
    subject = arguments[0] if arguments else keywords.get("message", hole())
    stated = arguments[1] if len(arguments) > 1 else keywords.get("category")
    classes = run.each(lambda one, other: _category(one, other), subject, stated)
    message = run.narrow(run.text(subject))
    texts = " ".join(text for _, text in options(message) if isinstance(text, str))
    places = tuple((run.index.file(frame.scope), frame.line) for frame in run.frames if frame.function)
    told = list(_told(run.frames[1:]))
    told += [item for _, one in options(subject) if isinstance(one, Record) for item in one.attributes.items()]
    for when, category in options(classes):
        names = warning_class(run.modules, category) or ["UserWarning"] * (category is None)
        if any(map(_DEPRECATING.search, names)):
            about = bool(_SAYS_SO.search(texts) or not _PROVISIONAL.search(texts + names[0]))
        else:
            about = bool(_SAYS_SO.search(texts))
        undecided = not names or (category is None and not HOLE.sub("", texts).strip())
        if (about or undecided) and (condition := run.path & when) is not FALSE:
            condition = ~(~condition).without(_is_switch)
            yield Alarm(
                condition,
                tuple(frame.guard for frame in run.frames),
                tuple(when for when, _, _ in run.raised),
                message,
                (names or ["Warning"])[0] if about else None,
                places,
                any(_is_foreign(run, frame) for frame in run.frames[2:]),
                any("Pending" in name for name in names),
                tuple(filter(None, (_version(value) for _, value in told))),
                next(filter(None, (_name(value) for key, value in told if _ALTERNATIVE.fullmatch(key))), None),
            )


def _is_switch(atom: Atom) -> bool:
    return atom.test is Test.OPAQUE and any(isinstance(value, Switch) for value in atom.operand)


def _is_foreign(run: "Interpreter", frame: Frame) -> bool:
    first, function = unwrapped(run.frames[1].function), unwrapped(frame.function)
    if not isinstance(first, Closure) or not isinstance(function, Closure) or not function.definition:
        return False
    if function.name in ("__init__", "__new__"):
        cls = first.definition and first.name == function.name and run.index.owner(first.definition)
        owner = function.definition.path.rpartition(".")[0]
        return not cls or all(base.path != owner for base in run.modules.mro(cls))
    return function.name != first.name and not function.name.startswith("_") and not HELPER.search(function.name)


def _category(subject: Value, stated: Value) -> Value:
    return subject.attributes["category"] if isinstance(subject, Record) and subject.kind == "warning" else stated


def _told(frames: Sequence[Frame]) -> Iterator[tuple[str, Value]]:
    """Yield the arguments of the helpers that are running, and of the decorators that made the wrappers."""
    for at, running in enumerate(frames):
        is_helper = at and running.function and HELPER.search(running.function.name)
        frame = running if is_helper else running.outer
        while frame and frame.function:
            yield from ((name, frame.variables.get(name)) for name in parameters(frame.function.node).named)
            frame = frame.outer


def _version(value: Value) -> str | None:
    if isinstance(value, tuple) and len(value) == 2 and all(type(part) is int for part in value):
        return f"{value[0]}.{value[1]}"
    found = _VERSION.fullmatch(value) if isinstance(value, str) else None
    return found[1] if found else None


def _name(value: Value) -> str | None:
    if isinstance(value, Reference):
        return value.path
    return value if isinstance(value, str) and is_literal(value) else None
