"""What can be told from a definition's own syntax."""

import ast
import re
from collections.abc import Iterator, Sequence

from codemend.catalog.signature import Signature, parse_signature
from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function

_PROPERTY = re.compile(r"property|readonly|attribute|^reify$|^lazy|^[gs]etter$|^deleter$", re.IGNORECASE)


def last_name(path: str) -> str:
    return path.rpartition(".")[2]


def decorators(node: ast.ClassDef | Function) -> list[str]:
    """Return the last component of each decorator's name."""
    called = (item.func if isinstance(item, ast.Call) else item for item in node.decorator_list)
    return [last_name(dotted(item) or "") for item in called]


def is_property(node: Function) -> bool:
    return any(map(_PROPERTY.search, decorators(node)))


def variants(nodes: Sequence[ast.stmt]) -> tuple[list[Function], Function | None]:
    """Split the statements that bind a name into its overloads and its implementation, or a property's getter."""
    functions = [node for node in nodes if isinstance(node, Function)]
    overloads = [node for node in functions if "overload" in decorators(node)]
    plain = [node for node in functions if {"overload", "setter", "deleter"}.isdisjoint(decorators(node))]
    return overloads, plain[-1] if plain else None


def own_statements(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield a function's statements at any depth, but not those of the functions and classes within it."""
    pending = list(reversed(body))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ast.ClassDef | Function):
            parts = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
            blocks = [getattr(part, name, ()) for part in parts for name in ("body", "orelse", "finalbody")]
            pending += reversed([inner for block in blocks for inner in block])


def parameters(node: Function) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]


def signature_of(node: Function, *, bound: bool) -> Signature:
    """Return a function's signature; for a `bound` one, without the receiver."""
    args = node.args
    positional = [arg.arg for arg in (*args.posonlyargs, *args.args)]
    optional = positional[len(positional) - len(args.defaults) :]
    optional += [arg.arg for arg, default in zip(args.kwonlyargs, args.kw_defaults, strict=True) if default]
    # Before `/` was syntax, stubs marked a positional-only parameter with two underscores.
    marked = [index + 1 for index, name in enumerate(positional) if name.startswith("__")]
    return Signature(
        tuple(positional[bound:]),
        max(0, max([len(args.posonlyargs), *marked]) - bound),
        tuple(arg.arg for arg in args.kwonlyargs),
        frozenset(optional),
        args.vararg.arg if args.vararg else None,
        args.kwarg.arg if args.kwarg else None,
    )


def widest(signatures: Sequence[Signature]) -> Signature:
    """Return one signature that accepts the calls of all these overloads."""
    longest = max(signatures, key=lambda signature: len(signature.positional))
    named = [{*signature.positional, *signature.keyword_only} for signature in signatures]
    keywords = (
        name for other in signatures for name in (*other.positional[other.positional_only :], *other.keyword_only)
    )
    keyword_only = tuple(name for name in dict.fromkeys(keywords) if name not in longest.positional)
    required = set.intersection(*(names - other.optional for names, other in zip(named, signatures, strict=True)))
    return Signature(
        longest.positional,
        longest.positional_only,
        keyword_only,
        frozenset({*longest.positional, *keyword_only} - required),
        next(filter(None, (signature.star for signature in signatures)), None),
        next(filter(None, (signature.double_star for signature in signatures)), None),
    )


def documented_signature(name: str, doc: str) -> Signature | None:
    """Read the signature that starts a compiled function's docstring, if it is written as Python."""
    match = re.match(rf"\s*(?:\w+\.)?{name}(\(.*?\))[ \t]*(?:->.*?)?\n", doc[:1000], re.DOTALL)
    try:
        node = ast.parse(f"def f{match[1]}: 0").body[0] if match else None
    except (SyntaxError, ValueError):
        return None
    return signature_of(node, bound=False) if isinstance(node, Function) else None


def field_signature(node: ast.ClassDef) -> Signature | None:
    """Return the constructor's signature of a dataclass or named tuple that inherits no fields."""
    bases = [last_name(dotted(base) or "?") for base in node.bases]
    if bases != ["NamedTuple"] and (bases or "dataclass" not in decorators(node)):
        return None
    if any("kw_only" in ast.unparse(part).lower() or "init=" in ast.unparse(part) for part in _declarations(node)):
        return None
    fields = [f for f in node.body if isinstance(f, ast.AnnAssign) and "ClassVar" not in ast.unparse(f.annotation)]
    return parse_signature(", ".join(f"{dotted(field.target)}{'=' * bool(field.value)}" for field in fields))


def _declarations(node: ast.ClassDef) -> list[ast.AST]:
    return [*node.decorator_list, *(item for item in node.body if isinstance(item, ast.AnnAssign))]
