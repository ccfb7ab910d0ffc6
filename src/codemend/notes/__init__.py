"""Turn the prose of a release note, a warning or a docstring into what it deprecates."""

from codemend.errors import CodemendError
from codemend.notes.changes import find_changes
from codemend.notes.passage import read_passage
from codemend.notes.reading import Change, ChangeKind, Parse, Reading

__all__ = ["MAX_CHARACTERS", "Change", "ChangeKind", "Parse", "Reading", "parse"]

MAX_CHARACTERS = 20_000


def parse(text: str, library: str) -> Parse:
    """Read one note of `library`. Raises `CodemendError` if it has `MAX_CHARACTERS` or more."""
    if len(text) >= MAX_CHARACTERS:
        raise CodemendError(f"the text has {len(text):,} characters; split it into notes of under {MAX_CHARACTERS:,}")
    from codemend.notes.model import shipped_model  # NumPy is slow to import.

    passage = read_passage(text, library)
    readings = shipped_model().readings(passage)
    return Parse(readings, find_changes(passage, readings[0]))
