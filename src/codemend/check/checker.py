"""The engine's entry point: one source in, its findings out."""

from collections.abc import Collection, Mapping, Sequence

from codemend.catalog.shelf import Shelf
from codemend.catalog.versions import Span
from codemend.check.finding import Finding
from codemend.check.index import RuleIndex
from codemend.check.review import Review
from codemend.check.suppression import Suppressions
from codemend.semantic.files import Files
from codemend.semantic.libraries import Libraries
from codemend.semantic.project import Project
from codemend.semantic.resolver import Resolver
from codemend.semantic.sites import words_in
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
        words = words_in(source.text)
        triggers = self._index.triggers(words, self._used, exact=self._prefilter)
        if self._prefilter and not any(triggers):
            return []
        suppressions = Suppressions(source)
        if suppressions.whole_file:
            return []
        module = self._project.open(source)
        named = filter(None, map(self._libraries.shelf.owner, self._index.modules_named(words)))
        resolver = Resolver(self._libraries, self._project, module, self._used.union(named))
        findings = Review(resolver, self._index, suppressions).findings(triggers, everywhere=not self._prefilter)
        return sorted(findings, key=lambda finding: (finding.start, finding.end, finding.symbol))
