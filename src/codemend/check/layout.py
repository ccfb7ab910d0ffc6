"""Where the parts of an expression stand in the text, their parentheses included."""

import ast
import re
from typing import NamedTuple

from codemend.source.text import Source

_PUNCTUATION = re.compile(r"#[^\r\n]*|[(),]")
STRING_OR_COMMENT = re.compile(
    r"""(#[^\r\n]*)|\"\"\"(?:\\.|.)*?\"\"\"|'''(?:\\.|.)*?'''|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.DOTALL
)
_EQUALS = re.compile(r"\w+(?:\s|\\|#[^\r\n]*)*=(?:\s|\\|#[^\r\n]*)*")
_BEFORE_DOT = re.compile(r"(?:(?:\s|\\|#[^\r\n]*)*\))*")

ATOM = 16
_OPERATORS: dict[type, int] = {
    ast.Or: 3,
    ast.And: 4,
    ast.Not: 5,
    ast.BitOr: 7,
    ast.BitXor: 8,
    ast.BitAnd: 9,
    ast.LShift: 10,
    ast.RShift: 10,
    ast.Add: 11,
    ast.Sub: 11,
    ast.Mult: 12,
    ast.Div: 12,
    ast.FloorDiv: 12,
    ast.Mod: 12,
    ast.MatMult: 12,
    ast.UAdd: 13,
    ast.USub: 13,
    ast.Invert: 13,
    ast.Pow: 14,
}
_LEVELS: dict[type, int] = {
    ast.Yield: 0,
    ast.YieldFrom: 0,
    ast.NamedExpr: 0,
    ast.Lambda: 1,
    ast.IfExp: 2,
    ast.Compare: 6,
    ast.Await: 15,
}


class Span(NamedTuple):
    start: int
    end: int


class CallLayout(NamedTuple):
    """The text of a call's arguments."""

    opening: int
    """Just after the opening parenthesis."""
    closing: int
    extents: dict[ast.AST, Span]
    """Each argument, in the order of the text."""
    is_shared: bool = False
    """Whether the parentheses are also those of the only argument, a generator."""


def level(node: ast.AST) -> int:
    """Return how tightly an expression binds."""
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp):
        return _OPERATORS[type(node.op)]
    return _LEVELS.get(type(node), ATOM)


def level_needed(parent: ast.AST | None, child: ast.AST) -> int:
    """Return how tightly an expression must bind to stand, without parentheses, where `child` does."""
    match parent:
        case ast.Attribute() | ast.Await():
            return ATOM
        case ast.Subscript(value) | ast.Call(value) if value is child:
            return ATOM
        case ast.BinOp(left, ast.Pow()):
            return 15 if left is child else 13
        case ast.BinOp(left):
            return level(parent) + (left is not child)
        case ast.UnaryOp():
            return level(parent)
        case ast.BoolOp() | ast.Compare() | ast.IfExp():
            return level(parent) + 1
        case ast.Starred() | ast.comprehension():
            return 7
    return 1


def comments(text: str) -> list[str]:
    return sorted(found.rstrip() for found in STRING_OR_COMMENT.findall(text) if found) if "#" in text else []


def call_layout(source: Source, call: ast.Call) -> CallLayout:
    text, end = source.text, source.span(call)[1]
    nodes: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset))
    spans = [list(source.span(node)) for node in nodes]
    if spans and spans[-1][1] == end:
        return CallLayout(spans[0][0], end, {nodes[0]: Span(*spans[0])}, is_shared=True)
    edges = [source.span(call.func)[1], *(offset for span in spans for offset in span), end - 1]
    opening = 0
    for number in range(len(spans) + 1):
        marks = [m for m in _PUNCTUATION.finditer(text, edges[2 * number], edges[2 * number + 1]) if m[0] in "()"]
        opens = [mark for mark in marks if mark[0] == "("]
        if number == 0:
            opening = opens.pop(0).end()
        elif closes := [mark for mark in marks if mark[0] == ")"]:
            spans[number - 1][1] = closes[-1].end()
        if opens:
            spans[number][0] = opens[0].start()
    return CallLayout(opening, end - 1, {node: Span(*span) for node, span in zip(nodes, spans, strict=True)})


def value_extent(source: Source, keyword: ast.keyword) -> Span:
    start, end = source.span(keyword)
    equals = _EQUALS.match(source.text, start, end)
    return Span(equals.end() if equals else start, end)


def receiver_extent(source: Source, node: ast.Attribute | ast.Subscript) -> Span:
    closing = _BEFORE_DOT.match(source.text, source.span(node.value)[1])
    assert closing
    return Span(source.span(node)[0], closing.end())


def name_span(source: Source, node: ast.AST) -> Span:
    """Return where a finding about this node points: at an attribute's or a keyword's name, else at all of it."""
    assert isinstance(node, ast.expr | ast.keyword | ast.alias)
    start, end = source.span(node)
    if isinstance(node, ast.Attribute):
        return Span(end - len(node.attr), end)
    if isinstance(node, ast.keyword | ast.alias):
        return Span(start, start + len((node.arg if isinstance(node, ast.keyword) else node.name) or ""))
    return Span(start, end)
