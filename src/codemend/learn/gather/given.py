"""The sources that a user names: archives, folders, documents, sites and repositories."""

import dataclasses
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from packaging.version import Version
from unearth import Link

from codemend.errors import CodemendError
from codemend.learn.documents import is_release_notes, read_document, read_notes
from codemend.learn.fetch.addresses import Unreachable, shown
from codemend.learn.fetch.archives import decode_document, digest_of, is_archive, read_file, read_files, stated_version
from codemend.learn.fetch.inventory import Inventory, read_inventory
from codemend.learn.fetch.links import repository_behind
from codemend.learn.fetch.metadata import parse_filename, parse_version, read_metadata
from codemend.learn.fetch.repository import is_repository, open_repository, release_tags
from codemend.learn.fetch.web import Trust, local_path
from codemend.learn.gather.inputs import Inputs
from codemend.learn.release import Note, Release

_CODE = (".py", ".pyi", ".pyx")
_MANUAL = ("objects.inv", "conf.py", "source/conf.py")
_PROJECT = ("PKG-INFO", "pyproject.toml", "setup.py", "setup.cfg")


def read_source(inputs: Inputs, source: str) -> None:
    """Add what a source holds. A site or a repository may be out of reach; a file or an archive may not."""
    if repository := source if is_repository(source) else repository_behind(source):
        try:
            _read_repository(inputs, repository)
        except Unreachable as error:
            inputs.miss(error)
    elif "://" not in source or local_path(source):
        _read_path(inputs, (local_path(source) or Path(source)).expanduser())
    else:
        address = inputs.index.web.allow(source)
        if is_archive(Link(address).filename):
            _read_path(inputs, inputs.index.download_named(Link(address)))
            return
        try:
            inputs.add_site(address, Trust.USER)
        except Unreachable as error:
            inputs.miss(error)


def newest_noted(notes: Iterable[Note]) -> Version | None:
    """Return the last version that notes tell of, which stands in for one that nothing states."""
    return max((note.version for note in notes if note.version), default=None)


def _read_path(inputs: Inputs, path: Path) -> None:
    if (path / "HEAD").is_file() and (path / "objects").is_dir():
        _read_repository(inputs, path.absolute().as_uri())
        return
    if path.is_file() and not is_archive(path.name):
        found = inputs.add_notes(str(path), read_document(path.name, decode_document(read_file(path))))
    elif _holds_code(files := read_files(path)):
        found = _read_code(inputs, path, files)
    else:
        found = _read_archives_in(inputs, path) or _read_manual(inputs, path, files)
    if not found:
        inputs.report.warn(f"{path} holds no code, and no notes about deprecations")


def _holds_code(files: Mapping[str, bytes]) -> bool:
    is_manual = any(name in files for name in _MANUAL) and not any(name in files for name in _PROJECT)
    return not is_manual and any(name.endswith(_CODE) for name in files)


def _read_code(inputs: Inputs, path: Path, files: Mapping[str, bytes]) -> bool:
    library, request = inputs.library, inputs.request
    if (name := read_metadata(files).name) and name != library:
        inputs.report.warn(f"{path} calls itself {name}")
    version = stated_version(path, files) or request.version or request.used or newest_noted(read_notes(files))
    if not version:
        raise CodemendError(f"{path}: it does not state its version; name one, as in {library}==1.0")
    inputs.add_release(Release(library, version, files, None if path.is_dir() else digest_of(path)))
    return True


def _read_archives_in(inputs: Inputs, folder: Path) -> bool:
    named = {path: parse_filename(path.name) for path in sorted(folder.glob("*"))}
    versions = {path: found[1] for path, found in named.items() if found and found[0] == inputs.library}
    chosen = inputs.choose(set(versions.values()))
    for path in (path for path, version in versions.items() if version in chosen):
        _read_path(inputs, path)
    return bool(chosen)


def _read_manual(inputs: Inputs, path: Path, files: Mapping[str, bytes]) -> bool:
    # Links within a built manual resolve against this stand-in for its address, which no note keeps.
    root = "file:///"
    inventory = read_inventory(files.get("objects.inv", b""), root) or Inventory()
    inputs.inventories.append(inventory)
    names = {item.url: item.name for item in inventory.objects}
    notes = [
        dataclasses.replace(note, url=None)
        for name, data in sorted(files.items())
        if is_release_notes(name) and not name.startswith("_sources/")
        for note in read_document(name, decode_document(data), url=root + name, inventory=names)
    ]
    return inputs.add_notes(str(path), notes)


def _read_repository(inputs: Inputs, source: str) -> None:
    library = inputs.library
    inputs.report.progress(f"fetching {shown(source)}")
    with open_repository(source, from_package=False) as repository:
        refs = {} if repository.ref else repository.refs()
        tags = release_tags(refs, library)
        for version in inputs.choose(tags):
            digest = hashlib.sha256(f"{library} {version} {refs[tags[version]]}".encode()).hexdigest()
            if not inputs.add_cached(digest):
                inputs.add_release(Release(library, version, repository.files(tags[version]), digest))
        files = repository.files(repository.ref or "HEAD")
    notes = read_notes(files)
    inputs.add_notes(shown(source), notes)
    stated = read_metadata(files).version
    if tags and not (stated and stated > max(tags)):
        return
    if head := stated or parse_version(repository.ref) or inputs.request.version or newest_noted(notes):
        inputs.add_release(Release(library, head, files))
    else:
        inputs.report.warn(f"{shown(source)} does not state its version; name one, as in {library}==1.0")
