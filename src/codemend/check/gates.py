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
from codemend.semantic.everyday import EVERYDAY
from codemend.semantic.libraries import Libraries
from codemend.semantic.sites import Site, words_in
from codemend.semantic.usage import is_distinctive

_NEVER = 1000
_EMPTY: dict[type, str] = {ast.List: "[]", ast.Dict: "{}"}
_BASE = re.compile(r"\w+\.Base([A-Z]\w*)?")
_OF_BUILTINS = frozenset(name for cls in (dict, list, set, str) for name in dir(cls))


class Gate(NamedTuple):
    """What the code must look like for a rule to match."""

    root: str
    is_member: bool
    is_everyday: bool = False
    """Whether the file must show a sign of the library."""
    ways: frozenset[str] = frozenset()
    """If there are any, the file must hold one of these words, which lead to the class."""
    names: frozenset[str] = frozenset()
    """What people call an instance of the class, which is sign enough."""
    relatives: frozenset[str] = frozenset()
    """What they call the library's other objects, which is a sign of the library."""
    form: Form = Form.NAME
    positional: int = 0
    keywords: tuple[tuple[str, int], ...] = ()
    """Each parameter that must be passed, with the number of arguments that would pass it by position."""
    absent: tuple[str, ...] = ()
    most_positional: int = _NEVER
    """More would pass a parameter that must be absent."""
    words: frozenset[str] = frozenset()
    """The words of the rule's strings and names, which must stand somewhere in the file."""
    constants: tuple[str, ...] = ()
    """Its names and other constants, which must stand among the arguments."""
    strings: tuple[str, ...] = ()
    """Regular expressions, each of which a string among the arguments must match."""
    first: str | None = None
    receiver: str | None = None
    """Regular expressions for how the first argument and the receiver are written."""


def gate_for(rule: Rule, libraries: Libraries) -> Gate:
    gate = _class_gate(rule, libraries)
    if rule.old == rule.subject:
        return gate
    pattern, entry = parse_pattern(rule.old), libraries.find(rule.subject)
    signatures = [entry.signature(version) for version, _ in entry.signatures] if entry else []
    orders = [signature.positional for signature in signatures if signature]
    at = {name: min((o.index(name) + 1 for o in orders if name in o), default=_NEVER) for name, _ in pattern.keywords}
    leading = [*pattern.positional, *(shape for name, shape in pattern.keywords if at[name] == 1)]
    shapes = [*pattern.positional, *dict(pattern.keywords).values(), pattern.operand, *(pattern.inside or ())[1:]]
    nodes = [node for shape in shapes if isinstance(shape, ast.AST) for node in ast.walk(shape)]
    values = [node.value for node in nodes if isinstance(node, ast.Constant)]
    plain = [value for value in values if isinstance(value, str) and re.fullmatch(r"[\w. -]+", value)]
    attributes = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    empty = [text for node in nodes if (text := _EMPTY.get(type(node))) and ast.unparse(node) == text]
    subscripted = [rule.subject.rpartition(".")[2]] * (pattern.form is Form.SUBSCRIPT and not gate.is_member)
    return gate._replace(
        form=pattern.form,
        positional=len(pattern.positional),
        keywords=tuple(at.items()),
        absent=rule.absent,
        most_positional=min((last for name in rule.absent if (last := _last_position(name, orders))), default=_NEVER)
        - 1,
        words=frozenset(words_in(" ".join([*subscripted, *plain, *attributes]))),
        constants=(*attributes, *empty, *(str(value) for value in values if value is None or isinstance(value, bool))),
        strings=(*map(re.escape, plain), *(text for name, text in rule.matches if name != "self")),
        first=dict(rule.written).get(getattr(leading[0], "id", "")) if leading else None,
        receiver=dict(rule.written).get("self"),
    )


def _last_position(name: str, orders: list[tuple[str, ...]]) -> int | None:
    """Return how many positional arguments pass a parameter in every release."""
    return max((order.index(name) + 1 if name in order else _NEVER for order in orders), default=None)


def _class_gate(rule: Rule, libraries: Libraries) -> Gate:
    """Return what a file must hold for a value of the rule's class, or of a guard's, to be likely in it."""
    subject = rule.subject
    owner, _, name = subject.rpartition(".")
    is_subscript = rule.word == SUBSCRIPT and libraries.kind(subject) is Kind.CLASS
    owner, is_member = (subject, True) if is_subscript else (owner, libraries.is_member(subject))
    if is_member and name in EVERYDAY and not is_subscript and is_for_subclassing(owner, libraries):
        return Gate(subject.partition(".")[0], is_member)
    is_everyday = is_member and (is_subscript or name in EVERYDAY or name.startswith("__"))
    is_obscure = is_member and not is_distinctive(name) and not libraries.is_common(owner)
    ways = _ways([owner], libraries) if is_everyday or is_obscure else frozenset()
    for _, guard in rule.where if not ways and rule.symbol != subject else ():
        if not guard.startswith("not "):
            ways |= _ways([term.name for term in parse_guard(guard).terms], libraries)
    library = libraries.shelf.owner(subject) if is_everyday else None
    named = libraries.shelf.header(library).names if library else ()
    # A name alone leads only to a guess, and a guess yields to a builtin with the same member.
    names = frozenset(word for word, cls in named if owner in libraries.lineage(cls) and name not in _OF_BUILTINS)
    return Gate(subject.partition(".")[0], is_member, is_everyday, ways, names, frozenset(dict(named)))


def is_for_subclassing(cls: str, libraries: Libraries) -> bool:
    """Whether a class is named as a base, and its library seldom returns it.

    Its values are then of the project's own classes, in files that need show no sign of the library.
    """
    return bool(_BASE.fullmatch(cls)) and bool(_ways([cls], libraries))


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
            if has_all and passed.isdisjoint(gate.absent):
                return True
        elif gate.form in (Form.NAME, Form.SUBSCRIPT) or isinstance(
            above, ast.Assign if gate.form is Form.ASSIGNMENT else ast.ClassDef
        ):
            return True
    return False
