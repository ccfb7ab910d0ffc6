"""The three plots of the paper's Figure 2, and its Table 8 as a picture."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from codemend.notes.transitions import Move
from codemend.project.writing import write_file
from codemend_lab.parsing.metrics import subtree_f1
from codemend_lab.study.derivations import derivation
from codemend_lab.study.difficulty import complexity, markup_coverage
from codemend_lab.study.scores import Result

_SUBJECT = "stack-lstm"
"""The paper analyses its best system."""
_ORACLE = {True: ("oracle derives the tree", "#0072b2"), False: ("oracle does not", "#d55e00")}
_BANDS = ("none", "up to half", "over half", "all")


def draw(results: Mapping[str, Sequence[Result]], scores: Mapping[str, Any], folder: Path) -> None:
    """Plot each system's cross-validation results, and the confusion matrix among its scores."""
    inside = {name: [result for result in found if result[0].pairs] for name, found in results.items()}
    figures = {
        "scores": _histograms(inside[_SUBJECT]),
        "complexity": _by_complexity(inside[_SUBJECT]),
        "coverage": _by_coverage(inside),
        "confusion": _confusion(scores[_SUBJECT]["confusion"]),
    }
    for name, figure in figures.items():
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=100, metadata={"Software": None})
        write_file(folder / f"parser-{name}.png", image.getvalue())


def _by_oracle(results: Sequence[Result]) -> list[tuple[str, str, list[Result]]]:
    """Divide results by whether the oracle derives their tree, and give each part its legend and colour."""
    parts = []
    for derived, (label, colour) in _ORACLE.items():
        part = [result for result in results if bool(derivation(result[0]).moves) == derived]
        parts.append((f"{label} ({len(part)} notes)", colour, part))
    return parts


def _histograms(results: Sequence[Result]) -> Any:
    figure = Figure((7, 3.2), layout="constrained")
    figure.suptitle(f"(a) Scores of {_SUBJECT}")
    for axes, (label, colour, part) in zip(figure.subplots(1, 2), _by_oracle(results), strict=True):
        axes.hist([100 * subtree_f1(*result) for result in part], range(0, 101, 10), color=colour, rwidth=0.9)
        axes.set(xlabel="Subtree F1", ylabel="Notes")
        axes.set_title(label, fontsize="medium")
        axes.locator_params("y", integer=True)
    return figure


def _by_complexity(results: Sequence[Result]) -> Any:
    figure = Figure((7, 4), layout="constrained")
    axes, rng = figure.subplots(), np.random.default_rng(0)
    for label, colour, part in _by_oracle(results):
        sizes = [complexity(example) for example, _ in part] * rng.uniform(0.95, 1.05, len(part))
        scores = [100 * subtree_f1(*result) for result in part] + rng.uniform(-1.5, 1.5, len(part))
        axes.scatter(sizes, scores, 16, colour, alpha=0.6, linewidths=0, label=label)
    axes.set(title=f"(b) Score of {_SUBJECT} against complexity (points jittered)", xscale="log")
    axes.set(xlabel="Brackets in the labelled tree", ylabel="Subtree F1")
    axes.set_xticks(ticks := [6, 10, 20, 50, 100], map(str, ticks))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _by_coverage(results: Mapping[str, Sequence[Result]]) -> Any:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for (name, found), marker in zip(results.items(), "xs^Do", strict=False):
        bands = defaultdict(list)
        for example, pairs in found:
            share = markup_coverage(example)
            bands[(share > 0) + (share > 0.5) + (share == 1)].append(100 * subtree_f1(example, pairs))
        used = sorted(bands)
        axes.plot(used, [fmean(bands[band]) for band in used], marker=marker, label=name, clip_on=False)
        axes.set_xticks(used, [f"{_BANDS[band]}\n({len(bands[band])} notes)" for band in used])
    axes.set(title="(c) Mean score against coverage by markup", ylim=(0, 100))
    axes.set(xlabel="Identifiers of the labelled tree that stand in code spans", ylabel="Mean subtree F1")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def _confusion(matrix: Mapping[str, Mapping[str, int]]) -> Any:
    moves = [move.value for move in Move if move in matrix or any(move in row for row in matrix.values())]
    counts = np.array([[matrix.get(gold, {}).get(chosen, 0) for chosen in moves] for gold in moves])
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    figure = Figure((10, 10), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", fontsize=7, color=colour)
    axes.set_xticks(range(len(moves)), moves, rotation=90, fontsize=8)
    axes.set_yticks(range(len(moves)), moves, fontsize=8)
    axes.set(title="Moves, shaded by their share of the row", xlabel=f"Chosen by {_SUBJECT}", ylabel="The oracle's")
    return figure
