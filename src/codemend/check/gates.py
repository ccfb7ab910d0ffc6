"""What code must look like for a rule to match, so that most places are ruled out before any type is sought."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_pattern
from codemend.catalog.rule import SUBSCRIPT, Rule
from codemend.catalog.typetext import parse_guard
from codemend.semantic.libraries import Libraries
from codemend.semantic.sites import Site
from codemend.semantic.usage import is_distinctive

_NEVER = 1000


class Gate(NamedTuple):
    """What the code must look like for a rule to match."""

    root: str
    is_member: bool
    ways: frozenset[str] = frozenset()
    """For an everyday word on an uncommon class: the file must hold one of these words, which lead to the class."""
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
        owner, name, is_member = subject, "", True
    is_obscure = is_member and not is_distinctive(name) and libraries.find(owner) and not libraries.is_common(owner)
    ways = libraries.ways_to(owner) if is_obscure else frozenset()
    for _, guard in rule.where if not ways and rule.symbol != subject else ():
        classes = [] if guard.startswith("not ") else [term.name for term in parse_guard(guard).terms]
        if classes and all(libraries.find(cls) and not libraries.is_common(cls) for cls in classes):
            ways = frozenset().union(*map(libraries.ways_to, classes))
    if rule.old == subject:
        return Gate(root, is_member, ways)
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
    return Gate(root, is_member, ways, *shape, tuple(texts), constants, needs_string, first)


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
