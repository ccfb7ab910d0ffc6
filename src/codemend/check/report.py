"""Turning a match into a finding, with its fix, unless the code is excused."""

import ast
import re

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_template
from codemend.catalog.rule import Rule
from codemend.catalog.typetext import dotted
from codemend.catalog.versions import reached
from codemend.check.compat import Compatibility
from codemend.check.doubts import doubts
from codemend.check.finding import Finding
from codemend.check.import_fixes import ImportFixes
from codemend.check.index import Active
from codemend.check.layout import Span, name_span
from codemend.check.messages import message_for, replacement_of
from codemend.check.rewrite import Rewrite
from codemend.check.suppression import Suppressions
from codemend.check.uses import Match, NoFix
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import Binding
from codemend.semantic.sites import Site, in_f_string
from codemend.semantic.spelling import Speller
from codemend.semantic.values import Evidence
from codemend.source.edits import Edit

Fix = tuple[tuple[Edit, ...], tuple[str, ...]]
"""Edits, and the doubts about them or the reason why there are none."""


class Reporter:
    """Makes one file's findings."""

    def __init__(self, resolver: Resolver, suppressions: Suppressions) -> None:
        self._resolver, self._suppressions, self._source = resolver, suppressions, resolver.module.source
        self._compatibility = Compatibility(resolver)
        self.retired: set[Binding] = set()
        self._speller = Speller(resolver, self.retired)
        self.import_fixes = ImportFixes(resolver, self._speller)

    def exists_at_target(self, library: str, rule: Rule) -> bool:
        span = self._resolver.libraries.spans.get(library)
        return rule.available is None or span is None or reached(span.target, rule.available)

    def can_rewrite(self, found: Match) -> bool:
        return found.rule.new is not None and self.exists_at_target(found.library, found.rule)

    def is_excused(self, site: Site, span: Span, active: Active, related: list[Active]) -> bool:
        """Whether a use is suppressed by a comment, or is compatibility code."""
        statement = site.place.statement
        lines = [self._source.line_of(span.start)]
        if statement and not hasattr(statement, "body"):
            lines += [statement.lineno, statement.end_lineno or statement.lineno]
        if self._suppressions.hides(active.rule.symbol, lines):
            return True
        variants = [other.rule for other in related if other.rule.symbol == active.rule.symbol]
        return self._compatibility.guards(site, active.library, active.rule, variants)

    def span_of(self, found: Match) -> tuple[Span, bool]:
        """Return where a match is reported, and whether the tree's positions can be trusted there."""
        node = found.site.node
        if found.focus is node:
            return Span(*self._source.span(found.focus)), True
        span = name_span(self._source, node) if isinstance(node, ast.Attribute | ast.Name) else None
        word = getattr(node, "attr", None) or getattr(node, "id", "")
        if span and self._source.text[span.start : span.end] != word:
            # Before Python 3.12 this happens in some f-strings, and anywhere for a name that is not in NFKC form.
            start, end = self._source.span(in_f_string(found.site) or found.site.place.statement or node)  # type: ignore[arg-type]
            located = re.compile(rf"\b{re.escape(word)}\b").search(self._source.text, start, end)
            return Span(*located.span()) if located else Span(start, end), False
        if isinstance(found.focus, ast.keyword):
            return name_span(self._source, found.focus), True
        return Span(*self._source.span(found.focus)) if found.focus else span or name_span(self._source, node), True

    def fix_for(self, found: Match) -> Fix:
        new = found.rule.new
        if new is None:
            return (), ()
        try:
            if not self.exists_at_target(found.library, found.rule):
                raise NoFix(f"the replacement needs version {found.rule.available}")
            if not self.span_of(found)[1]:
                raise NoFix("this Python gives no exact positions inside this f-string")
            if found.obstacle:
                raise NoFix(found.obstacle)
            if found.pattern.form is Form.NAME:
                self._check_reference(found, new)
            rewrite = Rewrite(self._resolver, self._speller, found, new)
            return rewrite.edits, tuple(doubts(self._resolver, found, rewrite.pieces))
        except NoFix as refusal:
            return (), (str(refusal),)

    def _check_reference(self, found: Match, new: str) -> None:
        template, above = parse_template(new), found.site.above
        is_name = isinstance(template, ast.expr) and dotted(template)
        if found.referent.unbound and not is_name:
            raise NoFix("the method is taken from its class")
        if self._resolver.libraries.kind(found.referent.path) in (Kind.MODULE, None) and is_name:
            self.import_fixes.require_member(new, above.attr if isinstance(above, ast.Attribute) else None)
        if isinstance(above, ast.Call) and dotted(above.func) == "getattr" and found.site.node in above.args[2:]:
            raise NoFix("this is the fallback for older versions, but it is evaluated on all")

    def finding(
        self, span: Span, active: Active, evidence: Evidence, fix: Fix, values: dict[str, str] | None = None
    ) -> Finding:
        library, rule = active
        return Finding(
            start=span.start,
            end=span.end,
            library=library,
            symbol=rule.symbol,
            since=rule.since,
            removed=rule.removed,
            replacement=replacement_of(rule, values),
            evidence=evidence.name.lower(),
            message=message_for(library, rule, self._resolver.libraries.spans.get(library), values),
            url=rule.url,
            edits=fix[0],
            doubts=fix[1],
        )
