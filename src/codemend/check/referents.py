"""What a name or an attribute refers to, among the things that have rules."""

import ast
import itertools
import re

from codemend.catalog.api import Kind
from codemend.catalog.typetext import dotted
from codemend.check.gates import is_for_subclassing
from codemend.check.index import Active, RuleIndex
from codemend.check.uses import Referent
from codemend.semantic import members
from codemend.semantic.everyday import EVERYDAY
from codemend.semantic.flow import lookup
from codemend.semantic.libraries import BUILTIN_CLASSES
from codemend.semantic.names import is_local
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import How
from codemend.semantic.sites import Site
from codemend.semantic.usage import Uses
from codemend.semantic.values import NONE, Defined, Display, Evidence, Foreign, Instance, Object, Option, Symbol, Type

MOST_FILES = 40
_MUTATORS = {"append", "extend", "insert", "add", "update", "remove", "discard", "clear", "sort", "reverse"}


class Referents:
    """Each method returns one referent for each thing that the node may be. Without rules, it is a rival."""

    def __init__(self, resolver: Resolver, index: RuleIndex) -> None:
        self._resolver, self._libraries, self._index = resolver, resolver.libraries, index
        self.rules_for = index.rules_for
        self._owning: dict[int, list[str]] = {}

    def of_name(self, site: Site, *, is_alias: bool) -> list[Referent]:
        """`is_alias` says that the file gives this name to something with rules, so that a variable counts too."""
        assert isinstance(site.node, ast.Name)
        bindings = lookup(site.node.id, site.place)
        direct = all(binding is None or binding.how is How.IMPORT for binding in bindings)
        if not direct and not (is_alias and isinstance(site.above, ast.Call)):
            return []
        # A name that a module of the project imported is reported, and fixed, in that module.
        if direct and any(b and is_local(self._resolver, b.imported or "", self._resolver.module) for b in bindings):
            return []
        known = self._resolver.type_of(site.node, site.place)
        stars = self._resolver.module.scope.index.stars if None in bindings else []
        starred = {Symbol((star.imported or "").removesuffix("*") + site.node.id) for star in stars}
        starred.add(Symbol(f"builtins.{site.node.id}"))
        indirect = not direct or (bindings == [None] and starred.isdisjoint(known.options))
        return [found for option in known.options if (found := self._named(option, known, indirect))]

    def of_setting(self, site: Site) -> list[Referent]:
        """A name that is assigned in a nested class, as in `class Meta`, is a setting of the outer class's base."""
        scope = site.place.scope
        if not (scope.is_class and scope.outer and scope.outer.scope.is_class and isinstance(site.node, ast.Name)):
            return []
        bases = [base for base in members.ancestors(self._resolver, scope.outer.scope) if isinstance(base, str)]
        paths = [f"{cls}.{scope.name}.{site.node.id}" for base in bases for cls in self._libraries.lineage(base)]
        return [Referent(path, rules) for path in paths if (rules := self._index.about(path))][:1]

    def _named(self, option: Option, known: Type, indirect: bool) -> Referent | None:
        if isinstance(option, Symbol):
            return Referent(option.path, self.rules_for(option.path), known.basis, indirect)
        if isinstance(option, Defined) and option.scope.is_class:
            return self._constructor(Object(option.scope), known.evidence)
        return Referent("", []) if isinstance(option, Defined) else None

    def _constructor(self, option: Object, evidence: Evidence) -> Referent:
        """Return the library's constructor that a class of the project inherits."""
        bindings, classes, hidden = members.provider(self._resolver, option, "__init__")
        if bindings or hidden or not classes:
            return Referent("", [])
        return Referent(classes[0], self.rules_for(classes[0]), evidence, indirect=True)

    def of_attribute(self, site: Site, candidates: list[Active]) -> list[Referent]:
        """`candidates` are the rules for this word, whose classes an unknown receiver is tried against."""
        node = site.node
        assert isinstance(node, ast.Attribute)
        if _is_builtin_mutation(site):
            return []
        is_rare = node.attr not in EVERYDAY or _keywords(site) or not self._owners(candidates)
        of_base = any(is_for_subclassing(cls, self._libraries) for cls in self._owners(candidates))
        receiver = (self._resolver if is_rare or of_base else self._resolver.nearby).type_of(node.value, site.place)
        found = []
        for option in receiver.options:
            if isinstance(option, Symbol) and (referent := self._of_symbol(option.path, node.attr, receiver)):
                found.append(referent)
            else:
                value = self._resolver.as_value(Type((option,), receiver.open, receiver.basis))
                found += [r for part in value.options for r in self._of_value(part, site, value.evidence, candidates)]
        if not receiver.informative and (receiver.open or receiver.options):
            found = self._guessed(site, candidates, foreign=Foreign() in receiver.options)
        elif receiver.basis is Evidence.USAGE and any(r.rules for r in found) and (name := dotted(node.value)):
            used = self._resolver.guesser.used_on(name, site.place.scope)
            paths = [f"{cls}.{node.attr}" for cls in self._with_rivals(receiver, site, used)]
            found += [Referent(path, []) for path in paths if self._libraries.find(path) and not self.rules_for(path)]
        guessed = {referent.evidence for referent in found if referent.rules} & {Evidence.USAGE, Evidence.NAME}
        if guessed and (self._may_be_builtin(site, found) or self._goes_on_unlike_it(site)):
            return []
        is_doubtful = Evidence.USAGE in guessed or (guessed and not is_rare)
        return [] if is_doubtful and self._project_defines(node.attr) else found

    def _may_be_builtin(self, site: Site, found: list[Referent]) -> bool:
        """Whether a guess should yield to a dict or a list, whose method this also is, used as theirs are."""
        name, call = getattr(site.node, "attr", ""), _call_of(site)
        if not any(hasattr(cls, name) for cls in (dict, list, set, str)) or _keywords(site):
            return False
        if name in _MUTATORS:
            return call is None or isinstance(call.above, ast.Expr)
        return found[0].path.partition(".")[0] not in self._resolver.module.source.text

    def _goes_on_unlike_it(self, site: Site) -> bool:
        """Whether the call's result has a method called on it that the guessed class's result does not have."""
        call = _call_of(site)
        if not call or not isinstance(call.above, ast.Attribute) or not call.parent or not _call_of(call.parent):
            return False
        options = self._resolver.type_of(call.above.value, site.place).options
        classes = [option.cls for option in options if isinstance(option, Instance) and option.cls != "None"]
        return bool(classes) and not any(self._libraries.has(cls, call.above.attr) for cls in classes)

    def _of_symbol(self, owner: str, name: str, receiver: Type) -> Referent | None:
        if name == "__init__":
            return Referent(owner, self.rules_for(owner), receiver.basis, indirect=True, unbound=True)
        path = f"{owner}.{name}"
        rules = self.rules_for(path)
        if not rules and self._libraries.kind(owner) is Kind.VALUE:
            return None
        is_alone = all(isinstance(option, Symbol) or option == NONE for option in receiver.options)
        evidence = receiver.basis if is_alone else max(receiver.basis, Evidence.INFERENCE)
        return Referent(path, rules, evidence, unbound=self._libraries.kind(path) is Kind.METHOD)

    def _of_value(self, option: Option, site: Site, evidence: Evidence, candidates: list[Active]) -> list[Referent]:
        assert isinstance(site.node, ast.Attribute)
        name = site.node.attr
        match option:
            case Instance(cls) | Display(cls) if cls in BUILTIN_CLASSES:
                is_rival = hasattr(BUILTIN_CLASSES[cls], name) and not _cannot_be_builtin(site)
                return [Referent("", [])] * is_rival
            case Instance(cls) if self._may_be_made_up(cls, site):
                return [Referent("", [])]
            case Instance(cls):
                return self._of_member(cls, name, evidence, candidates)
            case Object() if name == "__init__":
                return [self._constructor(option, evidence)]
            case Object(scope, inherited=False) if members.own_bindings(scope, name, True):
                return [Referent("", [])]
            case Object(scope) | Defined(scope) if scope.is_class:
                bindings, classes, hidden = members.provider(self._resolver, option, name)
                if bindings:
                    return [Referent("", [])]
                evidence = max(evidence, Evidence.INFERENCE) if hidden else evidence
                for cls in classes:
                    if rules := self.rules_for(path := f"{cls}.{name}"):
                        unbound = isinstance(option, Defined) and self._libraries.kind(path) is Kind.METHOD
                        return [Referent(path, rules, evidence, unbound=unbound, subclass=scope)]
            case Defined():
                exported = members.attribute(self._resolver, Type((option,)), name)
                return [r for part in exported.options if (r := self._named(part, exported, True))]
        return []

    def _may_be_made_up(self, cls: str, site: Site) -> bool:
        """Whether an attribute that the class no longer has is one of the file's own, as a frame's column is."""
        name, text = getattr(site.node, "attr", ""), self._resolver.module.source.text
        entry, span = self._libraries.find(f"{cls}.{name}"), self._libraries.span(cls)
        is_gone = entry is None or (span is not None and not entry.exists(span.target))
        serves_items = self._libraries.has(cls, "__getattr__") and self._libraries.has(cls, "__getitem__")
        return is_gone and serves_items and not _call_of(site) and (f"'{name}'" in text or f'"{name}"' in text)

    def _of_member(self, cls: str, name: str, evidence: Evidence, candidates: list[Active]) -> list[Referent]:
        path = f"{cls}.{name}"
        if (rules := self.rules_for(path)) or self._libraries.has(cls, name):
            return [Referent(path, rules, evidence)]
        # The tables often give a base class where the value is of the one subclass that has this member.
        if not any(cls in self._libraries.lineage(owner) for owner in self._owners(candidates)):
            return []
        paths = [f"{sub}.{name}" for sub in self._libraries.subclasses(cls)]
        paths = [path for path in paths if self._libraries.entry(path) or self._index.about(path)]
        paths = [path for path in paths if self._libraries.is_common(path.rpartition(".")[0])] or paths
        return [Referent(path, self.rules_for(path), max(evidence, Evidence.INFERENCE)) for path in paths]

    def _owners(self, candidates: list[Active]) -> list[str]:
        if id(candidates) not in self._owning:
            subjects = dict.fromkeys(active.rule.subject for active in candidates)
            self._owning[id(candidates)] = [s.rpartition(".")[0] for s in subjects if self._libraries.is_member(s)]
        return self._owning[id(candidates)]

    def _guessed(self, site: Site, candidates: list[Active], *, foreign: bool) -> list[Referent]:
        """Try an unknown receiver against the classes with rules for this word, counting the call's shape too."""
        node, guesser = site.node, self._resolver.guesser
        assert isinstance(node, ast.Attribute)
        name, keywords = dotted(node.value) or "", _keywords(site)
        if not (owners := self._owners(candidates)) or (node.attr in EVERYDAY and not keywords):
            return []
        used = (guesser.used_on(name, site.place.scope) if name else {}) | {node.attr: True}
        match node.value:
            case ast.Call(ast.Attribute(attr=before)) if any(self._libraries.has(cls, before) for cls in owners):
                used[before] = True
        classes = [cls for cls in dict.fromkeys([*owners, *guesser.common_classes]) if self._takes(cls, site, keywords)]
        known = self._parameters(owners, node.attr, candidates)
        bonus = sum(1.5 if "_" in keyword else 0.5 for keyword in keywords if keyword in known)
        # A call that got here without a rule for all calls has the very arguments that are deprecated.
        bonus = bonus or 0.5 * all(active.rule.symbol != active.rule.subject for active in candidates)
        guess = guesser.guess(name, used, classes, site.place.scope, foreign=foreign, bonus=min(bonus, 1.5))
        if guess is None:
            return []
        paths = [f"{cls}.{node.attr}" for cls in self._with_rivals(guess, site, used)]
        return [Referent(path, self.rules_for(path), guess.evidence) for path in paths]

    def _with_rivals(self, guess: Type, site: Site, used: Uses) -> list[str]:
        """A guess tries only common classes and those with rules. Add others that explain the code as well."""
        libraries, name = self._libraries, getattr(site.node, "attr", "")
        classes = [option.cls for option in guess.options if isinstance(option, Instance)]
        if classes and (guess.basis is Evidence.USAGE or not any(map(libraries.is_common, classes))):
            rivals = (
                cls for cls in libraries.classes_with(classes[0], name) if self._takes(cls, site, _keywords(site))
            )
            classes += [cls for cls in rivals if all(libraries.has(cls, member) for member in used)]
        return libraries.likeliest(classes)

    def _takes(self, cls: str, site: Site, keywords: list[str]) -> bool:
        entry = self._libraries.find(f"{cls}.{getattr(site.node, 'attr', '')}")
        signatures = [entry.signature(version) for version, _ in entry.signatures] if entry else []
        return not signatures or all(any(s and s.accepts(keyword) for s in signatures) for keyword in keywords)

    def _parameters(self, owners: list[str], name: str, candidates: list[Active]) -> set[str]:
        entries = (self._libraries.find(f"{owner}.{name}") for owner in owners)
        texts = [text for entry in entries if entry for _, text in entry.signatures]
        return set(re.findall(r"\w+", " ".join(texts + [active.rule.symbol for active in candidates])))

    def _project_defines(self, name: str) -> bool:
        """Whether the project has a member of this name itself, which explains the use better than a guess."""
        files = self._resolver.project.files
        definition = re.compile(rf"def {name}\b|self\.{name} *[=:][^=]")
        others = filter(None, map(files.read, files.mentioning(name)[:MOST_FILES]))
        sources = itertools.chain([self._resolver.module.source], others)
        return any(definition.search(source.text) for source in sources)


