"""Checking one file, and fixing it in memory until nothing is left to fix."""

import ast
import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from codemend.catalog.versions import Span
from codemend.check.finding import Finding
from codemend.errors import CodemendError
from codemend.project.faults import describe_fault
from codemend.project.files import READ, Fact, ProjectFiles
from codemend.project.project import Project
from codemend.project.results import Change
from codemend.source.document import Document, decode, rewrite
from codemend.source.edits import MAX_PASSES, Edit, choose
from codemend.source.magics import hidden_names
from codemend.source.syntax import SourceError, parse

if TYPE_CHECKING:
    from codemend.check.checker import Checker


@dataclass(frozen=True)
class Outcome:
    """What came of one file, and what that rests on."""

    findings: tuple[Finding, ...] = ()
    errors: tuple[SourceError, ...] = ()
    facts: tuple[Fact, ...] = ()
    """Empty if the outcome may be an accident, which must not be cached."""
    notes: tuple[str, ...] = ()
    change: Change | None = None


class Engine:
    """A checker for one project's files and the libraries that they use."""

    def __init__(self, project: Project, files: ProjectFiles, libraries: Sequence[str]) -> None:
        self.project, self.files, self.libraries = project, files, libraries

    @cached_property
    def checker(self) -> "Checker":
        from codemend.check.checker import Checker

        project = self.project
        spans = {library: Span(choice.target, choice.floor) for library, choice in project.versions.items()}
        return Checker(
            project.shelf, spans, self.files, libraries=self.libraries, select=project.select, ignore=project.ignore
        )

    def warm_up(self) -> "Checker":
        """Load now what each worker would otherwise load for itself."""
        for library in self.libraries:
            self.project.shelf.pack(library)
        return self.checker

    def fixable(self, findings: Sequence[Finding]) -> list[Finding]:
        return [
            finding for finding in findings if finding.edits and (self.project.settings.unsafe or not finding.doubts)
        ]

    def examine(self, path: Path, fix: bool) -> Outcome:
        """Whatever is wrong with the file is an error in the outcome. The files are left as they were."""
        held = self.files.contents.held.get(path)
        try:
            data = self.files.contents.data(path)
            outcome, document = self._check(path, data)
            return self._fix(outcome, document, data) if fix and document else outcome
        except SourceError as error:
            return Outcome(errors=(error,))
        except CodemendError:
            raise
        except RecursionError:
            reason = "is nested too deeply to be analysed; split the expression, or exclude the file"
        except MemoryError:
            reason = "needs more memory than there is; split or exclude it"
        except Exception as error:
            reason = describe_fault(error)
        finally:
            if self.files.contents.held.get(path) is not held:
                self.files.hold(path, held)
        return Outcome(errors=(SourceError(path, reason),))

    def _check(self, path: Path, data: bytes, document: Document | None = None) -> tuple[Outcome, Document | None]:
        self.files.facts = {Fact(READ, str(path), self.files.contents.digest(path))}
        findings: list[Finding] = []
        errors: list[SourceError] = []
        try:
            document = document or decode(path, data)
            findings = self.checker.check(document.source)
        except SourceError as error:
            document, errors = document.without_broken_cells() if document and document.cells else (None, [])
            if document and errors:
                # A cell that only a newer Python can read may use a name that a fix takes away.
                doubt = f"cell {errors[0].cell} could not be read"
                findings = [_doubted(finding, doubt) for finding in self.checker.check(document.source)]
            errors = errors or [error]
        if document and document.cells and findings:
            findings = _mind_magics(document, findings)
        return Outcome(tuple(findings), tuple(errors), tuple(self.files.facts)), document

    def _fix(self, first: Outcome, document: Document, original: bytes) -> Outcome:
        path, outcome, data, fixes = document.source.path, first, original, 0
        for _ in range(MAX_PASSES):
            made, refused = self._pass(document, data, self.fixable(outcome.findings))
            if made is None:
                return dataclasses.replace(
                    outcome, notes=refused, change=Change(original, data, fixes) if fixes else None
                )
            document, data, count = made
            fixes += count
            self.files.hold(path, data)
            outcome, sound = self._check(path, data, None if first.errors else document)
            document = sound or document
        symbols = ", ".join(sorted({finding.symbol for finding in self.fixable(outcome.findings)}))
        note = f"left as it was, since fixes for {symbols} still followed each other after {MAX_PASSES} passes"
        return dataclasses.replace(first, notes=(note,))

    def _pass(
        self, document: Document, data: bytes, wanted: list[Finding]
    ) -> tuple[tuple[Document, bytes, int] | None, tuple[str, ...]]:
        """Make the fixes that go together. Return the result and their number, if any, and why others were refused."""
        notes: list[str] = []
        while wanted:
            chosen, edits = choose(finding.edits for finding in wanted)
            try:
                return (*rewrite(document, data, edits), len(chosen)), tuple(notes)
            except SourceError as error:
                refused = _refused(document, data, [wanted[index] for index in chosen], error)
            notes += [f"the fix for {finding.symbol} was not made: {why}" for finding, why in refused.items()]
            wanted = [finding for finding in wanted if finding not in refused]
        return None, tuple(dict.fromkeys(notes))


def _mind_magics(document: Document, findings: list[Finding]) -> list[Finding]:
    """Withdraw each fix that takes away an imported name which a magic reads, since the checker cannot see that use."""
    source = document.source
    hidden = hidden_names(document.shown, source.text)

    def lost(edit: Edit) -> set[str]:
        before = source.text[edit.start : edit.end]
        return hidden.intersection(re.findall(r"\w+", before)).difference(re.findall(r"\w+", edit.text))

    if not hidden:
        return findings
    imports = [source.span(node) for node in ast.walk(parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    edits = {edit for finding in findings for edit in finding.edits}
    names = {name for e in edits if any(e.start < end and start < e.end for start, end in imports) for name in lost(e)}
    return [
        dataclasses.replace(finding, edits=(), doubts=(f"a magic uses `{min(used)}`",))
        if (used := {name for edit in finding.edits for name in lost(edit) & names})
        else finding
        for finding in findings
    ]


def _doubted(finding: Finding, doubt: str) -> Finding:
    return dataclasses.replace(finding, doubts=(*finding.doubts, doubt)) if finding.edits else finding


def _refused(document: Document, data: bytes, findings: list[Finding], error: SourceError) -> dict[Finding, str]:
    """Narrow a set of fixes that cannot be made together down to those at fault."""
    refused: dict[Finding, str] = {}
    middle = len(findings) // 2
    for half in (findings[:middle], findings[middle:]) if middle else ():
        try:
            rewrite(document, data, choose(finding.edits for finding in half)[1])
        except SourceError as cause:
            refused |= _refused(document, data, half, cause)
    return refused or {findings[-1]: error.reason}
