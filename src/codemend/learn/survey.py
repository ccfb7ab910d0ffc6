"""All that is learned from one release by itself. This is the slow step, so it is cached."""

import contextlib
import dataclasses
import gzip
import json
import os
import re
import tomllib
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.version import Version

from codemend import __version__
from codemend.learn.api import SNAPSHOT_FORMAT, Snapshot, read_snapshot
from codemend.learn.documents import read_notes
from codemend.learn.markers import read_markers
from codemend.learn.markers.marker import Marker, marker_from_fields
from codemend.learn.modules import Modules
from codemend.learn.release import Note, Release

_METADATA = re.compile(r"PKG-INFO|[^/]+\.dist-info/METADATA")


@dataclass(frozen=True)
class Survey:
    """What the three witnesses say in one release."""

    version: Version
    snapshot: Snapshot
    markers: tuple[Marker, ...] = ()
    notes: tuple[Note, ...] = ()
    requires: tuple[str, ...] = ()
    """Top-level import names of the dependencies that it always has."""


def survey_release(release: Release, cache: Path | None = None) -> Survey:
    """Read a release, unless `cache` has its survey. One that has a digest is added to `cache`."""
    if cache and release.digest and (known := cached_survey(release.digest, cache)):
        return known
    modules = Modules(release)
    markers = tuple(read_markers(modules))
    notes = tuple(read_notes(release.files))
    survey = Survey(release.version, read_snapshot(modules), markers, notes, _requires(release.files))
    if cache and release.digest:
        store_survey(survey, release.digest, cache)
    return survey


def cached_survey(digest: str, cache: Path) -> Survey | None:
    """Return the survey of the archive with that digest, or None if it is missing or damaged."""
    try:
        fields = json.loads(gzip.decompress(_place(digest, cache).read_bytes()))
        return Survey(
            Version(fields["version"]),
            Snapshot.from_json(fields["snapshot"]),
            tuple(map(marker_from_fields, fields["markers"])),
            tuple(map(_note, fields["notes"])),
            tuple(fields["requires"]),
        )
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
        return None


def store_survey(survey: Survey, digest: str, cache: Path) -> None:
    """Add a survey to the cache. If it cannot be written, the next run only takes longer."""
    fields = {
        "version": survey.version,
        "snapshot": survey.snapshot.to_json(),
        "markers": list(map(dataclasses.asdict, survey.markers)),
        "notes": list(map(vars, survey.notes)),
        "requires": survey.requires,
    }
    path = _place(digest, cache)
    partial = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(gzip.compress(json.dumps(fields, default=str).encode(), compresslevel=3))
        partial.replace(path)


def _place(digest: str, cache: Path) -> Path:
    return cache / f"{digest}-{__version__}-{SNAPSHOT_FORMAT}.json.gz"


def _note(fields: dict[str, Any]) -> Note:
    version = Version(fields["version"]) if fields["version"] else None
    targets = tuple((span, name) for span, name in fields["targets"])
    return Note(**{**fields, "version": version, "headings": tuple(fields["headings"]), "targets": targets})


def _requires(files: Mapping[str, bytes]) -> tuple[str, ...]:
    """Guess each dependency's module from its name, and keep the guesses that the library imports."""
    always = (re.match(r"[\w.-]*", line.strip()) for line in _requirements(files) if "extra" not in line)
    guesses = {re.sub(r"[-.]", "_", name[0].lower()).removeprefix("python_") for name in always if name}
    sources = [source for path, source in files.items() if path.endswith(".py")]

    def is_imported(module: str) -> bool:
        spellings = [f"import {module}".encode(), f"from {module}".encode()]
        return module.isidentifier() and any(spelling in source for source in sources for spelling in spellings)

    return tuple(sorted(filter(is_imported, guesses)))


def _requirements(files: Mapping[str, bytes]) -> Iterator[str]:
    for path in filter(_METADATA.fullmatch, files):
        yield from re.findall(r"^Requires-Dist:(.*)", files[path].decode(errors="replace"), re.MULTILINE)
    with contextlib.suppress(KeyError, TypeError, ValueError, RecursionError):
        yield from map(str, tomllib.loads(files["pyproject.toml"].decode("utf-8-sig"))["project"]["dependencies"])
