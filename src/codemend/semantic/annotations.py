"""Annotations, and the classes in an isinstance test, read as the values that they describe."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from codemend.catalog.api import Kind
from codemend.catalog.typetext import dotted
from codemend.semantic.flow import lookup
from codemend.semantic.libraries import BUILTIN_CLASSES
from codemend.semantic.scopes import How, Place
from codemend.semantic.tables import declared_type
from codemend.semantic.values import (
    NONE,
    UNKNOWN,
    Defined,
    Foreign,
    Instance,
    Object,
    Option,
    Symbol,
    Type,
    derived,
    instance,
    just,
    tuple_of,
    union,
)

if TYPE_CHECKING:
    from codemend.semantic.resolver import Resolver

_STANDARD = ("builtins.", "typing.", "typing_extensions.", "collections.abc.", "collections.")
_CONTAINERS = {
    **{name: name for name in BUILTIN_CLASSES},
    "List": "list",
    "Tuple": "tuple",
    "Set": "set",
    "FrozenSet": "frozenset",
    "Text": "str",
    **dict.fromkeys(["Dict", "Mapping", "MutableMapping", "DefaultDict", "defaultdict", "OrderedDict"], "dict"),
    **dict.fromkeys(["Sequence", "MutableSequence"], "list"),
    **dict.fromkeys(["Iterable", "Iterator", "Generator", "Collection", "AsyncIterator"], "Iterator"),
}


def instance_of(resolver: Resolver, node: ast.expr, place: Place) -> Type:
    """Return the values that an annotation allows."""
    return resolver.solver.answer((node, "annotation"), lambda: _described(resolver, node, place))


def _described(resolver: Resolver, node: ast.expr, place: Place) -> Type:
    match node:
        case ast.Constant(None):
            return just(NONE)
        case ast.Constant(str() as text):
            try:
                quoted = ast.parse(text.strip(), mode="eval").body
            except (SyntaxError, ValueError, RecursionError):
                return UNKNOWN
            # A quoted name may be bound anywhere in the scope, later too.
            return _described(resolver, quoted, Place(place.scope, None))
        case ast.BinOp(left, ast.BitOr(), right):
            return union([instance_of(resolver, left, place), instance_of(resolver, right, place)])
        case ast.Tuple(parts):
            return union([instance_of(resolver, part, place) for part in parts] or [UNKNOWN])
        case ast.Subscript(value, index):
            return _generic(resolver, value, index.elts if isinstance(index, ast.Tuple) else [index], place)
        case ast.Name(name):
            match lookup(name, place):
                case [alias] if alias and alias.how is How.VALUE and isinstance(alias.node, ast.expr):
                    return UNKNOWN if alias.steps else instance_of(resolver, alias.node, alias.place)
    if not dotted(node):
        return UNKNOWN
    named = resolver.type_of(node, place)
    return derived(named, [_instance(resolver, option) for option in named.options])


def _standard_name(option: Option) -> str | None:
    return option.path.rpartition(".")[2] if isinstance(option, Symbol) and option.path.startswith(_STANDARD) else None


def _instance(resolver: Resolver, option: Option) -> Type:
    if name := _standard_name(option):
        if name not in _CONTAINERS:
            return UNKNOWN
        # An abstract container may well be a library's object.
        return instance(_CONTAINERS[name]) if _CONTAINERS[name] != "Iterator" else UNKNOWN
    match option:
        case Defined(scope) if scope.is_class:
            return just(Object(scope))
        case Symbol(path) if not resolver.libraries.shelf.owner(path):
            return just(Foreign())
        case Symbol(path):
            entry = resolver.libraries.find(path)
            if entry is None or entry.kind is Kind.CLASS:
                return instance(resolver.libraries.canonical(path))
            aliased = declared_type(entry.type)
            return derived(aliased, [_instance(resolver, o) for o in aliased.options if isinstance(o, Symbol)])
    return UNKNOWN


def _generic(resolver: Resolver, origin: ast.expr, parts: list[ast.expr], place: Place) -> Type:
    options = resolver.type_of(origin, place).options
    name = _standard_name(options[0]) if options else None
    if name is None or not parts:
        return instance_of(resolver, origin, place)
    if name == "Literal":
        return union([resolver.type_of(part, place) for part in parts])
    arguments = [instance_of(resolver, part, place) for part in parts[: 1 if name == "Annotated" else None]]
    if name in ("Union", "Optional", "Annotated", "Final", "ClassVar"):
        return union(arguments + [just(NONE)] * (name == "Optional"))
    cls = _CONTAINERS.get(name)
    if cls == "tuple" and not (isinstance(parts[-1], ast.Constant) and parts[-1].value is ...):
        return tuple_of(*arguments)
    return just(Instance(cls, tuple(arguments[: 2 if cls == "dict" else 1]))) if cls else UNKNOWN
