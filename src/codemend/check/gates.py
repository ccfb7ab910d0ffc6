"""What code must look like for a rule to match, so that most places are ruled out before any type is sought."""

import ast
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_pattern
from codemend.catalog.rule import SUBSCRIPT, Rule
from codemend.catalog.typetext import parse_guard
from codemend.check.everyday import EVERYDAY
from codemend.semantic.libraries import Libraries
from codemend.semantic.sites import Site

_NEVER = 1000


class Gate(NamedTuple):
    """What the code must look like for a rule to match."""

    root: str
    is_member: bool
    is_everyday: bool = False
    """Whether the file must show a sign of the library."""
    ways: frozenset[str] = frozenset()
    """If there are any, the file must hold one of these words, which lead to the class."""
    names: tuple[str, ...] = ()
    """What people call an instance of the class, which is sign enough."""
    form: Form = Form.NAME
    positional: int = 0
    keywords: tuple[tuple[str, int], ...] = ()
    """Each parameter that must be passed, with the number of arguments that would pass it by position."""
    absent: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    """The rule's strings and names, which must stand somewhere in the file."""
    constants: tuple[str, ...] = ()
    """Its other constants, which must stand among the arguments."""
    needs_string: bool = False
    """Whether an argument must be a string that the file spells out."""
    first: str | None = None
    """A regular expression for how the first argument is written."""


def gate_for(rule: Rule, libraries: Libraries) -> Gate:
    subject = rule.subject
    is_member = libraries.is_member(subject)
    root = subject.partition(".")[0]
    owner, _, name = subject.rpartition(".")
    if rule.word == SUBSCRIPT and libraries.kind(subject) is Kind.CLASS:
        owner, is_member = subject, True
    is_everyday = is_member and (name in EVERYDAY or name.startswith("__") or rule.word == SUBSCRIPT)
    ways = _ways([owner], libraries) if is_everyday else frozenset()
    for _, guard in rule.where if not ways and rule.symbol != subject else ():
        ways |= (
            frozenset() if guard.startswith("not ") else _ways([t.name for t in parse_guard(guard).terms], libraries)
        )
    library = libraries.shelf.owner(subject) if is_everyday else None
    named = libraries.shelf.header(library).names if library else ()
    names = tuple(word for word, cls in named if owner in libraries.lineage(cls))
    if rule.old == subject:
        return Gate(root, is_member, is_everyday, ways, names)
    pattern, entry = parse_pattern(rule.old), libraries.find(subject)
    signatures = [entry.signature(version) for version, _ in entry.signatures] if entry else []
    orders = [signature.positional for signature in signatures if signature]
    keywords = tuple(
        (name, min((order.index(name) + 1 for order in orders if name in order), default=_NEVER))
        for name, _ in pattern.keywords
    )
    shapes = [*pattern.positional, *(shape for _, shape in pattern.keywords), pattern.operand]
    nodes = [
        node for shape in filter(None, [*shapes, pattern.inside and pattern.inside[1]]) for node in ast.walk(shape)
    ]
    values = [node.value for node in nodes if isinstance(node, ast.Constant)]
    texts = [value for value in values if isinstance(value, str) and re.fullmatch(r"[\w. -]+", value)]
    texts += [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    constants = tuple(str(value) for value in values if value is None or isinstance(value, bool))
    leading = [
        *pattern.positional,
        *(shape for (_, at), (_, shape) in zip(keywords, pattern.keywords, strict=True) if at == 1),
    ]
    first = dict(rule.written).get(getattr(leading[0], "id", "")) if leading else None
    needs_string = bool(rule.matches) or any(isinstance(value, str) for value in values)
    shape = (pattern.form, len(pattern.positional), keywords, rule.absent)
    return Gate(root, is_member, is_everyday, ways, names, *shape, tuple(texts), constants, needs_string, first)


def _ways(classes: list[str], libraries: Libraries) -> frozenset[str]:
    """Return the words that lead to one of the classes, or none if there are too many to tell by."""
    entries = [libraries.entry(cls) for cls in classes]
    if not all(entry and entry.sources for entry in entries):
        return frozenset()
    return frozenset(word for entry in entries if entry for word in entry.sources)


@cache
def by_keyword(gate: Gate) -> Gate:
    """Return what is left of a gate in a file with no sign of its class: calls that name the rule's keyword."""
    keywords = tuple((name, _NEVER) for name, _ in gate.keywords)
    return gate._replace(keywords=keywords)


def admits(gates: Iterable[Gate], site: Site) -> bool:
    """Whether the name or attribute at a site is used in a way that one of the gates lets through."""
    above, node = site.above, site.node
    call = above if isinstance(above, ast.Call) and above.func is node else None
    passed = {keyword.arg for keyword in call.keywords} if call else set()
    for gate in gates:
        if gate.form is Form.CALL:
            count = len(call.args) if call else -1
            has_all = count >= gate.positional and all(name in passed or count >= at for name, at in gate.keywords)
            if has_all and passed.isdisjoint(gate.absent) and _may_be_written(gate.first, call):
                return True
        elif gate.form in (Form.NAME, Form.SUBSCRIPT) or isinstance(
            above, ast.Assign if gate.form is Form.ASSIGNMENT else ast.ClassDef
        ):
            return True
    return False


def _may_be_written(expression: str | None, call: ast.Call | None) -> bool:
    is_name = expression and call and call.args and isinstance(call.args[0], ast.Name)
    return not is_name or re.fullmatch(expression, call.args[0].id) is not None  # type: ignore[arg-type, union-attr]
