"""What only shows when rules are seen together: repeats, and advice that leads to another deprecation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from codemend.catalog.pattern import parse_pattern
from codemend.catalog.rule import Rule, Witness
from codemend.catalog.typetext import parse_guard
from codemend.catalog.vetting import names_used, objection
from codemend.learn.api import History
from codemend.learn.api.exports import is_public


def is_final(rule: Rule) -> bool:
    """Whether a rule meets every use that its symbol names, in every version from its first."""
    pattern = parse_pattern(rule.old)
    is_narrowed = any(not parse_guard(guard).negated for _, guard in rule.where)
    return not (rule.until or is_narrowed or rule.absent or pattern.positional or len(pattern.keywords) > 1)


def pruned(rules: Sequence[Rule], history: History, modules: set[str], *, trusted: bool) -> Iterator[Rule]:
    """Yield the rules that add something, with only the fixes that would load and that lead somewhere."""
    final: dict[str, list[Rule]] = defaultdict(list)
    for rule in filter(is_final, rules):
        final[rule.symbol].append(rule)

    def about(symbols: Iterable[str]) -> list[Rule]:
        return [rule for symbol in symbols for rule in final.get(symbol, ())]

    def is_dead_end(name: str, version: str, *, may_chain: bool = False) -> bool:
        others = about({name, history.canonical(name), *_around(name)})
        return any(other.applies(version) for other in others) and not (may_chain and any(o.new for o in others))

    for rule in rules:
        start = rule.since or rule.removed or "0"
        if any(other.applies(start) for other in about(_wider(rule, history))):
            continue
        if rule.replacement and is_dead_end(rule.replacement, start):
            rule = replace(rule, replacement=None)
        end, is_proved = rule.removed or start, rule.proof is not None
        if not rule.new or not any(
            is_dead_end(name, end, may_chain=is_proved and "(" not in name) for name in _targets(rule)
        ):
            if not objection(rule, modules, trusted=trusted):
                yield rule
                continue
            if all(map(str.isidentifier, (rule.new or "").split("."))) and is_public(rule.new or ""):
                rule = replace(rule, replacement=rule.replacement or rule.new)
        if all(other.new for other in about([rule.symbol])):
            yield replace(rule, new=None, proof=None)


def _around(path: str) -> list[str]:
    parts = path.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts))]


def _wider(rule: Rule, history: History) -> set[str]:
    """Return the symbols that would make a rule needless: its main path, its whole function, what is around that."""
    listed = history.canonical(rule.subject)
    wider = {listed + rule.symbol.removeprefix(rule.subject), listed, rule.subject}
    # A class's members are met on instances that come from elsewhere, and a name's own advice is worth having.
    is_own_advice = rule.symbol == rule.subject and (rule.new or rule.replacement)
    if not is_own_advice and (rule.subject in history.lives or rule.witnesses == (Witness.API,)):
        wider.update(_around(rule.subject))
    return wider - {rule.symbol}


def _targets(rule: Rule) -> set[str]:
    """Return the symbols of the names and keywords that a fix brings in."""
    names = set(names_used(rule))
    if rule.new and rule.new.startswith("self."):
        member = rule.new.removeprefix("self.").partition("(")[0].partition(".")[0]
        names.add(f"{rule.subject.rpartition('.')[0]}.{member}")
    if rule.new and rule.symbol != rule.subject:
        keywords = set(re.findall(r"(\w+)=", rule.new)) - set(re.findall(r"\w+", rule.old))
        names.update(f"{rule.subject}({keyword})" for keyword in keywords)
    return names - {rule.subject, rule.symbol}
