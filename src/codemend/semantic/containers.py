"""Builtin containers and functions: what is in them, and what they give."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from codemend.semantic import annotations as hints
from codemend.semantic import calls
from codemend.semantic.libraries import BUILTIN_CLASSES
from codemend.semantic.scopes import Place
from codemend.semantic.values import (
    NEVER,
    NONE,
    UNKNOWN,
    Defined,
    Display,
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

MOST_ITEMS = 12
_ONLY_READ_OR_TRACKED = {"append", "add", "items", "keys", "values", "get", "copy", "index", "count", "pop", "sort"}
_RESULTS = {
    **dict.fromkeys(["len", "ord", "hash", "id"], "int"),
    **dict.fromkeys(["repr", "format", "input", "chr"], "str"),
    **dict.fromkeys(["isinstance", "issubclass", "hasattr", "callable", "any", "all"], "bool"),
    **{name: name for name in BUILTIN_CLASSES},
    "open": "IO",
}
_COLLECTORS = {
    **{name: name for name in ("list", "tuple", "set", "frozenset")},
    **dict.fromkeys(["iter", "reversed"], "Iterator"),
    "sorted": "list",
}
_TEXT_METHODS = {
    *("format", "join", "strip", "lstrip", "rstrip", "lower", "upper", "title", "replace", "zfill", "capitalize"),
}


def item(resolver: Resolver, iterable: Type) -> Type:
    """Return the type of what looping over a value gives."""
    return derived(iterable, [_item(resolver, option) for option in iterable.options])


def _item(resolver: Resolver, option: Option) -> Type:
    match option:
        case Display():
            return resolver.solver.answer((option, "item"), lambda: _displayed(resolver, option, values=False))
        case Instance("str" | "range" as cls):
            return instance("str" if cls == "str" else "int")
        case Instance(cls, arguments, fixed=fixed) if cls in BUILTIN_CLASSES and option != NONE:
            return union(arguments if fixed else arguments[:1]) if arguments else UNKNOWN
    iterator = calls.special(resolver, option, "__iter__", None, resolver.place)
    plain = [o for o in iterator.options if isinstance(o, Instance | Display) and o.cls in BUILTIN_CLASSES]
    return derived(iterator, [_item(resolver, o) for o in plain]) if iterator.options else iterator


def dict_value(resolver: Resolver, option: Option) -> Type:
    if isinstance(option, Display):
        return resolver.solver.answer((option, "value"), lambda: _displayed(resolver, option, values=True))
    return option.arguments[1] if isinstance(option, Instance) and len(option.arguments) == 2 else UNKNOWN


def _displayed(resolver: Resolver, display: Display, *, values: bool) -> Type:
    node, place = display.node, display.place
    written: list[ast.expr | None]
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        written = [*node.elts[: MOST_ITEMS + 1]]
    elif isinstance(node, ast.Dict):
        pairs = zip(node.keys[: MOST_ITEMS + 1], node.values, strict=False)
        written = [value if values and key else key for key, value in pairs]
    else:
        place = Place(place.scope.module.scope_of(node, place), None)
        written = [(node.value if values else node.key) if isinstance(node, ast.DictComp) else getattr(node, "elt")]  # noqa: B009
    types = [resolver.type_of(part, place) if part else UNKNOWN for part in written]
    if display.name:
        scope = display.place.scope
        added = scope.index.additions.get(display.name, [])
        if display.cls == "dict" and not values:
            types += [UNKNOWN] * bool(added)
        else:
            types += [resolver.type_of(value, where) for value, where in added[:MOST_ITEMS]]
        escapes = "." in display.name or scope.is_class or len(added) > MOST_ITEMS
        if escapes or not _ONLY_READ_OR_TRACKED.issuperset(resolver.guesser.used_on(display.name, scope)):
            types.append(UNKNOWN)
    return union(types + [UNKNOWN] * (not types or len(written) > MOST_ITEMS))


def fixed_items(resolver: Resolver, option: Option) -> list[Type] | None:
    """Return the type of each item of a tuple, or of a list written on the spot, whose length is known."""
    match option:
        case Instance(arguments=arguments, fixed=True):
            return list(arguments)
        case Display(cls, ast.Tuple(elts) | ast.List(elts), place, name) if cls == "tuple" or not name:
            if len(elts) <= MOST_ITEMS and not any(isinstance(part, ast.Starred) for part in elts):
                return [resolver.type_of(part, place) for part in elts]
    return None


def item_at(resolver: Resolver, sequence: Type, position: int) -> Type:
    """Return the type of one item of a value that is unpacked or indexed."""
    results = []
    for option in (sequence := resolver.as_value(sequence)).options:
        items = fixed_items(resolver, option)
        if items is None:
            results.append(_item(resolver, option))
        elif -len(items) <= position < len(items):
            results.append(items[position])
    return derived(sequence, results)


def subscript(resolver: Resolver, container: Type, index: ast.expr, place: Place) -> Type:
    return derived(container, [_subscript(resolver, option, index, place) for option in container.options])


def _subscript(resolver: Resolver, option: Option, index: ast.expr, place: Place) -> Type:
    if not isinstance(option, Instance | Display) or option.cls not in BUILTIN_CLASSES:
        return calls.special(resolver, option, "__getitem__", calls.call_with(index), place)
    if option == NONE:
        return NEVER
    if option.cls == "dict":
        if isinstance(option, Display) and isinstance(option.node, ast.Dict) and isinstance(index, ast.Constant):
            pairs = zip(option.node.keys[:MOST_ITEMS], option.node.values, strict=False)
            value = next((v for k, v in pairs if isinstance(k, ast.Constant) and k.value == index.value), None)
            if value and option.name not in option.place.scope.index.additions:
                return resolver.type_of(value, option.place)
        return dict_value(resolver, option)
    if isinstance(index, ast.Slice):
        return instance(option.cls, _item(resolver, option))
    match index:
        case ast.Constant(int() as position):
            return item_at(resolver, just(option), position)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() as position)):
            return item_at(resolver, just(option), -position)
    return _item(resolver, option)


def result_of_method(resolver: Resolver, receiver: Option, cls: str, name: str) -> Type:
    """Return what a method of a builtin gives."""
    match cls, name:
        case _, "copy":
            return just(receiver)
        case "dict", "keys":
            return instance("Iterator", _item(resolver, receiver))
        case "dict", "values":
            return instance("Iterator", dict_value(resolver, receiver))
        case "dict", "items":
            return instance("Iterator", tuple_of(_item(resolver, receiver), dict_value(resolver, receiver)))
        case "dict", "get" | "pop" | "setdefault":
            return dict_value(resolver, receiver).opened()
        case "list" | "set", "pop":
            return _item(resolver, receiver)
        case "str", "split" | "rsplit" | "splitlines":
            return instance("list", instance("str"))
        case ("str", "encode") | ("bytes", "decode"):
            return instance("bytes" if cls == "str" else "str")
        case "str" | "bytes", _ if name in _TEXT_METHODS:
            return instance(cls)
    return UNKNOWN


def result_of_builtin(resolver: Resolver, path: str, call: ast.Call, place: Place) -> Type | None:
    """Return what a builtin, or a standard function that passes its argument on, gives. None for all others."""

    def items(node: ast.expr) -> Type:
        return item(resolver, resolver.value_of(node, place))

    name = path.removeprefix("builtins.")
    match name, call.args:
        case "copy.copy" | "copy.deepcopy", [value, *_]:
            return resolver.type_of(value, place)
        case "importlib.import_module" | "pytest.importorskip", [ast.Constant(str() as module), *_]:
            return just(Symbol(module))
        case "typing.cast", [annotation, _]:
            return hints.instance_of(resolver, annotation, place)
        case "itertools.chain" | "itertools.cycle", [_, *_]:
            return instance("Iterator", union([items(value) for value in call.args[:MOST_ITEMS]]))
        case _ if name == path:
            return None
        case "super", _:
            scope = place.scope
            while scope.outer and not scope.owner:
                scope = scope.outer.scope
            return just(Object(scope.owner, inherited=True)) if scope.owner else UNKNOWN
        case "enumerate", [value, *_]:
            return instance("Iterator", tuple_of(instance("int"), items(value)))
        case "zip", values if not any(isinstance(value, ast.Starred) for value in values):
            return instance("Iterator", tuple_of(*map(items, values[:MOST_ITEMS])))
        case "next", [value]:
            return items(value)
        case "type", [value]:
            known = resolver.value_of(value, place)
            return derived(known, [_class_of(option) for option in known.options])
        case _, [value] if name in _COLLECTORS:
            return instance(_COLLECTORS[name], items(value))
    return instance(_RESULTS[name]) if name in _RESULTS else UNKNOWN


def _class_of(option: Option) -> Type:
    if isinstance(option, Object):
        return just(Defined(option.scope))
    return just(Symbol(option.cls)) if isinstance(option, Instance) and "." in option.cls else UNKNOWN
