"""The exact files that each shipped pack is learned from, as `lab/data/releases` pins them."""

import hashlib
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import requests
from packaging.version import Version

from codemend.catalog.rulefile import read_toml
from codemend.errors import CodemendError
from codemend.learn.documents import is_release_notes, read_notes
from codemend.learn.fetch.archives import digest_of, read_files, read_release
from codemend.learn.fetch.index import Index
from codemend.learn.layout import STANDARD_LIBRARY
from codemend.learn.release import Note, Release
from codemend.learn.survey import Survey, cached_survey, survey_release
from codemend_lab.dataset.sources import debian_package, whats_new

PINS = Path(__file__).parents[3] / "data" / "releases"

_TYPESHED = "typeshed/stdlib/"


@dataclass(frozen=True)
class Pins:
    """One library's inputs. Each table maps a file's name to its SHA-256."""

    library: str
    documentation: str
    """The address of a release's notes, with `{major}` and `{minor}` to fill in."""
    notes: Mapping[str, str]
    releases: Mapping[str, str]
    stubs: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PinnedRelease:
    digest: str
    read: Callable[[], Release]

    def survey(self, cache: Path) -> Survey:
        """Return the cached survey. Only if there is none is the release downloaded and read."""
        return cached_survey(self.digest, cache) or survey_release(self.read(), cache)


def pinned_libraries() -> list[str]:
    return sorted(path.stem for path in PINS.glob("*.toml"))


def read_pins(library: str) -> Pins:
    if library not in pinned_libraries():
        raise CodemendError(f"{library} has no pinned releases; choose from {', '.join(pinned_libraries())}")
    return Pins(library, **read_toml(PINS / f"{library}.toml"))


def pinned_releases(pins: Pins, downloads: Path) -> Iterator[PinnedRelease]:
    """Yield the releases, oldest first."""
    for name, sha256 in pins.releases.items():
        if pins.library == STANDARD_LIBRARY:
            digest = hashlib.sha256("".join([sha256, *pins.stubs.values()]).encode()).hexdigest()
            yield PinnedRelease(digest, partial(_standard_library, pins, name, digest, downloads))
        else:
            yield PinnedRelease(sha256, partial(_wheel, pins, name, downloads))


def pinned_notes(pins: Pins, downloads: Path) -> Iterator[Note]:
    for name, sha256 in pins.notes.items():
        if name.endswith(".deb"):
            yield from read_notes(whats_new(debian_package(name, sha256, downloads)))
        else:
            path = Index().pinned(pins.library, name, sha256, downloads)
            yield from read_notes(read_files(path, keep=is_release_notes))


def _wheel(pins: Pins, name: str, downloads: Path) -> Release:
    return read_release(Index().pinned(pins.library, name, pins.releases[name], downloads), pins.library)


def _standard_library(pins: Pins, name: str, digest: str, downloads: Path) -> Release:
    """Join the modules of a conda package of Python with typeshed's stubs, which add what is written in C."""
    version = Version(name.split("-")[1])
    with tempfile.TemporaryDirectory() as folder:
        _micromamba("package", "extract", str(_conda_package(name, pins.releases[name], downloads)), folder)
        root = Path(folder, "lib", f"python{version.major}.{version.minor}")
        files = {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(root.rglob("*.py"))}
    # `datetime` only chooses between C and this twin in Python, which gives the same warnings.
    files["datetime.py"] = files.pop("_pydatetime.py", files["datetime.py"])
    return Release(STANDARD_LIBRARY, version, files | _typeshed(pins, version, downloads), digest)


def _typeshed(pins: Pins, version: Version, downloads: Path) -> dict[str, bytes]:
    """Return the newest stubs that can tell this version from the next: typeshed drops retired versions."""
    test = f"sys.version_info >= ({version.major}, {version.minor + 1})".encode()
    choices = []
    for name, sha256 in reversed(list(pins.stubs.items())):
        files = read_files(Index().pinned("mypy", name, sha256, downloads), keep=lambda path: _TYPESHED in path)
        choices.append({path.partition(_TYPESHED)[2]: data for path, data in files.items() if _TYPESHED in path})
    return next((stubs for stubs in choices if test in stubs["builtins.pyi"]), choices[0])


def _conda_package(name: str, sha256: str, downloads: Path) -> Path:
    path = downloads / name
    if not path.exists():
        wanted = name.removesuffix(".conda").replace("-", "=")
        found = json.loads(_micromamba("search", "--json", "-c", "conda-forge", "--platform", "linux-64", wanted))
        if not (packages := found["result"]["pkgs"]):
            raise CodemendError(f"conda-forge does not offer {name}")
        downloads.mkdir(parents=True, exist_ok=True)
        path.write_bytes(requests.get(packages[0]["url"], timeout=60).content)
    if digest_of(path) != sha256:
        raise CodemendError(f"{path}: its SHA-256 is not the pinned one; delete it and try again")
    return path


def _micromamba(*arguments: str) -> str:
    try:
        return subprocess.run(["micromamba", *arguments], check=True, capture_output=True, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise CodemendError(f"the standard library's releases need a working micromamba: {error}") from None
