"""Outcomes as the figures of the results file: the paper's Tables 7 and 8, and the oracle's coverage."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import pstdev
from typing import Any, TypeAlias

from codemend.notes.grammar import Pair
from codemend_lab.parsing.examples import Example
from codemend_lab.parsing.folds import is_unread
from codemend_lab.parsing.metrics import exact_match, subtree_f1, summarise
from codemend_lab.study.derivations import derivation
from codemend_lab.study.systems import BY_LIBRARY, CROSS_VALIDATION, Outcome

Result: TypeAlias = tuple[Example, Sequence[Pair]]


def results_of(outcomes: Iterable[Outcome], protocol: str) -> list[Result]:
    """Pool a protocol's test notes over its folds, each beside the pairs predicted for it."""
    return [
        (example, prediction.pairs)
        for outcome in outcomes
        if outcome.protocol == protocol
        for example, prediction in zip(outcome.fold.test, outcome.run.predictions, strict=True)
    ]


def system_scores(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Score one system. A protocol that was not run is None, and so is the confusion of a system that reports none."""
    return {
        **{protocol: _protocol_scores(outcomes, protocol) for protocol in (CROSS_VALIDATION, BY_LIBRARY)},
        "confusion": _confusion(outcomes) or None,
    }


def oracle_coverage(examples: Iterable[Example]) -> dict[str, Any]:
    derived = [bool(derivation(example).moves) for example in examples if example.pairs]
    return {"in_grammar": len(derived), "derived": sum(derived), "coverage": _percent(sum(derived), len(derived))}


def _protocol_scores(outcomes: Sequence[Outcome], protocol: str) -> dict[str, Any] | None:
    results = results_of(outcomes, protocol)
    if not results:
        return None
    inside = [(example, pairs) for example, pairs in results if example.pairs]
    seconds = [outcome.run.seconds for outcome in outcomes if outcome.protocol == protocol]
    return {
        "folds": len(seconds),
        "cpu_seconds": round(sum(seconds)),
        **_scores(results),
        "f1_standard_error": round(100 * pstdev(subtree_f1(*result) for result in inside) / len(inside) ** 0.5, 1),
        "unread": _scores([(example, pairs) for example, pairs in results if is_unread(example)]),
        "by_unit": _grouped(inside, lambda example: example.unit),
        "by_library": _grouped(results, lambda example: example.library),
    }


def _scores(results: Sequence[Result]) -> dict[str, Any]:
    summary = summarise(results)
    scores = {
        "count": summary.in_grammar,
        "exact_matches": sum(exact_match(example, pairs) for example, pairs in results if example.pairs),
        "exact": summary.exact,
        "iou": summary.iou,
        "f1": summary.f1,
    }
    outside = {"out_of_grammar": summary.out_of_grammar, "false_claims": summary.false_claims}
    return scores | outside if summary.out_of_grammar else scores


def _grouped(results: Iterable[Result], key: Callable[[Example], str]) -> dict[str, Any]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result[0])].append(result)
    return {name: _scores(groups[name]) for name in sorted(groups)}


def _confusion(outcomes: Iterable[Outcome]) -> dict[str, dict[str, int]]:
    """Count, for each move of the oracle's, the moves that the parser chose in cross-validation."""
    counts = Counter(
        choice
        for outcome in outcomes
        if outcome.protocol == CROSS_VALIDATION
        for prediction in outcome.run.predictions
        for choice in prediction.choices
    )
    matrix: dict[str, dict[str, int]] = defaultdict(dict)
    for (gold, chosen), count in sorted(counts.items()):
        matrix[gold][chosen] = count
    return dict(matrix)


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 1)
