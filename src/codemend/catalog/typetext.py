"""Types as packs and guards write them: `pandas.Series | list[int] | Literal['a'] | None`.

Library classes go by their full names and builtins by their own. `Any` is a value of unknown type, so
`X | Any` means "probably X". `Self` is the receiver, `T` is its first argument (as in
`numpy.ndarray[matplotlib.axes.Axes]`), `type[X]` is the class itself, `tuple[X, ...]` has any length,
and every other iterable of X is `Iterator[X]`.
"""

import ast
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True, slots=True)
class Term:
    """One alternative of a union."""

    name: str
    arguments: tuple[tuple["Term", ...], ...] = ()
    values: tuple[object, ...] = ()
    """The values of a `Literal`."""


Union = tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Guard:
    """`A | B` holds for a value known to be one of them; `not A | B` holds unless it is known that it may be."""

    terms: Union
    negated: bool = False


def dotted(node: ast.expr) -> str | None:
    """Return `a.b.c` for that chain of names, and None for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


@cache
def parse_type(text: str) -> Union:
    """Raise ValueError if the text is not a type."""
    try:
        return _union(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        raise ValueError(f"{text!r} is not a type") from None


@cache
def parse_guard(text: str) -> Guard:
    """Raise ValueError if the text is not a type, or `not` and a type."""
    return Guard(parse_type(text.removeprefix("not ")), text.startswith("not "))


def _union(node: ast.expr) -> Union:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            return _union(left) + _union(right)
        case ast.Constant(None):
            return (Term("None"),)
        case ast.Constant(value) if value is ...:
            return (Term("..."),)
        case ast.Subscript(value, index) if name := dotted(value):
            items = index.elts if isinstance(index, ast.Tuple) else [index]
            if name == "Literal":
                return (Term(name, values=tuple(map(ast.literal_eval, items))),)
            return (Term(name, tuple(map(_union, items))),)
        case _ if name := dotted(node):
            return (Term(name),)
    raise ValueError
