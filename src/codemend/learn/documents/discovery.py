"""Tell release notes from a project's other files, by their paths."""

import re
from pathlib import PurePosixPath

_SUFFIXES = frozenset({"", ".rst", ".txt", ".md", ".markdown", ".mdx", ".html"})
_NOTES = re.compile(
    r"(?:^|[-_. ])(?:change[-_ ]?logs?|changes|history|news|whats?[-_ ]?s?[-_ ]?new|release[-_ ]?notes?|relnotes"
    r"|releases?|deprecat\w+|migrat(?:ion|ing)|upgrad(?:e|ing))(?:$|[-_. \d])",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"\..*|tests?|testing|_?vendor(?:ed)?|third[-_]?party|_?extern(?:als?)?|subprojects|node_modules|site-packages"
    r"|dev(?:el(?:opers?|opment)?)?|contributing|tools|vendored-.*|.*\.egg-info",
    re.IGNORECASE,
)


def is_release_notes(path: str) -> bool:
    """Whether a path within a project looks like its own release notes, and not a bundled project's."""
    name = PurePosixPath(path)
    folders = name.parts[:-1]
    if name.suffix.lower() not in _SUFFIXES or any(map(_ELSEWHERE.fullmatch, folders)):
        return False
    return any(_NOTES.search(part) for part in (name.stem, *folders)) and "github_stats" not in name.stem
