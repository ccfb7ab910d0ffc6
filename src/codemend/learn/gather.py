"""From a library's name, and any sources that the user gives, to its pack."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version
from unearth import Link

from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack
from codemend.catalog.rule import Witness
from codemend.errors import CodemendError
from codemend.learn.build import build_pack
from codemend.learn.documents import read_document, read_notes
from codemend.learn.fetch import links, selection
from codemend.learn.fetch.addresses import Unreachable, shown
from codemend.learn.fetch.archives import digest_of, is_archive, read_file, read_files, stated_version
from codemend.learn.fetch.index import Archive, Index, UnknownProject, code_of, sdist_of
from codemend.learn.fetch.installed import is_direct, read_installed
from codemend.learn.fetch.inventory import Inventory, stubs
from codemend.learn.fetch.metadata import parse_filename, parse_version, read_metadata
from codemend.learn.fetch.repository import is_repository, open_repository, release_tags
from codemend.learn.fetch.site import crawl
from codemend.learn.fetch.web import NotFound, Trust, local_path
from codemend.learn.release import Note, Release
from codemend.learn.request import Request
from codemend.learn.survey import Survey, cached_survey, survey_release

MAX_SDISTS = 4
"""How many older sdists are tried when the newest has no notes."""

_CODE = (".py", ".pyi", ".pyx")


@dataclass(frozen=True)
class Learned:
    pack: Pack
    notes_from: tuple[str, ...]
    """Where release notes were found."""


def learn(request: Request, index: Index, warn: Callable[[str], None], progress: Callable[[str], None]) -> Learned:
    """Build a library's pack.

    A site or a repository that cannot be read is reported to `warn`. A failed download raises CodemendError.
    """
    return _Gathering(request, index, warn, progress).run()


def came_from_index(pack: Pack | None, index: Index) -> bool:
    """Whether this machine learned that very pack from the index alone, so that its name is no secret there."""
    return pack is not None and _receipt(pack, index).exists()


def _receipt(pack: Pack, index: Index) -> Path:
    return index.cache / "receipts" / hashlib.sha256(dump_pack(pack).encode()).hexdigest()


class _Gathering:
    def __init__(
        self, request: Request, index: Index, warn: Callable[[str], None], progress: Callable[[str], None]
    ) -> None:
        self._request = request
        self._library = request.library
        self._index = index
        self._warn = warn
        self._progress = progress
        self._cache = index.cache / "surveys" if request.reuse else None
        self._surveys: dict[Version, Survey] = {}
        self._notes: dict[str, list[Note]] = {}
        self._inventories: list[Inventory] = []
        self._missed_a_source = False

    def run(self) -> Learned:
        request = self._request
        for source in request.sources:
            self._read_source(source)
        is_private = request.sources or request.is_local or (request.installed and is_direct(request.installed))
        from_index = (request.use_index or not is_private) and self._read_index()
        if not self._surveys:
            self._read_what_is_at_hand()
        if request.version and not _find(request.version, self._surveys):
            given = ", ".join(map(str, sorted(self._surveys)))
            raise CodemendError(f"{self._library}=={request.version}: its sources give only {given}")
        surveys = [self._surveys[version] for version in sorted(self._surveys)]
        self._progress("merging")
        pack = build_pack(self._library, surveys, [note for notes in self._notes.values() for note in notes])
        if self._missed_a_source and request.previous:
            pack = _with_earlier_notes(pack, request.previous)
        carried = [f"release {survey.version}" for survey in surveys if survey.notes]
        if from_index and not is_private:
            with contextlib.suppress(OSError):
                (receipt := _receipt(pack, self._index)).parent.mkdir(parents=True, exist_ok=True)
                receipt.touch()
        return Learned(pack, tuple(self._notes or carried[-1:]))

    def _add_notes(self, place: str, notes: Iterable[Note]) -> bool:
        if found := list(notes):
            self._notes[place] = found
        return bool(found)

    def _add_release(self, release: Release) -> None:
        self._progress(f"reading {release.version}")
        if release.version in self._surveys:
            self._add_notes(f"release {release.version}", read_notes(release.files))
        else:
            self._surveys[release.version] = survey_release(release, self._cache)

    def _add_cached(self, digest: str) -> bool:
        if survey := cached_survey(digest, self._cache) if self._cache else None:
            self._surveys.setdefault(survey.version, survey)
        return survey is not None

    def _choose(self, versions: Collection[Version]) -> list[Version]:
        request = self._request
        wanted = _find(request.version or request.used, versions)
        known = [Version(text) for text in request.previous.versions] if request.previous else []
        return selection.choose(versions, wanted, known, request.releases)

    def _miss(self, error: CodemendError | str) -> None:
        self._missed_a_source = True
        self._warn(f"not read: {error}")

    # What the user gave

    def _read_source(self, source: str) -> None:
        if path := local_path(source) or (Path(source) if "://" not in source and not is_repository(source) else None):
            self._read_path(path.expanduser())
        elif is_archive((link := Link(source)).filename):
            self._read_path(self._index.download_named(link))
        else:
            try:
                if is_repository(source):
                    self._read_repository(source)
                else:
                    self._read_site(self._index.web.allow(source), Trust.USER)
            except Unreachable as error:
                self._miss(error)

    def _read_path(self, path: Path) -> None:
        if path.is_file() and not is_archive(path.name):
            self._add_notes(str(path), read_document(path.name, read_file(path).decode("utf-8-sig", "replace")))
            return
        files = read_files(path)
        if any(name.endswith(_CODE) for name in files if "/" in name or name != "conf.py"):
            self._read_code(path, files)
            return
        # A folder without code holds either archives, as `dist` does, or documents.
        children = sorted(path.iterdir()) if path.is_dir() else []
        named = {
            child: found[1] for child in children if (found := parse_filename(child.name)) and found[0] == self._library
        }
        chosen = self._choose(set(named.values()))
        for child in (child for child, version in named.items() if version in chosen):
            self._read_path(child)
        if not named and not self._add_notes(
            str(path), read_notes({f"{path.resolve().name}/{n}": d for n, d in files.items()})
        ):
            self._warn(f"{path} holds no code and no release notes")

    def _read_code(self, path: Path, files: Mapping[str, bytes]) -> None:
        name = read_metadata(files).name
        if name and name != self._library:
            self._warn(f"{path} calls itself {name}, not {self._library}")
        request = self._request
        version = stated_version(path, files) or request.version or request.used or _newest(read_notes(files))
        if not version:
            raise CodemendError(f"{path}: it does not state its version; name one, as in {self._library}==1.0")
        self._add_release(Release(self._library, version, files, None if path.is_dir() else digest_of(path)))

    def _read_repository(self, source: str) -> None:
        self._progress(f"fetching {shown(source)}")
        with open_repository(source, from_package=False) as repository:
            refs = {} if repository.ref else repository.refs()
            tags = release_tags(refs, self._library)
            for version in self._choose(tags):
                digest = hashlib.sha256(f"{self._library} {version} {refs[tags[version]]}".encode()).hexdigest()
                if not self._add_cached(digest):
                    self._add_release(Release(self._library, version, repository.files(tags[version]), digest))
            files = repository.files(repository.ref or "HEAD")
        notes = read_notes(files)
        self._add_notes(shown(source), notes)
        stated = read_metadata(files).version
        if tags and not (stated and stated > max(tags)):
            return
        if version_here := stated or parse_version(repository.ref) or self._request.version or _newest(notes):
            self._add_release(Release(self._library, version_here, files))
        else:
            self._warn(f"{shown(source)} does not state its version; name one, as in {self._library}==1.0")

    def _read_site(self, url: str, trust: Trust, *, is_notes: bool = False) -> bool:
        self._progress(f"crawling {shown(url)}")
        site = crawl(self._index.web, url, trust, is_notes=is_notes)
        self._inventories.append(site.inventory)
        if site.problems:
            others = len(site.problems) - 1
            self._miss(site.problems[-1] + (f" (and {others} more)" if others else ""))
        return self._add_notes(shown(url), site.notes)

    def _read_what_is_at_hand(self) -> None:
        """With no release from a source, read the installed copy, or else the names that a site documents."""
        request = self._request
        if request.installed:
            release = read_installed(self._library, request.installed)
            if not request.version or _find(request.version, [release.version]):
                self._add_release(release)
                return
        advice = "add --from with its code, or --index to take that from pip's index"
        newest = _newest(note for notes in self._notes.values() for note in notes)
        for inventory in self._inventories:
            if (files := stubs(inventory)) and (version := request.version or inventory.version or newest):
                self._warn(f"only the documentation was read; for a fuller pack, {advice}")
                self._add_release(Release(self._library, version, files))
                return
        raise CodemendError(f"{self._library}: no source gave its code; {advice}")

    # What the index gives

    def _read_index(self) -> bool:
        request = self._request
        if self._library == "python":
            raise CodemendError("python is not on an index; give its Lib folder or its documentation with --from")
        try:
            archives = self._index.archives(self._library)
        except UnknownProject:
            if not (request.installed or self._surveys):
                raise
            self._warn("it is not on pip's indexes, so only what is at hand was read")
            return False
        exact = request.version or request.used
        archives = [archive for archive in archives if not archive.yanked or archive.version == exact] or archives
        versions = {archive.version for archive in archives}
        if request.version and not _find(request.version, {*versions, *self._surveys}):
            raise CodemendError(f"{self._library}=={request.version}: no such release; the newest is {max(versions)}")
        chosen = self._choose(versions)
        needed = (chosen[-1], _find(exact, chosen))
        for version in reversed(chosen):
            if version not in self._surveys and (archive := code_of(archives, version)):
                self._read_archive(archive, needed=version in needed)
        if not self._notes and not self._read_sdists(archives, chosen) and request.follow_links:
            self._follow_links(code_of(archives, chosen[-1]))
        return True

    def _open(self, archive: Archive, *, needed: bool = False) -> Release | None:
        self._progress(f"fetching {archive.filename}")
        path = None
        try:
            path = self._index.download(archive)
            return Release(self._library, archive.version, read_files(path), digest_of(path))
        except CodemendError as error:
            # An odd old release would otherwise bar the library for ever. A failed download is worth another run.
            if needed or not (path or isinstance(error, NotFound)):
                raise
            self._miss(error)
            return None

    def _read_archive(self, archive: Archive, *, needed: bool) -> None:
        is_cached = archive.hash and archive.hash[0] == "sha256" and self._add_cached(archive.hash[1])
        if not is_cached and (release := self._open(archive, needed=needed)):
            self._add_release(release)

    def _read_sdists(self, archives: list[Archive], chosen: list[Version]) -> bool:
        """Read the notes of the newest sdist that has any. Return whether that is the newest release's."""
        sdists = [sdist for version in chosen if (sdist := sdist_of(archives, version))]
        if not sdists:
            return False
        if self._read_sdist(sdists[-1]):
            # Some changelogs start afresh with each major version.
            wanted = _find(self._request.version or self._request.used, chosen)
            covered = [note.version for note in self._notes[sdists[-1].filename] if note.version]
            if wanted and min(covered, default=wanted) > wanted and (older := sdist_of(sdists[:-1], wanted)):
                self._read_sdist(older)
            return sdists[-1].version == chosen[-1]
        # A project that stops shipping its notes does not start again, so the last to have them is found by halving.
        low, high = 0, len(sdists) - 1
        for _ in range(MAX_SDISTS):
            if low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if self._read_sdist(sdists[middle]) else (low, middle)
        return False

    def _read_sdist(self, sdist: Archive) -> bool:
        release = self._open(sdist)
        return release is not None and self._add_notes(sdist.filename, read_notes(release.files))

    def _follow_links(self, newest: Archive | None) -> None:
        release = newest and self._open(newest)
        for link in links.leads(read_metadata(release.files).links if release else ()):
            try:
                if link.kind is links.Kind.REPOSITORY:
                    self._progress(f"fetching {shown(link.url)}")
                    with open_repository(link.url, from_package=True) as repository:
                        repository.refs()  # Listing has the shorter time-out, so a dead server costs less.
                        found = self._add_notes(shown(link.url), read_notes(repository.files("HEAD")))
                else:
                    found = self._read_site(link.url, Trust.PACKAGE, is_notes=link.kind is links.Kind.CHANGELOG)
            except CodemendError as error:
                self._miss(error)
                continue
            if found:
                return


def _find(version: Version | None, among: Collection[Version]) -> Version | None:
    """Return that version or, for one such as `2.2` that is no release, the last that starts with it."""
    if version is None:
        return None
    equal = [other for other in among if other == version]
    return max(equal or [v for v in among if v.release[: len(version.release)] == version.release], default=None)


def _newest(notes: Iterable[Note]) -> Version | None:
    return max((note.version for note in notes if note.version), default=None)


def _with_earlier_notes(pack: Pack, previous: Pack) -> Pack:
    """Keep what only notes taught an earlier run, so that a site's bad day loses no rule."""
    noted, earlier = (
        {r.symbol for r in rules if Witness.NOTES in r.witnesses} for rules in (pack.rules, previous.rules)
    )
    lost = earlier - noted
    rules = [rule for rule in pack.rules if rule.symbol not in lost] + [r for r in previous.rules if r.symbol in lost]
    return dataclasses.replace(pack, rules=tuple(rules))
