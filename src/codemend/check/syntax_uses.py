"""Uses that do not spell a rule's word: subscripts, and syntax that calls a special method."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from codemend.catalog.pattern import Pattern, parse_pattern
from codemend.catalog.rule import Rule
from codemend.catalog.typetext import parse_guard
from codemend.check.index import SPECIAL_METHODS, Active, RuleIndex, Triggers
from codemend.check.matching import is_written
from codemend.check.referents import Referents
from codemend.check.uses import Match, Referent
from codemend.semantic.flow import lookup
from codemend.semantic.resolver import Resolver
from codemend.semantic.sites import Site, sites_on
from codemend.semantic.values import NONE, Evidence, Instance, Symbol
from codemend.source.text import Source

_BRACKET = r"\["
_SPECIAL = {name: rf"{name.strip('_')}\(" for name in SPECIAL_METHODS} | {
    "__getitem__": _BRACKET,
    "__bool__": r"\b(?:if|elif|while|not|and|or|assert|bool)\b",
    "__iter__": r"\b(?:for|list|tuple|iter|enumerate|sorted)\b",
}
_SYNTAX: dict[str, list[type[ast.AST]]] = {
    "__getitem__": [ast.Subscript],
    "__iter__": [ast.Call, ast.For, ast.comprehension],
    "__bool__": [ast.Call, ast.If, ast.IfExp, ast.While, ast.Assert, ast.UnaryOp, ast.BoolOp],
}
_TUPLE_INDEX = r"\)\[[^\[\]]*,|\[['\"][^\[\]]*['\"]\s*,"
_ASSIGNED = re.compile(r" = (?:\{|set\(|dict\(|tuple\(|\(['\"])")
_LAST_WORD = re.compile(r"\W")
_DISPLAYS = {"set": (ast.Set, ast.SetComp), "dict": (ast.Dict, ast.DictComp), "tuple": (ast.Tuple,)}


def likely_lines(source: Source, triggers: Triggers) -> list[int]:
    """Return the lines whose text could hold a subscript or a special method's call that has a rule."""
    text = source.text
    signs = {_sign(active.rule) for active in triggers.subscripts}
    if _BRACKET in signs:
        signs = signs - {_BRACKET} | _container_signs(text)
    signs.update(_SPECIAL[active.rule.word] for active in triggers.special_methods)
    return sorted({source.line_of(found.start()) for sign in signs for found in re.finditer(sign, text)})


def _container_signs(text: str) -> set[str]:
    """Return signs for a set, dict or tuple that is written as an index, or is in a variable that is one."""
    before = (text[max(found.start() - 60, 0) : found.start()] for found in _ASSIGNED.finditer(text))
    names = {_LAST_WORD.split(part)[-1] for part in before}
    indexed = {re.escape(f"{name}]") for name in names if name and f"{name}]" in text}
    return {r"\[(?::, ?)?(?:\{|set\(|dict\(|tuple\(|\()", *indexed}


class SyntaxUses:
    """Finds such uses in one file."""

    def __init__(self, resolver: Resolver, index: RuleIndex, referents: Referents) -> None:
        self._resolver, self._index, self._referents = resolver, index, referents

    def subscripts(self, rules: list[Active], lines: list[int]) -> Iterator[tuple[Site, list[Referent]]]:
        """Yield each subscript that has the shape of one of the rules, with what may be subscripted."""
        shapes = {(parse_pattern(a.rule.old), a.rule.where, a.rule.written) for a in rules}
        for site in sites_on(self._resolver.module, lines if rules else [], {ast.Subscript}):
            if any(self._has_shape(site, pattern, dict(where), dict(written)) for pattern, where, written in shapes):
                assert isinstance(site.node, ast.Subscript)
                yield site, self._subscripted(site, site.node)

    def special_methods(self, rules: list[Active], lines: list[int]) -> Iterator[Match]:
        """Yield `x[i]`, `len(x)`, `for _ in x` and the like, where the method behind them is deprecated."""
        names = {active.rule.subject.rpartition(".")[2] for active in rules}
        kinds = {kind for name in names for kind in _SYNTAX.get(name, [ast.Call])}
        sites = sites_on(self._resolver.module, lines if rules else [], kinds)
        for site, name, operand in ((at, *call) for at in sites for call in _special_calls(at.node)):
            if name in names:
                known = self._resolver.nearby.value_of(operand, site.place)
                paths = [f"{o.cls}.{name}" if isinstance(o, Instance) else "" for o in known.options if o != NONE]
                found = [[a for a in self._referents.rules_for(path) if a in rules] for path in paths]
                if found and all(found) and known.evidence < Evidence.USAGE:
                    (library, rule), at = found[0][0], Site(operand, site.place, site)
                    referent = Referent(paths[0], found[0], known.evidence)
                    match = Match(library, rule, parse_pattern(rule.old), referent, at, at, known.evidence, operand)
                    match.obstacle = "the method is called by syntax, not by name"
                    yield match

    def _has_shape(self, site: Site, pattern: Pattern, where: dict[str, str], written: dict[str, str]) -> bool:
        node, shape = site.node, pattern.operand
        assert isinstance(node, ast.Subscript)
        if pattern.assigned and not isinstance(node.ctx, ast.Store):
            return False
        if "self" in written and not is_written(self._resolver, node.value, written["self"]):
            return False
        if isinstance(shape, ast.Constant):
            return isinstance(node.slice, ast.Constant) and node.slice.value == shape.value
        if (
            isinstance(shape, ast.Tuple)
            and isinstance(node.slice, ast.Tuple)
            and len(shape.elts) == len(node.slice.elts)
        ):
            return all(self._part_fits(*pair, site, where) for pair in zip(shape.elts, node.slice.elts, strict=True))
        return shape is not None and self._part_fits(shape, node.slice, site, where)

    def _part_fits(self, shape: ast.expr, node: ast.expr, site: Site, where: dict[str, str]) -> bool:
        """A guard that asks for a set, dict or tuple is tried only where one is written, or was just assigned."""
        if not isinstance(shape, ast.Name):
            return type(shape) is type(node) and (
                not isinstance(shape, ast.Constant) or ast.dump(shape) == ast.dump(node)
            )
        containers = _containers(where.get(shape.id))
        if not containers:
            return True
        values = [b.node for b in lookup(node.id, site.place) if b] if isinstance(node, ast.Name) else [node]
        return any(_makes(value, name) for value in values for name in containers)

    def _subscripted(self, site: Site, node: ast.Subscript) -> list[Referent]:
        resolver = self._resolver.nearby if isinstance(node.ctx, ast.Store) else self._resolver
        known = resolver.type_of(node.value, site.place)
        referents = []
        for option in known.options:
            if isinstance(option, Symbol):
                paths = dict.fromkeys([option.path, resolver.libraries.canonical(option.path)])
                rules = [active for path in paths for active in self._index.about(path, subscripted=True)]
                referents.append(Referent(option.path, rules, known.basis))
            elif isinstance(option, Instance) and option != NONE:
                lineage = resolver.libraries.lineage(option.cls)
                rules = [active for cls in lineage for active in self._index.about(cls, subscripted=True)]
                referents.append(Referent(option.cls, rules, known.evidence))
        return referents


