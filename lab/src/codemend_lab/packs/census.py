"""Counts of what packs hold, as the tables of docs/packs.md."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from codemend.catalog.pack import Pack
from codemend.catalog.rule import Proof, Rule, Witness

Column = Callable[[Rule], object]


def _is_learned(rule: Rule) -> bool:
    return Witness.OVERRIDE not in rule.witnesses


_CONTENTS: Mapping[str, Column] = {
    "Learned": _is_learned,
    "Overridden": lambda rule: not _is_learned(rule),
    "Fix proved by shim": lambda rule: rule.new and rule.proof is Proof.SHIM,
    "Fix proved by running": lambda rule: rule.new and rule.proof is Proof.RUN,
    "Fix not proved": lambda rule: rule.new and not rule.proof,
}
_WITNESSES: Mapping[str, Column] = {
    "Notes": lambda rule: Witness.NOTES in rule.witnesses,
    "Markers": lambda rule: Witness.MARKER in rule.witnesses,
    "API": lambda rule: Witness.API in rule.witnesses,
    "Notes alone": lambda rule: rule.witnesses == (Witness.NOTES,),
    "Markers alone": lambda rule: rule.witnesses == (Witness.MARKER,),
    "API alone": lambda rule: rule.witnesses == (Witness.API,),
    "Replacement from a shim or alias": lambda rule: rule.proof is Proof.SHIM,
    "Replacement from prose": lambda rule: rule.replacement and rule.proof is not Proof.SHIM,
}


def contents_table(packs: Sequence[Pack]) -> str:
    """Count the symbols of finished packs by origin and by proof."""
    return _table(packs, _CONTENTS)


def witness_table(learned: Sequence[Pack]) -> str:
    """Count the symbols of packs with no overrides by witness."""
    return _table(learned, _WITNESSES)


def _table(packs: Sequence[Pack], columns: Mapping[str, Column]) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def numbers(counts: Iterable[int]) -> list[str]:
        return [f"{count:,}" for count in counts]

    tests = {"Symbols": bool, **columns}
    rows = [[len({rule.symbol for rule in pack.rules if test(rule)}) for test in tests.values()] for pack in packs]
    lines = [line(["Library", "Releases", *tests]), "|---|---|" + "--:|" * len(tests)]
    for pack, row in zip(packs, rows, strict=True):
        lines.append(line([pack.library, f"{pack.versions[0]} to {pack.versions[-1]}", *numbers(row)]))
    return "\n".join([*lines, line(["all", "", *numbers(map(sum, zip(*rows, strict=True)))])])
