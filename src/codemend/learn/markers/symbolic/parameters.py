"""The parameters of a function as written."""

import ast
from dataclasses import dataclass
from functools import lru_cache

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function


@dataclass(frozen=True)
class Parameters:
    positional: tuple[str, ...]
    positional_only: int
    keyword_only: tuple[str, ...]
    defaults: dict[str, ast.expr]
    star: str | None
    double_star: str | None

    @property
    def named(self) -> tuple[str, ...]:
        return self.positional + self.keyword_only

    @property
    def required(self) -> list[str]:
        return [name for name in self.named if name not in self.defaults]


@lru_cache(maxsize=512)
def parameters(node: Function | ast.Lambda, skip: int = 0) -> Parameters:
    """Read a function's parameters, without the first `skip`."""
    written = node.args
    positional = [parameter.arg for parameter in written.posonlyargs + written.args]
    defaults = dict(zip(reversed(positional), reversed(written.defaults), strict=False))
    defaults |= {p.arg: value for p, value in zip(written.kwonlyargs, written.kw_defaults, strict=True) if value}
    return Parameters(
        tuple(positional[skip:]),
        max(len(written.posonlyargs) - skip, 0),
        tuple(parameter.arg for parameter in written.kwonlyargs),
        defaults,
        written.vararg.arg if written.vararg else None,
        written.kwarg.arg if written.kwarg else None,
    )


def decorator_names(node: ast.AST) -> list[str]:
    """Return the last word of each decorator's name."""
    written: list[ast.expr] = getattr(node, "decorator_list", [])
    heads = (decorator.func if isinstance(decorator, ast.Call) else decorator for decorator in written)
    return [(dotted(head) or "").rpartition(".")[2] for head in heads]


def code_of(node: Function | ast.Lambda) -> list[ast.stmt]:
    """Return a function's body without its docstring."""
    if isinstance(node, ast.Lambda):
        return [ast.Return(node.body)]
    return node.body[ast.get_docstring(node, clean=False) is not None :]
