"""A whole run: from the paths that the user named to written files and a report."""

import dataclasses
import functools
import gc
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from codemend.errors import CodemendError
from codemend.project.discovery import Excludes, Found, is_excluded, search
from codemend.project.project import Project
from codemend.project.results import FileReport, Report, short_name
from codemend.project.roots import find_root
from codemend.project.session import Progress, Session
from codemend.project.writing import replace_source
from codemend.source.syntax import SourceError


class Run:
    """Each file is checked with the settings and versions of the nearest project that holds it."""

    def __init__(self, paths: Iterable[str | Path], options: Mapping[str, Any]) -> None:
        """Raise CodemendError if the first path's project has bad settings."""
        self._paths, self._options = [Path(path) for path in paths] or [Path()], options
        self.project = Project.holding(self._paths[0], options)
        """The first path's project, whose settings say how the result is shown."""
        self._projects: dict[Path, Project | CodemendError] = {self.project.root: self.project}
        self._searched: list[Path] = []
        self._report = Report()

    def files(self, *, fix: bool = False, progress: Progress | None = None) -> Report:
        """Check or fix the files. Fixes are written unless the settings ask for a diff."""
        groups: dict[Path, list[Path]] = {}
        for path, root in sorted(self._discover().items(), key=lambda pair: str(pair[0])):
            groups.setdefault(root, []).append(path)
        self._examine(self.project, groups.pop(self.project.root, []), fix, progress)
        for root, paths in groups.items():
            # The last project's trees hold cycles, and the command line runs with the collector off.
            gc.collect(0)
            try:
                if isinstance(project := self._project(root), CodemendError):
                    raise project
                self._examine(project, paths, fix, progress)
            except CodemendError as error:
                self._report.failures.append(f"{error} (the files of {short_name(root)} were not checked)")
        self._report.files.sort(key=lambda file: str(file.path))
        return self._report

    def text(self, text: str | bytes, *, fix: bool = False) -> Report:
        """Check or fix a text as if it were the file at the first path. Nothing is written."""
        session, path = Session(self.project), Path(os.path.realpath(self._paths[0]))
        if self._is_wanted(path, self.project.root):
            self._record(session, [session.fix_text(path, text) if fix else session.check_text(path, text)])
        return self._report

    def _examine(self, project: Project, paths: list[Path], fix: bool, progress: Progress | None) -> None:
        session = Session(project, progress)
        if not project.settings.no_cache:
            session.cache.load()
        session.files.include(paths, whole_project=any(map(project.root.is_relative_to, self._searched)))
        reports = session.fix(paths) if fix else session.check(paths)
        if fix and not self.project.settings.diff:
            reports = _written(session, reports)
        if not project.settings.no_cache:
            session.cache.save()
        self._record(session, reports)

    def _record(self, session: Session, reports: Sequence[FileReport]) -> None:
        project, report = session.project, self._report
        used = {*session.libraries, *(finding.library for file in reports for finding in file.findings)}
        report.files += reports
        report.versions |= {choice for name, choice in project.versions.items() if reports and name in used}
        report.without_pack.update(project.without_pack)
        report.notes += [note for note in [*project.inventory.notes, *session.notes] if note not in report.notes]

    def _discover(self) -> dict[Path, Path]:
        found, root_of = Found(), functools.cache(find_root)
        for named in self._paths:
            path = Path(os.path.realpath(named))
            root = root_of(path if os.path.isdir(path) else path.parent)
            if not os.path.exists(path):
                found.add(str(named), root)
            elif self._is_wanted(path, root):
                if path.is_dir():
                    self._searched.append(path)
                    search(path, root, self._excludes, found)
                else:
                    found.add(str(path), root)
        self._report.failures += [error.describe(short_name(error.path)) for error in found.errors]
        self._report.notes += [
            f"Skipped {short_name(link)}, a link to a file outside the project; name it to have it checked."
            for link in found.outside
            if Path(os.path.realpath(link)) not in found.files
        ]
        return found.files

    def _is_wanted(self, path: Path, root: Path) -> bool:
        # Editors and commit hooks name files one by one, and `exclude` must protect those too.
        if excluded := is_excluded(path, self._excludes(root)):
            self._report.notes.append(f"Skipped {short_name(path)}, which is excluded.")
        return not excluded

    def _excludes(self, root: Path) -> Excludes:
        project = self._project(root)
        return (self.project if isinstance(project, CodemendError) else project).settings.exclude

    def _project(self, root: Path) -> Project | CodemendError:
        if root not in self._projects:
            try:
                self._projects[root] = Project(root, self._options)
            except CodemendError as error:
                self._projects[root] = error
        return self._projects[root]


def _written(session: Session, reports: list[FileReport]) -> list[FileReport]:
    """Write each change. A file that cannot be written is reported as it stands on disk."""
    failed: dict[Path, SourceError] = {}
    for report in reports:
        try:
            if report.change:
                replace_source(report.path, report.change.before, report.change.after)
        except SourceError as error:
            failed[report.path] = error
            session.files.hold(report.path, None)
    if not failed:
        return reports
    session.files.refresh()
    standing = {report.path: report for report in session.check([report.path for report in reports])}
    return [
        dataclasses.replace(standing[r.path], errors=(*standing[r.path].errors, failed[r.path]))
        if r.path in failed
        else r
        for r in reports
    ]
