"""What a deprecation is made of: names, pairs of them, and the paper's tree over those pairs.

    root -> depr [repl]    ns   -> <code> func | <code> attr
    depr -> ns [ns]...     func -> <code> [arg]
    repl -> ns [ns]...     attr -> <code>,  arg -> <code>

A name with no namespace stands directly under `depr` or `repl`.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

Pair: TypeAlias = tuple[str, str | None]
"""A deprecated expression and its replacement: `a.b`, `f()` or `f(x)`."""

Tree: TypeAlias = tuple["str | Tree", ...]
"""A label followed by its children."""


class Name(NamedTuple):
    """An attribute, a callable or a parameter. A parameter whose function is not known yet has no path."""

    path: str
    call: bool = False
    arg: str = ""

    @classmethod
    def from_expr(cls, expr: str) -> "Name":
        path, bracket, arg = expr.partition("(")
        return cls(path, bool(bracket), arg.removesuffix(")"))

    @property
    def expr(self) -> str:
        return f"{self.path}({self.arg})" if self.call else self.path

    @property
    def namespace(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def leaf(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def tree(self) -> Tree:
        args = [("arg", arg.strip()) for arg in self.arg.split(",") if arg.strip()]
        member: Tree = ("func" if self.call else "attr", self.leaf, *args)
        return ("ns", self.namespace, member) if self.namespace else member

    def within(self, namespace: str) -> "Name":
        """Qualify by `namespace`, without repeating what the path already says: `a.B` + `B.f` is `a.B.f`."""
        outer, inner = namespace.split("."), self.path.split(".")
        if inner[0] in outer and (len(inner) > 1 or inner[0][:1].isupper()):
            outer = outer[: outer.index(inner[0])]
        return Name(".".join(part for part in outer + inner if part), self.call, self.arg)


def tree_of(pairs: Iterable[Pair]) -> Tree:
    """Build the tree of these pairs, in their order."""
    pairs = list(pairs)
    depr: Tree = ("depr", *(Name.from_expr(old).tree for old, _ in pairs))
    repl: Tree = ("repl", *(Name.from_expr(new).tree for _, new in pairs if new))
    return ("root", depr, repl) if repl[1:] else ("root", depr)


def bracketed(tree: Tree | str) -> str:
    """Write a tree in the paper's Lisp notation."""
    return tree if isinstance(tree, str) else f"({' '.join(map(bracketed, tree))})"
