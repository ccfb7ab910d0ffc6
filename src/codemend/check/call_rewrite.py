"""Laying out the arguments of a rewritten call as the old call had them."""

import ast
import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from codemend.catalog.signature import Signature
from codemend.check.layout import CallLayout, Span, value_extent
from codemend.check.pieces import Piece
from codemend.check.uses import Match, NoFix
from codemend.semantic.arguments import Argument
from codemend.source.text import Source


class Slot(NamedTuple):
    """One argument of the new call."""

    pieces: list[Piece]
    origin: ast.AST | None
    """The old argument whose place it takes."""
    keyword: str | None = None


def slots_for(
    source: Source,
    found: Match,
    layout: CallLayout,
    template: ast.Call,
    render: Callable[[ast.expr], list[Piece]],
    signature: Signature | None,
    same_callee: bool,
) -> list[Slot]:
    """Return the arguments of a call in `new`: positional ones, then keywords in the order that the code had."""
    pattern = found.pattern
    leading: list[Slot] = []
    if found.referent.unbound and same_callee and isinstance(found.whole.node, ast.Call):
        leading = [Slot([layout.extents[node]], node) for node in found.whole.node.args[:1]]
    explicit_self = len(leading)
    for node in template.args:
        if isinstance(node, ast.Starred) and getattr(node.value, "id", "") == pattern.star:
            leading += [Slot([layout.extents[argument.node]], argument.node) for argument in found.star]
        else:
            leading.append(Slot(render(node), _origin(found, node, None)))
    named: list[tuple[Slot, list[Piece] | None]] = []
    for keyword in template.keywords:
        if keyword.arg:
            named.append(_keyword(source, found, keyword.arg, render(keyword.value), keyword.value))
        elif getattr(keyword.value, "id", "") == pattern.rest:
            named += [_passed_on(layout, argument, signature, same_callee) for argument in found.rest]
        else:
            named.append((Slot(["**", *render(keyword.value)], _origin(found, keyword.value, None)), None))
    order: dict[ast.AST | None, int] = {node: number for number, node in enumerate(layout.extents)}
    named = _with_vacancies(found, leading, named)
    named.sort(key=lambda pair: order.get(pair[0].origin, len(order)))
    slots, positions = list(leading), len(leading)
    for slot, bare in named:
        # An argument that was passed by position stays so while it is still the next parameter.
        next_name = signature.positional[positions - explicit_self :][:1] if signature else ()
        in_place = order.get(slot.origin) == positions
        stays = next_name == (slot.keyword,) or (in_place and (slot.keyword is None or (same_callee and not signature)))
        if bare and positions == len(slots) and stays:
            slots.append(Slot(bare, slot.origin))
            positions += 1
        elif bare and slot.keyword is None:
            raise NoFix("an argument cannot keep its position, and its name is not known")
        else:
            slots.append(slot)
    keywords = [slot.keyword for slot in slots if slot.keyword]
    filled = signature.positional[: positions - explicit_self] if signature else ()
    if len(set(keywords)) < len(keywords) or not set(keywords).isdisjoint(filled):
        raise NoFix("the call already passes the new argument")
    return slots


def _origin(found: Match, template: ast.expr, keyword: str | None) -> ast.AST | None:
    """Return the old argument that a part of `new` comes from: by its first variable, else by its keyword."""
    for name in (node.id for node in ast.walk(template) if isinstance(node, ast.Name)):
        for argument in found.taken:
            if any(part is found.variables.get(name) for part in _self_and_items(argument.value)):
                return argument.node
    return next((argument.node for argument in found.taken if keyword and argument.parameter == keyword), None)


def _self_and_items(node: ast.expr) -> list[ast.expr]:
    return [node, *getattr(node, "elts", ())]


def _keyword(
    source: Source, found: Match, name: str, value: list[Piece], template: ast.expr
) -> tuple[Slot, list[Piece] | None]:
    """Return a keyword of `new`, and its value alone if it may stay positional."""
    origin = _origin(found, template, name)
    if isinstance(origin, ast.keyword) and origin.arg:
        equals = Span(source.span(origin)[0] + len(origin.arg), value_extent(source, origin).start)
        return Slot([name, equals, *value], origin, name), None
    forced = any(argument.node is origin for argument in found.taken[: len(found.pattern.positional)])
    return Slot([name, "=", *value], origin, name), value if origin and not forced else None


def _passed_on(
    layout: CallLayout, argument: Argument, signature: Signature | None, same_callee: bool
) -> tuple[Slot, list[Piece] | None]:
    extent, name = layout.extents[argument.node], argument.parameter
    if name and signature and not same_callee and not signature.accepts(name) and name not in signature.positional:
        raise NoFix(f"the replacement does not take `{name}`")
    if not argument.positional:
        return Slot([extent], argument.node, name), None
    return Slot([f"{name}=", extent], argument.node, name), [extent]


def _with_vacancies(
    found: Match, leading: list[Slot], named: list[tuple[Slot, list[Piece] | None]]
) -> list[tuple[Slot, list[Piece] | None]]:
    """Give each keyword that comes from no old argument the place of one that is dropped."""
    occupied = {slot.origin for slot in [*leading, *(slot for slot, _ in named)]}
    vacant = [argument.node for argument in found.taken if argument.node not in occupied]
    return [(slot._replace(origin=vacant.pop(0)) if not slot.origin and vacant else slot, bare) for slot, bare in named]


def inline(slots: list[Slot]) -> list[Piece]:
    return [piece for number, slot in enumerate(slots) for piece in [", "] * bool(number) + slot.pieces]


def laid_out(source: Source, layout: CallLayout, slots: list[Slot]) -> list[Piece]:
    """Join the arguments with what followed each in the old call: its comma, comment and line break."""
    text, extents = source.text, list(layout.extents.values())
    if not extents:
        return [*inline(slots), Span(layout.opening, layout.closing)]
    gaps = [Span(extent.end, following.start) for extent, following in itertools.pairwise(extents)]
    after = dict(zip(layout.extents, gaps, strict=False))
    first, last = Span(layout.opening, extents[0].start), Span(extents[-1].end, layout.closing)
    if not slots:
        return [gap for gap in (first, last) if "#" in text[gap.start : gap.end] and "," not in text[slice(*gap)]]
    indentation = re.search(r"(\r\n?|\n)[ \t]*\Z", text[slice(*gaps[-1])] if gaps else text[slice(*first)])
    pieces: list[Piece] = [first]
    for slot in slots[:-1]:
        own = after.pop(slot.origin, None) if slot.origin else None
        pieces += [*slot.pieces, own or "," + (indentation[0] if indentation and slot.origin else " ")]
    own = after.get(slots[-1].origin) if slots[-1].origin else None
    if own and "#" in (gap := text[slice(*own)]) and "#" not in text[slice(*last)]:
        closing_indent = re.split(r"[\r\n]", text[slice(*last)])
        return [*pieces, *slots[-1].pieces, gap.rstrip(" \t") + closing_indent[-1] if closing_indent[1:] else own]
    return [*pieces, *slots[-1].pieces, last]
