"""Going through one file: each site of a rule's word is resolved, matched, excused or reported."""

import ast
import re

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_pattern
from codemend.catalog.typetext import dotted
from codemend.check.finding import Finding
from codemend.check.gates import admits
from codemend.check.import_review import ImportReview
from codemend.check.index import Active, Lead, RuleIndex, Triggers
from codemend.check.matching import match
from codemend.check.referents import Referents
from codemend.check.report import Reporter
from codemend.check.suppression import Suppressions
from codemend.check.syntax_uses import SyntaxUses
from codemend.check.uses import Match, Referent
from codemend.semantic.flow import lookup
from codemend.semantic.resolver import Resolver
from codemend.semantic.sites import Site, in_f_string, lines_with, sites_on
from codemend.semantic.values import Symbol

_SETATTR = re.compile(r"""setattr\([\w.]+, *['"](\w+)""")
_KINDS = frozenset([ast.Attribute, ast.Name, ast.Import, ast.ImportFrom])


class Review:
    """The state of checking one file."""

    def __init__(self, resolver: Resolver, index: RuleIndex, suppressions: Suppressions) -> None:
        self._resolver, self._index, self._module = resolver, index, resolver.module
        self._referents = Referents(resolver, index)
        self._reporter = Reporter(resolver, suppressions)
        self._imports = ImportReview(resolver, self._referents, self._reporter)
        self._patched: set[str] = set()
        self._sets_by_name = set(_SETATTR.findall(self._module.source.text))

    def findings(
        self, triggers: Triggers, hits: set[tuple[str, int]], others: list[int], *, everywhere: bool
    ) -> list[Finding]:
        """`hits` are the words that pass their gates, with their lines; `others` are the lines for `SyntaxUses`."""
        source = self._module.source
        all_lines = list(range(1, len(source.line_starts) + 1)) if everywhere else None
        by_word, matches = triggers.by_word, []
        seen, lines = set(by_word), sorted({line for _, line in hits})
        # A second and a third round follow the other names that the file gives to what has rules.
        for _ in range(3):
            aliases: dict[str, Lead] = {}
            for site in sites_on(self._module, all_lines or lines, _KINDS):
                node = site.node
                if isinstance(node, ast.Import | ast.ImportFrom):
                    aliases |= self._imports.visit(site, by_word)
                elif lead := by_word.get(word := node.attr if isinstance(node, ast.Attribute) else node.id):  # type: ignore[attr-defined]
                    is_alias = by_word is not triggers.by_word
                    if not (is_alias or everywhere or (word, node.end_lineno) in hits or in_f_string(site)):  # type: ignore[attr-defined]
                        continue
                    if any(gate.form is Form.CALL and not gate.is_member for gate in lead.gates):
                        aliases |= dict.fromkeys(_aliases(site), lead)
                    if admits(lead.gates, site):
                        matches += self._at_reference(site, lead.rules, is_alias=is_alias)
            by_word = {word: lead for word, lead in aliases.items() if word not in seen}
            seen.update(by_word)
            if not (lines := lines_with(source, by_word)):
                break
        syntax = SyntaxUses(self._resolver, self._index, self._referents)
        for site, referents in syntax.subscripts(triggers.subscripts, all_lines or others):
            if referents and all(referent.rules for referent in referents):
                matches += self._agreed([self._matches(referent, site) for referent in referents])
        matches += syntax.special_methods(triggers.special_methods, all_lines or others)
        return self._imports.findings(matches)

    def _at_reference(self, site: Site, candidates: list[Active], *, is_alias: bool) -> list[Match]:
        node = site.node
        assert isinstance(node, ast.Name | ast.Attribute)
        if isinstance(node, ast.Name):
            referents = (
                self._referents.of_name(site, is_alias=is_alias)
                if isinstance(node.ctx, ast.Load)
                else self._referents.of_setting(site)
            )
        else:
            referents = self._referents.of_attribute(site, candidates)
        if not referents or not all(referent.rules for referent in referents):
            return []
        if self._is_patched(site, referents[0]) or self._leads_on(site, referents[0]):
            return []
        return self._agreed([self._matches(referent, site) for referent in referents])

    def _is_patched(self, site: Site, referent: Referent) -> bool:
        """Whether the file itself puts a removed name back, as in `acme.old = acme.new`, here or earlier."""
        node = site.node
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            owners = self._resolver.type_of(node.value, site.place).options
            libraries = self._resolver.libraries
            kinds = [libraries.kind(owner.path) for owner in owners if isinstance(owner, Symbol)]
            # A class's deprecated setting, unlike a method or a module's name, warns when it is set.
            is_method = libraries.kind(referent.path) in (Kind.METHOD, Kind.FUNCTION)
            on_library = any(kind in (Kind.MODULE, None) or (kind is Kind.CLASS and is_method) for kind in kinds)
            if is_method and not on_library:
                return True
            if on_library and not any(parse_pattern(a.rule.old).form is Form.ASSIGNMENT for a in referent.rules):
                self._patched.add(libraries.canonical(referent.path))
        if getattr(node, "attr", None) in self._sets_by_name:
            return self._resolver.libraries.kind(referent.path.rpartition(".")[0]) is Kind.MODULE
        return bool(self._patched) and self._resolver.libraries.canonical(referent.path) in self._patched

    def _leads_on(self, site: Site, referent: Referent) -> bool:
        """Whether this is a module on the way to a name that has a rule of its own, which says more."""
        if not isinstance(site.above, ast.Attribute) or self._resolver.libraries.kind(referent.path) is not Kind.MODULE:
            return False
        path = f"{referent.path}.{site.above.attr}"
        return any(active.rule.old == path for active in self._index.about(path))

    def _matches(self, referent: Referent, site: Site) -> list[Match]:
        """Return the first variant of each symbol that matches. If the callable itself goes, only that."""
        by_symbol: dict[str, Match] = {}
        certain = set()
        for active in referent.rules:
            key = _detail(active)
            earlier = by_symbol.get(key)
            is_chosen = earlier and (self._reporter.can_rewrite(earlier) or not earlier.rule.new)
            if (is_chosen and key in certain) or not admits([self._index.gate(active.rule)], site):
                continue
            if found := match(self._resolver, active, referent, site):
                certain.update([] if found.presumed else [key])
                if not earlier or (not is_chosen and self._reporter.can_rewrite(found)):
                    by_symbol[key] = found
        by_symbol = {key: found for key, found in by_symbol.items() if key in certain}
        return [by_symbol[""]] if "" in by_symbol else list(by_symbol.values())

    def _agreed(self, alternatives: list[list[Match]]) -> list[Match]:
        """Keep what holds for each thing that the receiver may be, with a fix only if it is the same for all."""
        first, *others = alternatives
        agreed = []
        for found in first:
            key = _detail(Active(found.library, found.rule))
            twins = [[m for m in matches if _detail(Active(m.library, m.rule)) == key] for matches in others]
            if all(twins):
                found.evidence = max([found.evidence, *(twin[0].evidence for twin in twins)])
                if any(
                    (twin[0].rule.new, twin[0].rule.caveat) != (found.rule.new, found.rule.caveat) for twin in twins
                ):
                    found.obstacle = "the rewrite depends on which type the receiver has"
                agreed.append(found)
        return agreed


def _detail(active: Active) -> str:
    """Return what a symbol says beyond the callable, which is the same on each class that shares a deprecation."""
    symbol = active.rule.symbol
    return symbol[len(symbol.partition("(")[0].partition("[")[0].rstrip("=")) :]


def _aliases(site: Site) -> list[str]:
    """Return the names under which this reference can be called elsewhere: a variable's, or a subclass's."""
    above = site.above
    if isinstance(above, ast.ClassDef) and site.node in above.bases:
        return [above.name, "__init__"]
    if isinstance(above, ast.Assign) and above.value is site.node and dotted(above.value):
        root = (dotted(above.value) or "").partition(".")[0]
        if any(binding and binding.imported for binding in lookup(root, site.place)):
            return [target.id for target in above.targets if isinstance(target, ast.Name)]
    return []