@cache
def _containers(guard: str | None) -> tuple[str, ...]:
    names = tuple(term.name for term in parse_guard(guard).terms) if guard and not guard.startswith("not ") else ()
    return names if _DISPLAYS.keys() >= set(names) else ()


def _makes(node: ast.AST, container: str) -> bool:
    while isinstance(node, ast.BinOp):
        node = node.left
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        node = node.func.value
    called = isinstance(node, ast.Call) and getattr(node.func, "id", "") == container
    return called or isinstance(node, _DISPLAYS[container])


@cache
def _sign(rule: Rule) -> str:
    """Return a regular expression that finds the text of each subscript that the rule can match."""
    pattern = parse_pattern(rule.old)
    assert pattern.operand
    parts = list(ast.walk(pattern.operand))
    constants = [node.value for node in parts if isinstance(node, ast.Constant)]
    if text := next((value for value in constants if isinstance(value, str) and value.isprintable()), None):
        return rf"{re.escape(text)}['\"]"
    if rule.matches:
        return rf"\[['\"](?:{rule.matches[0][1]})['\"]"
    if name := next((node.attr for node in parts if isinstance(node, ast.Attribute)), None):
        return name
    if None in constants:
        return r"None\s*[,\]]"
    # What a guard wants the receiver to end in stands just before the bracket.
    ending = re.search(r"(\\\]|\w+)\Z", dict(rule.written).get("self", ""))
    if ending and "|" not in dict(rule.written)["self"] and not ending.string.endswith(("\\w", "\\d")):
        return rf"{ending[1]}\s*\["
    if pattern.assigned and not re.fullmatch(dict(rule.written).get("self", r"\w+"), "name"):
        return r"[\].]\w*\[.*\]\s*=(?!=)"
    if pattern.assigned:
        return r"\]\s*=(?!=)"
    if isinstance(pattern.operand, ast.UnaryOp | ast.Constant):
        return rf"\[\s*{re.escape(ast.unparse(pattern.operand))}\s*\]"
    if isinstance(pattern.operand, ast.Tuple) and not rule.where:
        return _TUPLE_INDEX
    return _BRACKET if any(_containers(guard) for _, guard in rule.where) else r"[\w)\]]\["


def _special_calls(node: ast.AST) -> list[tuple[str, ast.expr]]:
    """Return each special method that a piece of syntax calls, with its receiver."""
    match node:
        case ast.Subscript(value, ctx=ast.Load()):
            return [("__getitem__", value)]
        case ast.For(iter=value) | ast.comprehension(iter=value):
            return [("__iter__", value)]
        case ast.Call(ast.Name(name), [value]):
            return [("__iter__" if re.fullmatch(_SPECIAL["__iter__"], name) else f"__{name}__", value)]
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.Assert(test) | ast.UnaryOp(ast.Not(), test):
            tested = test.values[-1:] if isinstance(test, ast.BoolOp) else [test]
        case ast.BoolOp(values=values):
            tested = values[:-1]
        case _:
            tested = []
    return [("__bool__", value) for value in tested if not isinstance(value, ast.Compare | ast.UnaryOp | ast.BoolOp)]
