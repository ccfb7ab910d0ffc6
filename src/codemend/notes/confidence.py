"""Turn the beam into readings with calibrated confidences.

The network is too sure of itself, and scoring one move at a time favours derivations that skip. A softmax
over a few measures of each whole reading corrects both, and keeps a share for "none of these".
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from codemend.notes.grammar import Pair
from codemend.notes.network import softmax
from codemend.notes.reading import Reading


class Evidence(NamedTuple):
    """The measures of one reading, or of the chance that the right one is not in the beam."""

    moves: float = 0.0
    """The log-probability of its derivations."""
    roles: float = 0.0
    """The log-probability of what it makes of each mention."""
    claim: float = 0.0
    """1 if it has pairs."""
    note: float = 0.0
    """If it has pairs, the log-odds that the note as a whole deprecates a name."""
    replacement: float = 0.0
    """1 if it gives a replacement."""
    missing: float = 0.0
    """1 for "none of these"."""
    mentions: float = 0.0
    """For "none of these", the logarithm of the size of the buffer."""


WEIGHTS = Evidence(0.42, 0.11, -0.51, 0.07, 0.51, -3.92, 1.33)
"""Fitted on libraries held out from training. `codemend-lab train-parser` prints a fresh fit."""

_NOTHING = 0.55
"""The confidence that "nothing here" needs to come first. Its rivals divide the rest among themselves."""


class Candidates(NamedTuple):
    """The pairs of each reading in a beam, and its evidence. One more row of evidence is "none of these"."""

    pairs: Sequence[tuple[Pair, ...]]
    evidence: Sequence[Evidence]


def none_of_these(mentions: int) -> Evidence:
    return Evidence(missing=1.0, mentions=math.log1p(mentions))


def ranked(candidates: Candidates, weights: Evidence = WEIGHTS) -> tuple[Reading, ...]:
    """Give each reading its confidence, and put the best first."""
    chances = softmax(np.array(candidates.evidence, np.float32) @ np.array(weights, np.float32)).tolist()
    readings = sorted(map(Reading, candidates.pairs, chances), key=lambda reading: -reading.confidence)
    if len(readings) > 1 and not readings[0].pairs and readings[0].confidence < _NOTHING:
        readings[:2] = readings[1], readings[0]
    return tuple(readings)
