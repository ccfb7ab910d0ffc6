"""Edits, and the one function that applies them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """Replace `text[start:end]` of a source."""

    start: int
    end: int
    text: str
    shared: bool = False
    """Whether several fixes may ask for this same edit, which is then made once: a new import."""
