"""The releases and notes of one library, as they are gathered."""

import gc
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from packaging.version import Version

from codemend.errors import CodemendError
from codemend.learn.documents import read_notes
from codemend.learn.fetch.addresses import shown
from codemend.learn.fetch.index import Index
from codemend.learn.fetch.inventory import Inventory
from codemend.learn.fetch.selection import choose, find
from codemend.learn.fetch.site import crawl
from codemend.learn.fetch.web import Trust
from codemend.learn.gather.request import Request
from codemend.learn.release import Note, Release
from codemend.learn.survey import Survey, cached_survey, survey_release


@dataclass(frozen=True)
class Reporter:
    warn: Callable[[str], None]
    progress: Callable[[str], None]


class Inputs:
    """A release's files are dropped as soon as it is surveyed, so memory does not grow with their number."""

    def __init__(self, request: Request, index: Index, report: Reporter) -> None:
        self.request = request
        self.library = request.library
        self.index = index
        self.report = report
        self.surveys: dict[Version, Survey] = {}
        self.notes: dict[str, list[Note]] = {}
        """By where they were found."""
        self.inventories: list[Inventory] = []
        self.is_complete = True
        self._cache = index.cache / "surveys" if request.reuse else None

    def choose(self, versions: Collection[Version]) -> list[Version]:
        """Return those of a source's versions that are worth reading."""
        request = self.request
        known = [Version(text) for text in request.previous.versions] if request.previous else []
        return choose(versions, find(request.version or request.used, versions), known, request.releases)

    def add_release(self, release: Release) -> None:
        """Survey a release. A second copy of a version, such as the sdist beside a wheel, adds only its notes."""
        self.report.progress(f"reading {release.version}")
        if release.version in self.surveys:
            self.add_notes(f"release {release.version}", read_notes(release.files))
        else:
            self.surveys[release.version] = survey_release(release, self._cache)
            # A release's syntax trees are held by cycles, which the collector would leave for many releases.
            gc.collect()

    def add_cached(self, digest: str) -> bool:
        """Add the release with that digest, if it was surveyed before."""
        if survey := cached_survey(digest, self._cache) if self._cache else None:
            self.surveys.setdefault(survey.version, survey)
        return survey is not None

    def add_notes(self, place: str, notes: Iterable[Note]) -> bool:
        """Return whether there were any."""
        if found := list(notes):
            self.notes[place] = found
        return bool(found)

    def add_site(self, url: str, trust: Trust, *, is_notes: bool = False) -> bool:
        """Crawl a site, and return whether it had notes."""
        self.report.progress(f"crawling {shown(url)}")
        site = crawl(self.index.web, url, trust, is_notes=is_notes)
        self.inventories.append(site.inventory)
        if site.problems:
            others = len(site.problems) - 1
            self.miss(site.problems[-1] + (f" (and {others} more)" if others else ""))
        return self.add_notes(shown(url), site.notes)

    def miss(self, error: CodemendError | str) -> None:
        """Report a source that could not be read, and go on without it."""
        self.is_complete = False
        self.report.warn(f"not read: {error}")
