"""A library as it is installed in the user's environment."""

import json
from collections.abc import Sequence
from importlib.metadata import Distribution
from pathlib import Path

from codemend.errors import CodemendError
from codemend.learn.fetch.archives import Member, collect, is_needed, read_release
from codemend.learn.fetch.metadata import parse_version
from codemend.learn.fetch.web import local_path
from codemend.learn.release import Release


def find_installed(library: str, sites: Sequence[Path]) -> Distribution | None:
    """Return the library's distribution in those site-packages folders."""
    found = Distribution.discover(name=library, path=list(map(str, sites)))
    return next((distribution for distribution in found if parse_version(distribution.version)), None)


def is_direct(distribution: Distribution) -> bool:
    """Whether it was installed from a path or an address, so that an index's project of that name may be another."""
    return distribution.read_text("direct_url.json") is not None


def read_installed(library: str, distribution: Distribution) -> Release:
    """Read the installed files or, for an editable install, the project's folder."""
    version = parse_version(distribution.version)
    assert version is not None
    if folder := _editable_folder(distribution):
        return read_release(folder, library, version)
    paths = {file.as_posix(): Path(file.locate()) for file in distribution.files or () if ".." not in file.parts}
    try:
        members = (Member(name, path.stat().st_size, path.read_bytes) for name, path in paths.items() if path.is_file())
        return Release(library, version, collect(library, members, is_needed))
    except OSError as error:
        raise CodemendError(f"{error.filename}: {error.strerror}") from None


def _editable_folder(distribution: Distribution) -> Path | None:
    try:
        origin = json.loads(distribution.read_text("direct_url.json") or "")
        return local_path(origin["url"]) if origin["dir_info"]["editable"] else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
