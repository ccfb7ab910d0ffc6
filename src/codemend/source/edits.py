"""Edits, and the one function that applies them."""

import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MAX_PASSES = 50
"""How often a text is checked and edited before the fixes that still wait are given up."""


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """Replace `text[start:end]` of a source."""

    start: int
    end: int
    text: str
    shared: bool = False
    """Whether several fixes may ask for this same edit, which is then made once: a new import."""


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Make edits that do not overlap. Insertions at one point keep their order, and go before a replacement there."""
    parts, done = [], 0
    for edit in in_order(edits):
        if not done <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or lies outside the text")
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join(parts) + text[done:]


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Return edits as they stand in the text, each shared one once."""
    distinct = {edit if edit.shared else number: edit for number, edit in enumerate(edits)}
    return sorted(distinct.values(), key=_span)


def choose(fixes: Iterable[Sequence[Edit]]) -> tuple[list[int], list[Edit]]:
    """Return the indexes of the fixes that go in one pass, and their edits.

    A fix lands whole or not at all, and one that conflicts with an earlier one waits.
    """
    chosen: list[int] = []
    accepted: list[Edit] = []
    for index, fix in enumerate(fixes):
        pairs = [(edit, other) for edit in fix for other in _touching(accepted, edit)]
        if fix and not any(_conflict(edit, other) for edit, other in pairs):
            chosen.append(index)
            made = {edit for edit, other in pairs if edit == other}
            for edit in in_order(edit for edit in fix if edit not in made):
                bisect.insort(accepted, edit, key=_span)
    return chosen, accepted


def _span(edit: Edit) -> tuple[int, int]:
    return edit.start, edit.end


def _touching(accepted: list[Edit], edit: Edit) -> list[Edit]:
    first = bisect.bisect_left(accepted, edit.start, key=lambda other: other.end)
    return accepted[first : bisect.bisect_right(accepted, edit.end, key=lambda other: other.start)]


def _conflict(one: Edit, other: Edit) -> bool:
    """Whether two edits that overlap or touch cannot both be made."""
    if one.shared and one == other:
        return False
    if one.start < other.end and other.start < one.end:
        return True
    # Which of two insertions goes first, or whether one belongs inside its neighbour, matters unless it is an import.
    return any(edit.start == edit.end and not edit.shared for edit in (one, other))
