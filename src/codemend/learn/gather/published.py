"""What a name alone leads to: releases on the index, notes in their sdists, and the sites that they link to."""

import time
from collections.abc import Sequence

from packaging.version import Version

from codemend.errors import CodemendError
from codemend.learn.documents import read_notes
from codemend.learn.fetch.addresses import shown
from codemend.learn.fetch.archives import digest_of, read_files
from codemend.learn.fetch.index import Archive, UnknownProject, code_of, sdist_of
from codemend.learn.fetch.links import Kind, Link, leads
from codemend.learn.fetch.metadata import read_metadata
from codemend.learn.fetch.repository import open_repository
from codemend.learn.fetch.selection import choose, find
from codemend.learn.fetch.web import NotFound, Trust
from codemend.learn.gather.inputs import Inputs
from codemend.learn.release import Release

MAX_SDISTS = 5
"""How many older sdists are tried when the newest has no notes."""
PATIENCE_SECONDS = 15
"""After this long, a link that fails is the last to be tried: behind a firewall, each would wait for its time-out."""


def read_published(inputs: Inputs) -> bool:
    """Add releases from the index and, unless there are some already, notes. Return whether the index has any."""
    request = inputs.request
    if inputs.library == "python":
        raise CodemendError("python is not on an index; give its Lib folder or its documentation with --from")
    try:
        archives = inputs.index.archives(inputs.library)
    except UnknownProject:
        if not (request.installed or inputs.surveys):
            raise
        inputs.report.warn("it is not on pip's indexes, so only what is at hand was read")
        return False
    exact = request.version or request.used
    archives = [archive for archive in archives if not archive.yanked or archive.version == exact] or archives
    versions = {archive.version for archive in archives}
    if request.version and not find(request.version, {*versions, *inputs.surveys}):
        raise CodemendError(f"{inputs.library}=={request.version}: no such release; the newest is {max(versions)}")
    chosen = inputs.choose(versions)
    wanted = find(exact, chosen)
    for version in reversed(chosen):
        if version not in inputs.surveys and (archive := code_of(archives, version)):
            _read_code(inputs, archive, needed=version in (chosen[-1], wanted))
    if not inputs.notes and not _read_sdists(inputs, archives, chosen[0], wanted) and request.follow_links:
        _follow_links(inputs, code_of(archives, chosen[-1]))
    return True


def _open(inputs: Inputs, archive: Archive, *, needed: bool = False) -> Release | None:
    inputs.report.progress(f"fetching {archive.filename}")
    path = None
    try:
        path = inputs.index.download(archive)
        return Release(inputs.library, archive.version, read_files(path), digest_of(path))
    except CodemendError as error:
        # An odd old release would otherwise bar the library for ever. A failed download is worth another run.
        if needed or not (path or isinstance(error, NotFound)):
            raise
        inputs.miss(error)
        return None


def _read_code(inputs: Inputs, archive: Archive, *, needed: bool) -> None:
    is_cached = archive.hash and archive.hash[0] == "sha256" and inputs.add_cached(archive.hash[1])
    if not is_cached and (release := _open(inputs, archive, needed=needed)):
        inputs.add_release(release)


def _read_sdists(inputs: Inputs, archives: Sequence[Archive], oldest: Version, wanted: Version | None) -> bool:
    """Read the notes of the newest sdist that has any. Return whether that is the newest release's."""

    def read(sdist: Archive) -> bool:
        release = _open(inputs, sdist)
        try:
            return release is not None and inputs.add_notes(sdist.filename, read_notes(release.files))
        except CodemendError as error:
            inputs.miss(f"{sdist.filename}: {error}")
            return False

    series = choose({archive.version for archive in archives if archive.version >= oldest}, wanted, limit=len(archives))
    sdists = [sdist for version in series if (sdist := sdist_of(archives, version))]
    if not sdists:
        return False
    if read(sdists[-1]):
        # Some changelogs start afresh with each major version.
        covered = [note.version for note in inputs.notes[sdists[-1].filename] if note.version]
        if wanted and min(covered, default=wanted) > wanted and (older := sdist_of(sdists[:-1], wanted)):
            read(older)
        return sdists[-1].version == series[-1]
    # A project that stops shipping its notes does not start again, so the last to have them is found by halving.
    low, high = 0, len(sdists) - 1
    for _ in range(MAX_SDISTS):
        if low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if read(sdists[middle]) else (low, middle)
    return False


def _follow_links(inputs: Inputs, newest: Archive | None) -> None:
    release = _open(inputs, newest) if newest else None
    deadline = time.monotonic() + PATIENCE_SECONDS
    for link in leads(read_metadata(release.files).links if release else ()):
        try:
            if _follow(inputs, link):
                return
        except CodemendError as error:
            inputs.miss(error)
            if time.monotonic() > deadline:
                return


def _follow(inputs: Inputs, link: Link) -> bool:
    if link.kind is not Kind.REPOSITORY:
        return inputs.add_site(link.url, Trust.PACKAGE, is_notes=link.kind is Kind.CHANGELOG)
    inputs.report.progress(f"fetching {shown(link.url)}")
    with open_repository(link.url, from_package=True) as repository:
        repository.refs()  # Listing has the shorter time-out, so a dead server costs less.
        return inputs.add_notes(shown(link.url), read_notes(repository.files("HEAD")))
