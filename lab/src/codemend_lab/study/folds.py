"""The two ways to divide the sample into training and test notes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from codemend_lab.parsing.examples import Example

FOLDS = 10


@dataclass(frozen=True, slots=True)
class Fold:
    """One division. `held_out` is the library of which a system may see nothing, if there is one."""

    name: str
    train: tuple[Example, ...]
    test: tuple[Example, ...]
    held_out: str | None = None

    def in_grammar(self) -> "Fold":
        """Keep the counterpart of the paper's "gold" set, which is all that its systems see."""
        train, test = (tuple(example for example in side if example.pairs) for side in (self.train, self.test))
        return Fold(self.name, train, test, self.held_out)


def cross_validation(examples: Sequence[Example]) -> list[Fold]:
    """Deal the examples at random into ten folds, each with an equal share of those in the grammar."""
    dealt = sorted(examples, key=lambda example: (not example.pairs, hashlib.sha256(example.text.encode()).digest()))
    return [
        Fold(
            f"fold {number + 1}",
            tuple(example for at, example in enumerate(dealt) if at % FOLDS != number),
            tuple(dealt[number::FOLDS]),
        )
        for number in range(FOLDS)
    ]


def leave_one_library_out(examples: Sequence[Example]) -> list[Fold]:
    return [
        Fold(
            f"without {library}",
            tuple(example for example in examples if example.library != library),
            tuple(example for example in examples if example.library == library),
            library,
        )
        for library in sorted({example.library for example in examples})
    ]
