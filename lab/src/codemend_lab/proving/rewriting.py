"""Letting the real engine rewrite examples, so that what is proved is what users get."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from codemend.catalog.pack import Pack
from codemend.catalog.rule import Rule
from codemend.catalog.shelf import Shelf
from codemend.catalog.versions import Span, ordinal
from codemend.check.checker import Checker
from codemend.check.finding import Finding
from codemend.source.edits import apply, choose
from codemend.source.text import Source


class _NoFiles:
    """An example stands alone."""

    def read(self, path: Path) -> Source | None:
        return None

    def locate(self, module: str, importer: Path) -> Path | None:
        return None

    def mentioning(self, word: str) -> list[Path]:
        return []


class Rewriter:
    """Checks programs against one pack. `others` lend the types of the library's neighbours."""

    def __init__(self, pack: Pack, others: Sequence[Pack] = ()) -> None:
        self.pack = pack
        self._others = [dataclasses.replace(other, rules=()) for other in others]

    def rewrite(self, rule: Rule, code: str) -> str | None:
        """Return the code with this rule's fixes alone, safe or not; None if the rule is not met in it."""
        findings = self._check([rule], code)
        _, edits = choose(finding.edits for finding in findings if finding.edits)
        return apply(code, edits) if findings else None

    def reports(self, rule: Rule, code: str) -> bool:
        """Whether any variant of the rule is met in the code."""
        variants = [other for other in self.pack.rules if other.symbol == rule.symbol and other != rule]
        return bool(self._check([rule, *variants], code))

    def _check(self, rules: list[Rule], code: str) -> list[Finding]:
        """Check at the first version in which the first rule both applies and has its fix."""
        first = rules[0]
        starts = filter(None, [first.since or first.removed, first.available])
        version = max(starts, key=ordinal, default=None) or self.pack.versions[-1]
        shelf = Shelf([dataclasses.replace(self.pack, rules=tuple(rules)), *self._others], shipped=False)
        library = self.pack.library
        checker = Checker(shelf, {library: Span(version, version)}, _NoFiles(), libraries=[library])
        return checker.check(Source(Path("example.py"), code))
