"""Whether the code at a site is what a rule's `old` describes."""

import ast
import re

from codemend.catalog.pattern import Form, Pattern, parse_pattern
from codemend.catalog.signature import Signature
from codemend.catalog.typetext import dotted
from codemend.check.index import Active
from codemend.check.uses import Match, Referent
from codemend.semantic.arguments import Argument, bind
from codemend.semantic.resolver import Resolver
from codemend.semantic.sites import Site
from codemend.semantic.tables import meets
from codemend.semantic.values import Evidence, Instance, Symbol

LONGEST_LITERAL = 200
"""A longer string is not tried against a rule's regular expression."""

LONGEST_EXPRESSION = 600

_LOOPS = (ast.For, ast.AsyncFor, ast.comprehension)
_FOCUS = re.compile(r"\((\w+)(=)?")


def match(resolver: Resolver, active: Active, referent: Referent, site: Site) -> Match | None:
    """Return how a rule matches at the name or attribute that refers to its subject."""
    rule = active.rule
    pattern = parse_pattern(rule.old)
    whole = _whole(pattern, site)
    if whole is None or (referent.indirect and (pattern.form is not Form.CALL or rule.symbol == pattern.subject)):
        return None
    found = Match(active.library, rule, pattern, referent, site, whole, referent.evidence)
    if isinstance(site.node, ast.Attribute | ast.Subscript):
        found.variables["self"] = site.node.value
    if pattern.form is Form.CALL:
        matched = _match_call(resolver, found)
    elif pattern.operand:
        value = whole.node.value if isinstance(whole.node, ast.Assign) else None
        operand = site.node.slice if isinstance(site.node, ast.Subscript) else value
        found.focus = operand if pattern.form is Form.SUBSCRIPT else None
        matched = _unify(resolver, found, pattern.operand, operand)
        matched = matched and (not pattern.assigned or _unify(resolver, found, pattern.assigned, value))
    else:
        matched = True
    if isinstance(whole.node, ast.Assign) and len(whole.node.targets) > 1:
        found.obstacle = "the statement assigns to more than this"
    return found if matched and _guards_hold(resolver, found) else None


def _whole(pattern: Pattern, site: Site) -> Site | None:
    """Return the node that the pattern spans, if the site has the pattern's form."""
    node, above = site.node, site.above
    if isinstance(node, ast.Subscript) != (pattern.form is Form.SUBSCRIPT):
        return None
    match pattern.form:
        case Form.SUBSCRIPT if pattern.assigned:
            return site.parent if isinstance(above, ast.Assign) and node in above.targets else None
        case Form.NAME | Form.SUBSCRIPT:
            return site
        case Form.CALL if isinstance(above, ast.Call) and above.func is node and site.parent:
            return site.parent if not pattern.iterated or _is_iterated(site.parent) else None
        case Form.ASSIGNMENT if isinstance(above, ast.Assign) and node in above.targets:
            return site.parent
        case Form.BASE if isinstance(above, ast.ClassDef) and node in above.bases:
            return site
    return None


def _is_iterated(call: Site) -> bool:
    above = call.above
    if isinstance(above, _LOOPS):
        return above.iter is call.node
    return isinstance(above, ast.Call) and dotted(above.func) in ("list", "enumerate", "zip", "iter", "tuple")


def old_signature(resolver: Resolver, found: Match) -> Signature | None:
    """Return the signature that old code was written against."""
    rule, libraries = found.rule, resolver.libraries
    entry = libraries.find(found.referent.path) or libraries.find(found.pattern.subject)
    if entry is None:
        return None
    # A release that asks for keywords may already have dropped the positions that it still accepts.
    if rule.since is None or found.pattern.positional:
        earlier = entry.signature(rule.since or rule.removed, before=True)
        later = entry.signature(rule.since) if rule.since else None
        return later if later and earlier and len(later.positional) >= len(earlier.positional) else earlier
    return entry.signature(rule.since)


def _match_call(resolver: Resolver, found: Match) -> bool:
    pattern, call = found.pattern, found.whole.node
    assert isinstance(call, ast.Call)
    arguments = bind(call, old_signature(resolver, found), skip=found.referent.unbound)
    leading = arguments[: len(pattern.positional)]
    if len(leading) < len(pattern.positional) or not all(a.positional and not a.unpacked for a in leading):
        return False
    others = arguments[len(leading) :]
    by_name = {argument.parameter: argument for argument in others}
    if not all(name in by_name and _still_means(resolver, found, by_name[name]) for name, _ in pattern.keywords):
        return False
    if found.rule.absent and any(a.unpacked or a.parameter in found.rule.absent for a in arguments):
        return False
    named = [by_name[name] for name, _ in pattern.keywords]
    found.taken = leading + named
    shapes = [*pattern.positional, *(shape for _, shape in pattern.keywords)]
    if not all(_unify(resolver, found, shape, a.value) for shape, a in zip(shapes, found.taken, strict=True)):
        return False
    others = [argument for argument in others if argument not in named]
    found.star = [argument for argument in others if argument.positional] if pattern.star else []
    found.rest = [argument for argument in others if argument not in found.star]
    found.focus = _focus(found, leading)
    if pattern.inside:
        return _match_inside(resolver, found, *pattern.inside)
    if found.referent.unbound and not found.referent.indirect:
        found.obstacle = "the method is called through its class"
    return pattern.rest is not None or not found.rest


