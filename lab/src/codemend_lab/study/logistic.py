"""Section 3.5: the transition parser whose moves a logistic regression scores."""

import warnings
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import spacy
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from spacy.tokens import Doc

from codemend.errors import CodemendError
from codemend.notes.model import MOVE_IDS
from codemend.notes.transitions import Move, State
from codemend_lab.parsing.examples import Example
from codemend_lab.study.derivations import derivation, masked_words, parse
from codemend_lab.study.folds import Fold
from codemend_lab.study.predictions import Prediction
from codemend_lab.study.profiles import LogisticSettings
from codemend_lab.study.syntax import MASK, SyntaxFeatures

_UNSEEN_MOVE = -30.0


class Logistic:
    def __init__(self, settings: LogisticSettings) -> None:
        try:
            self.english = spacy.load(settings.model, exclude=["ner"])
        except OSError:
            raise CodemendError(f"spaCy has no model {settings.model}; see docs/parser-study.md") from None
        self._features = cache(self._features_of)

    def predict(self, fold: Fold) -> list[Prediction]:
        steps = [(example, step) for example in fold.train for step in derivation(example).decisions]
        vectoriser = CountVectorizer(analyzer=list)
        rows = vectoriser.fit_transform([self._features(example).of(step.state) for example, step in steps])
        # The defaults stop after 100 iterations, converged or not.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            classifier = LogisticRegression().fit(rows, [MOVE_IDS[step.move] for _, step in steps])

        # The beam scores one state at a time, for which scikit-learn's checks cost far more than the sum.
        columns = vectoriser.vocabulary_
        weights, bias = np.zeros((len(columns), len(Move))), np.full(len(Move), _UNSEEN_MOVE)
        weights[:, classifier.classes_], bias[classifier.classes_] = classifier.coef_.T, classifier.intercept_

        def score(features: SyntaxFeatures, state: State, moves: Sequence[Move]) -> list[float]:
            active = [columns[feature] for feature in features.of(state) if feature in columns]
            scores = (weights[active].sum(0) + bias)[[MOVE_IDS[move] for move in moves]]
            return list(scores - np.logaddexp.reduce(scores))

        return [parse(example, partial(score, self._features(example))) for example in fold.test]

    def _features_of(self, example: Example) -> SyntaxFeatures:
        passage = derivation(example).passage
        return SyntaxFeatures(passage, self.english(Doc(self.english.vocab, masked_words(passage, MASK))))
