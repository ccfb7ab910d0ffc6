"""What the learner reads: one release of a library, and one note about it."""

from collections.abc import Mapping
from dataclasses import dataclass

from packaging.version import Version


@dataclass(frozen=True)
class Release:
    """The files of one version of a library. They are only ever read."""

    library: str
    """The normalised distribution name."""
    version: Version
    files: Mapping[str, bytes]
    """Contents by POSIX path, relative to the root of the wheel, sdist or folder."""
    digest: str | None = None
    """The SHA-256 of the archive, which keys cached readings. A folder has none."""


@dataclass(frozen=True)
class Note:
    """One list item, paragraph or titled sub-section of the release notes."""

    text: str
    """Plain text, with code in single backticks."""
    version: Version | None
    """The release that the note describes."""
    headings: tuple[str, ...] = ()
    """The titles above it, outermost first."""
    targets: tuple[tuple[str, str], ...] = ()
    """(code span, full name) for each span whose markup or link gives a fuller name."""
    origin: str = ""
    """The path or address of its document."""
    url: str | None = None
    """Where a user can read it."""
