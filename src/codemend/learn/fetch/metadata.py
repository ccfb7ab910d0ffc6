"""What a release says about itself. Build scripts are read, never run."""

import configparser
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from typing import Any

from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

SDIST_SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")

_CORE = re.compile(r"PKG-INFO|[^/]+\.dist-info/METADATA")
_SETUP_FIELD = r"""\b{}\s*=\s*["']([^"'\n]+)["']"""
_VERSION_FILE = re.compile(r"(?:(?:src|lib)/)?(?!tests?/|docs?/)(?:\w+/)?(?:__init__|_*version_*|__about__)\.py")
_VERSION_LINE = re.compile(r"""^(?:__version__|VERSION|version)\b[^\n"']*=\s*["']([^"'\n]+)["']""", re.MULTILINE)


@dataclass(frozen=True)
class Metadata:
    name: str | None = None
    version: Version | None = None
    links: tuple[tuple[str, str], ...] = ()
    """(label, address)."""


def parse_version(text: object) -> Version | None:
    """Return None for whatever is not a version."""
    try:
        return Version(text) if isinstance(text, str) else None
    except InvalidVersion:
        return None


def parse_filename(filename: str) -> tuple[str, Version] | None:
    """Return the normalised name and the version in the file name of a wheel or an sdist."""
    if not re.fullmatch(r"\w[\w.!+-]*", filename):
        return None
    if filename.endswith(".whl"):
        try:
            return parse_wheel_filename(filename)[:2]
        except ValueError:
            return None
    stems = [filename.removesuffix(suffix) for suffix in SDIST_SUFFIXES if filename.endswith(suffix)]
    return parse_stem(stems[0]) if stems else None


def parse_stem(stem: str) -> tuple[str, Version] | None:
    """Split `Name-1.0`."""
    name, _, text = stem.rpartition("-")
    version = parse_version(text)
    return (canonicalize_name(name), version) if name and version else None


def read_metadata(files: Mapping[str, bytes]) -> Metadata:
    """Take each field from the first file that states it: built metadata, then build settings, then the code."""
    found = list(_statements(files))
    name = next((m.name for m in found if m.name), None)
    return Metadata(
        name=name and canonicalize_name(name),
        version=next((m.version for m in found if m.version), None),
        links=next((m.links for m in found if m.links), ()),
    )


def _statements(files: Mapping[str, bytes]) -> Iterator[Metadata]:
    def text(path: str) -> str:
        return files.get(path, b"").decode("utf-8-sig", "replace")

    yield from (_core(files[path]) for path in files if _CORE.fullmatch(path))
    yield _pyproject(text("pyproject.toml"))
    yield _setup_cfg(text("setup.cfg"))
    if stated := re.search(_SETUP_FIELD.format("version"), text("setup.py")):
        yield Metadata(version=parse_version(stated[1]))
    for path in sorted(filter(_VERSION_FILE.fullmatch, files)):
        yield from (Metadata(version=parse_version(v)) for v in _VERSION_LINE.findall(text(path)))


def _core(data: bytes) -> Metadata:
    fields = BytesHeaderParser().parsebytes(data.removeprefix(b"\xef\xbb\xbf"))
    links = [str(line).partition(",")[::2] for line in fields.get_all("Project-URL", [])]
    links += [("Homepage", str(url)) for url in fields.get_all("Home-page", [])]
    pairs = tuple((label.strip(), url.strip()) for label, url in links)
    return Metadata(str(fields.get("Name", "")).strip(), parse_version(fields.get("Version")), pairs)


def _pyproject(text: str) -> Metadata:
    try:
        document = tomllib.loads(text)
        table: dict[str, Any] = document.get("tool", {}).get("poetry", {}) | document.get("project", {})
        links = {key: table[key] for key in ("documentation", "repository", "homepage") if key in table}
        pairs = tuple((label, str(url)) for label, url in (table.get("urls", {}) | links).items())
    except (tomllib.TOMLDecodeError, AttributeError, TypeError, RecursionError):
        return Metadata()
    return Metadata(str(table.get("name", "")), parse_version(table.get("version")), pairs)


def _setup_cfg(text: str) -> Metadata:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return Metadata()
    name, version = (parser.get("metadata", key, fallback=None) for key in ("name", "version"))
    return Metadata(name, parse_version(version))
