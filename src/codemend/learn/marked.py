"""Rules for what the source marks, with what the other witnesses add."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace

from codemend.catalog.pattern import parse_pattern
from codemend.catalog.rule import Proof, Rule, Witness
from codemend.catalog.signature import Signature
from codemend.catalog.typetext import dotted
from codemend.learn.api import History
from codemend.learn.claims import Claim, Claims
from codemend.learn.episodes import WHOLE, Episode, is_plain_parameter
from codemend.learn.grounding import Ground
from codemend.learn.layout import STANDARD_LIBRARY
from codemend.learn.lives import life_of
from codemend.learn.markers.marker import Marker, Signal, Use, What
from codemend.learn.prose import Advice, Reader, verdicts
from codemend.learn.rewrites import with_keyword, with_parameter, with_successor, with_value
from codemend.learn.timeline import Life
from codemend.notes import ChangeKind

_CHANGES = {What.VALUE: ChangeKind.VALUE, What.DEFAULT: ChangeKind.DEFAULT, What.POSITION: ChangeKind.POSITIONAL}
_NOT_MEANT = re.compile(r"soft[- ]deprecat|discouraged", re.IGNORECASE)
_ABOUT_A_USE = re.compile(
    r"(?:\S+ ){0,3}(?:arguments?|parameters?|keywords?|passing|relying|overriding) ", re.IGNORECASE
)
_ABOUT_OMITTING = re.compile(r"default|without|omit|\bnot\b|specify|explicit", re.IGNORECASE)
_LIKELY = 0.5


def marked_rules(episode: Episode, ground: Ground, claims: Claims, reader: Reader) -> Iterator[Rule]:
    """Yield the variants of one episode's rule, in order."""
    history, marker = ground.history, episode.marker
    first = episode.sightings[0][0]
    after = history.versions[first - 2] if first > 1 else None
    upto = history.versions[episode.end] if episode.end < len(history.versions) else None
    agreeing = [claim for claim in claims.about(episode.path, marker.parameter, after, upto) if _agrees(claim, marker)]
    life = life_of(episode, history, agreeing, shares_stubs=reader.library == STANDARD_LIBRARY)
    if life.start is None or not _is_meant(episode, life, history, reader):
        return
    is_gone = life.removed in history.versions and not episode.is_there(history, history.versions.index(life.removed))
    witnesses = (*[Witness.NOTES] * bool(agreeing), Witness.MARKER, *[Witness.API] * is_gone)
    url = next(filter(None, (claim.note.url for claim in agreeing)), None)
    report = Rule(episode.path + marker.suffix, "", **vars(life), witnesses=witnesses, url=url)
    before = history.signature(episode.path, history.versions[max(0, first - 1)])
    for use, (start, stop) in _proofs(episode, before).items():
        available = life.start if episode.warnings and start == episode.warnings[0][0] else history.versions[start]
        until = life.until if stop is None else history.versions[stop]
        yield replace(report, **asdict(use), until=until, available=available, proof=Proof.SHIM)
    if not (use := marker.uses[-1]).new:
        markers = dict.fromkeys([marker, *(replace(m, places=()) for _, m in reversed(episode.sightings))])
        advice = _advice(list(markers), agreeing, reader)
        rule = replace(report, **asdict(use))
        if marker.what in WHOLE:
            yield _with_name(rule, episode, advice, ground)
        elif marker.what is What.PARAMETER and marker.parameter:
            rule = with_parameter(rule, marker.parameter, advice, history)
            yield replace(rule, new=None) if len(marker.uses) > 1 else rule
        elif marker.what is What.POSITION:
            yield with_keyword(rule, history)
        elif marker.what is What.VALUE:
            yield _with_value(rule, marker, agreeing, reader, history)
        else:
            yield rule


def _proofs(episode: Episode, before: Signature | None) -> dict[Use, tuple[int, int | None]]:
    """Map each proved use to the first release that proves it, and to the one whose shim does something else."""
    proved = [(index, use) for index, marker in episode.sightings for use in _needed(marker, before) if use.new]
    latest = [use for use in _needed(episode.marker, before) if use.new]
    spans: dict[Use, tuple[int, int | None]] = {}
    for index, use in proved:
        stop = None if use in latest else next((later for later, _ in proved if later > index), index)
        spans[use] = spans.get(use, (index,))[0], stop
    superseded = [use for use, (start, stop) in spans.items() if stop is not None and stop > start]
    return {use: spans[use] for use in [*superseded, *latest]}


