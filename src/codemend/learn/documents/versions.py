"""Which release a file name or a heading is about."""

import re
from pathlib import PurePosixPath

from packaging.version import Version

_NUMBER = re.compile(
    r"(?<![\d.])(\d{1,9}(?:\.\d{1,9})+)((?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\d{0,9}\b)?)", re.I
)
_COMPACT_NAME = re.compile(r"(?:changelog|migration|version|release)[-_](\d)[-_]?(\d)")
_DATE = re.compile(r"\b\d{4}[-/]\d\d?[-/]\d\d?\b|\b\d\d?\.\d\d?\.\d{4}\b|\([^()]*\)")
_RELEASE_WORD = re.compile(
    r"v|versions?|releases?d?|notes|what|s|new|in|for|on|to|since|api|changes?|changelog|series|x|unreleased"
    r"|announcement|deprecated|st|nd|rd|th|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
)
_LEADING = re.compile(r"\W*(?:(?:version|release)\s+)?v?\d", re.IGNORECASE)


def version_in(text: str) -> Version | None:
    """The first dotted version number in the text."""
    match = _NUMBER.search(text)
    return Version(match[0]) if match else None


def version_of_path(path: str) -> Version | None:
    """The release that a document's own name, or else its folder's, gives."""
    name = PurePosixPath(path)
    if compact := _COMPACT_NAME.fullmatch(name.stem):
        return Version(".".join(compact.groups()))
    # A folder named after a version may be the whole project, or one edition of its manual.
    folder = name.parent.name
    is_own_folder = name.stem == "index" or re.search("change|release|new", folder, re.IGNORECASE)
    return version_in(name.name) or (version_in(folder) if is_own_folder else None)


def version_of_heading(title: str, outer: Version | None) -> Version | None:
    """The release that the title opens, if it opens one. `outer` is the release being described so far.

    "Version 1.3.2" opens a release. "Dropped support for Python 3.5" does not.
    """
    dateless = _DATE.sub(" ", title).strip()
    version = version_in(dateless)
    if version is None or _LEADING.match(dateless):
        return version
    words = re.findall(r"[a-z]+", _NUMBER.sub(" ", dateless).lower())
    other_words = sum(not _RELEASE_WORD.fullmatch(word) for word in words)
    if outer is None:
        # The other words are the library's name.
        return version if other_words <= 2 else None
    return version if other_words <= 1 and version.release[:2] == outer.release[:2] else None
