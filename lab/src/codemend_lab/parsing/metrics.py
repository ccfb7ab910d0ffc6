"""The measures of section 4.5 of the paper. Each compares predicted pairs with an example's, from 0 to 1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from codemend.notes.grammar import Pair, Tree, tree_of
from codemend_lab.parsing.examples import Example


def exact_match(example: Example, predicted: Iterable[Pair]) -> bool:
    return example.normalised(predicted) == example.normalised(example.pairs)


def iou(example: Example, predicted: Iterable[Pair]) -> float:
    """Intersection over union of expressions, averaged over the sides on which there are any."""
    gold, guess = example.normalised(example.pairs), example.normalised(predicted)
    sides = [({pair[at] for pair in gold} - {""}, {pair[at] for pair in guess} - {""}) for at in (0, 1)]
    return fmean([len(a & b) / len(a | b) for a, b in sides if a | b] or [1.0])


def subtree_f1(example: Example, predicted: Iterable[Pair]) -> float:
    """F1 between the two sets of subtrees, each weighted by its height."""
    gold, guess = (_subtrees(tree_of(example.normalised(pairs))) for pairs in (example.pairs, predicted))
    return 2 * sum(map(_height, gold & guess)) / (sum(map(_height, gold)) + sum(map(_height, guess)))


def _height(tree: Tree | str) -> int:
    return 1 if isinstance(tree, str) else 1 + max(map(_height, tree[1:]), default=0)


def _subtrees(tree: Tree | str) -> set[Tree]:
    return set() if isinstance(tree, str) else {tree}.union(*map(_subtrees, tree[1:]))


@dataclass(frozen=True, slots=True)
class Summary:
    """Mean percentages over the notes in the grammar, and how often the others were said to hold a name."""

    in_grammar: int
    exact: float
    iou: float
    f1: float
    out_of_grammar: int
    false_claims: float


def summarise(results: Sequence[tuple[Example, Sequence[Pair]]]) -> Summary:
    """Score examples beside the pairs predicted for them."""
    inside = [(example, pairs) for example, pairs in results if example.pairs]
    claims = [bool(pairs) for example, pairs in results if not example.pairs]
    exact, overlap, f1 = (
        _percent([measure(*result) for result in inside]) for measure in (exact_match, iou, subtree_f1)
    )
    return Summary(len(inside), exact, overlap, f1, len(claims), _percent(claims))


def _percent(values: Sequence[float]) -> float:
    return round(100 * fmean(values), 1) if values else 0.0
