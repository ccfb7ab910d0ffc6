"""A library to learn, as a user names it on the command line or in a list."""

import json
import re
import shlex
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from codemend.catalog.pack import Pack
from codemend.errors import CodemendError
from codemend.learn.fetch.addresses import shown
from codemend.learn.fetch.archives import read_file
from codemend.learn.fetch.metadata import parse_version
from codemend.learn.fetch.repository import is_repository
from codemend.learn.fetch.selection import RELEASES

_NAME = re.compile(r"\s*([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:==\s*(\S+?)(?:\.\*)?)?\s*", re.ASCII)


@dataclass(frozen=True)
class Request:
    """One library to learn."""

    library: str
    """The normalised distribution name."""
    version: Version | None = None
    """A release that must be read."""
    sources: tuple[str, ...] = ()
    """Archives, folders, documents, sites and repositories. With any, the index is not asked unless `use_index`."""
    use_index: bool = False
    follow_links: bool = True
    """Whether to look for notes on the sites that the library's metadata names."""
    reuse: bool = True
    """Whether what an earlier run read from a release may be used."""
    releases: int = RELEASES
    used: Version | None = None
    """The version that the project uses, which is read if it can be had."""
    installed: Distribution | None = None
    is_local: bool = False
    """Whether the project takes it from a path or an address, and not from an index."""
    previous: Pack | None = None
    """The pack to be replaced."""


def parse_request(text: str, sources: tuple[str, ...] = ()) -> Request:
    """Read `NAME` or `NAME==VERSION`."""
    found = _NAME.fullmatch(text)
    version = parse_version(found[2]) if found else None
    if not found or (found[2] not in (None, "latest") and not version):
        raise CodemendError(f'"{shown(text)}" is not NAME or NAME==VERSION; a path or an address goes after --from')
    return Request(canonicalize_name(found[1]), version, sources)


def read_requests(path: Path) -> list[Request]:
    """Read a list with one `NAME[==VERSION] [SOURCE...]` a line. Paths are relative to the list's folder."""
    data = read_file(path)
    requests = []
    for number, line in enumerate(data.decode(json.detect_encoding(data), "replace").splitlines(), 1):
        try:
            # An address may hold `#`, and a Windows path backslashes.
            if words := shlex.split(re.sub(r"(^|\s)#.*", "", line).replace("\\", "/")):
                sources = (
                    w if "://" in w or is_repository(w) else str(path.parent / Path(w).expanduser()) for w in words[1:]
                )
                requests.append(parse_request(words[0], tuple(sources)))
        except (ValueError, CodemendError) as error:
            raise CodemendError(f"{path}:{number}: {error}") from None
    return requests
