"""A project's files on the package indexes that pip is configured for."""

import hashlib
import ipaddress
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs
from packaging.utils import canonicalize_name
from packaging.version import Version
from unearth import Link
from unearth.collector import IndexPage, parse_html_page, parse_json_response

from codemend.errors import CodemendError
from codemend.learn.fetch.addresses import Unreachable, origin, shown
from codemend.learn.fetch.archives import MIB, digest_of
from codemend.learn.fetch.metadata import parse_filename
from codemend.learn.fetch.pipconfig import PipSettings, read_pip_settings
from codemend.learn.fetch.web import Denied, NotFound, Trust, Web, local_path

MAX_DOWNLOAD = 1024 * MIB

_JSON = "application/vnd.pypi.simple.v1+json"
_HEADERS = {"Accept": f"{_JSON}, text/html; q=0.1", "Cache-Control": "max-age=0"}
_HASHES = ("sha256", "sha512", "sha384", "sha224", "sha1", "md5")


class UnknownProject(CodemendError):
    """Every index answered, and none has the project."""


@dataclass(frozen=True)
class Archive:
    """A wheel or an sdist that an index offers."""

    filename: str
    version: Version
    url: str
    hash: tuple[str, str] | None = None
    """(algorithm, hexadecimal digest), if the index states one."""
    yanked: bool = False

    @property
    def is_wheel(self) -> bool:
        return self.filename.endswith(".whl")


def default_cache() -> Path:
    """Return the user's folder for downloads and readings."""
    return platformdirs.user_cache_path("codemend", appauthor=False)


class Index:
    """All of pip's indexes and `find-links` locations, taken together as pip takes them."""

    def __init__(self, settings: PipSettings | None = None, cache: Path | None = None) -> None:
        self.settings = settings or read_pip_settings()
        self.cache = cache or default_cache()
        self.web = Web(self.cache, self.settings)

    def archives(self, name: str) -> list[Archive]:
        """List a project's wheels and sdists, oldest first; for one version, those on this machine come first."""
        library = canonicalize_name(name)
        indexes = [self._admit(url).rstrip("/") for url in self.settings.indexes]
        locations = [self._admit(url) for url in self.settings.find_links]
        links: list[Link] = []
        refusal = None
        for url in [*(f"{index}/{library}/" for index in indexes), *locations]:
            try:
                links += self._links(url, expand=url in locations)
            except NotFound:
                continue
            except Denied as error:
                # Some indexes answer so for every project that they do not have.
                refusal = error
        found = [archive for link in links if (archive := _archive(link, library))]
        if not found:
            places = ", ".join(map(shown, indexes + locations)) or "none is set"
            advice = "check the name, or give its source with --from"
            raise refusal or UnknownProject(f"{name}: no such project on pip's indexes ({places}); {advice}")
        return sorted(found, key=lambda archive: (archive.version, local_path(archive.url) is None))

    def download(self, archive: Archive, folder: Path | None = None) -> Path:
        """Return the path of a copy that has the stated hash, fetching it only if `folder` holds none."""
        if path := local_path(archive.url):
            _verify(archive, path)
            return path
        # Without a hash, only its address tells a file from another index's file of the same name.
        place = "" if archive.hash else _place(archive.url)
        path = (folder or self.cache / "archives") / place / archive.filename
        if not (path.exists() and _has_hash(archive, path)):
            _save(self.web, archive, path)
        return path

    def download_named(self, link: Link) -> Path:
        """Fetch an archive from an address that the user gave, which may end in `#sha256=...`."""
        url = link.url_without_fragment
        filename = re.sub(r"[^\w.!+-]", "_", link.filename)
        path = self.cache / "archives" / _place(url) / filename
        # What such an address holds may change, as a branch's archive does, so no copy is reused.
        _save(self.web, Archive(filename, Version("0"), url, _stated_hash(link)), path)
        return path

    def pinned(self, name: str, filename: str, sha256: str, folder: Path | None = None) -> Path:
        """Return the path of one exact file. The index is asked only if `folder` does not hold it."""
        path = (folder or self.cache / "archives") / filename
        if path.exists() and digest_of(path) == sha256:
            return path
        offered = next((archive for archive in self.archives(name) if archive.filename == filename), None)
        if not offered:
            raise CodemendError(f"{filename} is not on pip's indexes")
        return self.download(replace(offered, hash=("sha256", sha256)), folder)

    def _admit(self, url: str) -> str:
        scheme, host, port = origin(url)
        if scheme == "http" and not (_is_loopback(host) or self.settings.trusts(host, port)):
            raise CodemendError(f"{shown(url)}: pip's index is not HTTPS; list its host under pip's `trusted-host`")
        return self.web.allow(url)

    def _links(self, url: str, *, expand: bool) -> Iterator[Link]:
        path = local_path(url)
        if path and path.is_dir():
            for child in sorted(path.iterdir()) if expand else [path / "index.html"]:
                yield from self._links(child.as_uri(), expand=False)
        elif parse_filename(Link(url).filename) or (path and path.suffix not in (".html", ".htm")):
            yield Link(url)
        else:
            page = self.web.get(url, Trust.INDEX, headers=_HEADERS)
            parse = parse_json_response if page.content_type.startswith(_JSON) else parse_html_page
            try:
                links = list(parse(IndexPage(Link(page.url), page.body, "utf-8", page.content_type)))
            except (ValueError, AttributeError, TypeError):
                raise Unreachable(f"{shown(url)}: not a valid index page") from None
            # A server may not point at this machine's files.
            yield from (link for link in links if path or not link.is_file)


