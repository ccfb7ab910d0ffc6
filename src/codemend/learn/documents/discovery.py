"""Tell release notes from a project's other files, by their paths."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

_SUFFIXES = frozenset({"", ".rst", ".txt", ".md", ".markdown", ".mdx", ".html"})
_NOTES = re.compile(
    r"(?:^|[-_. ])(?:change[-_ ]?logs?|changes|whats?[-_ ]?s?[-_ ]?new|rel(?:ease)?[-_ ]?notes?|deprecat\w+"
    r"|(?:migration|upgrade)[-_ ]guides?)(?:$|[-_. \d])"
    r"|^(?:(?:release|version)[-_ ]?)?(?:history|news|releases?|migrat(?:ion|ing)|upgrad(?:e|ing))"
    r"(?:$|[-_. ]?v?\d|[-_ ](?:to|from)[-_ ])",
    re.IGNORECASE,
)
_ABOUT_THE_PROCESS = re.compile(r"readme|template|policy|versioning|github_stats", re.IGNORECASE)
_ELSEWHERE = re.compile(
    r"\..*|tests?|testing|_?vendor(?:ed)?|third[-_]?party|[_c]?extern(?:als?)?|subprojects|node_modules|site-packages"
    r"|dev(?:el(?:opers?|opment)?)?|contributing|tools|vendored-.*|.*\.egg-info",
    re.IGNORECASE,
)


def is_release_notes(path: str) -> bool:
    """Whether a path within a project looks like its own release notes, and not a bundled project's."""
    name = PurePosixPath(path)
    folders = name.parts[:-1]
    if name.suffix.lower() not in _SUFFIXES or name.stem.startswith(".") or any(map(_ELSEWHERE.fullmatch, folders)):
        return False
    if name.stem.lower() == "history" and name.suffix != ".html" and len(folders) > 2:
        # This deep, it is the history of one part, with that part's own version numbers.
        return False
    return any(map(_NOTES.search, (name.stem, *folders))) and not _ABOUT_THE_PROCESS.search(name.stem)


def find_release_notes(paths: Iterable[str]) -> list[str]:
    """Pick out the release notes, leaving any page that was built from one of the others."""
    found = [PurePosixPath(path) for path in sorted(paths) if is_release_notes(path)]
    sources = {path.stem for path in found if path.suffix != ".html"}
    return [str(path) for path in found if path.suffix != ".html" or path.stem not in sources]