def _call_of(site: Site) -> Site | None:
    return site.parent if isinstance(site.above, ast.Call) and site.above.func is site.node else None


def _keywords(site: Site) -> list[str]:
    """Return the keywords that the attribute at a site is called with."""
    call = site.above if _call_of(site) else None
    return [keyword.arg for keyword in call.keywords if keyword.arg] if isinstance(call, ast.Call) else []


def _is_builtin_mutation(site: Site) -> bool:
    """Whether this is `x.append(y)` on its own, as on a list. On a value that returns a copy it would do nothing."""
    call = _call_of(site)
    if not call or not isinstance(call.above, ast.Expr) or getattr(site.node, "attr", "") != "append":
        return False
    assert isinstance(call.node, ast.Call)
    return not call.node.keywords and not _is_surely_typed(site)


def _is_surely_typed(site: Site) -> bool:
    """Whether the receiver is a call, or a variable that a call or an annotation gave its value."""
    receiver = getattr(site.node, "value", None)
    if not isinstance(receiver, ast.Name):
        return isinstance(receiver, ast.Call)
    found = lookup(receiver.id, site.place)
    return all(b and (isinstance(b.node, ast.Call) or getattr(b.node, "annotation", None)) for b in found)


def _cannot_be_builtin(site: Site) -> bool:
    """Whether the result of a method that a builtin returns None from is used, or it is given keywords."""
    call = _call_of(site)
    if not call or getattr(site.node, "attr", "") not in _MUTATORS:
        return False
    return isinstance(call.above, ast.Assign | ast.Attribute) or bool(_keywords(site))
