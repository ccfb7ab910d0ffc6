"""Rules for what no marker shows: what went from the API, and what only a note tells of.

Neither witness is believed alone. Names get generated at run time, and notes get misread.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from codemend.catalog.api import Kind
from codemend.catalog.rule import Rule, Witness
from codemend.catalog.versions import ordinal, reached
from codemend.learn.api import Departure, History, departures
from codemend.learn.api.exports import is_public
from codemend.learn.claims import Claim, Claims
from codemend.learn.grounding import Ground
from codemend.learn.markers import Marker
from codemend.learn.rewrites import with_parameter, with_successor
from codemend.learn.timeline import Life, definition, happened, has, release_of

_INTERNAL = re.compile(r"\.(?:internals?|setup|(?:setup|teardown)_\w+|bench\w*)(?:\.|$)")
_LIKELY = 0.5
_RECENT = 4
_SHALLOW = 3
"""How many dots the path of a name that no package gathers may have. Deeper ones are a library's own business."""


def departed_rules(ground: Ground, claims: Claims, marked: Collection[Rule]) -> Iterator[Rule]:
    """Yield a rule for each name or parameter that went for good, if a note agrees or nothing could be hiding it."""
    history = ground.history
    warnings = _parameter_warnings(marked)
    reprieved = {rule.symbol: rule.until for rule in marked if not rule.removed}
    for departure in departures(history):
        path, parameter = departure.path, departure.parameter
        is_reprieved = departure.dynamic and reached(reprieved.get(path) or "0", departure.removed)
        if is_reprieved or _went_to_subclasses(departure, history) or _went_to_star(departure, history):
            continue
        agreeing = [
            c for c in claims.about(path, parameter, None, departure.removed) if _foretells(c, departure, history)
        ]
        is_told = any(claim.confidence >= _LIKELY for claim in agreeing)
        if not is_told and not _is_plainly_gone(departure, history):
            continue
        removals = (claim.version for claim in agreeing if claim.is_removal)
        removed = happened(history, history.versions.index(departure.removed), removals)
        warned = [c.version for c in agreeing if c.is_deprecation and c.is_asserted and c.confidence >= _LIKELY]
        since = next((version for version in warned if version != removed), None)
        since = since or warnings.get((parameter, removed))
        if parameter and _is_renamed_in_place(departure, history):
            since = None
        # What is deprecated often leaves the source for a `__getattr__` or `**kwargs` some time before it really goes.
        is_hidden = departure.dynamic and any(c.is_deprecation and c.version == removed for c in agreeing)
        life = Life(since or removed) if is_hidden else Life(since, removed)
        yield _rule(path, parameter, life, (*[Witness.NOTES] * bool(agreeing), Witness.API), agreeing, ground)


def noted_rules(ground: Ground, claims: Claims, markers: Iterable[Marker]) -> Iterator[Rule]:
    """Yield a rule for each name or parameter that only a note deprecates or removes.

    One that the API does not list is compiled, or went before the oldest release. If the source has it and does not
    warn, the note is mostly about one way to use it, so it must say plainly that it is not.
    """
    history = ground.history
    marked = {marker.subject.rpartition(".")[2] for marker in markers}
    subjects = {(claim.path, claim.parameter) for claim in claims if claim.is_asserted and not claim.change}
    for path, parameter in sorted(subjects, key=str):
        about = [claim for claim in claims.about(path, parameter, None, None) if not claim.change]
        firm = [claim for claim in about if claim.is_asserted and claim.confidence >= _LIKELY and claim.version]
        since = next((claim.version for claim in firm if claim.is_deprecation), None)
        removed = next((claim.version for claim in firm if claim.is_removal), None)
        if not (start := since or removed) or not is_public(path):
            continue
        if _is_unlisted(path, parameter, start, history):
            yield _rule(path, parameter, Life(since, removed), (Witness.NOTES,), about, ground)
        elif path.rpartition(".")[2] not in marked and (
            plain := [c for c in firm if _is_in_force(c, history, alone=not marked)]
        ):
            yield _rule(path, parameter, Life(plain[0].version), (Witness.NOTES,), plain, ground)


