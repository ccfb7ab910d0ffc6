"""Turn the prose of a release note, a warning or a docstring into what it deprecates."""

import math

from codemend.errors import CodemendError
from codemend.notes.beam import search
from codemend.notes.passage import read_passage
from codemend.notes.reading import Change, ChangeKind, Parse, Reading

__all__ = ["MAX_CHARACTERS", "Change", "ChangeKind", "Parse", "Reading", "parse"]

MAX_CHARACTERS = 20_000


def parse(text: str, library: str) -> Parse:
    """Read one note of `library`. Raises `CodemendError` if it has `MAX_CHARACTERS` or more."""
    if len(text) >= MAX_CHARACTERS:
        raise CodemendError(
            f"the text has {len(text):,} characters and must have under {MAX_CHARACTERS:,}; split it into notes"
        )
    beam = search(read_passage(text, library).mentions, lambda _, moves: [-math.log(len(moves))] * len(moves))
    return Parse(tuple(Reading(state.pairs, math.exp(score)) for score, state in beam))
