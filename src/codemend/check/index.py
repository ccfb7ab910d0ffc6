"""The rules that apply at the project's versions, by the word and the name that they are about."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from codemend.catalog.api import Kind
from codemend.catalog.rule import Rule, Witness, selects
from codemend.check.gates import Gate, gate_for
from codemend.check.words import Words
from codemend.semantic.libraries import Libraries

SPECIAL_METHODS = ("__getitem__", "__iter__", "__len__", "__float__", "__int__", "__bool__")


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


class _Table(NamedTuple):
    by_word: dict[str, list[Active]]
    subscripts: list[Active]
    special_methods: list[Active]


class RuleIndex:
    """Loads a library's rules when a file first mentions it."""

    def __init__(self, libraries: Libraries, select: Sequence[str], ignore: Sequence[str]) -> None:
        self._libraries, self._select, self._ignore = libraries, select, ignore
        self._tables: dict[str, _Table] = {}
        self._by_subject: dict[str, list[Active]] = {}
        self._by_path: dict[str, list[Active]] = {}
        self._gates_by_path: dict[str, list[Gate] | None] = {}
        self._is_member: dict[str, bool] = {}
        self._gates: dict[tuple[str, str], list[Gate]] = {}
        self._gate: dict[int, Gate] = {}
        shelf = libraries.shelf
        self.signs = {module: module for library in shelf.libraries for module in shelf.header(library).modules}
        """The top-level module with a pack that each imported word stands for."""
        self.signs |= {name: module.partition(".")[0] for module, name in libraries.nicknames.items()}

    def about(self, subject: str) -> list[Active]:
        """Return the rules whose `old` is about exactly this name, in the pack's order."""
        if library := self._libraries.shelf.owner(subject):
            self._table(library)
        return self._by_subject.get(subject, [])

    def rules_for(self, path: str) -> list[Active]:
        """Return the rules for a path as it is written, as it is listed, and as a class inherits it."""
        if path not in self._by_path:
            owner, _, name = path.rpartition(".")
            paths = [path, self._libraries.canonical(path)]
            paths += self._libraries.definers(self._libraries.canonical(owner), name) if owner else []
            self._by_path[path] = [active for subject in dict.fromkeys(paths) for active in self.about(subject)]
        return self._by_path[path]

    def gates_at(self, path: str) -> list[Gate] | None:
        """Return the gates of the rules for a dotted name, or None if it is a member of some value."""
        if path not in self._gates_by_path:
            parts = path.split(".")
            owners = (".".join(parts[:end]) for end in range(2, len(parts)))
            is_of_value = any(self._libraries.kind(owner) is Kind.VALUE for owner in owners)
            rules = (
                active.rule
                for active in self.rules_for(path)
                if not active.rule.old.startswith("[", len(active.rule.subject))
            )
            self._gates_by_path[path] = None if is_of_value else list(dict.fromkeys(map(self.gate, rules)))
        return self._gates_by_path[path]

    def modules_named(self, words: Collection[str]) -> set[str]:
        """Return the top-level modules with a pack that a file which imports these words may use."""
        return {self.signs[word] for word in self.signs.keys() & words}

    def triggers(self, words: Words, used: Iterable[str]) -> Triggers:
        """Return the rules that a file could meet.

        A function's rule needs its module to be imported; a member's rule only needs its library to be `used`.
        """
        modules = self.modules_named(words.bare)
        named = set(filter(None, map(self._libraries.shelf.owner, modules)))
        found = Triggers({}, [], [])
        for library in sorted(named.union(used)):
            table = self._table(library)
            present = table.by_word.keys() & words.attributes | table.by_word.keys() & words.bare
            if library in named:
                present.update(word for word in ("float", "int", "len") if word in table.by_word)
                found.subscripts.extend(a for a in table.subscripts if words.leads_to(self.gate(a.rule)))
                found.special_methods.extend(table.special_methods)
            roots = modules | {"builtins"} if library in named else modules
            for word in present:
                gates = (g for g in self._gates_of(library, word) if g.is_member or g.root in roots)
                if passable := list(filter(words.leads_to, gates)):
                    earlier = found.by_word.get(word, Lead([], []))
                    found.by_word[word] = Lead(earlier.rules + table.by_word[word], earlier.gates + passable)
        return found

    def is_member(self, subject: str) -> bool:
        """Whether a name belongs to a class, so that it can be met on a value without any import."""
        owner = subject.rpartition(".")[0]
        if owner not in self._is_member:
            kind = self._libraries.kind(owner) if owner else Kind.MODULE
            self._is_member[owner] = kind is Kind.CLASS if kind else owner.rpartition(".")[2][:1].isupper()
        return self._is_member[owner]

    def gate(self, rule: Rule) -> Gate:
        # The shelf keeps every rule alive, and hashing all of its fields each time would be slow.
        if id(rule) not in self._gate:
            self._gate[id(rule)] = gate_for(rule, self._libraries, self.is_member(rule.subject))
        return self._gate[id(rule)]

    def _gates_of(self, library: str, word: str) -> list[Gate]:
        if (library, word) not in self._gates:
            rules = self._tables[library].by_word[word]
            self._gates[library, word] = list(dict.fromkeys(self.gate(active.rule) for active in rules))
        return self._gates[library, word]

    def _table(self, library: str) -> _Table:
        if library not in self._tables:
            table = self._tables[library] = _Table({}, [], [])
            span = self._libraries.spans.get(library)
            for rule in self._libraries.shelf.pack(library).rules:
                if (rule.applies(span.target) if span else not rule.until) and self._selected(rule.symbol):
                    active, subject = Active(library, rule), rule.subject
                    self._by_subject.setdefault(subject, []).append(active)
                    if rule.old.startswith("[", len(subject)):
                        table.subscripts.append(active)
                    else:
                        table.by_word.setdefault(subject.rpartition(".")[2], []).append(active)
            # A library's rules may be about another's names, such as a function that is handed its objects.
            self._by_path.clear()
            self._gates_by_path.clear()
            table.special_methods.extend(
                a for name in SPECIAL_METHODS for a in table.by_word.get(name, ()) if _warns(a)
            )
        return self._tables[library]

    def _selected(self, symbol: str) -> bool:
        chosen = not self._select or any(selects(prefix, symbol) for prefix in self._select)
        return chosen and not (self._ignore and any(selects(prefix, symbol) for prefix in self._ignore))


def _warns(active: Active) -> bool:
    """Whether every call of a special method is deprecated. One that merely left a class may have a successor."""
    rule = active.rule
    return rule.old == rule.subject and (not rule.witnesses or Witness.MARKER in rule.witnesses)
