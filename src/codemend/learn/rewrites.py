"""The `new` side of rules: what replaces a name or parameter, and from which version that works."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from keyword import iskeyword

from codemend.catalog.api import Kind
from codemend.catalog.pattern import parse_pattern, parse_template
from codemend.catalog.rule import Proof, Rule
from codemend.catalog.signature import Signature
from codemend.catalog.typetext import dotted
from codemend.catalog.versions import ordinal
from codemend.catalog.vetting import names_used
from codemend.learn.api import History
from codemend.learn.api.exports import is_public
from codemend.learn.api.snapshot import Standing
from codemend.learn.grounding import Ground
from codemend.learn.prose import Advice, says_same
from codemend.learn.timeline import definition, has, release_of
from codemend.notes import Change

_MUSEUM = re.compile(r"\.(?:v\d+|legacy|compat|deprecated)\.")
"""Where a library keeps a copy of its old API, which does not mix with the new."""


def with_successor(rule: Rule, advice: Iterable[Advice], ground: Ground) -> Rule:
    """Give a rule about a whole name the first advice that exists, as a fix too if that is likely to be right."""
    history, old = ground.history, rule.subject
    versions = _releases_under(rule, history)
    found = ((path, said) for said in advice if (path := ground.successor(said.name.path, old, versions)))
    path, said = next(found, (None, None))
    if path is None or said is None:
        return _with_twin(rule, history)
    if said.is_a_step or ("." not in path and said.needs_more):
        return rule
    rule = replace(rule, replacement=path)
    if rule.new or said.needs_more or said.name.arg or not (new := _spelling(old, path, history)):
        return rule
    if _was_alias(old, path, history):
        return replace(rule, new=new, proof=Proof.SHIM)
    is_meant = says_same(said.text) or path.rpartition(".")[2] == old.rpartition(".")[2] or old.startswith(f"{path}.")
    return replace(rule, new=new) if is_meant and _can_stand_in(path, old, history, versions[0]) else rule


def with_parameter(rule: Rule, parameter: str, advice: Iterable[Advice], history: History) -> Rule:
    """Give a rule about a parameter the one that replaces it. Only a renamed one takes the same values."""
    path, leaf = rule.subject, rule.subject.rpartition(".")[2]
    for said in advice:
        other = said.name.arg or said.name.path
        is_here = not said.name.arg or said.name.leaf in ("", leaf)
        if is_here and other != parameter and any(has(history, v, path, other) for v in _releases_under(rule, history)):
            rule = replace(rule, replacement=f"{path}({other})")
            if iskeyword(parameter):
                return rule
            pattern = parse_pattern(rule.old)
            variable = dotted(dict(pattern.keywords).get(parameter, ast.Constant(None)))
            is_new = not any(
                has(history, v, path, parameter) for v in history.releases(path, other)[:1] if not rule.applies(v)
            )
            if rule.new or not (is_new and said.is_new_name and variable and len(pattern.keywords) == 1):
                return rule
            return replace(rule, new=f"{callee(path, history)}({other}={variable}, **{pattern.rest})")
    return rule


def with_value(rule: Rule, change: Change, texts: Iterable[str], history: History) -> Rule:
    """Give a rule about a value the one that replaces it, as a fix too if the prose says that they are the same."""
    path, parameter = rule.subject, change.parameter
    rule = replace(rule, replacement=f"{path}({parameter}={change.new})")
    if any(map(says_same, texts)) and rule.old == f"{path}({parameter}={change.old}, **rest)":
        return replace(rule, new=f"{callee(path, history)}({parameter}={change.new}, **rest)")
    return rule


def with_keyword(rule: Rule, history: History) -> Rule:
    """Give a rule about a position the fix that names its last argument, if that is a keyword in the end."""
    pattern = parse_pattern(rule.old)
    *leading, name = [dotted(argument) or "" for argument in pattern.positional] or [""]
    signature = history.signature(rule.subject)
    if pattern.keywords or pattern.star or not pattern.rest or not signature or name not in signature.keyword_only:
        return rule
    arguments = ", ".join([*leading, f"{name}={name}", f"**{pattern.rest}"])
    return replace(rule, new=f"{callee(rule.subject, history)}({arguments})")


def callee(path: str, history: History) -> str:
    """Return how `new` calls what `old` does."""
    item = history.item(path)
    return f"self.{path.rpartition('.')[2]}" if item and item.kind is Kind.METHOD else path


def with_availability(rule: Rule, history: History) -> Rule:
    """Date `new`. What the API cannot date, such as a new value, is taken to have come with the deprecation.

    A rule may come with the version of its proof. A proof from the start is only an upper bound, but a later one
    says nothing of the releases before it.
    """
    start = rule.since or rule.removed
    if rule.new is None or rule.available not in (None, start):
        return replace(rule, available=rule.new and rule.available)
    arrivals = [start if arrival == "" else arrival for arrival in _arrivals(rule, history)]
    available = max(filter(None, arrivals), key=ordinal, default=None)
    return replace(rule, available=available and min(available, rule.available or available, key=ordinal))


def _arrivals(rule: Rule, history: History) -> Iterator[str | None]:
    """Yield when each part of `new` came: None for always, and the empty string for unknown."""
    owner = rule.subject.rpartition(".")[0]

    def full(node: ast.expr) -> str:
        name = dotted(node) or ""
        return owner + name.removeprefix("self") if name.startswith("self.") else name

    def arrival(path: str) -> str | None:
        return history.added(path) if history.item(path) else ""

    yield from (arrival(name) for name in names_used(rule) if name.partition(".")[0] in history.lives)
    for node in ast.walk(parse_template(rule.new or "")):
        match node:
            case ast.Attribute(ast.Name("self")):
                yield arrival(full(node))
            case ast.Call(function, keywords=keywords):
                for keyword in filter(None, (keyword.arg for keyword in keywords)):
                    first = next(iter(history.releases(full(function), keyword)), "")
                    yield None if first == history.versions[0] else first
            case ast.Constant(str()):
                yield ""


def _releases_under(rule: Rule, history: History) -> tuple[str, ...]:
    """Return the releases from the one that deprecates to the one that removes."""
    first = release_of(history, rule.since or rule.removed or history.versions[0])
    return history.versions[first : max(first, release_of(history, rule.removed or history.versions[-1])) + 1]


def _is_member(path: str, history: History) -> bool:
    owner, item = history.item(path.rpartition(".")[0]), history.item(path)
    return bool(owner and owner.kind is Kind.CLASS) and not (item and item.kind is Kind.CLASS)


def _spelling(old: str, new: str, history: History) -> str | None:
    """Return how a rule writes `new` in place of `old`; None if one needs a receiver that the other has not."""
    owner, _, leaf = new.rpartition(".")
    if not _is_member(old, history):
        return None if _is_member(new, history) else new
    return f"self.{leaf}" if history.canonical(owner) == history.canonical(old.rpartition(".")[0]) else None


def _was_alias(old: str, new: str, history: History) -> bool:
    """Whether both paths led to one object in the last release that had the old one."""
    last = history.releases(old)[-1:]
    place = definition(history, last[0], old) if last else None
    return bool(place and place == definition(history, last[0], new))


def _with_twin(rule: Rule, history: History) -> Rule:
    """If a path went and the object that it led to stayed, name the path that it is now offered under."""
    old = rule.subject
    last = history.releases(old)[-1:]
    if rule.new or not last or last[0] == history.versions[-1]:
        return rule
    following = history.paths[history.versions.index(last[0]) + 1]

    def stays(path: str) -> bool:
        route = following.routes.get(path)
        is_offered = route.standing < Standing.UNLISTED and not route.warns if route else following.locate(path)
        return bool(is_offered) and is_public(path) and not _MUSEUM.search(path) and _was_alias(old, path, history)

    for path in filter(stays, history.public_paths(definition(history, last[0], old) or old, last[0])):
        if new := _spelling(old, path, history):
            return replace(rule, new=new, replacement=path, proof=Proof.SHIM)
    return rule


def _can_stand_in(new: str, old: str, history: History, version: str) -> bool:
    """Whether `new` is the same kind of thing as `old`, and takes every call that it did."""
    before = history.item(old, version) or history.item(old)
    after = history.item(new, version) or history.item(new)
    if not before or not after or before.kind is not after.kind:
        return False
    # A shim may take anything and list nothing, so the release before it tells more.
    earlier = history.versions[max(0, history.versions.index(version) - 1)]
    if before.kind is Kind.MODULE:
        return bool((history.item(old, earlier) or before).members.keys() & after.members.keys())
    if before.type and after.type and "Any" not in before.type + after.type and before.type != after.type:
        return False
    if before.kind is Kind.VALUE:
        return True
    taken = history.signature(old, earlier) or history.signature(old)
    takes = history.signature(new, version) or history.signature(new)
    return taken == takes or (taken is not None and takes is not None and _takes_all(takes, taken))


def _takes_all(new: Signature, old: Signature) -> bool:
    required = {*new.positional, *new.keyword_only} - new.optional
    return (
        new.positional[: len(old.positional)] == old.positional
        and all(map(new.accepts, old.keyword_only))
        and required <= {*old.positional, *old.keyword_only} - old.optional
        and (new.star is not None or old.star is None)
        and (new.double_star is not None or old.double_star is None)
    )
