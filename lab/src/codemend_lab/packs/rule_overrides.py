"""Templates and corrections that people write for the shipped packs. docs/proofs.md describes the files."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from codemend.catalog.api import Api
from codemend.catalog.pack import Pack
from codemend.catalog.rule import Rule, Witness
from codemend.catalog.rulefile import expand, read_toml, rule_from_table
from codemend.catalog.versions import reached
from codemend.errors import CodemendError
from codemend_lab.proving.records import read_records, with_verdict

OVERRIDES = Path(__file__).parents[3] / "overrides"

_OTHER_FILES = {"types.toml", "proving.toml"}
_T = TypeVar("_T")


@dataclass(frozen=True)
class Examples:
    """Programs that the prover runs for a rule."""

    uses: tuple[str, ...] = ()
    lookalikes: tuple[str, ...] = ()
    """Programs in which nothing may be reported, and nothing warns."""


@dataclass(frozen=True)
class Drop:
    """A correction of the learner."""

    symbols: re.Pattern[str]
    only: str | None
    """None removes the rule, `new` its fix and its advice, and `fix` only its fix."""


@dataclass(frozen=True)
class Overrides:
    """All that one library's files say, in the order of their names."""

    rules: tuple[tuple[Rule, Examples], ...]
    drops: tuple[Drop, ...]
    examples: tuple[tuple[str, Examples], ...]
    """By the symbol of a learned rule."""

    def drops_of(self, rule: Rule) -> list[Drop]:
        return [drop for drop in self.drops if drop.symbols.fullmatch(rule.symbol)]


def read_overrides(folder: Path) -> Overrides:
    """Read one library's folder, which need not exist."""
    documents = {path: read_toml(path) for path in sorted(folder.glob("*.toml")) if path.name not in _OTHER_FILES}
    for path, document in documents.items():
        if unknown := document.keys() - {"rule", "drop", "example"}:
            raise CodemendError(f'{path}: unknown key "{min(unknown)}"; write [[rule]], [[drop]] or [[example]]')

    def read(kind: str, build: Callable[[dict[str, Any]], _T]) -> Iterator[_T]:
        for path, document in documents.items():
            for number, table in enumerate(document.get(kind, []), 1):
                try:
                    yield from map(build, expand(table))
                except ValueError as error:
                    raise CodemendError(f"{path}: {kind} {number}: {error}") from None

    return Overrides(tuple(read("rule", _rule)), tuple(read("drop", _drop)), tuple(read("example", _example)))


def _rule(table: dict[str, Any]) -> tuple[Rule, Examples]:
    examples = _take_examples(table)
    if not table.get("reason"):
        raise ValueError('"reason" is missing')
    if "proof" in table:
        raise ValueError('"proof" comes from `codemend-lab prove`; give "examples" instead')
    return rule_from_table(table), examples


def _drop(table: dict[str, Any]) -> Drop:
    if table.keys() - {"only"} != {"symbols", "reason"} or table.get("only") not in (None, "new", "fix"):
        raise ValueError('it takes "symbols", "reason" and, to keep the finding, only = "new" or "fix"')
    globs = (".*".join(map(re.escape, symbol.split("*"))) for symbol in _strings(table, "symbols"))
    return Drop(re.compile("|".join(globs)), table.get("only"))


def _example(table: dict[str, Any]) -> tuple[str, Examples]:
    examples = _take_examples(table)
    if table.keys() != {"symbol"}:
        raise ValueError('it takes "symbol", "examples" and "lookalikes"')
    return table["symbol"], examples


def _take_examples(table: dict[str, Any]) -> Examples:
    examples = Examples(_strings(table, "examples"), _strings(table, "lookalikes"))
    table.pop("examples", None)
    table.pop("lookalikes", None)
    return examples


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f'"{key}" must be a list of strings')
    return tuple(filter(None, values))


def apply_overrides(pack: Pack, root: Path = OVERRIDES) -> Pack:
    """Return the pack with its library's overrides, and with what the prover recorded about each rewrite."""
    folder = root / pack.library
    records = read_records(folder)
    rules = (with_verdict(rule, records) for rule, _ in overridden(pack, read_overrides(folder)))
    return dataclasses.replace(pack, rules=tuple(dict.fromkeys(rules)))


def overridden(pack: Pack, overrides: Overrides) -> list[tuple[Rule, Examples]]:
    """Return the overrides, then the learned rules that they leave. Overrides already in the pack are replaced."""
    kept = [rule for rule in pack.rules if all(drop.only for drop in overrides.drops_of(rule))]
    known: dict[str, list[Rule]] = defaultdict(list)
    for rule in kept:
        known[_canonical(rule.symbol, pack.api)].append(rule)
    written = [
        (_inherit(rule, known[_canonical(rule.symbol, pack.api)]), examples) for rule, examples in overrides.rules
    ]
    leaders = {_canonical(rule.symbol, pack.api): rule for rule, _ in written}
    restated = {_use(rule, pack.api) for rule, _ in written}
    examples = {_canonical(symbol, pack.api): programs for symbol, programs in overrides.examples}
    learned = []
    for rule in kept:
        if Witness.OVERRIDE in rule.witnesses or _use(rule, pack.api) in restated:
            continue
        for drop in overrides.drops_of(rule):
            advice = rule.replacement if drop.only == "fix" else None
            rule = dataclasses.replace(rule, new=None, becomes=(), proof=None, available=None, replacement=advice)
        symbol = _canonical(rule.symbol, pack.api)
        if leader := leaders.get(symbol):
            # The engine tells variants by their symbol, and what is valid again is so for all of them.
            rule = dataclasses.replace(rule, symbol=leader.symbol, until=rule.until or _until(leader, rule))
        learned.append((rule, examples.get(symbol, Examples())))
    return written + learned


def unused_examples(pack: Pack, overrides: Overrides) -> list[str]:
    """Return the symbols that have examples, but no learned rule."""
    learned = {_canonical(rule.symbol, pack.api) for rule in pack.rules if Witness.OVERRIDE not in rule.witnesses}
    return [symbol for symbol, _ in overrides.examples if _canonical(symbol, pack.api) not in learned]


def _canonical(text: str, api: Api) -> str:
    return re.sub(r"^[\w.]+", lambda path: api.canonical(path[0]), text)


def _use(rule: Rule, api: Api) -> tuple[object, ...]:
    guards = rule.where, rule.absent, rule.matches, rule.written
    return _canonical(rule.symbol, api), _canonical(rule.old, api), guards


def _until(override: Rule, learned: Rule) -> str | None:
    """A learned rule that starts later is about another deprecation."""
    return None if learned.since and reached(learned.since, override.until) else override.until


def _inherit(rule: Rule, namesakes: list[Rule]) -> Rule:
    witnesses = {witness for namesake in namesakes for witness in namesake.witnesses} | {Witness.OVERRIDE}
    return dataclasses.replace(
        rule,
        since=rule.since or next((other.since for other in namesakes if other.since), None),
        removed=rule.removed or next((other.removed for other in namesakes if other.removed), None),
        url=rule.url or next((other.url for other in namesakes if other.url), None),
        witnesses=tuple(witness for witness in Witness if witness in witnesses),
    )
