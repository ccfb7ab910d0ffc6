"""What an expression may be, and what that answer rests on."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from codemend.semantic.scopes import Place, Scope

MOST_OPTIONS = 8


class Evidence(enum.IntEnum):
    """What a type rests on, strongest first."""

    CODE = 0
    INFERENCE = 1
    DOCSTRING = 2
    CALLER = 3
    USAGE = 4
    NAME = 5

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = (
    "the code",
    "an inference that leaves other types possible",
    "a docstring",
    "the callers",
    "the other attributes used on it",
    "its name",
)


@dataclass(frozen=True, slots=True)
class Symbol:
    """Something that is not the project's, by the path that the code took to it."""

    path: str


@dataclass(frozen=True, slots=True)
class Instance:
    """An instance of a library's class, or of a builtin."""

    cls: str
    arguments: tuple[Type, ...] = ()
    """An iterable's items; a dict's keys and values; each item of a tuple of known length."""
    literal: tuple[object, ...] = ()
    """Holds the value, if it is a known constant."""
    fixed: bool = False
    """Whether this is a tuple of known length."""


@dataclass(frozen=True, slots=True)
class Display:
    """A container written in the code. Its items are looked at only when they are needed."""

    cls: str
    node: ast.expr
    place: Place
    name: str | None = None
    """The variable that holds it, through which more items may be added."""


@dataclass(frozen=True, slots=True)
class Defined:
    """One of the project's modules, classes or functions."""

    scope: Scope


@dataclass(frozen=True, slots=True)
class Object:
    """An instance of one of the project's classes."""

    scope: Scope
    inherited: bool = False
    """Whether it is seen through `super()`."""


@dataclass(frozen=True, slots=True)
class Method:
    """A method of a library's class or of a builtin, bound to its receiver."""

    receiver: Instance | Display | Object
    owner: str
    name: str


@dataclass(frozen=True, slots=True)
class Foreign:
    """Whatever came out of a library that has no pack."""


Option = Symbol | Instance | Display | Defined | Object | Method | Foreign


class Type(NamedTuple):
    """The things that an expression may be."""

    options: tuple[Option, ...] = ()
    open: bool = False
    """Whether it may also be something unknown."""
    basis: Evidence = Evidence.CODE

    @property
    def evidence(self) -> Evidence:
        return max(self.basis, Evidence.INFERENCE) if self.open else self.basis

    @property
    def informative(self) -> bool:
        """Whether anything is known but that it may be None."""
        return any(option != NONE and not isinstance(option, Foreign) for option in self.options)

    def resting_on(self, evidence: Evidence) -> Type:
        return self if evidence <= self.basis or not self.options else Type(self.options, self.open, evidence)

    def opened(self) -> Type:
        return Type(self.options, True, self.basis)


NONE = Instance("None", literal=(None,))
UNKNOWN = Type(open=True)
NEVER = Type()
"""No value gets here: a loop's variable before the first assignment is followed, or a missing member."""


def just(option: Option) -> Type:
    return Type((option,))


def instance(cls: str, *arguments: Type) -> Type:
    return Type((Instance(cls, arguments),))


def tuple_of(*items: Type) -> Type:
    return Type((Instance("tuple", items, fixed=True),))


def union(types: Iterable[Type]) -> Type:
    parts = list(types)
    if len(parts) == 1:
        return parts[0]
    options = dict.fromkeys(option for part in parts for option in part.options)
    if len(options) > MOST_OPTIONS:
        options = dict.fromkeys(_widened(option) for option in options)
    if len(options) > MOST_OPTIONS:
        return UNKNOWN
    basis = max((part.basis for part in parts if part.options), default=Evidence.CODE)
    return Type(tuple(options), any(part.open for part in parts), basis)


def derived(source: Type, results: Iterable[Type]) -> Type:
    """Join what follows from each option of `source`, keeping its doubts."""
    result = union(results).resting_on(source.basis)
    return result.opened() if source.open or (source.options and not result.options) else result


def _widened(option: Option) -> Option:
    return Instance(option.cls) if isinstance(option, Instance | Display) and option != NONE else option
