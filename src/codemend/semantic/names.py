"""The type of a variable, from the bindings that reach it."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import re
from typing import TYPE_CHECKING

from codemend.semantic import annotations as hints
from codemend.semantic import calls, containers, parameters
from codemend.semantic.flow import assignments, lookup, reaching
from codemend.semantic.scopes import Binding, How, Module, Place
from codemend.semantic.sites import sites_on
from codemend.semantic.values import UNKNOWN, Defined, Display, Evidence, Symbol, Type, just, union

if TYPE_CHECKING:
    from codemend.semantic.resolver import Resolver

_SHARING = [re.compile(rf"{word}[ \t]+\w+[ \t]*[,;#\r\n]") for word in ("global", "nonlocal")]
BUILTINS = frozenset(dir(builtins))


def type_of_name(resolver: Resolver, name: str, place: Place) -> Type:
    found = lookup(name, place)
    bindings = [binding for binding in found if binding] + _bound_from_inside(name, place, found)
    types = [type_of_binding(resolver, binding) for binding in bindings]
    if None in found:
        types.append(UNKNOWN if bindings else _unbound(resolver, name, place.scope.module))
    return union(types or [UNKNOWN])


def _bound_from_inside(name: str, place: Place, found: list[Binding | None]) -> list[Binding]:
    """Return what functions assign to this variable through `global` or `nonlocal`."""
    module = place.scope.module
    if module.sharers is None:
        text = module.source.text
        lines = sorted({module.source.line_of(found.start()) for sign in _SHARING for found in sign.finditer(text)})
        module.sharers = {}
        for site in sites_on(module, lines, {ast.Global, ast.Nonlocal}):
            for shared in site.place.scope.index.shared:
                module.sharers.setdefault(shared, {})[site.place.scope] = None
    if name not in module.sharers or any(binding and binding.how is How.NARROWED for binding in found):
        return []
    homes = {binding.place.scope if binding else module.scope for binding in found}
    extra = []
    for scope in module.sharers[name]:
        if isinstance(scope.index.shared[name], ast.Global):
            same = module.scope in homes
        else:
            same = any(home.outer and home.span[0] <= scope.span[0] < home.span[1] for home in homes)
        extra += assignments(scope.index, name) if same else []
    return extra


def _unbound(resolver: Resolver, name: str, module: Module) -> Type:
    if name in BUILTINS:
        return just(Symbol(f"builtins.{name}"))
    return resolver.solver.answer((module, name, "*"), lambda: _from_stars(resolver, name, module))


def _from_stars(resolver: Resolver, name: str, module: Module) -> Type:
    evidence = Evidence.CODE
    for star in reversed(module.scope.index.stars):
        origin = _parent(star.imported or "")
        if provider := resolver.project.imported(origin, module):
            found = exported(resolver, provider, name)
            if found.options:
                return found.resting_on(evidence)
        elif resolver.libraries.find(f"{origin}.{name}"):
            return just(Symbol(f"{origin}.{name}")).resting_on(evidence)
        elif not resolver.libraries.find(origin):
            # A later import that we cannot see into might provide the name instead.
            evidence = Evidence.INFERENCE
    # A notebook's magics, such as `%pylab` and `%run`, import under the usual nicknames.
    meant = [path for path, nickname in resolver.libraries.nicknames.items() if nickname == name]
    return just(Symbol(meant[0])).resting_on(Evidence.NAME) if meant and module.source.cells else UNKNOWN


def exported(resolver: Resolver, module: Module, name: str) -> Type:
    """Return the type of an attribute of one of the project's modules."""

    def compute() -> Type:
        if assignments(module.scope.index, name):
            last = module.tree.body[-1]
            found = reaching(name, Place(module.scope, last), after=True)
            return union([type_of_binding(resolver, binding) for binding in found if binding] or [UNKNOWN])
        if module.source.path.stem == "__init__" and (inner := resolver.project.imported(f".{name}", module)):
            return just(Defined(inner.scope))
        return UNKNOWN if name in BUILTINS else _unbound(resolver, name, module)

    return resolver.solver.answer((module, name), compute)


def type_of_binding(resolver: Resolver, binding: Binding) -> Type:
    return resolver.solver.answer(binding, lambda: _bound_type(resolver, binding))


def _bound_type(resolver: Resolver, binding: Binding) -> Type:
    node, place = binding.node, binding.place
    match binding.how, node:
        case How.IMPORT, _:
            return _imported(resolver, binding)
        case How.DEFINITION, _:
            return just(Defined(place.scope.module.scope_of(node, place)))
        case How.PARAMETER, ast.arg():
            return parameters.type_of_parameter(resolver, node, place.scope)
        case How.NARROWED, ast.expr():
            return hints.instance_of(resolver, node, place)
        case How.ANNOTATED, ast.AnnAssign(annotation=annotation, value=value):
            declared = hints.instance_of(resolver, annotation, place)
            return declared if declared.informative or value is None else resolver.type_of(value, place)
        case How.AUGMENTED, ast.AugAssign(target, op, value):
            return calls.result_of_operator(resolver, target, op, value, place)
        case How.VALUE, ast.expr():
            result = resolver.type_of(node, place)
        case How.ITEM, ast.expr():
            result = containers.item(resolver, resolver.value_of(node, place))
        case How.ENTER, ast.expr():
            result = calls.entered(resolver, node, place)
        case _:
            return UNKNOWN
    for step in binding.steps:
        result = containers.item_at(resolver, result, step)
    match result.options:
        case [Display() as display] if display.node is node:
            return just(dataclasses.replace(display, name=binding.name))
    return result


def _parent(path: str) -> str:
    dots = len(path) - len(path.lstrip("."))
    return path[:dots] + path[dots:].rpartition(".")[0]


def _imported(resolver: Resolver, binding: Binding) -> Type:
    path, importer = binding.imported or "", binding.place.scope.module
    if not is_local(resolver, path, importer):
        return just(Symbol(path))
    if module := resolver.project.imported(path, importer):
        return just(Defined(module.scope))
    if isinstance(binding.place.statement, ast.ImportFrom):
        parent = resolver.project.imported(_parent(path), importer)
        return exported(resolver, parent, path.rpartition(".")[2]) if parent else UNKNOWN
    return UNKNOWN


def is_local(resolver: Resolver, path: str, importer: Module) -> bool:
    """Whether an imported path is the project's own, even if a library has the same name."""
    locate, origin = resolver.project.files.locate, importer.source.path
    if path.startswith("."):
        return True
    root = path.partition(".")[0]
    # A file that is named after the library it imports means the library.
    if locate(root, origin) not in (None, origin):
        return True
    return not resolver.libraries.shelf.owner(root) and "." in path and bool(locate(_parent(path), origin))
