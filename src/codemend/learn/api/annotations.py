"""Annotations and overloads as the types and cases of a pack."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from codemend.catalog.api import Case, Kind
from codemend.catalog.signature import Signature
from codemend.catalog.typetext import dotted
from codemend.learn.api.survey import Subject, Survey
from codemend.learn.api.syntax import last_name, parameters, signature_of, widest
from codemend.learn.api.unions import ANY, BUILTINS, Type, generic, is_known, spell, union
from codemend.learn.bindings import Function, assigned_value
from codemend.learn.modules import Namespace

ARRAY = "numpy.ndarray"
"""The scientific libraries' annotations and docstrings have short names for it."""

_TYPING = ("typing.", "typing_extensions.", "collections.abc.", "_collections_abc.", "builtins.")
_SPELLINGS = {
    **{name: name for name in BUILTINS},
    **{name.title(): name for name in ("list", "tuple", "dict", "set", "type")},
    **dict.fromkeys(["Iterator", "Iterable", "Generator", "Sequence", "Collection", "ValuesView"], "Iterator"),
    # The engine enters an iterator as `contextmanager` would.
    "ContextManager": "Iterator",
    **dict.fromkeys(["TypeGuard", "TypeIs"], "bool"),
    **dict.fromkeys(["LiteralString", "Text"], "str"),
    "type": "type",
    "Self": "Self",
}
_WRAPPERS = {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly"}
_MAX_DEPTH = 12


@dataclass(frozen=True)
class Annotations:
    """Reads the annotations that stand in one module or class."""

    survey: Survey
    scope: Namespace
    receiver: str | None = None
    """The type variable that `self` is annotated with."""
    exact: bool = False
    """For guards: keep literals, and give up on what only approximates the annotation."""
    depth: int = 0

    def read(self, node: ast.expr | None) -> Type:
        if self.depth > _MAX_DEPTH:
            return ANY
        inner = replace(self, depth=self.depth + 1)
        match node:
            case ast.Constant(None):
                return ("None",)
            case ast.Constant(str(text)):
                return inner.read(_parsed(text))
            case ast.BinOp(op=ast.BitOr()):
                return union(map(inner.read, _alternatives(node)))
            case ast.Name(name) if name == self.receiver:
                return ("Self",)
            case ast.Subscript(value, index):
                return inner._named(value, index.elts if isinstance(index, ast.Tuple) else [index])
            case ast.Name() | ast.Attribute():
                return inner._named(node, [])
        return ANY

    def _named(self, node: ast.expr, arguments: Sequence[ast.expr]) -> Type:
        found = self.survey.modules.lookup(self.scope, node, stubs=self.scope.stub)
        if found and found.scope and found.scope.path != found.scope.module.name and isinstance(node, ast.Name):
            # A method called `list` or `type` does not change what its neighbours' annotations mean.
            module = self.survey.modules.namespace(self.scope.module.name, stubs=self.scope.stub)
            found = self.survey.modules.lookup(module, node, stubs=self.scope.stub) or found
        if not found:
            return ANY
        if found.path.startswith(_TYPING):
            return self._special(last_name(found.path), arguments)
        if not self.survey.is_own(found.path):
            if found.path.endswith(".NDArray"):
                return (ARRAY,)
            return ANY if "typing" in found.path or found.path[0] == "_" or found.is_module else (found.path,)
        subject = self.survey.subject(found)
        if subject.kind is Kind.CLASS:
            return (subject.path,) if is_nominal(subject) else ANY
        value = assigned_value(found.node) if found.node else None
        if not found.scope or not value:
            return ANY
        return replace(self, scope=found.scope, receiver=None)._aliased(value)

    def _aliased(self, value: ast.expr) -> Type:
        if not isinstance(value, ast.Call):
            return self.read(value)
        if last_name(dotted(value.func) or "") not in ("TypeVar", "NewType", "TypeAliasType"):
            return ANY
        limits = [*value.args[1:], *(keyword.value for keyword in value.keywords if keyword.arg == "bound")]
        return union(map(self.read, limits)) or ANY

    def _special(self, name: str, arguments: Sequence[ast.expr]) -> Type:
        if name in ("Union", "Optional"):
            return union([*map(self.read, arguments), *[("None",)] * (name == "Optional")]) or ANY
        if name in _WRAPPERS and arguments:
            return self.read(arguments[0])
        if name == "Literal":
            return union(map(self._literal, arguments))
        if name in ("NoReturn", "Never"):
            return ()
        spelled = _SPELLINGS.get(name)
        if not spelled or (self.exact and (arguments or spelled not in BUILTINS)):
            return ANY
        if spelled in ("tuple", "dict"):
            items = [("...",) if ast.unparse(item) == "..." else self.read(item) for item in arguments]
            return generic(spelled, *items) if "*" not in "".join(map(ast.unparse, arguments)) else (spelled,)
        if spelled in ("list", "set", "type", "Iterator"):
            return generic(spelled, *map(self.read, arguments[:1]))
        return (spelled,)

    def _literal(self, node: ast.expr) -> Type:
        if not isinstance(node, ast.Constant) or not isinstance(node.value, str | bytes | int | None):
            return ANY
        if node.value is None:
            return ("None",)
        return (f"Literal[{node.value!r}]" if self.exact else type(node.value).__name__,)

    def returned(self, function: Function, *, bound: bool) -> Type:
        """Return what a function is annotated to give."""
        if isinstance(function, ast.AsyncFunctionDef):
            return ANY
        first = parameters(function)[:1] if bound else []
        variable = first[0].annotation if first else None
        variable = _parsed(str(variable.value)) if isinstance(variable, ast.Constant) else variable
        if isinstance(variable, ast.Subscript) and last_name(dotted(variable.value) or "").lower() == "type":
            variable = variable.slice
        return replace(self, receiver=variable.id if isinstance(variable, ast.Name) else None).read(function.returns)

    def overloaded(self, overloads: Sequence[Function], *, bound: bool) -> tuple[Type, tuple[Case, ...]]:
        """Return the type that overloads give by default, and the cases in which the arguments tell more."""
        results = [self.returned(overload, bound=bound) for overload in overloads]
        whole = union(results)
        if len(set(results)) == 1 or not is_known(whole):
            return whole, ()
        signatures = [signature_of(overload, bound=bound) for overload in overloads]
        merged = widest(signatures)
        exact = replace(self, exact=True)
        declared = [{arg.arg: arg.annotation for arg in parameters(overload)} for overload in overloads]
        cases = []
        for name in (*merged.positional, *merged.keyword_only):
            spellings = {ast.dump(types[name] or ast.Pass()) for types in declared if name in types}
            if len(spellings) > 1:
                guards = [exact.read(types.get(name)) for types in declared]
                cases += [Case(((name, spell(g)),), spell(result)) for g, result in _narrowings(guards, results, whole)]
        switches = [name for name in (*merged.positional, *merged.keyword_only) if name in merged.optional]
        switches = [name for name in switches if any(_requires(signature, name) for signature in signatures)]
        plain = [r for r, s in zip(results, signatures, strict=True) if not any(_requires(s, n) for n in switches)]
        default = union(plain)
        if not is_known(default) or "Any" in default or {*default, "None"} == {*whole, "None"}:
            return whole, tuple(case for case in cases if not case.type.endswith("Any"))
        for name in switches:
            taking = (r for r, s in zip(results, signatures, strict=True) if _takes(s, name, merged))
            cases.append(Case(((name, "Any"),), spell(union(taking) or ANY)))
        return default, tuple(cases)


def is_nominal(cls: Subject) -> bool:
    """Whether values of this type really are instances of it, as those of a protocol are not."""
    nodes = [definition.node for definition in cls.definitions[:1]]
    bases = [ast.unparse(base) for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases]
    return not any(last_name(base.partition("[")[0]) in ("Protocol", "TypedDict") for base in bases)


def _requires(signature: Signature, name: str) -> bool:
    return name in (*signature.positional, *signature.keyword_only) and name not in signature.optional


def _takes(signature: Signature, name: str, merged: Signature) -> bool:
    by_position = name in merged.positional[: len(signature.positional)] or signature.star is not None
    return by_position or signature.accepts(name)


def _narrowings(guards: Sequence[Type], results: Sequence[Type], whole: Type) -> Iterator[tuple[Type, Type]]:
    """Yield (guard, result) where an argument that meets the guard rules some overloads out."""
    for guard in dict.fromkeys(guards):
        if guard and "Any" not in guard:
            result = union(r for other, r in zip(guards, results, strict=True) if _may_overlap(guard, other))
            if result and set(whole) not in (set(result), {*result, "None"}):
                yield guard, result


def _may_overlap(first: Type, second: Type) -> bool:
    def overlap(a: str, b: str) -> bool:
        if a.startswith("Literal[") and b.startswith("Literal["):
            return a == b
        return _family(a) == _family(b)

    return "Any" in second or any(overlap(a, b) for a in first for b in second)


def _family(name: str) -> str:
    """Group the types that one value can have at once. Any two classes may share a subclass."""
    if name.startswith("Literal["):
        name = type(ast.literal_eval(name.removeprefix("Literal[")[:-1])).__name__
    return "number" if name in ("bool", "int", "float") else name if name in BUILTINS or name == "None" else "class"


def _alternatives(node: ast.expr) -> Iterator[ast.expr]:
    rest = []
    while isinstance(node, ast.BinOp):
        rest.append(node.right)
        node = node.left
    yield node
    yield from reversed(rest)


def _parsed(text: str) -> ast.expr | None:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