def _place(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:16]


def _save(web: Web, archive: Archive, path: Path) -> None:
    """Download an archive. `path` is written whole, and only if the hash agrees."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder, path.name)
            # The file itself is kept, so the HTTP cache need not hold a second copy.
            headers = {"Accept-Encoding": "identity", "Cache-Control": "no-store"}
            with (
                web.open(archive.url, Trust.INDEX, limit=MAX_DOWNLOAD, headers=headers) as transfer,
                partial.open("wb") as file,
            ):
                file.writelines(transfer.chunks)
            _verify(archive, partial)
            os.replace(partial, path)
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None


def sdist_of(archives: Iterable[Archive], version: Version) -> Archive | None:
    """Return a version's sdist."""
    return next((a for a in archives if a.version == version and not a.is_wheel), None)


def code_of(archives: Iterable[Archive], version: Version) -> Archive | None:
    """Return the archive to read a version's code from: a wheel, which has the installed layout, else the sdist.

    The choice does not depend on the running platform, so that every machine learns the same pack.
    """

    def rank(archive: Archive) -> tuple[bool, ...]:
        name = archive.filename
        common = "manylinux" in name and "x86_64" in name
        return not archive.is_wheel, "-py2-" in name, not name.endswith("-any.whl"), not common, "-cp3" not in name

    return min((archive for archive in archives if archive.version == version), key=rank, default=None)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _archive(link: Link, library: str) -> Archive | None:
    parsed = parse_filename(link.filename)
    if not parsed or parsed[0] != library:
        return None
    return Archive(link.filename, parsed[1], link.url_without_fragment, _stated_hash(link), link.is_yanked)


def _stated_hash(link: Link) -> tuple[str, str] | None:
    hashes = link.hash_option or {}
    stated = [(name, str(hashes[name][0]).lower()) for name in _HASHES if name in hashes]
    # A digest names a cached reading, so it may hold nothing else; an empty one matches no file.
    return (stated[0][0], stated[0][1] if stated[0][1].isalnum() else "") if stated else None


def _has_hash(archive: Archive, path: Path) -> bool:
    if archive.hash is None:
        return True
    algorithm, expected = archive.hash
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest() == expected
    except OSError as error:
        raise CodemendError(f"{path}: {error.strerror}") from None


def _verify(archive: Archive, path: Path) -> None:
    if not _has_hash(archive, path):
        raise CodemendError(f"{archive.filename}: its hash is not the one stated for it, so it was not used")
