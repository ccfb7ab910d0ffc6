"""Guessing the class of a value that the code does not explain, from its name and the attributes used on it."""

import ast
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from codemend.catalog.typetext import dotted
from codemend.semantic.everyday import EVERYDAY
from codemend.semantic.libraries import BUILTIN_CLASSES, Libraries
from codemend.semantic.scopes import Place, Scope
from codemend.semantic.values import Evidence, Foreign, Instance, Type

ENOUGH = 2.0
"""Points for a guess. A conventional name gives 2, an attribute about 1, an everyday one little, the import half."""
ENOUGH_IF_FOREIGN = 4.5
"""Other libraries have their own frames and arrays, which people give the same names."""

_ATTRIBUTE = re.compile(r"[^\W\d]\w*")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ORDINARY = frozenset(name for cls in BUILTIN_CLASSES.values() for name in dir(cls))

Uses = dict[str, bool]
"""The attributes read from a value, and whether each is called."""


class Guesser:
    """Guesses among the classes that packs name as common, for the libraries that the project uses."""

    def __init__(self, libraries: Libraries, used: Collection[str]) -> None:
        self._libraries = libraries
        shelf = libraries.shelf
        # A library's dependencies supply the rivals: what looks like its object may well be theirs.
        needed = {shelf.owner(module) for library in used for module in shelf.header(library).requires}
        self._headers = [shelf.header(library) for library in sorted({*used, *filter(None, needed)})]
        self._used: dict[tuple[str, Scope], Uses] = {}
        self._guesses: dict[tuple[str, Scope, bool], Type | None] = {}

    @cached_property
    def _conventional(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for word, cls in (pair for header in self._headers for pair in header.names):
            found.setdefault(word, []).append(cls)
        return found

    @cached_property
    def common_classes(self) -> list[str]:
        return list(dict.fromkeys(cls for classes in self._conventional.values() for cls in classes))

    def class_called(self, word: str) -> str | None:
        """Return the common class that a docstring means by a bare word, such as `dataframe`."""
        named = (cls for cls in self.common_classes if cls.rpartition(".")[2].lower() == word.lower())
        return next(named, None)

    def uses_a_library(self, text: str) -> bool:
        return any(module in text for h in self._headers if h.library != "python" for module in h.modules)

    def used_on(self, name: str, scope: Scope) -> Uses:
        """Return the attributes read from a variable in a scope. For `self.x`, that is in the whole class."""
        while scope.outer and not scope.name:
            scope = scope.outer.scope
        if scope.owner and name.startswith(f"{scope.receiver}."):
            scope = scope.owner
        if (name, scope) not in self._used:
            self._used[name, scope] = dict(sorted(_attributes(scope.module.source.text, f"{name}.", *scope.span)))
        return self._used[name, scope]

    def worth_tracing(self, name: str, scope: Scope) -> bool:
        """Whether a parameter could be a library's object, so that reading other files for its callers may pay."""
        used = self.used_on(name, scope)
        return bool(used) and any(self._fits(cls, used, lenient=False) for cls in self.common_classes)

    def complete(self, known: Type, node: ast.Name | ast.Attribute, place: Place) -> Type:
        """Return a guess in place of a type that says nothing."""
        foreign = Foreign() in known.options
        if known.informative or not (known.open or foreign) or not (name := dotted(node)):
            return known
        key = (name, place.scope, foreign)
        if key not in self._guesses:
            used = self.used_on(name, place.scope)
            self._guesses[key] = self.guess(name, used, self.common_classes, place.scope, foreign=foreign)
        return self._guesses[key] or known

    def guess(
        self, name: str, used: Uses, classes: Iterable[str], scope: Scope, *, foreign: bool, bonus: float = 0
    ) -> Type | None:
        """Return the classes that explain a name and its attributes best, if they explain them well enough."""
        words = [word.lower() for word in _NAME_PART.findall(name.rpartition(".")[2])]
        by_name = dict.fromkeys(self._conventional.get(words[0], ()) if words else (), 1.0)
        by_name |= dict.fromkeys(self._conventional.get(words[-1], ()) if words else (), 2.0)
        weights = {member: _weight(member) for member in used}
        if max(by_name.values(), default=0) + sum(weights.values()) + bonus + 0.5 < ENOUGH:
            return None
        scores = {}
        for cls in classes:
            lineage = self._libraries.lineage(cls)
            points = max(by_name.get(ancestor, 0) for ancestor in lineage) if by_name else 0
            if self._fits(cls, used, lenient=points > 0):
                own = (member for member in used if self._libraries.has(cls, member))
                points += sum(weights[member] for member in own if f"def {member}(" not in scope.module.source.text)
                scores[cls] = points + bonus
        best = max(scores.values(), default=0)
        winners = [cls for cls, points in scores.items() if points == best]
        is_imported = any(cls.partition(".")[0] in scope.module.source.text for cls in winners)
        if best + 0.5 * (is_imported or _imports_no_library(scope)) < (ENOUGH_IF_FOREIGN if foreign else ENOUGH):
            return None
        # Among a class and its subclasses, the evidence speaks only for the class.
        winners = [c for c in winners if set(self._libraries.lineage(c)[1:]).isdisjoint(winners)]
        winners = self._libraries.likeliest(winners)
        is_named = any(by_name.get(ancestor) == 2 for ancestor in self._libraries.lineage(winners[0]))
        if not is_named and 2 in by_name.values():
            return None
        return Type(tuple(map(Instance, winners)), True, Evidence.NAME if is_named else Evidence.USAGE)

    def _fits(self, cls: str, used: Uses, *, lenient: bool) -> bool:
        """With `lenient`, a class that makes attributes up, as a frame does from columns, may lack uncalled ones."""
        has = self._libraries.has
        lenient = lenient and has(cls, "__getattr__")
        return all(has(cls, name) or (lenient and not is_called) for name, is_called in used.items())


def _imports_no_library(scope: Scope) -> bool:
    """Such a file is handed its objects from elsewhere, so a missing import says nothing against a library."""
    bindings = (binding for group in scope.module.scope.index.bindings.values() for binding in group)
    return all(path.partition(".")[0] in sys.stdlib_module_names for b in bindings if (path := b.imported))


def _weight(member: str) -> float:
    """Return how much an attribute says about the class that has it."""
    if member in _ORDINARY:
        return 0
    return 0.25 if member in EVERYDAY else 1.5 if len(member) >= 14 else 1.0


def is_distinctive(member: str) -> bool:
    """Whether few classes are likely to have a member of this name."""
    return "_" in member.strip("_") or len(member) >= 8


def _attributes(text: str, prefix: str, start: int, end: int) -> Iterator[tuple[str, bool]]:
    """Yield what follows `name.`, and whether it is called, in the code of a stretch of text."""
    while (start := text.find(prefix, start, end)) >= 0:
        before = text[max(start - 200, 0) : start].rpartition("\n")[2]
        start += len(prefix)
        is_code = "#" not in before and not (before.count('"') % 2 or before.count("'") % 2)
        is_whole = not (before[-1:].isalnum() or before.endswith(("_", ".")))
        if is_code and is_whole and (found := _ATTRIBUTE.match(text, start)):
            yield found[0], text.startswith("(", found.end())
