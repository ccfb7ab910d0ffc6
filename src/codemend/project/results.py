"""What a run returns."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from codemend.check.finding import Finding
from codemend.project.versions import Choice
from codemend.source.document import Document, Position
from codemend.source.edits import in_order
from codemend.source.syntax import SourceError


def short_name(path: Path) -> str:
    """Return a path as output gives it: relative to the working folder if it lies below that."""
    return str(path).removeprefix(os.path.join(os.getcwd(), ""))


@dataclass(frozen=True)
class Change:
    """What fixing did to a file, or would do."""

    before: bytes
    after: bytes
    fixes: int


@dataclass(frozen=True)
class FileReport:
    """The result for one file."""

    path: Path
    findings: tuple[Finding, ...] = ()
    """Those that are left, after any change."""
    document: Document | None = None
    """The text that the findings' offsets are into. None if there are no findings."""
    errors: tuple[SourceError, ...] = ()
    notes: tuple[str, ...] = ()
    """Why a fix was not made."""
    change: Change | None = None

    def position(self, offset: int) -> Position:
        assert self.document is not None
        return self.document.position(offset)

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield each finding as `--output-format json` gives it."""
        name = short_name(self.path)
        for finding in self.findings:
            edits = [self._range(edit.start, edit.end) | {"text": edit.text} for edit in in_order(finding.edits)]
            facts = ("library", "symbol", "since", "removed", "replacement", "fix", "evidence", "message", "url")
            yield {
                "path": name,
                **self._range(finding.start, finding.end),
                **{fact: getattr(finding, fact) for fact in facts},
                "doubts": list(finding.doubts),
                "edits": edits,
            }

    def _range(self, start: int, end: int) -> dict[str, Any]:
        first, last = self.position(start), self.position(end)
        if last.cell != first.cell:
            line_end = self.position(end - 1)
            last = Position(line_end.line + 1, 1)
        ends = {"end_line": last.line, "end_column": last.column}
        return {"cell": first.cell, "line": first.line, "column": first.column, **ends}


@dataclass
class Report:
    """The result of a run."""

    files: list[FileReport] = field(default_factory=list)
    """Every file that was checked, in order of path."""
    versions: set[Choice] = field(default_factory=set)
    """Those of the libraries that the files use."""
    without_pack: set[str] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)
    """Errors outside the files: a folder that cannot be listed, or an inner project's bad settings."""
    notes: list[str] = field(default_factory=list)

    @property
    def findings(self) -> list[dict[str, Any]]:
        """Each finding as `--output-format json` gives it."""
        return [record for file in self.files for record in file.records()]

    @property
    def errors(self) -> list[str]:
        return self.failures + [error.describe(short_name(file.path)) for file in self.files for error in file.errors]

    @property
    def fixed(self) -> int:
        return sum(file.change.fixes for file in self.files if file.change)
