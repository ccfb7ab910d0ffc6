"""The rules that apply at the project's versions, by the word and the name that they are about."""

import ast
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_pattern
from codemend.catalog.rule import Rule, Witness, selects
from codemend.semantic.libraries import Libraries

SPECIAL_METHODS = ("__getitem__", "__iter__", "__len__", "__float__", "__int__", "__bool__")


class Active(NamedTuple):
    """A rule that applies, and its library."""

    library: str
    rule: Rule


class Triggers(NamedTuple):
    """What to look for in one file."""

    by_word: dict[str, list[Active]]
    subscripts: list[Active]
    special_methods: list[Active]


class RuleIndex:
    """Loads a library's rules when a file first mentions it."""

    def __init__(self, libraries: Libraries, select: Sequence[str], ignore: Sequence[str]) -> None:
        self._libraries, self._select, self._ignore = libraries, select, ignore
        self._by_word: dict[str, dict[str, list[Active]]] = {}
        self._subscripts: dict[str, list[Active]] = {}
        self._by_subject: dict[str, list[Active]] = {}
        self._is_member: dict[str, bool] = {}
        self._needs: dict[Rule, frozenset[str]] = {}
        shelf = libraries.shelf
        self._signs = {module: module for library in shelf.libraries for module in shelf.header(library).modules}
        self._signs |= {name: module.partition(".")[0] for module, name in libraries.nicknames.items()}

    def about(self, subject: str) -> list[Active]:
        """Return the rules whose `old` is about exactly this name, in the pack's order."""
        if library := self._libraries.shelf.owner(subject):
            self._load(library)
        return self._by_subject.get(subject, [])

    def modules_named(self, words: Collection[str]) -> set[str]:
        """Return the top-level modules with a pack that a file with these words may import."""
        return {self._signs[word] for word in self._signs.keys() & words}

    def triggers(self, words: set[str], used: Iterable[str], *, exact: bool) -> Triggers:
        """Return the rules that a file with these words could meet.

        A function's rule needs its module to be named; a member's rule only needs its library to be `used`.
        With `exact`, a rule is also left out if the file lacks a keyword or a string that it needs.
        """
        modules = self.modules_named(words)
        named = set(filter(None, map(self._libraries.shelf.owner, modules)))
        found = Triggers({}, [], [])
        for library in sorted(named.union(used)):
            by_word = self._load(library)
            for word in by_word.keys() & words:
                for active in by_word[word]:
                    subject = active.rule.subject
                    root = subject.partition(".")[0]
                    reachable = root in modules or self.is_member(subject) or (root == "builtins" and library in named)
                    if reachable and (not exact or self.needs(active.rule) <= words):
                        found.by_word.setdefault(word, []).append(active)
            if library in named:
                found.subscripts.extend(a for a in self._subscripts[library] if self.needs(a.rule) <= words)
                found.special_methods.extend(a for word in SPECIAL_METHODS for a in by_word.get(word, ()) if _warns(a))
        return found

    def is_member(self, subject: str) -> bool:
        """Whether a name belongs to a class, so that it can be met on a value without any import."""
        owner = subject.rpartition(".")[0]
        if owner not in self._is_member:
            kind = self._libraries.kind(owner) if owner else Kind.MODULE
            self._is_member[owner] = kind is Kind.CLASS if kind else owner.rpartition(".")[2][:1].isupper()
        return self._is_member[owner]

    def needs(self, rule: Rule) -> frozenset[str]:
        """Return words, besides its name, that must stand in a file for a rule to match there."""
        if rule not in self._needs:
            words: set[str] = set()
            if not rule.old.replace(".", "").isidentifier():
                pattern = parse_pattern(rule.old)
                if pattern.form is Form.SUBSCRIPT and pattern.operand:
                    constants = (n.value for n in ast.walk(pattern.operand) if isinstance(n, ast.Constant))
                    texts = (str(value) for value in constants if value is None or isinstance(value, str))
                    words.update(word for text in texts for word in re.findall(r"[A-Za-z_]\w*", text)[-1:])
                entry = self._libraries.find(pattern.subject)
                signatures = [entry.signature(version) for version, _ in entry.signatures] if entry else []
                by_position = {name for signature in signatures if signature for name in signature.positional}
                words.update(name for name, _ in pattern.keywords if name not in by_position)
            self._needs[rule] = frozenset(words)
        return self._needs[rule]

    def _load(self, library: str) -> dict[str, list[Active]]:
        if library not in self._by_word:
            by_word = self._by_word[library] = {}
            subscripts = self._subscripts[library] = []
            span = self._libraries.spans.get(library)
            for rule in self._libraries.shelf.pack(library).rules:
                if (rule.applies(span.target) if span else not rule.until) and self._selected(rule.symbol):
                    active, subject = Active(library, rule), rule.subject
                    self._by_subject.setdefault(subject, []).append(active)
                    if rule.old.startswith("[", len(subject)):
                        subscripts.append(active)
                    else:
                        by_word.setdefault(subject.rpartition(".")[2], []).append(active)
        return self._by_word[library]

    def _selected(self, symbol: str) -> bool:
        chosen = not self._select or any(selects(prefix, symbol) for prefix in self._select)
        return chosen and not (self._ignore and any(selects(prefix, symbol) for prefix in self._ignore))


def _warns(active: Active) -> bool:
    """Whether every call of a special method is deprecated. One that merely left a class may have a successor."""
    rule = active.rule
    return rule.old == rule.subject and (not rule.witnesses or Witness.MARKER in rule.witnesses)