def _is_in_force(claim: Claim, history: History, *, alone: bool) -> bool:
    """Whether a note plainly deprecates something that is still there, too lately for that to have been withdrawn.

    Where notes are `alone`, with no source to mark anything, any wording will do.
    """
    newest = history.versions[-1]
    item, signature = history.item(claim.path, newest), history.signature(claim.path, newest)
    if not item or (claim.parameter and not (signature and signature.accepts(claim.parameter))):
        return False
    is_recent = reached(claim.version or "0", history.versions[-2 * _RECENT :][0]) or len(history.versions) < _RECENT
    return claim.is_deprecation and (claim.is_plain or (alone and item.compiled)) and (item.compiled or is_recent)


def is_internal(path: str) -> bool:
    """Whether a path is public in form only."""
    return not is_public(path) or _INTERNAL.search(path) is not None


def _rule(
    path: str, parameter: str | None, life: Life, witnesses: tuple[Witness, ...], claims: list[Claim], ground: Ground
) -> Rule:
    url = next(filter(None, (claim.note.url for claim in claims)), None)
    symbol, old = (f"{path}({parameter})", f"{path}({parameter}=x, **rest)") if parameter else (path, path)
    rule = Rule(symbol, old, since=life.since, removed=life.removed, witnesses=witnesses, url=url)
    advice = [advice for claim in claims for advice in claim.advice]
    return (
        with_parameter(rule, parameter, advice, ground.history) if parameter else with_successor(rule, advice, ground)
    )


def _parameter_warnings(marked: Iterable[Rule]) -> dict[tuple[str | None, str], str]:
    """Map (parameter, removal) to when its warnings began. One that leaves many functions at once is one change."""
    starts: dict[tuple[str | None, str], str] = {}
    for rule in marked:
        if rule.since and rule.removed and (found := re.fullmatch(r"[\w.]+\((\w+)\)", rule.symbol)):
            key = found[1], rule.removed
            starts[key] = max(rule.since, starts.get(key, rule.since), key=ordinal)
    return starts


def _went_to_subclasses(departure: Departure, history: History) -> bool:
    """Whether a member left a base class for its subclasses, where users meet it."""
    owner, _, name = departure.path.rpartition(".")
    paths = history.paths[history.versions.index(departure.removed)]
    heirs = paths.subclasses.get(history.locate(owner, paths) or "", ())
    return (
        departure.parameter is None and bool(heirs) and 2 * sum(bool(paths.member(h, name)) for h in heirs) > len(heirs)
    )


def _went_to_star(departure: Departure, history: History) -> bool:
    """Whether `*args` now takes what was passed in a parameter's place."""
    before, after = (history.signature(departure.path, v) for v in (departure.last, departure.removed))
    return bool(before and after and after.star and departure.parameter in before.positional[len(after.positional) :])


def _foretells(claim: Claim, departure: Departure, history: History) -> bool:
    if claim.change or not (claim.is_removal or claim.is_deprecation or claim.advice):
        return False
    if claim.path != departure.path and has(history, departure.removed, claim.path, departure.parameter):
        return False
    # A bare name in an old note is more likely to be a namesake's.
    made = release_of(history, claim.version or departure.removed)
    return claim.is_asserted or history.versions.index(departure.removed) - made <= _RECENT


def _is_plainly_gone(departure: Departure, history: History) -> bool:
    """Whether it was a `def`, a `class` or an export, in a place where the source shows all that there is."""
    item = history.item(departure.path, departure.last)
    if departure.dynamic or item is None or item.unread or is_internal(departure.path):
        return False
    if item.kind is Kind.MODULE:
        return definition(history, departure.last, departure.path) == departure.path
    if item.kind is Kind.VALUE:
        return departure.exported and departure.path in history.lives
    return departure.exported or departure.path.count(".") <= _SHALLOW


def _is_renamed_in_place(departure: Departure, history: History) -> bool:
    """Whether calls that pass it by position go on working."""
    before, after = (history.signature(departure.path, v) for v in (departure.last, departure.removed))
    if not before or not after or departure.parameter not in before.positional:
        return False
    place = before.positional.index(departure.parameter)
    return not set(after.positional[place : place + 1]) <= set(before.positional)


def _is_unlisted(path: str, parameter: str | None, start: str, history: History) -> bool:
    """Whether no release from that version on shows it, although one shows where it would be."""
    versions = history.versions[release_of(history, start) :]
    if any(has(history, version, path, parameter) for version in versions):
        return False
    if parameter is None:
        return not history.container(path, history.paths[-1]).unread
    signatures = [history.signature(path, version) for version in versions]
    return parameter not in ("args", "kwargs") and any(signatures) and not any(s and s.double_star for s in signatures)
