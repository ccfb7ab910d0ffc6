"""Which release a file name or a heading is about."""

import re
from pathlib import PurePosixPath

from packaging.version import Version

_NUMBER = re.compile(
    r"(?<!\d)(?<!\d\.)(\d{1,9}(?:\.\d{1,9})+)((?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\d{0,9}\b)?)", re.I
)
_DOTLESS_NAME = re.compile(r"^(?:changelog|migration)_(\d)(\d)$|(?<![\d_])_(\d)_(\d\d?)(?:_\D|$)|^v(\d)[-_]\D")
_DATE = re.compile(r"\b\d{4}[-/]\d\d?[-/]\d\d?\b|\b\d\d?\.\d\d?\.\d{4}\b|\([^()]*\)")
_RELEASE_WORD = re.compile(
    r"v|versions?|releases?d?|notes|what|s|new|in|for|on|to|since|api|changes?|changelog|series|x|unreleased"
    r"|announcement|deprecated|st|nd|rd|th|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
)
_LEADING = re.compile(r"\W*(?:(?:version|release)\s+)?(?:v\.?)?\d", re.IGNORECASE)


def version_in(text: str) -> Version | None:
    """The first dotted version number in the text."""
    match = _NUMBER.search(text)
    return Version(match[0]) if match else None


def version_of_path(path: str) -> Version | None:
    """The release that a document's own name, or else its folder's, gives."""
    name = PurePosixPath(path)
    if dotless := _DOTLESS_NAME.search(name.stem):
        return Version(".".join(filter(None, dotless.groups())))
    # A folder named after a version may be the whole project, or one edition of its manual.
    folder = name.parent.name
    is_own_folder = name.stem == "index" or re.search("change|release|new", folder, re.IGNORECASE)
    return version_in(name.name) or (version_in(folder) if is_own_folder else None)


def leading_version(title: str) -> Version | None:
    """The version that the title starts with, as "v1.2" and "Version 1.2 (the big one)" do."""
    dateless = _DATE.sub(" ", title)
    return version_in(dateless) if _LEADING.match(dateless) else None


def sole_version(line: str) -> Version | None:
    """The version in a line that holds nothing else but a date."""
    version = leading_version(line) if len(line) < 80 else None
    return version if version and not _other_words(line) and "`" not in line else None


def version_of_heading(title: str, outer: Version | None) -> Version | None:
    """The release that the title opens, if it opens one. `outer` is the release being described so far.

    "Version 1.3.2" opens a release. "Dropped support for Python 3.5" does not.
    """
    version = version_in(_DATE.sub(" ", title))
    if version is None or leading_version(title):
        return version
    # The other words may be the library's name.
    if outer is None:
        return version if _other_words(title) <= 2 else None
    return version if _other_words(title) <= 1 and version.release[:2] == outer.release[:2] else None


def _other_words(title: str) -> int:
    words = re.findall(r"[a-z]+", _NUMBER.sub(" ", _DATE.sub(" ", title)).lower())
    return sum(not _RELEASE_WORD.fullmatch(word) for word in words)