def _needed(marker: Marker, before: Signature | None) -> Iterator[Use]:
    """Leave out the variants for further positional arguments, where `check` can name those from the signature."""
    *longer, last = marker.uses
    for use in longer:
        names = tuple(map(dotted, parse_pattern(use.old).positional))
        if not (marker.what is What.POSITION and last.new and before and before.positional[: len(names)] == names):
            yield use
    yield last


def _with_name(rule: Rule, episode: Episode, advice: Iterator[Advice], ground: Ground) -> Rule:
    """Add what replaces a deprecated name, to the variant that no proof covers."""
    marker = episode.marker
    if marker.what is What.CLASS and "__init__" in marker.message and rule.removed not in ground.history.versions:
        # The class stays, and only making one directly is deprecated.
        rule = replace(rule, old=f"{rule.old}(**rest)")
        return replace(rule, replacement=with_successor(rule, advice, ground).replacement)
    if rule.until and not rule.removed:
        # The name stayed, so the warning was about what it does, or was withdrawn.
        return rule
    if proved := next((use.new for use in marker.uses if use.new), None):
        # The uses that the proof leaves out are known to differ.
        called = re.match(r"[\w.]+(?=\()", proved)
        name = called[0].replace("self.", f"{rule.subject.rpartition('.')[0]}.") if called else ""
        return replace(rule, replacement=name if "." in name else with_successor(rule, advice, ground).replacement)
    rule = with_successor(rule, advice, ground)
    # A path that warns by running code of its own is no plain alias, whatever the API suggests.
    return replace(rule, proof=None) if episode.warnings and marker.what is not What.MODULE else rule


def _agrees(claim: Claim, marker: Marker) -> bool:
    if claim.change is None:
        return marker.what is not What.VALUE or (marker.value or "").strip("'") in claim.note.text
    is_that_value = marker.what is not What.VALUE or claim.change.old == marker.value
    return claim.change.kind is _CHANGES.get(marker.what) and is_that_value


def _advice(markers: list[Marker], claims: list[Claim], reader: Reader) -> Iterator[Advice]:
    for marker in markers:
        yield from reader.advice(marker)
    yield from (advice for claim in claims for advice in claim.advice)


def _with_value(rule: Rule, marker: Marker, claims: list[Claim], reader: Reader, history: History) -> Rule:
    changes = [*reader.read_marker(marker).changes, *(claim.change for claim in claims if claim.change)]
    for change in changes:
        if change.kind is ChangeKind.VALUE and change.new and change.old == marker.value != change.new:
            texts = [marker.message, *(claim.note.text for claim in claims)]
            rule = with_value(rule, replace(change, parameter=marker.parameter), texts, history)
            return rule if len(marker.uses) == 1 else replace(rule, new=None)
    return rule


def _is_meant(episode: Episode, life: Life, history: History, reader: Reader) -> bool:
    """Whether to believe a marker. A docstring or a stub with no warning behind it is often about one use of a name."""
    marker = episode.marker
    if marker.what is What.DEFAULT and not _ABOUT_OMITTING.search(marker.message):
        # A message that deprecates the parameter cannot be for those who leave it out.
        return not re.search(rf"\b{marker.parameter}\W+(?:\w+ )?(?:is|has been) deprecated", marker.message)
    if episode.is_refused or life.removed in history.versions:
        return True
    signature = history.signature(episode.path, history.versions[episode.sightings[-1][0]])
    if is_plain_parameter(marker) and signature and marker.parameter in set(signature.positional) - signature.optional:
        # Every call passes it, so only naming it can be deprecated, and a rule cannot tell.
        return False
    if episode.warnings and life.until and is_plain_parameter(marker):
        return not re.match(r"[^.]*\b(?:default|leaving)\b", marker.message, re.IGNORECASE)
    if episode.warnings:
        return marker.what not in WHOLE or not _ABOUT_A_USE.match(marker.message)
    if life.until or _NOT_MEANT.search(marker.message):
        return False
    if marker.signal is not Signal.DOCSTRING:
        return True
    subject = (marker.subject.rpartition(".")[2], marker.parameter or "")
    found = verdicts(reader.read_marker(marker))
    return sum(verdict.confidence for verdict in found if (verdict.name.leaf, verdict.name.arg) == subject) >= _LIKELY
