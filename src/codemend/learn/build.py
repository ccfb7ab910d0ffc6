"""Merge the three witnesses into a pack."""

from collections.abc import Iterable, Sequence

from codemend.catalog.pack import Pack
from codemend.catalog.pattern import validate
from codemend.catalog.rule import Rule, Witness
from codemend.catalog.vetting import names_used
from codemend.errors import CodemendError
from codemend.learn.api import build_api
from codemend.learn.calls import keyword_only_rules, noted_value_rules
from codemend.learn.claims import Claims
from codemend.learn.episodes import episodes
from codemend.learn.grounding import Ground
from codemend.learn.marked import marked_rules
from codemend.learn.prose import Reader
from codemend.learn.pruning import is_final, pruned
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
    kept = pruned(rules, history, {*ground.modules, *requires}, trusted=trusted)
    rules = [with_availability(rule, history) for rule in kept]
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
    """Return the rules of markers, then those of the API where they leave room, then those of notes alone."""
    history = ground.history
    reader = Reader(library)
    claims = Claims([*notes, *(note for survey in ordered for note in survey.notes)], ground, reader)
    found = episodes([survey.markers for survey in ordered], history)
    marked = [rule for e in found for rule in marked_rules(e, ground, claims, reader) if _is_valid(rule)]
    departed = filter(_is_valid, departed_rules(ground, claims, marked))
    settled = {rule.symbol for rule in marked if is_final(rule)}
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
