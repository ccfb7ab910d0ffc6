"""Finding and reading the release notes of a documentation site, starting from any of its pages."""

import dataclasses
import itertools
import re
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from bs4.filter import SoupStrainer
from packaging.version import Version
from protego import Protego

from codemend.errors import CodemendError
from codemend.learn.documents import Markup, is_release_notes, read_document
from codemend.learn.documents.versions import version_of_path
from codemend.learn.fetch.addresses import Origin, Unreachable, origin, shown
from codemend.learn.fetch.archives import decode_document
from codemend.learn.fetch.inventory import Inventory, read_inventory
from codemend.learn.fetch.web import AGENT, Denied, NotFound, Page, Trust, Web
from codemend.learn.release import Note

MAX_PAGES = 150
MAX_FAILURES = 3
MAX_SECONDS = 120
MAX_PAGE = 16 << 20
ROOT_DEPTH = 4

_NOT_PROSE = re.compile(r"(?:^|/)(?:_\w+|generated|_?autosummary|commits?|compare|issues|pull|tree)/|\w\.\w*deprecat")
_NOTES_TITLE = re.compile(r"\W*(?:change ?log|changes|release (?:notes|history)|what.s new|deprecations)\b", re.I)
_DOCS_TITLE = re.compile(r"\W*(?:docs|documentation)\W*", re.I)
_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.I)
_PAGE_SUFFIX = re.compile(r"(?:\.(?:html?|rst|md|markdown|txt|\d+\w*|x))?", re.I)


class _Declined(Unreachable):
    """A page that we chose not to ask for."""


@dataclass(frozen=True)
class Site:
    """What a crawl found."""

    notes: tuple[Note, ...]
    inventory: Inventory
    problems: tuple[str, ...]


def crawl(web: Web, url: str, trust: Trust, *, is_notes: bool = False) -> Site:
    """Read a site's release notes. Raise Unreachable if the first page cannot be read.

    `is_notes` says that the first page holds notes, whatever it is called.
    """
    return _Crawl(web, trust).run(url, is_notes)


