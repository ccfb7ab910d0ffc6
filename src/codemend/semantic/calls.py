"""What calls, operators and `with` give."""

from __future__ import annotations

import ast
import sys
from typing import TYPE_CHECKING

from codemend.catalog.api import Kind
from codemend.semantic import annotations as hints
from codemend.semantic import containers, docstrings, members, tables
from codemend.semantic.libraries import BUILTIN_CLASSES
from codemend.semantic.scopes import FUNCTIONS, Place, Scope
from codemend.semantic.values import (
    NEVER,
    NONE,
    UNKNOWN,
    Defined,
    Display,
    Evidence,
    Foreign,
    Instance,
    Method,
    Object,
    Option,
    Symbol,
    Type,
    derived,
    instance,
    just,
    union,
)

if TYPE_CHECKING:
    from codemend.semantic.resolver import Resolver

MOST_RETURNS = 12
_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
}
_NUMBERS = ("bool", "int", "float")
_KEEP_THE_RESULT = {
    *("staticmethod", "classmethod", "property", "cached_property", "abstractmethod", "override", "final"),
    *("cache", "lru_cache", "wraps", "fixture", "contextmanager", "asynccontextmanager"),
}


def result_of_call(resolver: Resolver, call: ast.Call, place: Place) -> Type:
    callee = resolver.type_of(call.func, place)
    return derived(callee, [_called(resolver, option, call, place) for option in callee.options])


def _called(resolver: Resolver, callee: Option, call: ast.Call, place: Place) -> Type:
    match callee:
        case Symbol(path):
            return _symbol_called(resolver, path, call, place)
        case Method(receiver, owner, name) if owner in BUILTIN_CLASSES:
            return containers.result_of_method(resolver, receiver, owner, name)
        case Method(receiver, owner, name) if entry := resolver.libraries.find(f"{owner}.{name}"):
            return tables.returned(resolver, entry, receiver, call, place)
        case Defined(scope) if scope.is_class:
            return just(Object(scope))
        case Defined(scope) if scope.is_deferred:
            return result_of_function(resolver, scope)
        case Instance() | Object():
            return special(resolver, callee, "__call__", call, place)
        case Foreign():
            return just(callee)
    return UNKNOWN


def _symbol_called(resolver: Resolver, path: str, call: ast.Call, place: Place) -> Type:
    if (known := containers.result_of_builtin(resolver, path, call, place)) is not None:
        return known
    libraries = resolver.libraries
    owner, _, name = (canonical := libraries.canonical(path)).rpartition(".")
    entry = libraries.find(path)
    if entry is None:
        if libraries.shelf.owner(path) or path.partition(".")[0] in sys.stdlib_module_names:
            # A rule file has no API table, and its classes are known only by their capital letter.
            return instance(canonical) if name[:1].isupper() else UNKNOWN
        return just(Foreign())
    if entry.kind is Kind.CLASS:
        chosen = tables.returned(resolver, entry, None, call, place)
        return chosen if chosen.options else instance(canonical)
    if entry.kind is Kind.VALUE:
        value = tables.declared_type(entry.type)
        return derived(value, [special(resolver, option, "__call__", call, place) for option in value.options])
    receiver = Instance(owner) if libraries.kind(owner) is Kind.CLASS else None
    return tables.returned(resolver, entry, receiver, None if entry.kind is Kind.METHOD else call, place)


def special(resolver: Resolver, receiver: Option, name: str, call: ast.Call | None, place: Place) -> Type:
    """Return what a special method, such as `__getitem__`, gives for the arguments of `call`."""
    if isinstance(receiver, Foreign):
        return just(receiver)
    if not isinstance(receiver, Instance | Object):
        return UNKNOWN
    if isinstance(receiver, Instance) and not resolver.libraries.find(f"{receiver.cls}.{name}"):
        return NEVER if receiver == NONE or _is_closed(resolver, receiver.cls) else UNKNOWN
    method = members.attribute(resolver, just(receiver), name)
    callables = [option for option in method.options if isinstance(option, Method | Defined)]
    return derived(method, [_called(resolver, option, call or call_with(), place) for option in callables])


