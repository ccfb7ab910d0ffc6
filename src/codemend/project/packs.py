"""Finding the packs that a project uses, besides those that codemend ships."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from codemend.errors import CodemendError
from codemend.project.environment import Environment, installed_files, names_in

if TYPE_CHECKING:
    from codemend.catalog.pack import Pack
    from codemend.catalog.shelf import Shelf

RULES_FOLDER = Path(".codemend/rules")
FEED_FOLDER = Path(".codemend/feed")
WHEEL_PACK = "codemend.json"


@dataclass(frozen=True, slots=True)
class PackFile:
    path: Path
    stamp: tuple[int, int, int]
    """Changes with the file."""
    distribution: tuple[str, frozenset[str]] | None = None
    """For a pack in a wheel, the name and the top-level modules of its distribution."""


@dataclass(frozen=True, slots=True)
class Library:
    """What a run must know of a pack before it loads it."""

    modules: tuple[str, ...]
    versions: tuple[str, ...]
    """Oldest first: the releases that were read, and those that handwritten rules start from."""


@dataclass(frozen=True)
class Inventory:
    libraries: dict[str, Library]
    notes: tuple[str, ...] = ()
    """Why an installed library's pack was left out."""


def find_packs(roots: Sequence[Path], named: Iterable[Path], environment: Environment) -> tuple[PackFile, ...]:
    """Return the files, each going before those ahead of it: wheels, the feed, the project's rules, named ones."""
    paths = [path for root in reversed(roots) for path in _feed_files(root / FEED_FOLDER)]
    paths += [path for root in reversed(roots) for path in _pack_files(root / RULES_FOLDER)]
    paths += [found for path in named for found in (_pack_files(path) if os.path.isdir(path) else [path])]
    return (*_wheel_packs(environment), *(PackFile(path, _stamp(path)) for path in paths))


@lru_cache(maxsize=4)
def load_shelf(files: tuple[PackFile, ...]) -> tuple["Shelf", Inventory]:
    """Load the packs. Projects that use the same ones share the result."""
    from codemend.catalog.shelf import Shelf, read_packs

    packs, notes = [], []
    for file in files:
        if file.distribution is None:
            packs += read_packs(file.path)
            continue
        # The user cannot repair a library's pack, so a bad one does not stop the run.
        try:
            found = [_confined(pack, file.path, *file.distribution) for pack in read_packs(file.path)]
            Shelf(found)  # Refuses a fork's pack for the modules of a library that we ship.
            packs += found
        except CodemendError as error:
            notes.append(f"Left out {error}")
    shelf = Shelf(packs)
    return shelf, Inventory({name: _library(shelf.header(name)) for name in shelf.libraries}, tuple(notes))


def _library(header: "Pack") -> Library:
    from codemend.catalog.versions import ordinal

    written = [rule for rule in header.rules if not rule.witnesses]
    starts = {version for rule in written for version in (rule.since or rule.removed, rule.available) if version}
    return Library(header.modules, tuple(sorted({*header.versions, *starts}, key=lambda v: (ordinal(v), v))))


def _feed_files(folder: Path) -> list[Path]:
    if not os.path.isdir(folder):
        return []
    from codemend.learn.feed import pack_paths

    return pack_paths(folder)


def _pack_files(folder: Path) -> list[Path]:
    names = [name for name in names_in(folder) if not name.startswith(".")]
    # What people wrote goes before what was learned.
    return [folder / name for suffix in (".json", ".toml") for name in names if name.lower().endswith(suffix)]


def _wheel_packs(environment: Environment) -> list[PackFile]:
    packs = []
    for folder in environment.folders:
        candidates = (f"{name}/{WHEEL_PACK}" for name in names_in(folder) if name.isidentifier())
        if not (present := {name for name in candidates if os.path.isfile(os.path.join(folder, name))}):
            continue
        for library, metadata in environment.metadata.items():
            files = installed_files(metadata) if metadata.parent == folder else []
            for name in sorted(present.intersection(files)):
                modules = frozenset(file.partition("/")[0].partition(".")[0] for file in files)
                packs.append(PackFile(folder / name, _stamp(folder / name), (library, modules)))
    return packs


def _confined(pack: "Pack", path: Path, library: str, modules: frozenset[str]) -> "Pack":
    names = [*pack.modules, *(rule.subject for rule in pack.rules), *pack.api.entries]
    foreign = [name for name in names if name.partition(".")[0] not in modules]
    if pack.library != library or foreign:
        raise CodemendError(f"{path}: it speaks of {[*foreign, pack.library][0]}, which is not part of {library}")
    return pack


def _stamp(path: Path) -> tuple[int, int, int]:
    try:
        status = path.stat()
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
