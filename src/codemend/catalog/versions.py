"""Comparing versions. Packs and rules hold them as text."""

from dataclasses import dataclass
from functools import cache

from packaging.version import Version


@cache
def ordinal(version: str) -> Version:
    """Return a comparable version. A pre-release already has its release's deprecations."""
    return Version(Version(version).base_version)


def reached(version: str, milestone: str | None) -> bool:
    """Whether `version` is `milestone` or later. No version reaches a milestone of None."""
    return milestone is not None and ordinal(version) >= ordinal(milestone)


@dataclass(frozen=True)
class Span:
    """The versions of a library that a project must work with."""

    target: str
    """Decides what is reported."""
    floor: str
    """Decides which replacements exist."""
