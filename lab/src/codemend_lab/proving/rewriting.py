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
        findings = self._check(rule, [rule], code)
        if not findings:
            return None
        fixed = _fixed(code, findings)
        # A deprecated module's import goes in a later pass, once its last use has.
        modules = [other for other in self.pack.rules if rule.subject.startswith(f"{other.old}.")]
        return _fixed(fixed, self._check(rule, modules, fixed)) if modules and fixed != code else fixed

    def reports(self, rule: Rule, code: str) -> bool:
        """Whether any variant of the rule is met in the code."""
        variants = [other for other in self.pack.rules if other.symbol == rule.symbol]
        return bool(self._check(rule, variants, code))

    def is_shadowed(self, rule: Rule, code: str) -> bool:
        """Whether the pack's other rules about the same name leave the code without a fix."""
        word = rule.subject.rpartition(".")[2]
        rules = [other for other in self.pack.rules if other.subject.rpartition(".")[2] == word]
        return not any(finding.edits for finding in self._check(rule, rules, code))

    def _check(self, rule: Rule, rules: list[Rule], code: str) -> list[Finding]:
        """Check with `rules`, at the first version in which `rule` both applies and has its fix."""
        starts = filter(None, [rule.since or rule.removed, rule.available])
        version = max(starts, key=ordinal, default=None) or self.pack.versions[-1]
        shelf = Shelf([dataclasses.replace(self.pack, rules=tuple(rules)), *self._others], shipped=False)
        library = self.pack.library
        checker = Checker(shelf, {library: Span(version, version)}, _NoFiles(), libraries=[library])
        return checker.check(Source(Path("example.py"), code))


def _fixed(code: str, findings: list[Finding]) -> str:
    _, edits = choose(finding.edits for finding in findings if finding.edits)
    return apply(code, edits)
