"""Binding a call's arguments to parameters."""

import ast
from typing import NamedTuple

from codemend.catalog.signature import Signature


class Argument(NamedTuple):
    """One argument as it is written."""

    node: ast.expr | ast.keyword
    parameter: str | None
    """None if it is unpacked, goes to `*args`, or has a position that the signature does not explain."""

    @property
    def value(self) -> ast.expr:
        return self.node.value if isinstance(self.node, ast.keyword) else self.node

    @property
    def positional(self) -> bool:
        return not isinstance(self.node, ast.keyword)

    @property
    def unpacked(self) -> bool:
        return isinstance(self.node, ast.Starred) or (isinstance(self.node, ast.keyword) and self.node.arg is None)


def bind(call: ast.Call, signature: Signature | None, skip: int = 0) -> list[Argument]:
    """Return the arguments, positional ones first. `skip` leaves out a `self` that is passed explicitly."""
    names = iter(signature.positional if signature else ())
    arguments = []
    for node in call.args[skip:]:
        if isinstance(node, ast.Starred):
            names = iter(())
        arguments.append(Argument(node, next(names, None)))
    return arguments + [Argument(keyword, keyword.arg) for keyword in call.keywords]


def signature_of(args: ast.arguments, *, bound: bool) -> Signature:
    """Return the signature of one of the project's functions."""
    names = tuple(arg.arg for arg in [*args.posonlyargs, *args.args])
    return Signature(names[bound:], keyword_only=tuple(arg.arg for arg in args.kwonlyargs))


def default_of(args: ast.arguments, parameter: ast.arg) -> ast.expr | None:
    positional = reversed([*args.posonlyargs, *args.args])
    pairs = [
        *zip(positional, reversed(args.defaults), strict=False),
        *zip(args.kwonlyargs, args.kw_defaults, strict=True),
    ]
    return next((default for arg, default in pairs if arg is parameter), None)
