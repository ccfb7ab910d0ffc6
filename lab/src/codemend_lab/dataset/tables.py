"""What the set holds, as in the paper's Tables 4 to 6, and how far two labellings agree."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from codemend_lab.dataset.items import Item
from codemend_lab.parsing.metrics import summarise


@dataclass(frozen=True)
class Agreement:
    """`exact` and `f1` are percentages of the items that either labelling puts in the grammar."""

    items: int
    in_grammar: int
    exact: float
    f1: float
    kappa_in_grammar: float
    kappa_kind: float
    kappa_unit: float


def agreement(labellings: Sequence[tuple[Item, Item]]) -> Agreement:
    """Compare two labellings of the same items. It makes no difference which comes first."""
    results = []
    for first, second in labellings:
        gold, other = (first, second) if first.deprecated else (second, first)
        results.append((replace(gold.example, uncued=first.uncued + second.uncued), other.example.pairs))
    summary = summarise(results)
    return Agreement(
        len(labellings),
        summary.in_grammar,
        summary.exact,
        summary.f1,
        kappa([(bool(first.deprecated), bool(second.deprecated)) for first, second in labellings]),
        kappa([(first.kind, second.kind) for first, second in labellings]),
        kappa([(first.unit, second.unit) for first, second in labellings]),
    )


def kappa(labels: Sequence[tuple[Hashable, Hashable]]) -> float:
    """Cohen's kappa: the share of the agreement beyond chance that was reached."""
    firsts, seconds = (Counter(side) for side in zip(*labels, strict=True))
    chance = sum(firsts[label] * seconds[label] for label in firsts) / len(labels) ** 2
    observed = fmean(first == second for first, second in labels)
    return (observed - chance) / (1 - chance) if chance < 1 else 1.0


def breakdown(title: str, items: Sequence[Item], label: Callable[[Item], str]) -> Iterator[str]:
    """Yield a Markdown table of all items and of those in the grammar, which the paper calls gold."""
    in_grammar = Counter(label(item) for item in items if item.deprecated)
    yield f"| {title} | Total | In the grammar |"
    yield "|---|--:|--:|"
    for name, total in Counter(map(label, items)).most_common():
        yield f"| {name} | {total} | {in_grammar[name]} |"


def paper_unit(item: Item) -> str:
    """The unit as the paper's Table 5 has it, where a parameter's type and value are units too."""
    if item.kind == "none":
        return "no deprecation"
    return f"parameter {item.kind}" if item.kind in ("type", "value") else item.unit
