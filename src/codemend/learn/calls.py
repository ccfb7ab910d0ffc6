"""Rules for ways to call a function that no marker shows: by position, or with some value."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from codemend.catalog.pattern import parse_pattern
from codemend.catalog.rule import Rule, Witness
from codemend.catalog.signature import Signature, parse_signature
from codemend.catalog.versions import reached
from codemend.learn.api import History, build_api
from codemend.learn.claims import Claims
from codemend.learn.rewrites import with_keyword, with_value
from codemend.learn.timeline import has, release_of
from codemend.learn.unmarked import is_internal
from codemend.notes import ChangeKind


def keyword_only_rules(history: History, marked: Collection[Rule]) -> Iterator[Rule]:
    """Yield a rule for each function whose later parameters became keyword-only for good, with no warning first."""
    warned = {rule.subject for rule in marked if parse_pattern(rule.old).positional}
    for listed, entry in build_api(history).entries.items():
        for (_, earlier), (version, later) in pairwise(entry.signatures):
            before, after = parse_signature(earlier), parse_signature(later)
            if not _is_cut_short(before, after) or not _is_cut_short(before, parse_signature(entry.signatures[-1][1])):
                continue
            passed = before.positional[: len(after.positional) + 1]
            for path in history.homes(listed, version):
                if path not in warned and not is_internal(path) and _is_written(path, version, after, history):
                    old = f"{path}({', '.join(passed)}, **rest)"
                    rule = Rule(f"{path}({passed[-1]})", old, removed=version, witnesses=(Witness.API,))
                    yield with_keyword(rule, history)


def _is_written(path: str, version: str, signature: Signature, history: History) -> bool:
    """Whether the signature is that of the path's own source, since a stub's can change while the function does not."""
    items = [history.item(path, v) for v in (history.versions[history.versions.index(version) - 1], version)]
    return all(item and not item.compiled for item in items) and history.signature(path, version) == signature


def _is_cut_short(before: Signature, after: Signature) -> bool:
    count = len(after.positional)
    is_prefix = before.positional[:count] == after.positional and not (before.star or after.star)
    return is_prefix and not set(before.positional[count : count + 1]).isdisjoint(after.keyword_only)


def noted_value_rules(history: History, claims: Claims) -> Iterator[Rule]:
    """Yield a rule for each word that a note deprecates as a parameter's value, in favour of another word."""
    known = set()
    for claim in claims:
        change, version = claim.change, claim.version
        if not (change and version and claim.is_asserted and change.kind is ChangeKind.VALUE):
            continue
        are_words = all(value and value.startswith("'") for value in (change.old, change.new))
        # What a value meant before the oldest release cannot be checked, and it may mean something else by now.
        release = history.versions[release_of(history, version)]
        is_there = reached(version, history.versions[0]) and has(history, release, claim.path, claim.parameter or "")
        use = f"{claim.path}({claim.parameter}={change.old}"
        if are_words and is_there and claim.is_deprecation and change.old != change.new and f"{use})" not in known:
            known.add(f"{use})")
            rule = Rule(f"{use})", f"{use}, **rest)", since=version, witnesses=(Witness.NOTES,), url=claim.note.url)
            yield with_value(rule, change, [claim.note.text], history)