def _match_inside(resolver: Resolver, found: Match, parameter: str | None, shape: ast.expr) -> bool:
    """Find the value in an argument or in the containers written there, and make it what `new` replaces."""
    chosen = [a for a in found.rest if (a.parameter == parameter if parameter else not a.positional)]
    pending = [Site(argument.value, found.site.place, found.whole) for argument in chosen]
    for site in pending:
        assert isinstance(site.node, ast.expr)
        if isinstance(site.node, ast.List | ast.Tuple | ast.Dict):
            items = site.node.values if isinstance(site.node, ast.Dict) else site.node.elts
            pending += [Site(item, site.place, site) for item in items]
        elif _unify(resolver, found, shape, site.node):
            found.whole, found.focus = site, site.node
            return True
    return False


def _still_means(resolver: Resolver, found: Match, argument: Argument) -> bool:
    """A position that the target has given to another parameter may well be meant for that one."""
    entry, span = resolver.libraries.find(found.referent.path), resolver.libraries.spans.get(found.library)
    if not argument.positional or not entry or not span or found.rule.symbol == found.pattern.subject:
        return True
    assert isinstance(found.whole.node, ast.Call)
    current = bind(found.whole.node, entry.signature(span.target), skip=found.referent.unbound)
    return all(other.parameter in (None, argument.parameter) for other in current if other.node is argument.node)


def _focus(found: Match, leading: list[Argument]) -> ast.expr | ast.keyword | None:
    named = _FOCUS.match(found.rule.symbol, len(found.rule.symbol.partition("(")[0]))
    if not named:
        return None
    by_variable = [a for a, shape in zip(leading, found.pattern.positional, strict=True) if dotted(shape) == named[1]]
    argument = next(iter([a for a in found.taken if a.parameter == named[1]] + by_variable), None)
    if argument is None:
        return leading[-1].node if leading and named[1] not in found.rule.absent else None
    return argument.value if named[2] else argument.node


def _unify(resolver: Resolver, found: Match, shape: ast.expr, node: ast.expr | None) -> bool:
    """Match one expression of the pattern, binding its variables."""
    if node is None or isinstance(node, ast.Starred):
        return False
    match shape:
        case ast.Name(name):
            found.variables[name] = node
            return True
        case ast.Attribute():
            options = resolver.nearby.type_of(node, found.site.place).options
            wanted = resolver.libraries.canonical(dotted(shape) or "")
            paths = {resolver.libraries.canonical(o.path) if isinstance(o, Symbol) else None for o in options}
            return paths == {wanted}
        case ast.List(shapes) | ast.Tuple(shapes):
            items = getattr(node, "elts", ()) if type(node) is type(shape) else None
            if items is None or len(items) != len(shapes):
                return False
            return all(_unify(resolver, found, s, item) for s, item in zip(shapes, items, strict=True))
        case ast.Slice():
            pairs = [(getattr(shape, part), getattr(node, part, None)) for part in ("lower", "upper", "step")]
            return isinstance(node, ast.Slice) and all(_unify(resolver, found, s, n) if s else not n for s, n in pairs)
        case ast.Constant(value):
            known = _literal(resolver, found, node)
            return bool(known) and type(known[0]) is type(value) and known[0] == value
    return type(shape) is type(node) and ast.dump(shape) == ast.dump(node)


def _literal(resolver: Resolver, found: Match, node: ast.expr, stays: bool = False) -> tuple[object, ...]:
    """Return the constant that an expression is, in a tuple. A string in a variable is fixed only if it `stays`."""
    if isinstance(node, ast.Constant):
        return (node.value,)
    if not isinstance(node, ast.Name | ast.Attribute):
        return ()
    known = resolver.nearby.type_of(node, found.site.place)
    match known.options:
        case [Instance(literal=[str() as text])] if known.evidence is Evidence.CODE:
            found.obstacle = found.obstacle if stays else "the value is set elsewhere"
            return (text,)
    return ()


def is_written(resolver: Resolver, node: ast.expr, expression: str) -> bool:
    """Whether an expression meets a `written` guard."""
    start, end = resolver.module.source.span(node)
    return end - start <= LONGEST_EXPRESSION and bool(re.fullmatch(expression, dotted(node) or ast.unparse(node)))


def _guards_hold(resolver: Resolver, found: Match) -> bool:
    for name, expression in found.rule.matches:
        stays = name not in dict(found.rule.becomes)
        (text,) = (name in found.variables and _literal(resolver, found, found.variables[name], stays)) or (None,)
        matched = isinstance(text, str) and len(text) <= LONGEST_LITERAL and re.fullmatch(expression, text)
        if not matched:
            return False
        if (template := dict(found.rule.becomes).get(name)) is not None:
            found.values[name] = matched.expand(template)
    for name, expression in found.rule.written:
        if name not in found.variables or not is_written(resolver, found.variables[name], expression):
            return False
    for name, guard in found.rule.where:
        if name in (found.pattern.star, found.pattern.rest):
            nodes = [argument.value for argument in (found.star if name == found.pattern.star else found.rest)]
        elif name in found.variables:
            nodes = [found.variables[name]]
        else:
            return False
        for node in nodes:
            # Where the guard alone decides whether there is a finding, it is tried on very many calls.
            is_rare = found.rule.symbol == found.pattern.subject and not guard.startswith("not ")
            evidence = meets(resolver if is_rare else resolver.nearby, node, found.site.place, guard)
            if evidence is None:
                return False
            found.evidence = max(found.evidence, evidence)
            found.presumed |= name != "self" and evidence in (Evidence.INFERENCE, Evidence.USAGE)
    return True
