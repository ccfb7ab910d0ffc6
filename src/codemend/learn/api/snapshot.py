"""The API of one release, as plain data that can be cached."""

import dataclasses
import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from codemend.catalog.api import Case, Kind

SNAPSHOT_FORMAT = 1
"""Changes whenever the reader would give a different snapshot of the same release."""


class Standing(enum.IntEnum):
    """How far a module means to offer one of its names. Lower is more."""

    EXPORTED = 0
    """In `__all__`, or gathered by a package."""
    DEFINED = 1
    UNLISTED = 2
    """Defined there, but left out of `__all__`."""
    INCIDENTAL = 3
    """Imported for the module's own use."""
    WARNED = 4
    """Served by the module's `__getattr__`, which gives warnings."""
    BORROWED = 5
    """Imported where nobody would look for it. It is there, but it is no path to offer."""


class Basis(enum.IntEnum):
    """What a type rests on. Higher is better."""

    NOTHING = 0
    DOCSTRING = 1
    BODY = 2
    ANNOTATION = 3


@dataclass(frozen=True, slots=True)
class Item:
    """One definition. Every path in it is a definition path."""

    kind: Kind
    type: str | None = None
    cases: tuple[Case, ...] = ()
    basis: Basis = Basis.NOTHING
    signature: str | None = None
    bases: tuple[str, ...] = ()
    members: Mapping[str, str] = field(default_factory=dict)
    """The public names of a module, or those that a class itself defines."""
    standings: Mapping[str, int] = field(default_factory=dict)
    """The `Standing` of each of a module's names that is not `EXPORTED`."""
    origin: str | None = None
    """The definition that this one passes on to, as a delegated method does."""
    dynamic: bool = False
    """Whether it may make further members at run time."""
    unread: bool = False
    """Whether it is compiled or generated with no stub, so that even ordinary members may be missing."""
    compiled: bool = False
    """Whether it has no source in Python. What describes it instead can change while the API does not."""
    bridged: tuple[str, ...] = ()
    """The words that its decorators are given. One may be a former keyword, which the decorator still takes."""
    attached: bool = False
    """Whether importing its parent is enough to reach the module."""
    warns: bool = False
    """Whether importing the module gives a warning."""


@dataclass(frozen=True)
class Snapshot:
    """All that the public modules of one release lead to."""

    version: str
    items: Mapping[str, Item]
    synonyms: Mapping[str, str]
    """For a definition path in a stub or in compiled code, the one that its item is listed under."""
    names: Mapping[str, str]
    """The class that a word, such as `df`, stands for."""
    nicknames: Mapping[str, str]
    """The name that a module is imported as."""
    unreadable: Mapping[str, str]
    """The files that could not be parsed in full, and why."""

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "items": {path: _fields(item) for path, item in self.items.items()}}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "items": {path: _item(fields) for path, fields in data["items"].items()}})


def _fields(item: Item) -> dict[str, Any]:
    values = {field.name: getattr(item, field.name) for field in dataclasses.fields(Item)}
    values["cases"] = [[dict(case.when), case.type] for case in item.cases]
    return {key: value for key, value in values.items() if value or value == ""}


def _item(fields: Mapping[str, Any]) -> Item:
    values: dict[str, Any] = dict(fields, kind=Kind(fields["kind"]), basis=Basis(fields.get("basis", 0)))
    values["cases"] = tuple(Case(tuple(when.items()), result) for when, result in fields.get("cases", ()))
    values["bases"] = tuple(fields.get("bases", ()))
    values["bridged"] = tuple(fields.get("bridged", ()))
    return Item(**values)
