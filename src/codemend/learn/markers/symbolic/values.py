"""What an expression can stand for. Literals and containers are Python's own, and hold such values."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from codemend.learn.bindings import Function
from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Formula
from codemend.learn.modules import Definition, Namespace

Value = Any
Options = list[tuple[Formula, Value]]
Literal = str | bytes | int | float | complex | None

MAX_OPTIONS = 200
_MAX_WEIGHT = 600
HOLE = re.compile("\0([^\0\1]*)\1")
"""A part of a text that is not known. It holds the name of the parameter that fills it, if one does."""


class Unknown:
    """Some value. The same object stands for the same value."""


class Switch(Unknown):
    """A module's flag that says whether to show a warning, not whether there is cause for one."""


MISSING = Unknown()
"""An item that is not there, or a variable that is not bound. As a dictionary's key, it stands for unknown keys."""


@dataclass(frozen=True, slots=True)
class Argument:
    """Whatever the user passed for a parameter."""

    name: str


@dataclass(frozen=True, eq=False, slots=True)
class Choice:
    """One of several values, each under its own condition."""

    options: Options


@dataclass(frozen=True, slots=True)
class Reference:
    """A module, class or function, or a named value that is only compared, such as a sentinel."""

    path: str
    definition: Definition = field(compare=False)


class Group(list[Value]):
    """A set. Its members can be conditional, as those of a list or a dictionary can."""


class Keywords(dict[Value, Value]):
    """The user's `**kwargs`. An entry is added when the code first asks for it."""


class Surplus:
    """The user's `*args`. Its length is the parameter `*`."""


@dataclass(eq=False, slots=True)
class Frame:
    """The variables of one call, or of a module or class body."""

    scope: Namespace
    variables: dict[str, Value] = field(default_factory=dict)
    function: "Closure | None" = None
    outer: "Frame | None" = None
    line: int = 0
    result: Value = MISSING
    returned: Formula = FALSE
    guard: Formula | None = TRUE
    """The conditions of the open branches. None in a loop or a `try`, where paths part and meet again."""
    jumps: list[tuple[type[ast.stmt], Formula]] = field(default_factory=list)
    """The `break` and `continue` statements that their loop has yet to take up."""


@dataclass(eq=False, slots=True)
class Closure:
    """A function, without its decorators."""

    node: Function | ast.Lambda
    frame: Frame
    """Where it was defined."""
    definition: Definition | None = None
    """None for a nested function."""
    attributes: dict[str, Value] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")


@dataclass(eq=False, slots=True)
class Partial:
    """A callable with some arguments given already, such as a bound method."""

    function: Value
    arguments: tuple[Value, ...]
    keywords: dict[Value, Value] = field(default_factory=dict)
    attributes: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Instance:
    """An object of one of the library's classes."""

    cls: Definition
    exact: bool = False
    """False if it may belong to a subclass."""
    attributes: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Record:
    """An object of the standard library that helpers work with: a property, a signature, a warning."""

    kind: str
    attributes: dict[str, Value]


@dataclass(frozen=True, eq=False, slots=True)
class Method:
    """A method of a literal, a container or a record."""

    owner: Value
    name: str


def hole(parameter: str = "") -> str:
    return f"\0{parameter}\1"


def is_literal(value: Value) -> bool:
    """Whether the value is fully known, and immutable."""
    if isinstance(value, tuple):
        return all(map(is_literal, value))
    return isinstance(value, Literal) and not (isinstance(value, str) and "\0" in value)


def is_key(value: Value) -> bool:
    return is_literal(value) or isinstance(value, Reference | Closure)


def options(value: Value) -> Options:
    return value.options if isinstance(value, Choice) else [(TRUE, value)]


def merge(alternatives: Iterable[tuple[Formula, Value]]) -> Value:
    """Return the value that is each of these under its condition. With none, it is MISSING."""
    merged: dict[object, tuple[Formula, Value]] = {}
    for outer, choice in alternatives:
        for inner, value in options(choice):
            if (condition := outer & inner) is not FALSE:
                key = (type(value), value) if isinstance(value, Literal | Argument | Reference) else id(value)
                merged[key] = (merged[key][0] | condition if key in merged else condition), value
    if len(merged) > 1:
        found = list(merged.values())
        telling = any(value is MISSING or not isinstance(value, Unknown) for _, value in found)
        simple = len(found) <= MAX_OPTIONS and all(condition.weight < _MAX_WEIGHT for condition, _ in found)
        return Choice(found) if telling and simple else Unknown()
    return next((value for _, value in merged.values()), MISSING)


def choose(condition: Formula, yes: Value, no: Value) -> Value:
    return yes if condition is TRUE else merge([(condition, yes), (~condition, no)])


def present(value: Value) -> tuple[Formula, Value]:
    """Return when a container's item is there, and what it then is."""
    if not isinstance(value, Choice):
        return (FALSE if value is MISSING else TRUE), value
    absent = next((condition for condition, item in value.options if item is MISSING), FALSE)
    return ~absent, merge(option for option in value.options if option[1] is not MISSING)


def same(a: Value, b: Value) -> bool:
    """Whether two values are certainly alike."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, Choice):
        pairs = [(x, y) for when, x in a.options for other, y in b.options if when & other is not FALSE]
        return all(same(x, y) for x, y in pairs)
    if isinstance(a, dict):
        return all(same(a.get(key, MISSING), b.get(key, MISSING)) for key in a.keys() | b.keys())
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    return (is_literal(a) or isinstance(a, Argument | Reference)) and bool(a == b)


def spelled(value: Value) -> str | None:
    """Return the source text of a literal or a named value."""
    if isinstance(value, Reference):
        return value.path
    return repr(value) if is_literal(value) else None
