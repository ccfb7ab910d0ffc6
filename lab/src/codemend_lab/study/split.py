"""Section 4.2: code before the word "deprecated" is deprecated, and code after it is the replacement."""

import re
from itertools import chain, repeat

from codemend_lab.study.folds import Fold
from codemend_lab.study.predictions import Prediction

_SPAN = re.compile(r"`([^`]+)`")


class Split:
    def predict(self, fold: Fold) -> list[Prediction]:
        return [_read(example.text) for example in fold.test]


def _read(text: str) -> Prediction:
    olds, news = map(_SPAN.findall, text.partition("deprecated")[::2])
    return Prediction(tuple(zip(olds, chain(news, repeat(None)), strict=False)))
