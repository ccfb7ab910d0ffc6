"""A feed: a folder of packs with an index of their hashes, which any static server can host.

A pack's file is named after its contents and the index is written last, so a reader sees one whole state.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from codemend.catalog.packfile import load_pack
from codemend.errors import CodemendError

FORMAT = 1
INDEX = "index.json"
MAX_PACKS = 2000

Write = Callable[[Path, bytes], object]
"""Replaces a file atomically."""

_LIBRARY = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_PACK_FILE = re.compile(rf"{_LIBRARY.pattern}\.[0-9a-f]{{16}}\.json")


@dataclass(frozen=True, order=True)
class Listing:
    """One pack of a feed."""

    library: str
    sha256: str

    @property
    def filename(self) -> str:
        return f"{self.library}.{self.sha256[:16]}.json"

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


@dataclass(frozen=True)
class Changes:
    """The libraries that a sync touched, and those that it left."""

    added: tuple[str, ...]
    updated: tuple[str, ...]
    removed: tuple[str, ...]
    unchanged: tuple[str, ...]


def load_index(data: bytes, origin: str) -> list[Listing]:
    """Decode a feed's index. Errors name `origin`."""
    try:
        document = json.loads(data)
        if document["format"] != FORMAT:
            raise CodemendError(f"{origin}: feed format {document['format']!r} needs a newer codemend")
        listings = [Listing(library, fields["sha256"]) for library, fields in document["packs"].items()]
        # File names are built from these two, so neither may hold a path.
        if all(_LIBRARY.fullmatch(x.library) and re.fullmatch("[0-9a-f]{64}", x.sha256) for x in listings):
            if len(listings) > MAX_PACKS:
                raise CodemendError(f"{origin}: it lists more than {MAX_PACKS:,} packs")
            return sorted(listings)
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        pass
    raise CodemendError(f"{origin}: not a feed's index, which `codemend learn --feed` writes")


def read_index(folder: Path) -> list[Listing]:
    """Return what a feed on this machine lists: nothing, if there is no feed."""
    path = folder / INDEX
    try:
        return load_index(path.read_bytes(), str(path))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None


def pack_paths(folder: Path) -> list[Path]:
    """Return the packs of a feed on this machine."""
    return [folder / listing.filename for listing in read_index(folder)]


def publish(folder: Path, library: str, data: bytes, write: Write) -> Path:
    """Add a library's pack to a feed, or replace it, and return the pack's path."""
    listing = Listing(library, hashlib.sha256(data).hexdigest())
    before = read_index(folder)
    write(folder / listing.filename, data)
    _write_index(folder, [listing, *(other for other in before if other.library != library)], write)
    if listing not in before:
        # A client that has just read the old index still finds the pack that it names.
        _prune(folder, [listing, *before], f"{library}.*")
    return folder / listing.filename


def mirror(folder: Path, origin: str, fetch: Callable[[str], bytes], write: Write) -> Changes:
    """Make `folder` a copy of the feed whose files `fetch` returns by name. If anything is wrong, it stays as it is."""
    listings = load_index(fetch(INDEX), f"{origin}/{INDEX}")
    try:
        before = read_index(folder)
    except CodemendError:
        before = []  # A damaged copy is what a sync repairs.
    fresh = [listing for listing in listings if not _is_intact(folder, listing)]
    written: list[Path] = []
    try:
        for listing in fresh:
            data = fetch(listing.filename)
            _check(listing, data, f"{origin}/{listing.filename}")
            write(folder / listing.filename, data)
            written += [folder / listing.filename] * (listing not in before)
        _write_index(folder, listings, write)
    except CodemendError:
        for path in written:
            path.unlink()
        raise
    _prune(folder, listings, "*")
    old, new = ({listing.library for listing in group} for group in (before, listings))
    changed = {listing.library for listing in listings if listing in fresh or listing not in before}
    return Changes(*(tuple(sorted(group)) for group in (new - old, changed & old, old - new, new - changed)))


def _check(listing: Listing, data: bytes, origin: str) -> None:
    if not listing.matches(data):
        raise CodemendError(f"{origin}: its hash is not the one that the feed's index states")
    if (library := load_pack(data, origin).library) != listing.library:
        raise CodemendError(f"{origin}: the feed lists it for {listing.library}, but it is a pack for {library!r}")


def _is_intact(folder: Path, listing: Listing) -> bool:
    try:
        _check(listing, (folder / listing.filename).read_bytes(), listing.filename)
    except (OSError, CodemendError):
        return False
    return True


def _write_index(folder: Path, listings: Iterable[Listing], write: Write) -> None:
    packs = {listing.library: {"sha256": listing.sha256} for listing in sorted(listings)}
    write(folder / INDEX, json.dumps({"format": FORMAT, "packs": packs}, indent=2).encode() + b"\n")


def _prune(folder: Path, kept: Iterable[Listing], pattern: str) -> None:
    names = {listing.filename for listing in kept}
    for path in folder.glob(pattern):
        if _PACK_FILE.fullmatch(path.name) and path.name not in names:
            path.unlink(missing_ok=True)
