"""Guessing the class of a value that the code does not explain, from its name and the attributes used on it."""

import ast
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from codemend.catalog.typetext import dotted
from codemend.semantic.libraries import BUILTIN_CLASSES, Libraries
from codemend.semantic.project import Project
from codemend.semantic.scopes import Place, Scope
from codemend.semantic.values import Evidence, Foreign, Instance, Type

ENOUGH = 2.0
"""Points for a guess. A conventional name gives 2, a compound attribute 1, a plain one or the import half."""
ENOUGH_IF_FOREIGN = 3.5
"""Other libraries have their own frames and arrays, which people give the same names."""

_CHAIN = re.compile(
    r"""#[^\r\n]*|\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*'|(\w+(?:\.\w+)+)|\w+""",
    re.DOTALL,
)
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ORDINARY = frozenset(name for cls in BUILTIN_CLASSES.values() for name in dir(cls))


class Guesser:
    """Guesses among the classes that packs name as common, for the libraries that the project uses."""

    def __init__(self, libraries: Libraries, project: Project, used: Collection[str]) -> None:
        self._libraries, self._project = libraries, project
        self._headers = [libraries.shelf.header(library) for library in sorted(used)]
        self._used: dict[Scope, dict[str, set[str]]] = {}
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

    def used_on(self, name: str, scope: Scope) -> set[str]:
        """Return the attributes read from a variable in a scope. For `self.x`, that is in the whole class."""
        while scope.outer and not isinstance(scope.node, ast.stmt):
            scope = scope.outer.scope
        if scope.owner and name.startswith(f"{scope.receiver}."):
            scope = scope.owner
        if scope not in self._used:
            used = self._used[scope] = {}
            for chain in set(_CHAIN.findall(scope.module.source.text, *scope.span)):
                parts = chain.split(".", 4)
                for end in range(1, len(parts[:4])):
                    used.setdefault(".".join(parts[:end]), set()).add(parts[end])
        return self._used[scope].get(name, set())

    def worth_tracing(self, name: str, scope: Scope) -> bool:
        """Whether a parameter could be a library's object, so that reading other files for its callers may pay."""
        used = self.used_on(name, scope)
        return not used or any(self._fits(cls, used, lenient=True) for cls in self.common_classes)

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
        self, name: str, used: set[str], classes: Iterable[str], scope: Scope, *, foreign: bool, bonus: float = 0
    ) -> Type | None:
        """Return the classes that explain a name and its attributes best, if they explain them well enough."""
        words = [word.lower() for word in _NAME_PART.findall(name.rpartition(".")[2])]
        by_name = dict.fromkeys(self._conventional.get(words[0], ()) if words else (), 1.0)
        by_name |= dict.fromkeys(self._conventional.get(words[-1], ()) if words else (), 2.0)
        if not by_name and (not used or (not bonus and used <= _ORDINARY)):
            return None
        scores = {}
        for cls in classes:
            lineage = self._libraries.lineage(cls)
            points = max((by_name.get(ancestor, 0) for ancestor in lineage), default=0)
            if self._fits(cls, used, lenient=points > 0):
                points += sum(self._weight(member, scope) for member in used if self._libraries.has(cls, member))
                scores[cls] = points + bonus + 0.5 * (cls.partition(".")[0] in scope.module.source.text)
        best = max(scores.values(), default=0)
        if best < (ENOUGH_IF_FOREIGN if foreign else ENOUGH):
            return None
        winners = [cls for cls, points in scores.items() if points == best]
        # Among a class and its subclasses, the evidence speaks only for the class.
        winners = [c for c in winners if set(self._libraries.lineage(c)[1:]).isdisjoint(winners)]
        by_usage = best - max(by_name.values(), default=0) >= ENOUGH
        return Type(tuple(map(Instance, winners)), True, Evidence.USAGE if by_usage else Evidence.NAME)

    def _fits(self, cls: str, used: set[str], *, lenient: bool) -> bool:
        """With `lenient`, a class that makes attributes up, as a frame does from columns, may lack some."""
        missing = [member for member in used if not self._libraries.has(cls, member)]
        if not missing:
            return True
        dynamic = self._libraries.find(f"{cls}.__getattr__") is not None and _ORDINARY.isdisjoint(missing)
        return dynamic and (lenient or 2 * len(missing) < len(used))

    def _weight(self, member: str, scope: Scope) -> float:
        if member in _ORDINARY or f"def {member}(" in scope.module.source.text:
            return 0
        return 1.5 if len(member) >= 14 else 1.0 if "_" in member.strip("_") or len(member) >= 8 else 0.5
