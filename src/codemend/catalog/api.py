"""A library's names across its releases, removed ones included."""

import enum
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from codemend.catalog.rule import Pairs
from codemend.catalog.signature import Signature, parse_signature
from codemend.catalog.versions import reached


class Kind(enum.StrEnum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    """Static methods and class methods too."""
    METHOD = "method"
    VALUE = "value"
    """A constant, an attribute or a property."""
    ALIAS = "alias"
    """Another path to the entry at `target`."""


@dataclass(frozen=True, slots=True)
class Case:
    """A return type that holds when the arguments meet the guards."""

    when: Pairs
    """(parameter, guard). The argument must be passed; `Any` accepts whatever it is."""
    type: str


@dataclass(frozen=True, slots=True)
class Entry:
    """One name. A member is listed under the class that defines it."""

    kind: Kind
    type: str | None = None
    """The type of a value, or of what a callable returns. `typetext` gives the notation."""
    cases: tuple[Case, ...] = ()
    """Tried in order before `type`."""
    signatures: Pairs = ()
    """(version, signature) each time it changed, oldest first. A class has its constructor's."""
    bases: tuple[str, ...] = ()
    """Every ancestor of a class, in method resolution order."""
    target: str | None = None
    attached: bool = False
    """Whether a module is an attribute of its parent without an import of its own, in every release that has it."""
    sources: tuple[str, ...] = ()
    """For a class with rules, the words by which code comes by an instance, if they are few. Derived on writing."""
    added: str | None = None
    """None if the oldest release that was read has it."""
    removed: str | None = None
    """The first release that was read without it. This alone proves nothing: names get generated."""

    def exists(self, version: str) -> bool:
        return (self.added is None or reached(version, self.added)) and not reached(version, self.removed)

    def signature(self, version: str | None, *, before: bool = False) -> Signature | None:
        """Return the signature at that version, or just before it; the newest for None."""
        if not self.signatures:
            return None
        text = self.signatures[0][1]
        for start, later in self.signatures[1:]:
            if version is None or (not reached(start, version) if before else reached(version, start)):
                text = later
        return parse_signature(text)


class Api:
    """Entries by dotted path."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries

    def leading_to(self, cls: str) -> list[str]:
        """Return the paths whose types or bases name a class."""
        return self._leading.get(cls, [])

    @cached_property
    def _leading(self) -> dict[str, list[str]]:
        leading: dict[str, list[str]] = {}
        for path, entry in self.entries.items():
            text = " ".join([entry.type or "", *entry.bases, *(case.type for case in entry.cases)])
            for named in dict.fromkeys(re.findall(r"[\w.]+", text)):
                leading.setdefault(named, []).append(path)
        return leading

    def ending_in(self, name: str) -> list[str]:
        """Return the paths with that last name."""
        return [path for path in self.entries if path.endswith(f".{name}")]

    def sources(self, cls: str) -> tuple[str, ...]:
        """Return the last names of a class, of its subclasses, and of all else that gives an instance of one."""
        classes = [cls, *(path for path in self.leading_to(cls) if cls in self.lineage(path))]
        givers = [path for each in classes for path in self.leading_to(each) if path.rpartition(".")[0] not in classes]
        return tuple(sorted({path.rpartition(".")[2] for path in classes + givers}))

    def canonical(self, path: str) -> str:
        """Follow aliases, at any depth of the path, to the name that the entry is listed under."""
        found, *rest = path.split(".")
        for part in rest:
            found = self._unaliased(f"{found}.{part}")
        return found

    def _unaliased(self, path: str) -> str:
        entry = self.entries.get(path)
        return entry.target if entry and entry.target else path

    def lineage(self, owner: str) -> tuple[str, ...]:
        """Return a class and its ancestors, nearest first."""
        entry = self.entries.get(owner)
        return (owner, *entry.bases) if entry else (owner,)

    def find(self, path: str) -> Entry | None:
        """Return the entry for a path, through aliases and inheritance."""
        path = self.canonical(path)
        if entry := self.entries.get(path):
            return entry
        owner, _, name = path.rpartition(".")
        inherited = (self.entries.get(self._unaliased(f"{base}.{name}")) for base in self.lineage(owner)[1:])
        return next(filter(None, inherited), None)
