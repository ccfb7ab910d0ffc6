"""The statements that a module or class body runs, and the names that they bind."""

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from codemend.catalog.typetext import dotted

Function = ast.FunctionDef | ast.AsyncFunctionDef
PythonVersion = tuple[int, ...]

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def statements(body: Sequence[ast.stmt], python: PythonVersion | None) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield (statement, whether only type checkers see it), looking into `if`, `try` and `with`.

    Of two branches, the likelier comes last, so that its bindings win. Tests of `sys.version_info` are decided
    for `python`, if it is given.
    """
    for node in body:
        match node:
            case ast.If(test) if (dotted(test) or "").endswith("TYPE_CHECKING"):
                yield from ((inner, True) for inner, _ in statements(node.body, python))
                yield from statements(node.orelse, python)
            case ast.If(test):
                holds = _decide(test, python)
                branches = [[] if holds is True else node.orelse, [] if holds is False else node.body]
                for branch in reversed(branches) if _is_for_windows(test) else branches:
                    yield from statements(branch, python)
            case ast.Try():
                fallbacks = [inner for handler in node.handlers for inner in handler.body]
                yield from statements([*fallbacks, *node.body, *node.orelse, *node.finalbody], python)
            case ast.With():
                yield from statements(node.body, python)
            case _:
                yield node, False


def _is_for_windows(test: ast.expr) -> bool:
    match test:
        case ast.Compare(_, [ast.Eq()], [ast.Constant("win32" | "nt")]):
            return True
    return False


def _decide(test: ast.expr, python: PythonVersion | None) -> bool | None:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return False
        case ast.Compare(left, [op], [ast.Tuple(items)]) if python and type(op) in _COMPARISONS:
            bound = tuple(item.value for item in items if isinstance(item, ast.Constant) and type(item.value) is int)
            if dotted(left) == "sys.version_info":
                return _COMPARISONS[type(op)]((*python[:2], 99), bound)
        case ast.BoolOp(op, values):
            decisive = isinstance(op, ast.Or)
            answers = {_decide(value, python) for value in values}
            return decisive if decisive in answers else None if None in answers else not decisive
    return None


def bound_names(node: ast.stmt) -> list[str]:
    """Return the names that a definition or an assignment binds."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.AnnAssign(ast.Name(name)):
            return [name]
        case ast.Assign(targets):
            items = [item for t in targets for item in (t.elts if isinstance(t, ast.Tuple | ast.List) else [t])]
            return [item.id for item in items if isinstance(item, ast.Name)]
    # `type X = ...` has a node only from Python 3.12.
    return [vars(node)["name"].id] if type(node).__name__ == "TypeAlias" else []


def assigned_value(node: ast.stmt) -> ast.expr | None:
    """Return what a statement assigns, whole, to a name."""
    if isinstance(node, ast.Assign):
        return node.value if any(isinstance(target, ast.Name) for target in node.targets) else None
    value: ast.expr | None = getattr(node, "value", None) if bound_names(node) else None
    return value


def strings(node: ast.expr) -> list[str] | None:
    """Return the items of a literal list, tuple or set of strings, or of `"a b".split()`."""
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            found = [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)]
            return found if len(found) == len(items) else None
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "split"), []):
            return text.split()
    return None
