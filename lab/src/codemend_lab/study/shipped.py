"""The product's parser, trained anew for each fold by the product's own trainer."""

from collections.abc import Iterable, Sequence

from codemend.notes.grammar import Name
from codemend.notes.passage import read_passage
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.training import train
from codemend_lab.study.folds import Fold
from codemend_lab.study.predictions import Prediction


class Shipped:
    def __init__(self, extra: Sequence[Example]) -> None:
        self.extra = extra

    def predict(self, fold: Fold) -> list[Prediction]:
        model = train([*fold.train, *usable_extras(self.extra, fold)])
        return [Prediction(model.readings(read_passage(each.text, each.library))[0].pairs) for each in fold.test]


def usable_extras(extra: Iterable[Example], fold: Fold) -> list[Example]:
    """Drop the training-only notes that come from the held-out library, or may repeat what a test note says."""
    tested = {subject for example in fold.test for subject in _subjects(example)}
    return [each for each in extra if each.library != fold.held_out and tested.isdisjoint(_subjects(each))]


def _subjects(example: Example) -> set[tuple[str, ...]]:
    """Identify a note by its text, and by each name that it deprecates, however fully that is written."""
    names = (Name.from_expr(old) for old, _ in example.pairs)
    return {(example.text,), *((example.library, name.leaf, name.arg) for name in names)}
