"""Reading a wheel, an sdist or a folder into memory. Nothing is unpacked to disk."""

import hashlib
import lzma
import os
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath

from bs4 import UnicodeDammit
from packaging.utils import canonicalize_name
from packaging.version import Version

from codemend.errors import CodemendError
from codemend.learn.documents import is_release_notes
from codemend.learn.fetch.metadata import SDIST_SUFFIXES, parse_filename, parse_stem, read_metadata
from codemend.learn.release import Release

MIB = 1 << 20
MAX_UNPACKED = 1024 * MIB
MAX_KEPT = 400 * MIB
MAX_FILE = 32 * MIB
MAX_MEMBERS = 200_000

Keep = Callable[[str], bool]

_SOURCES = (".py", ".pyi", ".pyx", ".pxd", ".pxi", ".pyx.in", ".pxi.in", ".pyx.tp", ".pyi.in")
_METADATA = frozenset(
    {"PKG-INFO", "METADATA", "RECORD", "top_level.txt", "requires.txt", "pyproject.toml", "setup.cfg", "objects.inv"}
)
_COMPILED = (".so", ".pyd", ".dll", ".dylib")
_NOT_THE_PROJECT = frozenset({"__pycache__", "node_modules", "site-packages"})
_DAMAGED = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Member:
    """A regular file that has not been read yet."""

    path: str
    size: int
    read: Callable[[], bytes]


def is_needed(path: str) -> bool:
    """Whether the learner may read this file: code, stubs, metadata and release notes."""
    return path.endswith(_SOURCES) or posixpath.basename(path) in _METADATA or is_release_notes(path)


def read_release(path: Path, library: str, version: Version | None = None, *, keep: Keep = is_needed) -> Release:
    """Read a wheel, an sdist or a folder. `version` is used if neither its files nor its name state one."""
    files = read_files(path, keep=keep)
    version = stated_version(path, files) or version
    if not version:
        raise CodemendError(f"{path}: it does not state its version; name one, as in {library}==1.0")
    return Release(canonicalize_name(library), version, files, None if path.is_dir() else digest_of(path))


def stated_version(path: Path, files: Mapping[str, bytes]) -> Version | None:
    """Return the version that a release's files state, or else its name."""
    named = parse_filename(path.name) or parse_stem(path.name)
    return read_metadata(files).version or (named[1] if named else None)


def is_archive(filename: str) -> bool:
    """Whether a file is named as a wheel or an sdist is."""
    return filename.lower().endswith((".whl", *SDIST_SUFFIXES))


def read_file(path: Path) -> bytes:
    """Read one document, within the limit for an archive's member."""
    try:
        member = Member(path.name, path.stat().st_size, path.read_bytes)
        return collect(str(path), [member], lambda _: True)[path.name]
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None


def decode_document(data: bytes) -> str:
    """Return a document's text, by its byte order mark, else as UTF-8, else by what it declares."""
    return (data and UnicodeDammit(data, user_encodings=["utf-8"], is_html=True).unicode_markup) or ""


