"""Fit the weights of the parser's confidence, and measure how honest it is."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from codemend.notes.confidence import Candidates, Evidence
from codemend.notes.network import softmax
from codemend.notes.reading import Reading
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.metrics import exact_match


def fit_confidence(beams: Sequence[tuple[Example, Candidates]]) -> Evidence:
    """Maximise the likelihood of the right readings by Newton's method. The beams must be of unseen notes."""
    cases = []
    for example, candidates in beams:
        right = [exact_match(example, pairs) for pairs in candidates.pairs]
        cases.append((np.array(candidates.evidence), np.array([*right, not any(right)])))
    weights = np.zeros(len(Evidence._fields))
    for _ in range(12):
        slope, curvature = -weights, np.eye(len(weights))
        for evidence, marks in cases:
            chances = softmax(evidence @ weights)
            wanted = (chances + 1e-12) * marks
            centred = evidence - chances @ evidence
            slope += wanted @ centred / wanted.sum()
            curvature += centred.T @ (centred * chances[:, None])
        weights += np.linalg.solve(curvature, slope)
    return Evidence(*weights.round(2).tolist())


def reliability(results: Sequence[tuple[Example, Reading]], bins: int = 5) -> list[tuple[int, float, float]]:
    """For each band of confidence that is used: how many readings, their mean confidence and their share exact."""
    bands: list[list[tuple[float, bool]]] = [[] for _ in range(bins)]
    for example, reading in results:
        band = bands[min(int(reading.confidence * bins), bins - 1)]
        band.append((reading.confidence, exact_match(example, reading.pairs)))
    return [
        (len(band), round(fmean(sure for sure, _ in band), 3), round(fmean(right for _, right in band), 3))
        for band in bands
        if band
    ]
