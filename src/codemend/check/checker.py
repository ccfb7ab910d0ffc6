"""The engine's entry point: one source in, its findings out."""

from collections.abc import Collection, Mapping, Sequence

from codemend.catalog.shelf import Shelf
from codemend.catalog.versions import Span
from codemend.check.finding import Finding
from codemend.check.index import RuleIndex
from codemend.check.review import Review
from codemend.check.suppression import Suppressions
from codemend.check.syntax_uses import likely_lines
from codemend.check.words import Words
from codemend.semantic.files import Files
from codemend.semantic.libraries import Libraries
from codemend.semantic.outline import BadCut
from codemend.semantic.project import Project
from codemend.semantic.resolver import Resolver
from codemend.semantic.usage import Guesser
from codemend.source.syntax import parse
from codemend.source.text import Source


class Checker:
    """Checks the files of one project.

    `libraries` are those that the project uses: their members' rules are tried even in a file that does not
    import them. `prefilter=False` parses and walks every file in full, and must give the same findings.
    """

    def __init__(
        self,
        shelf: Shelf,
        spans: Mapping[str, Span],
        files: Files,
        *,
        libraries: Collection[str],
        select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        prefilter: bool = True,
    ) -> None:
        self._libraries = Libraries(shelf, spans)
        self._index = RuleIndex(self._libraries, select, ignore)
        self._project = Project(files)
        self._used = set(libraries).intersection(shelf.libraries)
        self._prefilter = prefilter

    def check(self, source: Source) -> list[Finding]:
        """Return the findings in the order of the text. Raise SourceError if the source cannot be parsed."""
        words = Words(source, self._index.signs)
        triggers = self._index.triggers(words, self._used)
        at = self._index.gates_at
        offsets = ((w, offset) for w, lead in triggers.by_word.items() for offset in words.offsets(w, lead.gates, at))
        hits = {(word, source.line_of(offset)) for word, offset in offsets}
        others = likely_lines(source, triggers)
        if self._prefilter and not (hits or others):
            return []
        suppressions = Suppressions(source)
        if suppressions.whole_file:
            return []
        used = self._used | self._index.libraries_of(words.modules)

        def review(*, whole: bool) -> list[Finding]:
            module = self._project.open(source, whole=whole)
            resolver = Resolver(self._libraries, self._project, module, Guesser(self._libraries, used))
            found = Review(resolver, self._index, suppressions).findings(
                triggers, hits, others, everywhere=not self._prefilter
            )
            if found and not module.outline.is_whole:
                parse(source)  # Nothing is reported, or fixed, in a file that is broken elsewhere.
            return found

        try:
            findings = review(whole=not self._prefilter)
        except BadCut:
            findings = review(whole=True)
        return sorted(findings, key=lambda finding: (finding.start, finding.end, finding.symbol))
