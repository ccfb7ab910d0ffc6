"""The type of a parameter: from its annotation, else its docstring, else its callers."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from codemend.semantic import annotations as hints
from codemend.semantic import calls, containers, docstrings, names
from codemend.semantic.arguments import bind, default_of, signature_of
from codemend.semantic.scopes import FUNCTIONS, Function, Module, Scope
from codemend.semantic.sites import lines_with, sites_on
from codemend.semantic.values import UNKNOWN, Defined, Evidence, Foreign, Instance, Object, Type, instance, just, union

if TYPE_CHECKING:
    from codemend.semantic.resolver import Resolver

MOST_CALLS = 8
LARGEST_NEARBY = 20_000
"""In a file of more characters, a question that comes up very often does not lead to the callers."""
MOST_CALLING_FILES = 3
MOST_MENTIONS = 25
"""A function whose name is in more files than this shares it with others, and its callers are not sought."""


def type_of_parameter(resolver: Resolver, parameter: ast.arg, function: Scope) -> Type:
    node, name = function.node, parameter.arg
    assert isinstance(node, (*FUNCTIONS, ast.Lambda)) and function.outer
    if parameter is node.args.vararg or parameter is node.args.kwarg:
        return instance("tuple" if parameter is node.args.vararg else "dict")
    if name == function.receiver and function.owner:
        on_class = "classmethod" in function.decorators or getattr(node, "name", "") == "__new__"
        return just(Defined(function.owner) if on_class else Object(function.owner))
    if isinstance(node, ast.Lambda):
        return UNKNOWN
    declared = hints.instance_of(resolver, parameter.annotation, function.outer) if parameter.annotation else UNKNOWN
    if declared.informative or not declared.open:
        return declared
    if (documented := docstrings.documented_parameter(resolver, function, name)).informative:
        return documented
    if not resolver.far and len(function.module.source.text) > LARGEST_NEARBY:
        return UNKNOWN
    if (provided := _parametrized(resolver, function, node, name) or _fixture(resolver, function, name)).informative:
        return provided.resting_on(Evidence.CALLER)
    passed = list(_passed(resolver, function, node, name, function.module))
    if resolver.far and not union(passed).informative and resolver.guesser.worth_tracing(name, function):
        for module in _calling_modules(resolver, function, node):
            passed += _passed(resolver, function, node, name, module)
    if default := default_of(node.args, parameter):
        passed.append(resolver.type_of(default, function.outer))
    known = union(passed)
    return known.resting_on(Evidence.CALLER).opened() if known.informative or Foreign() in known.options else UNKNOWN


def _called_as(function: Scope, node: Function) -> str:
    return function.owner.name if node.name == "__init__" and function.owner else node.name


def _calling_modules(resolver: Resolver, function: Scope, node: Function) -> Iterator[Module]:
    """Yield a few other modules that seem to call the function and to use a library."""
    project, word = resolver.project, _called_as(function, node)
    if function.module is not resolver.module or (function.outer and function.outer.scope.is_deferred):
        return
    sources = filter(None, map(project.files.read, project.others_mentioning(word, function.module, MOST_MENTIONS)))
    calling = [s for s in sources if s.text.count(f"{word}(") > s.text.count(f"def {word}(")]
    calling = [source for source in calling if resolver.guesser.uses_a_library(source.text)]
    for source in sorted(calling, key=lambda source: len(source.text))[:MOST_CALLING_FILES]:
        if module := project.module(source.path):
            yield module


def _passed(resolver: Resolver, function: Scope, node: Function, name: str, module: Module) -> Iterator[Type]:
    """Yield the type of the argument in each of a module's calls of the function."""
    word = _called_as(function, node)
    callee = Defined(function.owner if word != node.name and function.owner else function)
    if (word, module) not in resolver.calls:
        sites = sites_on(module, lines_with(module.source, [word]), {ast.Call})
        resolver.calls[word, module] = [site for site in sites if _callee_name(site.node) == word][: 4 * MOST_CALLS]
    signature, count = signature_of(node.args, bound=function.receiver is not None), 0
    for site in resolver.calls[word, module]:
        assert isinstance(site.node, ast.Call)
        argument = next((a for a in bind(site.node, signature) if a.parameter == name), None)
        if argument and callee in resolver.type_of(site.node.func, site.place).options:
            yield resolver.type_of(argument.value, site.place)
            if (count := count + 1) == MOST_CALLS:
                return


def _callee_name(call: ast.AST) -> str | None:
    func = getattr(call, "func", None)
    return getattr(func, "id", None) or getattr(func, "attr", None)


def _parametrized(resolver: Resolver, function: Scope, node: Function, name: str) -> Type | None:
    """A test's parameter gets each value that a `parametrize` decorator lists for it."""
    for decorator in node.decorator_list:
        match decorator:
            case ast.Call(ast.Attribute(attr="parametrize"), [ast.Constant(str() as listed), rows, *_]):
                listed_names = listed.replace(",", " ").split()
                if name in listed_names and function.outer:
                    row = containers.item(resolver, resolver.value_of(rows, function.outer))
                    return containers.item_at(resolver, row, listed_names.index(name)) if listed_names[1:] else row
    return None


def _fixture(resolver: Resolver, function: Scope, name: str) -> Type:
    """A test's parameter gets what the fixture of that name gives."""
    if not getattr(function.node, "name", "").startswith("test") and "fixture" not in function.decorators:
        return UNKNOWN
    found = names.exported(resolver, function.module, name)
    if not found.options and resolver.far:
        shared = [path for path in resolver.project.files.mentioning(name) if path.name == "conftest.py"]
        above = [path for path in shared if function.module.source.path.is_relative_to(path.parent)]
        module = resolver.project.module(max(above, key=lambda path: len(path.parts))) if above else None
        found = names.exported(resolver, module, name) if module else UNKNOWN
    match found.options:
        case [Defined(scope)] if "fixture" in scope.decorators and scope is not function:
            result = calls.result_of_function(resolver, scope)
            yields = scope.index.yields and all(isinstance(option, Instance) for option in result.options)
            return containers.item(resolver, result) if yields else result
    return UNKNOWN
