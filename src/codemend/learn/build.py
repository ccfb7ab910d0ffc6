"""Merge the three witnesses into a pack."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from codemend.catalog.pack import Pack
from codemend.catalog.pattern import parse_pattern, validate
from codemend.catalog.rule import Rule, Witness
from codemend.catalog.typetext import parse_guard
from codemend.catalog.vetting import names_used, objection
from codemend.errors import CodemendError
from codemend.learn.api import History, build_api
from codemend.learn.calls import keyword_only_rules, noted_value_rules
from codemend.learn.claims import Claims
from codemend.learn.episodes import episodes
from codemend.learn.grounding import Ground
from codemend.learn.marked import marked_rules
from codemend.learn.prose import Reader
from codemend.learn.release import Note
from codemend.learn.rewrites import with_availability
from codemend.learn.survey import Survey
from codemend.learn.timeline import history_of
from codemend.learn.unmarked import departed_rules, noted_rules


def build_pack(library: str, surveys: Iterable[Survey], notes: Iterable[Note] = (), *, trusted: bool = False) -> Pack:
    """Return the pack that some releases and any further notes give. The same inputs give the same pack.

    Unless `trusted`, it has only the fixes that a third party's pack may have.
    """
    ordered = sorted({s.version.base_version: s for s in surveys}.values(), key=lambda survey: survey.version)
    history = history_of(ordered)
    requires = tuple(sorted({module for survey in ordered for module in survey.requires} - history.lives.keys()))
    ground = Ground(history, requires)
    if not ground.modules:
        raise CodemendError(f"{library}: found no public Python module in its files")
    rules = _witnessed(library, ordered, notes, ground)
    vetted = _vetted(list(_without_repeats(rules, history)), {*ground.modules, *requires}, trusted=trusted)
    rules = [with_availability(rule, history) for rule in vetted]
    mentioned = [name for rule in rules for name in (rule.subject, *names_used(rule)) if ground.is_own(name)]
    return Pack(
        library,
        ground.modules,
        tuple(str(survey.version) for survey in ordered),
        tuple(sorted(dict.fromkeys(rules), key=lambda rule: rule.symbol)),
        build_api(history, keep=mentioned),
        requires,
        history.names,
        history.nicknames,
    )


def _witnessed(library: str, ordered: Sequence[Survey], notes: Iterable[Note], ground: Ground) -> list[Rule]:
    """Return each witness's rules. Markers go first, the API adds what they leave open, and notes what neither shows."""
    history = ground.history
    reader = Reader(library)
    claims = Claims([*notes, *(note for survey in ordered for note in survey.notes)], ground, reader)
    found = episodes([survey.markers for survey in ordered], history)
    marked = [rule for e in found for rule in marked_rules(e, ground, claims, reader) if _is_valid(rule)]
    departed = filter(_is_valid, departed_rules(ground, claims, marked))
    settled = {rule.symbol for rule in marked if _is_final(rule)}
    rules = [*marked, *(rule for rule in departed if rule.symbol not in settled)]
    told = {rule.symbol for rule in rules}
    noted = noted_rules(ground, claims, (marker for survey in ordered for marker in survey.markers))
    others = [*noted, *noted_value_rules(history, claims), *keyword_only_rules(history, marked)]
    rules += [rule for rule in others if (rule.symbol not in told or Witness.API in rule.witnesses) and _is_valid(rule)]
    return rules


def _is_valid(rule: Rule) -> bool:
    """Compiled code and prose can have names that Python cannot spell, such as `async`."""
    try:
        validate(rule)
    except ValueError:
        return False
    return True


def _is_final(rule: Rule) -> bool:
    """Whether a rule meets every use that its symbol names, in every version from its first."""
    pattern = parse_pattern(rule.old)
    is_narrowed = any(not parse_guard(guard).negated for _, guard in rule.where)
    return not (rule.until or is_narrowed or rule.absent or pattern.positional or len(pattern.keywords) > 1)


def _without_repeats(rules: Sequence[Rule], history: History) -> Iterator[Rule]:
    """Leave out a rule that adds nothing to one about its main path, its whole function or what is around that."""
    final: dict[str, list[Rule]] = defaultdict(list)
    for rule in filter(_is_final, rules):
        final[rule.symbol].append(rule)
    for rule in rules:
        parts, listed = rule.subject.split("."), history.canonical(rule.subject)
        wider = {listed + rule.symbol.removeprefix(rule.subject), listed, rule.subject}
        # A class's members are met on instances that come from elsewhere, and a name's own advice is worth having.
        is_own_advice = rule.symbol == rule.subject and (rule.new or rule.replacement)
        if not is_own_advice and (rule.subject in history.lives or rule.witnesses == (Witness.API,)):
            wider.update(".".join(parts[:end]) for end in range(1, len(parts)))
        others = [other for symbol in wider - {rule.symbol} for other in final.get(symbol, ())]
        if not any(other.applies(rule.since or rule.removed or "0") for other in others):
            yield rule


def _vetted(rules: Sequence[Rule], modules: set[str], *, trusted: bool) -> Iterator[Rule]:
    """Yield the rules as they would load. One whose fix is refused only reports, unless another variant does that."""
    reported = {rule.symbol for rule in rules if not rule.new and _is_final(rule)}
    for rule in rules:
        if not objection(rule, modules, trusted=trusted):
            yield rule
        elif rule.symbol not in reported:
            name = rule.new if all(map(str.isidentifier, (rule.new or "").split("."))) else None
            yield replace(rule, new=None, proof=None, replacement=rule.replacement or name)
