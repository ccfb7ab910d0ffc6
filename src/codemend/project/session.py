"""Checking and fixing one project's files, for one run or for as long as an editor is open."""

import dataclasses
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from codemend.project.cache import Cache
from codemend.project.contents import digest
from codemend.project.engine import Engine, Outcome
from codemend.project.files import ProjectFiles
from codemend.project.project import Project
from codemend.project.results import Change, FileReport
from codemend.project.workers import examine_all
from codemend.source.document import encode
from codemend.source.syntax import SourceError

MAX_ROUNDS = 10
"""How often fixes in one file may lead to fixes in another."""

Progress = Callable[[int, int], None]
"""Told how many files are done, and how many there are."""


class Session:
    """Keeps what it has read and found. It writes nothing: a fixed text is held in memory, in place of its file."""

    def __init__(self, project: Project, progress: Progress | None = None) -> None:
        self.project, self._progress = project, progress
        self.files = ProjectFiles(project)
        self.cache = Cache(project, self.files)
        self.libraries: list[str] = []
        """Those with a pack that the files checked so far use."""
        self.notes: list[str] = []
        self._engine: Engine | None = None

    def check_text(self, path: Path, text: str | bytes) -> FileReport:
        """Check an unsaved text. It stands for the file at `path`, in other files' eyes too, until `forget`."""
        return self._with_text(path, text, self.check)

    def fix_text(self, path: Path, text: str | bytes) -> FileReport:
        """Fix an unsaved text. The result is in `change`, and the text that stands for the file is the one given."""
        report = self._with_text(path, text, self.fix)
        if report.change:
            self.files.hold(report.path, report.change.before)
        return report

    def forget(self, path: Path) -> None:
        """Read a file from disk again: it was closed or saved, or it changed there."""
        self.files.hold(Path(os.path.realpath(path)), None)
        self.files.refresh()

    def check(self, paths: Sequence[Path]) -> list[FileReport]:
        """Check files, given by their real paths."""
        outcomes = self._examine(paths, ())
        return [self._report(path, outcomes[path]) for path in paths]

    def fix(self, paths: Sequence[Path]) -> list[FileReport]:
        """Fix files until nothing is left to fix: a fix in one can reveal the type of a value in another."""
        changes: dict[Path, Change] = {}
        notes: dict[Path, tuple[str, ...]] = {}
        for rounds_left in reversed(range(MAX_ROUNDS + 1)):
            open_to_fixes = {path for path in paths if rounds_left and not notes.get(path)}
            outcomes = self._examine(paths, open_to_fixes)
            notes |= {path: outcome.notes for path, outcome in outcomes.items() if outcome.notes}
            made = {path: outcome.change for path, outcome in outcomes.items() if outcome.change}
            if not made:
                break
            for path, change in made.items():
                self.files.hold(path, change.after)
                earlier = changes.get(path, Change(change.before, b"", 0))
                changes[path] = Change(earlier.before, change.after, earlier.fixes + change.fixes)
        reports = [self._report(path, outcomes[path]) for path in paths]
        return [dataclasses.replace(r, notes=notes.get(r.path, ()), change=changes.get(r.path)) for r in reports]

    def _with_text(self, path: Path, text: str | bytes, job: Callable[[list[Path]], list[FileReport]]) -> FileReport:
        path = Path(os.path.realpath(path))
        try:
            self.files.hold(path, encode(path, text) if isinstance(text, str) else text)
        except SourceError as error:
            return FileReport(path, errors=(error,))
        return job([path])[0]

    def _examine(self, paths: Sequence[Path], open_to_fixes: Collection[Path]) -> dict[Path, Outcome]:
        self.files.include(paths)
        engine, project = self._engine_for(paths), self.project
        spans = [(choice.library, choice.target, choice.floor) for choice in project.versions.values()]
        setup = digest(ascii([spans, engine.libraries, project.select, project.ignore]).encode())
        known = self.cache.get(paths, setup)
        to_fix = [p for p in paths if p in open_to_fixes and (p not in known or engine.fixable(known[p].findings))]
        to_check = [path for path in paths if path not in open_to_fixes and path not in known]
        fresh: dict[Path, Outcome] = {}
        for fix, group in ((True, to_fix), (False, to_check)):
            sizes = {path: self.files.contents.size(path) for path in group}
            for path, outcome in examine_all(engine, sizes, fix, self.notes.append):
                fresh[path] = outcome
                if self._progress:
                    self._progress(len(fresh), len(to_fix) + len(to_check))
        self.cache.put(fresh, setup)
        return known | fresh

    def _engine_for(self, paths: Sequence[Path]) -> Engine:
        project = self.project
        imported = {project.owners.get(module) for path in paths for module in self.cache.imports(path)}
        self.libraries = sorted(
            project.inventory.libraries.keys()
            & {"python", *project.targets, *project.declared, *imported, *self.libraries}
        )
        if self._engine is None or self._engine.libraries != self.libraries:
            self._engine = Engine(project, self.files, self.libraries)
        return self._engine

    def _report(self, path: Path, outcome: Outcome) -> FileReport:
        contents = self.files.contents
        if not outcome.findings:
            return FileReport(path, errors=outcome.errors)
        try:
            document = contents.document(path)
        except SourceError as error:
            return FileReport(path, errors=(error,))
        return FileReport(path, outcome.findings, document, outcome.errors)