def _is_closed(resolver: Resolver, cls: str) -> bool:
    """Whether the tables list all of a class's special methods: it is not compiled, and has no foreign base."""
    entries = [resolver.libraries.entry(ancestor) for ancestor in resolver.libraries.lineage(cls)]
    return all(entries) and any(entry.signatures for entry in entries if entry)


def call_with(*arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Constant(None), list(arguments), [])


def result_of_function(resolver: Resolver, function: Scope) -> Type:
    return resolver.solver.answer(function, lambda: _result(resolver, function))


def _result(resolver: Resolver, function: Scope) -> Type:
    node = function.node
    if isinstance(node, ast.Lambda):
        return resolver.type_of(node.body, Place(function, None))
    assert isinstance(node, FUNCTIONS) and function.outer
    if node.returns and (result := hints.instance_of(resolver, node.returns, function.outer)).informative:
        pass
    elif yields := function.index.yields[:MOST_RETURNS]:
        result = instance("Iterator", union([_yielded(resolver, value, place) for value, place in yields]))
    else:
        returns = function.index.results
        types = [resolver.type_of(value, place) if value else just(NONE) for value, place in returns[:MOST_RETURNS]]
        result = union(types + [UNKNOWN] * (not returns or len(returns) > MOST_RETURNS))
        if result.open and not result.informative:
            result = union([result, docstrings.documented_result(resolver, function)])
    transparent = _KEEP_THE_RESULT.issuperset(function.decorators)
    return result if transparent else result.resting_on(Evidence.INFERENCE)


def _yielded(resolver: Resolver, node: ast.expr, place: Place) -> Type:
    match node:
        case ast.YieldFrom(value):
            return containers.item(resolver, resolver.value_of(value, place))
        case ast.Yield(ast.expr() as value):
            return resolver.type_of(value, place)
    return just(NONE)


def entered(resolver: Resolver, node: ast.expr, place: Place) -> Type:
    """Return what `with node as x` binds."""
    manager = resolver.value_of(node, place)
    results = []
    for option in manager.options:
        if isinstance(option, Instance) and option.cls == "Iterator":
            results.append(containers.item(resolver, just(option)))
        else:
            result = special(resolver, option, "__enter__", None, place)
            results.append(result if result.options else just(option).opened())
    return derived(manager, results)


def result_of_operator(resolver: Resolver, left: ast.expr, op: ast.AST, right: ast.expr | None, place: Place) -> Type:
    if type(op) not in _OPERATORS:
        return instance("bool")
    name, first = f"__{_OPERATORS[type(op)]}__", resolver.value_of(left, place)
    second = resolver.value_of(right, place) if right else NEVER
    # Arithmetic is taken to be symmetric, so a number on the left defers to the array on the right.
    if right and first.open and not first.options:
        return _applied(resolver, second, name, left, place).opened() if not _plain(second) else UNKNOWN
    if not _plain(first):
        result = _applied(resolver, first, name, right, place)
        if right and second.options and not _plain(second):
            other = _applied(resolver, second, name, left, place)
            return union([result, other]) if other.options else result
        return result
    if right and not _plain(second):
        return _applied(resolver, second, name, left, place)
    if isinstance(op, ast.cmpop):
        return UNKNOWN if second.open else instance("bool")
    return derived(first, [_builtin_result(option, op, second) for option in first.options])


def _plain(type_: Type) -> bool:
    return all(isinstance(option, Instance | Display) and option.cls in BUILTIN_CLASSES for option in type_.options)


def _applied(resolver: Resolver, receiver: Type, name: str, operand: ast.expr | None, place: Place) -> Type:
    call = call_with(operand) if operand else None
    return derived(receiver, [special(resolver, option, name, call, place) for option in receiver.options])


def _builtin_result(option: Option, op: ast.AST, other: Type) -> Type:
    assert isinstance(option, Instance | Display)
    if option.cls not in _NUMBERS:
        return NEVER if option == NONE else instance(option.cls)
    classes = {option.cls, *(o.cls for o in other.options if isinstance(o, Instance | Display))}
    if other.open or not classes.issubset(_NUMBERS):
        return UNKNOWN
    return instance("float" if "float" in classes or isinstance(op, ast.Div) else "int")
