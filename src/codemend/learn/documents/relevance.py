"""Which words make a note worth parsing."""

import re

from codemend.learn.release import Note

_CHANGE = re.compile(
    r"deprecat|\bremov(?:e|al|ing)|\brenam|\bmoved\b|\bmove\b|\breplace[d ]|\bobsolet|\bsupersed|\bexpire"
    r"|\bdrop(?:ped)?\b|\bdeleted\b|\bno longer (?:avail|exist|export|support|accept)|futurewarning"
    r"|keyword[- ]only|in favou?r of|\bdisallow",
    re.IGNORECASE,
)
_CHANGE_HEADING = re.compile(r"deprecat|\bremov|\brenam|\bmoved\b|obsolet|\bexpired", re.IGNORECASE)
_CATEGORY = re.compile(
    r"(?:\W|new|other|miscellaneous|expired|future|pending|backwards?|incompatible|breaking|api|and|of|prior|version"
    r"|deprecat\w+|remov\w+|change[sd]?|added|fix\w*|bug|features?|python|modules|functions|methods|what.s)*+",
    re.IGNORECASE,
)
_PLANS = re.compile(r"deprecation (?:timeline|schedule)|^(?:roadmap|todo)$", re.IGNORECASE)
_LISTING = re.compile(
    r"^(?:merged (?:prs|pull requests)|pull requests|issues closed|authors|github stat"
    r"|(?:new |code and documentation )?contributors)",
    re.IGNORECASE,
)


def mentions_change(text: str) -> bool:
    """Whether the text may announce that something is deprecated, removed, renamed or moved."""
    return _CHANGE.search(text) is not None


def heads_changes(title: str) -> bool:
    """Whether everything under this title is worth parsing."""
    return _CHANGE_HEADING.search(title) is not None


def heads_listing(title: str) -> bool:
    """Whether this title is that of a list of pull requests or people."""
    return _LISTING.match(title) is not None


def heads_plans(title: str) -> bool:
    """Whether the versions under this title are those of future removals, not of the notes' releases."""
    return _PLANS.search(title) is not None


def is_category(title: str) -> bool:
    """Whether this title only sorts the notes under it, as "Other deprecations" does."""
    return _CATEGORY.fullmatch(title) is not None


def is_deprecation_note(note: Note) -> bool:
    """Whether the note, or a heading above it, speaks of deprecation."""
    return any("deprecat" in text.lower() for text in (note.text, *note.headings))
