"""Where a project's own links say that its release notes may be."""

import enum
import re
from collections.abc import Iterable
from dataclasses import dataclass

MAX_LINKS = 4

_FORGE = re.compile(
    r"https?://(?:www\.)?((?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[\w.-]+/[\w.-]+)(.*)"
)
_FILE_VIEW = re.compile(r"(?:/-)?/(?:blob|tree|src)/.*|/?(?:#.*)?")


class Kind(enum.IntEnum):
    """In the order to try them."""

    CHANGELOG = enum.auto()
    DOCUMENTATION = enum.auto()
    REPOSITORY = enum.auto()
    HOMEPAGE = enum.auto()


_LABELS = {
    Kind.CHANGELOG: re.compile(r"change|release|news|what.?s.?new|history", re.IGNORECASE),
    Kind.DOCUMENTATION: re.compile(r"^doc|manual", re.IGNORECASE),
    Kind.REPOSITORY: re.compile(r"^(?:source|repo|code$|git)", re.IGNORECASE),
    Kind.HOMEPAGE: re.compile(r"home|website", re.IGNORECASE),
}


@dataclass(frozen=True)
class Link:
    kind: Kind
    url: str


def repository_behind(url: str) -> str | None:
    """Return the git address behind a well-known forge's view of a project, which is not made for crawlers."""
    forge = _FORGE.fullmatch(url)
    return f"https://{forge[1].removesuffix('.git')}.git" if forge and _FILE_VIEW.fullmatch(forge[2]) else None


def leads(links: Iterable[tuple[str, str]]) -> list[Link]:
    """Turn a release's (label, address) pairs into the few places worth reading, likeliest first."""
    found: dict[str, Kind] = {}
    for label, url in links:
        kind = next((kind for kind, words in _LABELS.items() if words.search(label)), None)
        if kind is None or not url.startswith(("https://", "http://")):
            continue
        if repository := repository_behind(url):
            kind, url = Kind.REPOSITORY, repository
        found[url] = min(kind, found.get(url, kind))
    return sorted((Link(kind, url) for url, kind in found.items()), key=lambda link: link.kind)[:MAX_LINKS]
