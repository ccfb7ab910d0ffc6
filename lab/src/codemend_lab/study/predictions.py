"""What every system is asked for."""

from dataclasses import dataclass
from typing import Protocol

from codemend.notes.grammar import Pair
from codemend_lab.study.folds import Fold


@dataclass(frozen=True, slots=True)
class Prediction:
    """A system's reading of a note."""

    pairs: tuple[Pair, ...]
    choices: tuple[tuple[str, str], ...] = ()
    """From a transition parser: each move of the oracle's, and the move that the parser prefers in that state."""


class System(Protocol):
    def predict(self, fold: Fold) -> list[Prediction]:
        """Train afresh on the fold's training notes, and read its test notes in order."""
