"""Whether a fix is safe. Each doubt is a reason that the user can read."""

import ast
import re
import sys
from collections.abc import Iterator

from codemend.catalog.api import Kind
from codemend.catalog.pattern import Form, parse_template
from codemend.catalog.rule import Rule
from codemend.catalog.typetext import dotted
from codemend.catalog.versions import Span as Versions
from codemend.catalog.versions import reached
from codemend.catalog.vetting import names_used
from codemend.check.layout import Span
from codemend.check.pieces import Piece
from codemend.check.uses import Match, NoFix
from codemend.semantic import members
from codemend.semantic.flow import reaching
from codemend.semantic.names import BUILTINS
from codemend.semantic.overriding import overrider
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import How, Place
from codemend.semantic.sites import Site
from codemend.semantic.values import Evidence, Object

_EFFECTS = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
_PURE_CALLS = {"len", "str", "int", "float", "bool", "abs", "range", "isinstance"}
_EXPECTATIONS = (
    "warns",
    "assert_warns",
    "assertWarns",
    "assertWarnsRegex",
    "deprecated_call",
    "assert_produces_warning",
)


def rule_doubts(rule: Rule, versions: Versions | None) -> Iterator[str]:
    """Yield the doubts that hold wherever the rule's fix is made."""
    if rule.proof is None:
        yield "the replacement has not been verified"
    if rule.caveat:
        yield rule.caveat
    if rule.available and versions and not reached(versions.floor, rule.available):
        yield f"the replacement needs version {rule.available}, and the project allows {versions.floor}"


def site_doubts(site: Site) -> Iterator[str]:
    """Yield the doubts that the code around a use raises."""
    for _, parent in site.ancestry():
        managers = [item.context_expr for item in parent.node.items] if isinstance(parent.node, ast.With) else []
        if any(map(_expects_trouble, [*managers, parent.node])):
            yield "a test here expects a warning or an error"
            break
    name, text = getattr(site.node, "attr", None), site.place.scope.module.source.text
    if name and "patch" in text and re.search(rf"""(patch|setattr)[\w.]*\([^()]*['".]{name}['"]""", text):
        yield "a test patches the old name"


def _expects_trouble(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    is_of_missing = "raises" in name.lower() and any(dotted(arg) == "AttributeError" for arg in node.args[:1])
    return name in _EXPECTATIONS or is_of_missing


def doubts(resolver: Resolver, found: Match, pieces: list[Piece]) -> Iterator[str]:
    """Yield each reason why this fix needs a person to review it. Raise NoFix if it is likely to be wrong."""
    yield from rule_doubts(found.rule, resolver.libraries.spans.get(found.library))
    if found.evidence is not Evidence.CODE:
        yield f"the type rests on {found.evidence.label}"
    yield from site_doubts(found.site)
    for word in found.rule.upset_by:
        if word in resolver.module.source.text or resolver.project.files.mentioning(word):
            yield f"the project uses `{word}`, with which old and new can differ"
    shelf = resolver.libraries.shelf
    for module in {name.partition(".")[0] for name in names_used(found.rule)} - sys.stdlib_module_names - BUILTINS:
        if not shelf.owner(module) and module not in resolver.module.source.text:
            yield f"the replacement needs `{module}`, which may not be installed"
    cls, _, member = found.referent.path.rpartition(".")
    is_of_value = isinstance(found.site.node, ast.Attribute) and resolver.libraries.kind(cls) is Kind.CLASS
    if is_of_value and (own := overrider(resolver, resolver.libraries.canonical(cls), member, found.referent.subclass)):
        yield f"the value may be of your `{own.name}`, which has its own `{member}`"
    if found.pattern.inside:
        return
    yield from _effect_doubts(resolver, found, pieces)
    template = parse_template(found.rule.new or "")
    if any(argument.unpacked for argument in found.rest) and not _only_renames(found, template):
        yield "the call passes further arguments through * or **"
    if isinstance(getattr(found.site.node, "ctx", None), ast.Store | ast.Del) and found.pattern.form is Form.NAME:
        if isinstance(found.site.above, ast.Delete) or not dotted(template):  # type: ignore[arg-type]
            raise NoFix("the replacement cannot be assigned to, or deleted, in its place")
        yield "the attribute is assigned here, not read"
    for target in getattr(template, "targets", ()) if found.pattern.form is Form.CALL else ():
        variable = found.variables.get(dotted(target) or "")
        if isinstance(variable, ast.Name) and not _is_own(variable.id, found.site.place):
            raise NoFix(f"assigning to `{variable.id}` would not change the object for others who hold it")
    if subclass := found.referent.subclass:
        old = found.pattern.subject.rpartition(".")[2]
        for name in (n.attr for n in ast.walk(template) if isinstance(n, ast.Attribute) and dotted(n.value) == "self"):
            if name != old and members.provider(resolver, Object(subclass), name)[0]:
                raise NoFix(f"the project's class has its own `{name}`")


def _is_own(name: str, place: Place) -> bool:
    """Whether a variable holds an object that this very scope made."""
    bindings = reaching(name, place)
    return all(b and b.how is How.VALUE and isinstance(b.node, ast.Call | ast.Subscript | ast.BinOp) for b in bindings)


def _only_renames(found: Match, template: ast.AST) -> bool:
    """Whether `new` is one call with as many arguments, so that whatever else is passed keeps its meaning."""
    if not isinstance(template, ast.Call) or not isinstance(template.func, ast.Attribute):
        return False
    return found.pattern.subject.endswith(f".{template.func.attr}") and not any(
        isinstance(argument.node, ast.Starred) for argument in found.rest
    )


def has_effects(node: ast.AST) -> bool:
    calls = (part for part in ast.walk(node) if isinstance(part, _EFFECTS))
    return any(not isinstance(part, ast.Call) or dotted(part.func) not in _PURE_CALLS for part in calls)


def _effect_doubts(resolver: Resolver, found: Match, pieces: list[Piece]) -> Iterator[str]:
    """The pieces hold the old operands in the order in which the new code evaluates them."""
    nodes = {*found.variables.values(), *(argument.value for argument in [*found.star, *found.rest])}
    operands = {Span(*resolver.module.source.span(n)): n for n in nodes if not isinstance(n, ast.Constant)}
    kept = [piece for piece in pieces if isinstance(piece, Span)]
    order = [span for piece in kept for span in sorted(operands) if piece.start <= span.start < span.end <= piece.end]
    if order == sorted(operands):
        return
    effectful = {span for span, node in operands.items() if has_effects(node)}
    if any(order.count(span) > 1 for span in effectful):
        raise NoFix("the rewrite would evaluate an argument with effects twice")
    if not effectful.issubset(order):
        yield "an argument with effects is dropped"
    swapped = ((a, b) for n, a in enumerate(order) for b in order[n + 1 :] if b < a)
    named = {span for span, node in operands.items() if isinstance(node, ast.Name)}
    if any((a in effectful or b in effectful) and named.isdisjoint((a, b)) for a, b in swapped):
        yield "arguments with effects are evaluated in another order"
