"""Attributes of modules, classes and instances, the project's and the libraries'."""

from __future__ import annotations

import ast
import sys
from typing import TYPE_CHECKING

from codemend.catalog.api import Kind
from codemend.semantic import calls, names, tables
from codemend.semantic.flow import assignments, reaching
from codemend.semantic.libraries import BUILTIN_CLASSES
from codemend.semantic.scopes import FUNCTIONS, Binding, How, Place, Scope, variable
from codemend.semantic.values import (
    NEVER,
    UNKNOWN,
    Defined,
    Display,
    Foreign,
    Instance,
    Method,
    Object,
    Option,
    Symbol,
    Type,
    derived,
    just,
    union,
)

if TYPE_CHECKING:
    from codemend.semantic.resolver import Resolver

MOST_ANCESTORS = 30
_PROPERTIES = {"property", "cached_property", "abstractproperty"}
_TRANSPARENT = {"object", "abc.ABC", "typing.Generic", "typing.Protocol"}


def type_of_attribute(resolver: Resolver, node: ast.Attribute, place: Place) -> Type:
    key = variable(node)
    local = reaching(key, place) if key else [None]
    types = [names.type_of_binding(resolver, binding) for binding in local if binding]
    if None in local or not types:
        types.append(attribute(resolver, resolver.type_of(node.value, place), node.attr))
    return union(types)


def attribute(resolver: Resolver, receiver: Type, name: str) -> Type:
    """Return the type of an attribute. An option that lacks it is taken not to be the receiver."""
    match receiver.options:
        case [Symbol(path)] if not _has_typed_member(resolver, receiver, name):
            return derived(receiver, [just(Symbol(f"{path}.{name}"))])
    receiver = resolver.as_value(receiver)
    return derived(receiver, [_attribute(resolver, option, name) for option in receiver.options])


def _has_typed_member(resolver: Resolver, symbol: Type, name: str) -> bool:
    """Whether a name is listed for the class of a library's value. If not, as with options, the path goes on."""
    classes = [option.cls for option in resolver.as_value(symbol).options if isinstance(option, Instance)]
    return any(resolver.libraries.has(cls, name) for cls in classes)


def _attribute(resolver: Resolver, option: Option, name: str) -> Type:
    match option:
        case Symbol(path):
            return just(Symbol(f"{path}.{name}"))
        case Instance(cls) | Display(cls):
            return _library_member(resolver, option, cls, name)
        case Defined(scope) if not scope.outer:
            return names.exported(resolver, scope.module, name)
        case Defined(scope) if scope.is_class:
            return _project_member(resolver, option, name)
        case Object():
            return resolver.solver.answer((option, name), lambda: _project_member(resolver, option, name))
        case Foreign():
            return just(option)
    return UNKNOWN


def _library_member(resolver: Resolver, receiver: Instance | Display | Object, cls: str, name: str) -> Type:
    if cls in BUILTIN_CLASSES:
        return just(Method(receiver, cls, name)) if hasattr(BUILTIN_CLASSES[cls], name) else NEVER
    if entry := resolver.libraries.find(f"{cls}.{name}"):
        if entry.kind is Kind.VALUE:
            return tables.declared_type(entry.type, receiver)
        return just(Symbol(f"{cls}.{name}") if entry.kind is Kind.CLASS else Method(receiver, cls, name))
    if name.startswith("_"):
        return UNKNOWN
    if fallback := resolver.libraries.find(f"{cls}.__getattr__"):
        return tables.declared_type(fallback.type, receiver)
    return NEVER if resolver.libraries.find(cls) else UNKNOWN


def ancestors(resolver: Resolver, scope: Scope) -> list[Scope | str | None]:
    """Return a class and its bases, depth first: the project's by scope, others by path, unknown ones as None."""
    found: list[Scope | str | None] = []
    pending: list[Scope | str | None] = [scope]
    while pending and len(found) < MOST_ANCESTORS:
        current = pending.pop()
        if current in found or current in _TRANSPARENT:
            continue
        found.append(current)
        if isinstance(current, Scope) and isinstance(current.node, ast.ClassDef) and current.outer:
            pending += [_base(resolver, base, current.outer) for base in reversed(current.node.bases)]
    return found


def _base(resolver: Resolver, node: ast.expr, place: Place) -> Scope | str | None:
    match resolver.type_of(node.value if isinstance(node, ast.Subscript) else node, place).options:
        case [Defined(scope)] if scope.is_class:
            return scope
        case [Symbol(path)]:
            return resolver.libraries.canonical(path).removeprefix("builtins.")
    return None


def provider(resolver: Resolver, option: Object | Defined, name: str) -> tuple[list[Binding], list[str], bool]:
    """Look a member up on one of the project's classes.

    Return the project's bindings of it; the libraries' classes to try if there are none; and whether an
    ancestor that we cannot see into comes before those, and might define it.
    """
    bindings: list[Binding] = []
    classes: list[str] = []
    hidden = False
    inherited = isinstance(option, Object) and option.inherited
    own = own_bindings(option.scope, name, isinstance(option, Object))
    if not inherited and own and own[0].how is How.DEFINITION:
        return own, [], False
    for ancestor in ancestors(resolver, option.scope)[inherited:]:
        if isinstance(ancestor, Scope):
            bindings += own_bindings(ancestor, name, isinstance(option, Object))
            if bindings and bindings[0].how is How.DEFINITION:
                break
        elif ancestor is None or not (resolver.libraries.shelf.owner(ancestor) or _is_standard(ancestor)):
            hidden = hidden or not classes
        elif not bindings:
            classes.append(ancestor)
            if resolver.libraries.has(ancestor, name):
                return [], [ancestor], hidden
    return bindings, [] if bindings else classes, hidden


def _is_standard(path: str) -> bool:
    return "." not in path or path.partition(".")[0] in sys.stdlib_module_names


def own_bindings(scope: Scope, name: str, of_instance: bool) -> list[Binding]:
    """Return what a class's body binds to a name, and what its methods assign to `self.name`."""
    text, (start, end) = scope.module.source.text, scope.span
    if text.find(name, start, end) < 0:
        return []
    bindings = assignments(scope.index, name)
    if bindings and bindings[0].how is How.DEFINITION:
        return bindings
    for method in scope.methods_assigning(name):
        if method.receiver and (of_instance or "classmethod" in method.decorators):
            bindings = bindings + assignments(method.index, f"{method.receiver}.{name}")
    return bindings


def _project_member(resolver: Resolver, option: Object | Defined, name: str) -> Type:
    bindings, classes, hidden = provider(resolver, option, name)
    if bindings and isinstance(bindings[0].node, FUNCTIONS):
        function = bindings[0].place.scope.module.scope_of(bindings[0].node, bindings[0].place)
        if not _PROPERTIES.isdisjoint(function.decorators):
            return calls.result_of_function(resolver, function)
        bindings = bindings[-1:]
    if bindings:
        declared = [binding for binding in bindings if binding.how is How.ANNOTATED]
        return union([names.type_of_binding(resolver, binding) for binding in declared[:1] or bindings[:20]])
    if not classes:
        return UNKNOWN
    if isinstance(option, Defined):
        entry = resolver.libraries.find(path := f"{classes[0]}.{name}")
        makes_its_class = entry and entry.kind is Kind.FUNCTION and "Self" in (entry.type or "")
        return just(Method(Object(option.scope), classes[0], name) if makes_its_class else Symbol(path))
    result = _library_member(resolver, Object(option.scope), classes[0], name)
    return result.opened() if hidden or not result.options else result