class _Crawl:
    def __init__(self, web: Web, trust: Trust) -> None:
        self._web = web
        self._trust = trust
        self._deadline = time.monotonic() + MAX_SECONDS
        self._robots: dict[Origin, Protego] = {}
        self._root = ""
        self._seen: set[str] = set()
        self._pending: set[str] = set()
        self._problems: list[str] = []

    def run(self, url: str, is_notes: bool) -> Site:
        first = self._landing(url)
        inventory = self._find_root(first.url)
        self._seen.add(_identity(first.url))
        self._queue([*inventory.pages, *_links(first)])
        is_notes = is_notes or self._holds_notes(first.url)
        if not (is_notes or self._pending) and (manual := self._manual(first)):
            inventory = self._find_root(manual.url)
            self._queue([*inventory.pages, *_links(manual)])
        # A page that the user named, and that leads to no notes, is meant itself.
        is_notes = is_notes or (self._trust is Trust.USER and not self._pending)
        names = {item.url: item.name for item in inventory.objects}
        pages = itertools.chain([first] * is_notes, self._pages())
        notes = tuple(note for page in pages for note in self._read(page, names))
        return Site(notes, inventory, tuple(self._problems))

    def _landing(self, url: str) -> Page:
        page = self._get(url)
        # A versioned site's front page often only forwards to the current version.
        for _ in range(2):
            if not (target := _refresh(page)) or origin(target) != origin(page.url):
                break
            page = self._get(target)
        return page

    def _manual(self, home: Page) -> Page | None:
        """Return the documentation that a home page links to on its own site."""
        urls = [url for url, title in _links(home) if _DOCS_TITLE.fullmatch(title) and url.startswith(self._root)]
        try:
            return self._landing(urls[0]) if urls else None
        except Unreachable as error:
            self._problems.append(str(error))
            return None

    def _find_root(self, url: str) -> Inventory:
        """Settle the folder that the crawl stays in: the nearest with an inventory, else the one above the notes."""
        parts = urlsplit(url)
        names = parts.path.split("/")[1:-1]
        folders = [
            f"{parts.scheme}://{parts.netloc}/" + "".join(f"{n}/" for n in names[:end]) for end in range(len(names) + 1)
        ]
        for folder in reversed(folders[-ROOT_DEPTH:]):
            try:
                inventory = read_inventory(self._get(f"{folder}objects.inv").body, folder)
            except Unreachable:
                continue
            if inventory:
                self._root = folder
                return inventory
        self._root = next(
            (folder for folder, name in zip(folders, names, strict=False) if is_release_notes(name)), folders[-1]
        )
        return Inventory()

    def _relative(self, url: str) -> str:
        return unquote(urlsplit(url).path.removeprefix(urlsplit(self._root).path)).strip("/")

    def _holds_notes(self, url: str) -> bool:
        # A version at the end of an address reads as a file's suffix.
        path = self._relative(url)
        return is_release_notes(path) or is_release_notes(f"{path}/index.html")

    def _queue(self, links: list[tuple[str, str]]) -> None:
        for url, title in links:
            address = url.partition("#")[0]
            if not address.startswith(self._root) or "?" in address or _identity(address) in self._seen:
                continue
            path = self._relative(address)
            is_page = _PAGE_SUFFIX.fullmatch(PurePosixPath(path).suffix) and not _NOT_PROSE.search(path)
            if is_page and (self._holds_notes(address) or (url == address and _NOTES_TITLE.match(title))):
                self._seen.add(_identity(address))
                self._pending.add(address)

    def _pages(self) -> Iterator[Page]:
        failures = 0
        read: set[str] = set()
        for _ in range(MAX_PAGES):
            if not self._pending or failures == MAX_FAILURES or time.monotonic() > self._deadline:
                break
            url = max(self._pending, key=self._priority)
            self._pending.remove(url)
            try:
                page = self._get(url, inside=True)
            except Unreachable as error:
                self._problems.append(str(error))
                failures += not isinstance(error, NotFound | Denied | _Declined)
                continue
            if _identity(page.url) not in read:
                read.add(_identity(page.url))
                self._queue(list(_links(page)))
                yield page
        if self._pending:
            limits = f"{MAX_PAGES} pages, {MAX_SECONDS} s or {MAX_FAILURES} failures"
            self._problems.append(
                f"{shown(self._root)}: {len(self._pending)} pages left unread at the limit of {limits}"
            )

    def _priority(self, url: str) -> tuple[bool, Version, str]:
        """Order pages so that a limit cuts off the oldest releases."""
        version = self._version(url)
        return version is None, version or Version("0"), url

    def _version(self, url: str) -> Version | None:
        return version_of_path(self._relative(url))

    def _read(self, page: Page, names: dict[str, str]) -> list[Note]:
        url = shown(page.url)
        markup = Markup.HTML if _is_html(page) else Markup.MARKDOWN if "markdown" in page.content_type else None
        try:
            text = decode_document(page.body)
            notes = read_document(self._relative(page.url), text, markup=markup, url=url, inventory=names)
        except CodemendError:
            self._problems.append(f"{url}: its markup is broken, or nested too deeply")
            return []
        return [dataclasses.replace(note, origin=url) for note in notes]

    def _get(self, url: str, *, inside: bool = False) -> Page:
        def check(hop: str) -> None:
            if inside and not hop.startswith(self._root):
                raise _Declined(f"{shown(url)}: it redirects away from the documentation")
            robots = self._robots_of(hop)
            if not robots.can_fetch(hop, AGENT):
                raise _Declined(f"{shown(hop)}: the site's robots.txt does not allow it")
            delay = robots.crawl_delay(AGENT) or 0
            if time.monotonic() + delay > self._deadline:
                raise Unreachable(f"{shown(hop)}: not read within the limit of {MAX_SECONDS} s")
            time.sleep(delay)

        return self._web.get(url, self._trust, limit=MAX_PAGE, check=check)

    def _robots_of(self, url: str) -> Protego:
        if origin(url) not in self._robots:
            # By the standard, a site without the file allows everything, and one that fails to serve it nothing.
            try:
                text = decode_document(self._web.get(urljoin(url, "/robots.txt"), self._trust, limit=MAX_PAGE).body)
            except (NotFound, Denied):
                text = ""
            self._robots[origin(url)] = Protego.parse(text)
        return self._robots[origin(url)]


def _identity(url: str) -> str:
    return url.partition("#")[0].removesuffix("index.html").rstrip("/")


def _is_html(page: Page) -> bool:
    return "html" in page.content_type


def _tags(page: Page, name: str) -> list[Tag]:
    if not _is_html(page):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(
                BeautifulSoup(decode_document(page.body), "html.parser", parse_only=SoupStrainer(name)).find_all(name)
            )
    except ParserRejectedMarkup:
        return []


def _absolute(page: Page, link: str) -> str | None:
    try:
        url = urljoin(page.url, link.strip())
    except ValueError:
        return None
    # urljoin leaves the dots of an absolute link, and escaped ones, for the server to resolve.
    return None if ".." in unquote(url).replace("\\", "/").split("/") else url


def _links(page: Page) -> Iterator[tuple[str, str]]:
    for tag in _tags(page, "a"):
        if (link := tag.get("href")) and (url := _absolute(page, str(link))):
            yield url, tag.get_text()


def _refresh(page: Page) -> str | None:
    tags = [tag for tag in _tags(page, "meta") if str(tag.get("http-equiv")).lower() == "refresh"]
    found = _REFRESH.search(str(tags[0].get("content"))) if tags else None
    return _absolute(page, found[1]) if found else None
