"""The rules that apply at the project's versions, by the word and the name that they are about."""

import builtins
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from codemend.catalog.api import Kind
from codemend.catalog.rule import SUBSCRIPT, Rule, Witness, selects
from codemend.check.gates import Gate, gate_for
from codemend.check.words import Words
from codemend.semantic.libraries import Libraries

SPECIAL_METHODS = frozenset(["__getitem__", "__iter__", "__len__", "__float__", "__int__", "__bool__"])
_SEEN_TO_WARN = frozenset([Witness.MARKER, Witness.OVERRIDE])
_BUILTINS = frozenset(dir(builtins))


class Active(NamedTuple):
    """A rule that applies, and its library."""

    library: str
    rule: Rule


class Lead(NamedTuple):
    """The rules for one word, and the distinct gates of those that the file could meet."""

    rules: list[Active]
    gates: list[Gate]


class Triggers(NamedTuple):
    """What to look for in one file."""

    by_word: dict[str, Lead]
    subscripts: list[Active]
    special_methods: list[Active]


class _Scope:
    """What has been looked up for the files that import the same libraries."""

    def __init__(self, libraries: tuple[str, ...]) -> None:
        self.libraries = libraries
        self.rules: dict[str, list[Active]] = {}
        self.gates: dict[str, list[Gate] | None] = {}


class RuleIndex:
    """Decodes a word's rules when a file first holds it."""

    def __init__(self, libraries: Libraries, select: Sequence[str], ignore: Sequence[str]) -> None:
        self._libraries, self._select, self._ignore = libraries, select, ignore
        self._rules_by_word = cache(libraries.shelf.rules_by_word)
        self._words = cache(lambda library: frozenset(self._rules_by_word(library)))
        self._active = cache(self._find_active)
        self._gates = cache(lambda library, word: self._distinct_gates(self._active(library, word)))
        self._subscripts = cache(self._subscripts_by_gate)
        self._gate: dict[int, Gate] = {}
        self._scope = _Scope(())
        self._scopes: dict[tuple[str, ...], _Scope] = {}
        shelf = libraries.shelf
        self.signs = {module: module for library in shelf.libraries for module in shelf.header(library).modules}
        """The top-level module with a pack that each imported word stands for."""
        self.signs |= {name: module.partition(".")[0] for module, name in libraries.nicknames.items()}

    def triggers(self, words: Words, used: Iterable[str]) -> Triggers:
        """Turn to a file, and return the rules that it could meet.

        A function's rule needs its module to be imported; a member's rule only needs its library to be `used`.
        """
        modules, named = words.modules, self.libraries_of(words.modules)
        key = tuple(sorted(named))
        self._scope = self._scopes.setdefault(key, _Scope(key))
        found = Triggers({}, [], [])
        for library in sorted(named.union(used)):
            known = self._words(library)
            present = {*(known & words.attributes), *(known & words.bare)}
            if library in named:
                present.update(known & words.assigned)
                present.update(known & _BUILTINS & words.all)
                special = (active for name in known & SPECIAL_METHODS for active in self._active(library, name))
                found.special_methods.extend(
                    a for a in special if _warns(a) and words.narrowed([self.gate(a.rule)], modules)
                )
            by_gate = self._subscripts(library)
            found.subscripts.extend(a for gate in words.narrowed(list(by_gate), modules) for a in by_gate[gate])
            roots = modules | {"builtins"} if library in named else modules
            for word in present:
                if passable := words.narrowed(self._gates(library, word), roots):
                    earlier = found.by_word.get(word, Lead([], []))
                    found.by_word[word] = Lead(earlier.rules + self._active(library, word), earlier.gates + passable)
        return found

    def about(self, subject: str, *, subscripted: bool = False) -> list[Active]:
        """Return the rules whose `old` is about exactly this name, in the pack's order.

        A library that the file imports may have rules about another's names, such as a function given its objects.
        """
        word = SUBSCRIPT if subscripted else subject.rpartition(".")[2]
        libraries = dict.fromkeys(filter(None, [self._libraries.shelf.owner(subject), *self._scope.libraries]))
        return [a for library in libraries for a in self._active(library, word) if a.rule.subject == subject]

    def rules_for(self, path: str) -> list[Active]:
        """Return the rules for a path as it is written, as it is listed, and as a class inherits it."""
        if path not in self._scope.rules:
            owner, _, name = path.rpartition(".")
            paths = [path, self._libraries.canonical(path)]
            paths += self._libraries.definers(self._libraries.canonical(owner), name) if owner else []
            self._scope.rules[path] = [active for subject in dict.fromkeys(paths) for active in self.about(subject)]
        return self._scope.rules[path]

    def gates_at(self, path: str) -> list[Gate] | None:
        """Return the gates of the rules for a dotted name, or None if it is a member of some value."""
        if path not in self._scope.gates:
            parts = path.split(".")
            owners = (".".join(parts[:end]) for end in range(2, len(parts)))
            is_of_value = any(self._libraries.kind(owner) is Kind.VALUE for owner in owners)
            self._scope.gates[path] = None if is_of_value else self._distinct_gates(self.rules_for(path))
        return self._scope.gates[path]

    def libraries_of(self, modules: Iterable[str]) -> set[str]:
        return set(filter(None, map(self._libraries.shelf.owner, modules)))

    def gate(self, rule: Rule) -> Gate:
        # `_active` keeps every rule alive, and hashing all of its fields each time would be slow.
        if id(rule) not in self._gate:
            self._gate[id(rule)] = gate_for(rule, self._libraries)
        return self._gate[id(rule)]

    def _subscripts_by_gate(self, library: str) -> dict[Gate, list[Active]]:
        by_gate: dict[Gate, list[Active]] = {}
        for active in self._active(library, SUBSCRIPT):
            by_gate.setdefault(self.gate(active.rule), []).append(active)
        return by_gate

    def _distinct_gates(self, rules: list[Active]) -> list[Gate]:
        return list(dict.fromkeys(self.gate(active.rule) for active in rules))

    def _find_active(self, library: str, word: str) -> list[Active]:
        span = self._libraries.spans.get(library)
        rules = self._rules_by_word(library)[word] if word in self._words(library) else []
        rules = [rule for rule in rules if (rule.applies(span.target) if span else not rule.until)]
        return [Active(library, rule) for rule in rules if self._selected(rule.symbol)]

    def _selected(self, symbol: str) -> bool:
        chosen = not self._select or any(selects(prefix, symbol) for prefix in self._select)
        return chosen and not (self._ignore and any(selects(prefix, symbol) for prefix in self._ignore))


def _warns(active: Active) -> bool:
    """Whether every call of a special method is deprecated. One that merely left a class may have a successor."""
    rule = active.rule
    return rule.old == rule.subject and (not rule.witnesses or not _SEEN_TO_WARN.isdisjoint(rule.witnesses))
