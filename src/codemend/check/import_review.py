"""Deprecated names and modules in import statements, and the uses that depend on them."""

import ast
from dataclasses import dataclass

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_pattern, parse_template
from codemend.catalog.typetext import dotted
from codemend.check.doubts import rule_doubts, site_doubts
from codemend.check.finding import Finding
from codemend.check.import_fixes import module_span
from codemend.check.index import Active, Lead
from codemend.check.layout import Span, name_span
from codemend.check.referents import Referents
from codemend.check.report import Fix, Reporter
from codemend.check.uses import Match, NoFix
from codemend.semantic.flow import lookup
from codemend.semantic.names import is_local
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import TRIES, Binding
from codemend.semantic.sites import Site
from codemend.semantic.values import Evidence
from codemend.source.edits import Edit

MOST_RENAMED = 200
"""Each use's finding carries the edits for all of them, so a name with more uses is kept through `as`."""


@dataclass(frozen=True, slots=True)
class _Imported:
    """One imported name that a rule is about, or that lies in a module that a rule is about."""

    site: Site
    binding: Binding
    active: Active
    span: Span
    suffix: str
    """The rest of the imported path after the rule's subject."""


class ImportReview:
    """Collects a file's deprecated imports, so that each can be fixed together with its uses."""

    def __init__(self, resolver: Resolver, referents: Referents, reporter: Reporter) -> None:
        self._resolver, self._referents, self._reporter = resolver, referents, reporter
        self._source = resolver.module.source
        self._visited: set[ast.AST] = set()
        self._imported: list[_Imported] = []
        self._excused: set[Binding] = set()
        self._carried: dict[ast.AST, Fix] = {}
        """For each use that its import's fix deals with, that fix."""

    def visit(self, site: Site, by_word: dict[str, Lead]) -> dict[str, Lead]:
        """Look at an import statement. Return the local names that it gives to words with rules."""
        statement, index = site.node, site.place.scope.index
        assert isinstance(statement, ast.Import | ast.ImportFrom)
        if statement in self._visited:
            return {}
        self._visited.add(statement)
        aliases = {}
        for alias in statement.names:
            if alias.asname and (candidates := by_word.get(alias.name.rpartition(".")[2])):
                aliases[alias.asname] = candidates
            local = alias.asname or alias.name.partition(".")[0]
            binding = next(b for b in index.bindings.get(local, index.stars) if b.node is alias)
            path = alias.name if isinstance(statement, ast.Import) else binding.imported or ""
            if not by_word.keys().isdisjoint(path.split(".")):
                self._visit_alias(site, binding, path)
        return aliases

    def _visit_alias(self, site: Site, binding: Binding, path: str) -> None:
        parts = path.split(".")
        for end in range(len(parts), 0, -1):
            rules = self._referents.rules_for(".".join(parts[:end]))
            named = [active for active in rules if parse_pattern(active.rule.old).form is Form.NAME]
            # A rule for the module says more than one that only knows of the name's removal with it.
            if named and (named[0].rule.new or not self._has_moved(parts[: end - 1])):
                break
        else:
            return
        if is_local(self._resolver, path, self._resolver.module):
            return
        span = name_span(self._source, binding.node)
        if end < len(parts) and isinstance(site.node, ast.ImportFrom):
            span = Span(*module_span(self._source.text, site.node, self._source.span(site.node)[0]))
        if self._reporter.is_excused(site, span, named[0], rules):
            self._excused.add(binding)
            return
        if binding.name == parts[-1] or getattr(binding.node, "asname", None):
            self._reporter.retired.add(binding)
        self._imported.append(_Imported(site, binding, named[0], span, "".join(f".{p}" for p in parts[end:])))

    def _has_moved(self, parts: list[str]) -> bool:
        return bool(parts) and any(active.rule.new for active in self._referents.rules_for(".".join(parts)))

    def findings(self, matches: list[Match]) -> list[Finding]:
        """Return the findings in import statements, and those for the matches in all other code."""
        matches = [found for found in matches if not self._is_excused(found)]
        return self._in_imports(matches) + self._in_uses(matches)

    def _in_imports(self, matches: list[Match]) -> list[Finding]:
        """Names that are imported from one deprecated module share a finding."""
        reported = {found.site.node: found for found in matches}
        by_span: dict[Span, list[_Imported]] = {}
        for imported in self._imported:
            by_span.setdefault(imported.span, []).append(imported)
        return [
            self._reporter.finding(span, group[0].active, Evidence.CODE, self._fix(group, reported))
            for span, group in by_span.items()
        ]

    def _in_uses(self, matches: list[Match]) -> list[Finding]:
        reporter = self._reporter
        return [
            reporter.finding(
                reporter.span_of(m)[0], Active(m.library, m.rule), m.evidence, self._fix_of_use(m), m.values
            )
            for m in matches
        ]

    def _fix_of_use(self, found: Match) -> Fix:
        return self._carried.get(found.site.node) or self._reporter.fix_for(found)

    def _is_excused(self, found: Match) -> bool:
        node, span = found.site.node, self._reporter.span_of(found)[0]
        root = dotted(node) if self._excused and isinstance(node, ast.expr) else None
        if root and found.pattern.form is Form.NAME:
            for binding in self._excused.intersection(lookup(root.partition(".")[0], found.site.place)):
                if isinstance(node, ast.Name) or getattr(binding.node, "name", "") == root:
                    return True
        return self._reporter.is_excused(found.site, span, Active(found.library, found.rule), found.referent.rules)

    def _fix(self, group: list[_Imported], reported: dict[ast.AST, Match]) -> Fix:
        first, fixes = group[0], self._reporter.import_fixes
        library, rule = first.active
        template = parse_template(rule.new) if rule.new else None
        new = dotted(template) if isinstance(template, ast.expr) else None
        try:
            if not self._reporter.exists_at_target(library, rule):
                raise NoFix(f"the replacement needs version {rule.available}")
            uses = [] if first.suffix else fixes.uses(first.binding)
            # A use that has a rewrite of its own, or must stay as it is, needs the old name until it is dealt with.
            plain = all(site.node in reported and reported[site.node].rule is rule for site in uses)
            is_module = self._resolver.libraries.kind(rule.subject) is Kind.MODULE
            has_own_fixes = uses and all(site.above in reported and reported[site.above].rule.new for site in uses)
            if (
                is_module
                and has_own_fixes
                and not any(reported[site.above].rule is rule for site in uses if site.above)
            ):
                return self._without_import(group)
            if new and not new.startswith("self.") and (plain or is_module or isinstance(first.site.node, ast.Import)):
                edits = self._moved(group, new, uses, plain)
            else:
                return self._without_import(group)
        except NoFix as refusal:
            return (), (str(refusal),)
        around = [doubt for site in [first.site, *uses] for doubt in site_doubts(site)]
        fix = edits, (*rule_doubts(rule, self._resolver.libraries.spans.get(library)), *around[:1])
        for site in uses:
            nodes = [site.node, *(parent.node for _, parent in site.ancestry() if type(parent.node) is ast.Attribute)]
            self._carried |= {node: fix for node in nodes if node in reported and reported[node].rule is rule}
        return fix

    def _without_import(self, group: list[_Imported]) -> Fix:
        """Remove an import that nothing uses, or nothing will once the uses are fixed."""
        first, fixes = group[0], self._reporter.import_fixes
        unused = next((imported for imported in group if not fixes.uses(imported.binding)), None)
        if unused is None:
            rewritten = any(active.rule.new for active in self._referents.rules_for(first.binding.imported or ""))
            return (), ("it is removed once its uses are fixed",) * rewritten
        if isinstance(first.site.above, TRIES):
            raise NoFix("the import may be a test of whether the module is there")
        kind = self._resolver.libraries.kind(unused.binding.imported or "")
        is_module = kind is Kind.MODULE or isinstance(first.site.node, ast.Import)
        has_effects = is_module and first.active.library != "python" and not first.active.rule.proof
        return fixes.unused(unused.binding), ("importing the module may have effects",) * has_effects

    def _moved(self, group: list[_Imported], new: str, uses: list[Site], plain: bool) -> tuple[Edit, ...]:
        first, fixes = group[0], self._reporter.import_fixes
        statement = first.site.node
        if not first.suffix or isinstance(statement, ast.Import):
            if isinstance(statement, ast.ImportFrom) or getattr(first.binding.node, "asname", None):
                for site in uses:
                    fixes.require_member(new, getattr(site.above, "attr", None))
            return fixes.moved(first.binding, new + first.suffix, may_rename=plain and len(uses) <= MOST_RENAMED)
        assert isinstance(statement, ast.ImportFrom)
        module = new + first.suffix.rpartition(".")[0]
        movable = []
        for imported in group:
            try:
                fixes.require_member(module, imported.suffix.rpartition(".")[2])
                movable.append(imported)
            except NoFix:
                if imported is group[-1] and not movable:
                    raise
        if len(movable) == len(statement.names):
            return (Edit(*first.span, module),)
        return fixes.moved(movable[0].binding, new + movable[0].suffix, may_rename=False)