def digest_of(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_files(path: Path, *, keep: Keep = is_needed) -> dict[str, bytes]:
    """Return the files to keep, by their paths below the archive's one top folder if it has one.

    A compiled module is listed with no contents, since its name is all that can be read.
    """
    try:
        if path.is_dir():
            # A package, or a folder of release notes, is read as if from the folder above it: its name matters.
            root = path.resolve()
            base = root.parent if (root / "__init__.py").exists() or _is_notes_folder(root) else root
            return collect(str(path), _folder_members(root, base), keep)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as bundle:
                return collect(path.name, _zip_members(path.name, bundle), keep, wrapped=path.suffix != ".whl")
        with tarfile.open(path, "r:*", tarinfo=_BoundedHeader) as tar:
            return collect(path.name, _tar_members(path.name, tar), keep, wrapped=True)
    except (OSError, *_DAMAGED) as error:
        cause = getattr(error, "strerror", None) or "not a wheel or an sdist, or a damaged or cut-off one"
        raise CodemendError(f"{getattr(error, 'filename', None) or path}: {cause}") from None


def collect(origin: str, members: Iterable[Member], keep: Keep, *, wrapped: bool = False) -> dict[str, bytes]:
    """Read the members to keep, within the limits. `wrapped` says that they may all be in one top folder."""
    files: dict[str, bytes] = {}
    tops = set()
    kept = 0
    for count, member in enumerate(members):
        if count == MAX_MEMBERS:
            raise CodemendError(f"{origin}: it holds more than {MAX_MEMBERS:,} files")
        top, _, below = member.path.partition("/")
        tops.add(below and top)
        if member.path.endswith(_COMPILED):
            files[member.path] = b""
        elif keep(member.path) or (wrapped and below and keep(below)):
            kept += member.size
            if member.size > MAX_FILE:
                raise CodemendError(f"{origin}: {member.path!r} unpacks to more than {MAX_FILE // MIB} MiB")
            if kept > MAX_KEPT:
                raise CodemendError(f"{origin}: its code and notes unpack to more than {MAX_KEPT // MIB} MiB")
            files[member.path] = member.read()
    if wrapped and len(tops) == 1 and (top := tops.pop()) and f"{top}/__init__.py" not in files:
        return {path.removeprefix(f"{top}/"): data for path, data in files.items()}
    return files


def _inside(origin: str, name: str) -> str:
    path = posixpath.normpath(name.replace("\\", "/"))
    if PureWindowsPath(path).anchor or path.partition("/")[0] == "..":
        raise CodemendError(f"{origin}: {name!r} leads outside the archive's folder, so the archive was not used")
    return path


def _check_size(origin: str, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED:
        raise CodemendError(f"{origin}: it unpacks to more than {MAX_UNPACKED // MIB} MiB")


def _zip_members(origin: str, bundle: zipfile.ZipFile) -> Iterator[Member]:
    def read(info: zipfile.ZipInfo) -> bytes:
        # Asking for the stated size keeps a false one from being unpacked in full.
        with bundle.open(info) as file:
            return file.read(info.file_size)

    infos = bundle.infolist()
    _check_size(origin, sum(i.file_size for i in infos if not i.filename.endswith(_COMPILED)))
    for info in infos:
        path = _inside(origin, info.filename)
        if not (info.is_dir() or stat.S_ISLNK(info.external_attr >> 16) or path.startswith("__MACOSX/")):
            yield Member(path, info.file_size, partial(read, info))


class _BoundedHeader(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_BoundedHeader":
        # tarfile reads an extended header whole, before it yields the member.
        header = super().frombuf(buf, encoding, errors)
        if not header.isreg() and header.size > MIB:
            raise ValueError("oversized header")
        return header


def _tar_members(origin: str, tar: tarfile.TarFile) -> Iterator[Member]:
    def read(info: tarfile.TarInfo) -> bytes:
        file = tar.extractfile(info)
        return file.read() if file else b""

    for count, info in enumerate(tar):
        _check_size(origin, info.offset_data + info.size)
        if count == MAX_MEMBERS:
            raise CodemendError(f"{origin}: it holds more than {MAX_MEMBERS:,} files")
        path = _inside(origin, info.name)
        if info.issym() or info.islnk():
            _inside(origin, posixpath.join(posixpath.dirname(path) if info.issym() else "", info.linkname))
        elif info.isreg():
            yield Member(path, info.size, partial(read, info))
    # The compressed stream's checksum is only tested at its end.
    if tar.fileobj:
        tar.fileobj.read(MIB)


def _folder_members(root: Path, base: Path) -> Iterator[Member]:
    for folder, names, files in os.walk(root):
        here = Path(folder)
        names[:] = sorted(name for name in names if _is_part_of_project(here / name))
        for path in (here / name for name in sorted(files)):
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                yield Member(path.relative_to(base).as_posix(), status.st_size, path.read_bytes)


def _is_notes_folder(folder: Path) -> bool:
    return is_release_notes(folder.name) and not any(folder.rglob("*.py"))


def _is_part_of_project(folder: Path) -> bool:
    is_built = folder.name in ("build", "dist") and not (folder / "__init__.py").exists()
    is_environment = (folder / "pyvenv.cfg").exists()
    return not (folder.name.startswith(".") or folder.name in _NOT_THE_PROJECT or is_built or is_environment)
