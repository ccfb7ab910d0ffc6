"""What a release's source says is deprecated."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from codemend.catalog.rule import Pairs

Place = tuple[str, int]
"""A file of the release, and a line."""


class What(enum.StrEnum):
    """What a marker deprecates."""

    MODULE = "module"
    CLASS = "class"
    SUBCLASSING = "subclassing"
    FUNCTION = "function"
    METHOD = "method"
    PROPERTY = "property"
    ASSIGNMENT = "assignment"
    """Assigning to a property that can still be read."""
    ATTRIBUTE = "attribute"
    """A value in a module or a class, or a name that its `__getattr__` serves."""
    PARAMETER = "parameter"
    VALUE = "value"
    TYPE = "type"
    """Passing a parameter a value of some type."""
    POSITION = "position"
    """Passing a parameter, or any later one, by position."""
    DEFAULT = "default"
    """Omitting a parameter."""
    KEY = "key"
    BEHAVIOUR = "behaviour"
    """Something that the call site cannot show. It has no uses."""


class Signal(enum.StrEnum):
    """How the source says so."""

    WARNING = "warning"
    DECLARATION = "declaration"
    """A PEP 702 decorator, or a table of options."""
    DOCSTRING = "docstring"
    ERROR = "error"
    """The name is gone already, and asking for it raises an error that says so."""


@dataclass(frozen=True, slots=True)
class Use:
    """A deprecated use in the rule language (docs/rules.md), with names spelled by their definition paths."""

    old: str
    new: str | None = None
    """Given only if the source proves that it does what `old` does."""
    where: Pairs = ()
    absent: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Marker:
    """One deprecation in one release."""

    what: What
    subject: str
    """The definition path of the module, class, callable or attribute. A constructor goes by its class."""
    parameter: str | None = None
    value: str | None = None
    """The source text of a deprecated value or key, or the guard for a deprecated type."""
    uses: tuple[Use, ...] = ()
    """Variants, to be tried in order. The last only reports, unless a proof covers every use."""
    message: str = ""
    """Plain text, with `{}` where the source does not tell."""
    since: str | None = None
    removal: str | None = None
    """The version in which the source says that it will go."""
    alternative: str | None = None
    """What the source names instead, as it spells it. This is no proof."""
    category: str | None = None
    """The name of the warning's class."""
    pending: bool = False
    signal: Signal = Signal.WARNING
    places: tuple[Place, ...] = ()
    """Where the subject is marked, then each call on the way from there to the warning."""

    @property
    def suffix(self) -> str:
        """What follows the subject in a rule's symbol: ``, `(mode)`, `(mode='rb')`, `=`, `(subclass)` or `['key']`."""
        match self.what:
            case What.ASSIGNMENT:
                return "="
            case What.SUBCLASSING:
                return "(subclass)"
            case What.KEY:
                return f"[{self.value}]"
            case What.VALUE:
                return f"({self.parameter}={self.value})"
            case What.PARAMETER | What.TYPE | What.POSITION | What.DEFAULT:
                return f"({self.parameter})"
        return ""


def marker_from_fields(fields: Mapping[str, Any]) -> Marker:
    """Invert `dataclasses.asdict`, also after a trip through JSON."""
    uses = (Use(u["old"], u["new"], tuple(map(tuple, u["where"])), tuple(u["absent"])) for u in fields["uses"])
    rebuilt = {"what": What(fields["what"]), "signal": Signal(fields["signal"]), "uses": tuple(uses)}
    return Marker(**{**fields, **rebuilt, "places": tuple(map(tuple, fields["places"]))})
