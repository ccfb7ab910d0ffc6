"""The types that a pack's tables give, and the guards in them and in rules."""

from __future__ import annotations

import ast
from functools import cache
from typing import TYPE_CHECKING

from codemend.catalog.api import Entry
from codemend.catalog.typetext import Term, Union, parse_guard, parse_type
from codemend.semantic import containers, members
from codemend.semantic.arguments import bind
from codemend.semantic.scopes import FUNCTIONS, Place
from codemend.semantic.values import (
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
    just,
    tuple_of,
    union,
)

if TYPE_CHECKING:
    from codemend.semantic.resolver import Resolver


def declared_type(text: str | None, receiver: Option | None = None) -> Type:
    """Return the type that a table's text stands for, on that receiver."""
    if text is None:
        return UNKNOWN
    return _type(parse_type(text), receiver) if "Self" in text or "T" in text else _plain_type(text)


@cache
def _plain_type(text: str) -> Type:
    return _type(parse_type(text), None)


def _type(terms: Union, receiver: Option | None) -> Type:
    return union([_term(term, receiver) for term in terms])


def _term(term: Term, receiver: Option | None) -> Type:
    match term.name:
        case "Any" | "..." | "object":
            return UNKNOWN
        case "None":
            return just(NONE)
        case "Self":
            return just(receiver) if receiver else UNKNOWN
        case "T":
            return receiver.arguments[0] if isinstance(receiver, Instance) and receiver.arguments else UNKNOWN
        case "Literal":
            return union([just(Instance(type(value).__name__)) for value in term.values])
        case "type":
            classes = [inner.name for terms in term.arguments for inner in terms]
            return union([just(Symbol(name)) if "." in name else UNKNOWN for name in classes] or [UNKNOWN])
    arguments = [_type(terms, receiver) for terms in term.arguments]
    if term.name == "tuple" and arguments and term.arguments[-1][0].name != "...":
        return tuple_of(*arguments)
    return just(Instance(term.name, tuple(arguments[:1] if term.name == "tuple" else arguments)))


def returned(resolver: Resolver, entry: Entry, receiver: Option | None, call: ast.Call | None, place: Place) -> Type:
    """Return the type of a call of a library's callable."""
    if entry.cases and call:
        passed = {argument.parameter: argument.value for argument in bind(call, entry.signature(None))}
        for case in entry.cases:
            if all(name in passed for name, _ in case.when):
                grounds = [meets(resolver, passed[name], place, guard) for name, guard in case.when]
                if None not in grounds:
                    weakest = max(filter(None, grounds), default=Evidence.CODE)
                    return declared_type(case.type, receiver).resting_on(weakest)
    return declared_type(entry.type, receiver)


def meets(resolver: Resolver, node: ast.expr, place: Place, text: str) -> Evidence | None:
    """Return the evidence on which an expression meets a guard, or None if it does not."""
    return Evidence.CODE if text == "Any" else type_meets(resolver, resolver.value_of(node, place), text)


def type_meets(resolver: Resolver, type_: Type, text: str) -> Evidence | None:
    guard = parse_guard(text)
    if guard.negated:
        excluded = any(_fits(resolver, option, term) is not None for option in type_.options for term in guard.terms)
        return None if excluded else Evidence.CODE
    return _all_fit(resolver, type_, guard.terms)


def _all_fit(resolver: Resolver, type_: Type, terms: Union) -> Evidence | None:
    if any(term.name == "Any" for term in terms):
        return Evidence.CODE
    weakest, fitted = type_.evidence, False
    for option in type_.options:
        grounds = [found for term in terms if (found := _fits(resolver, option, term)) is not None]
        if grounds:
            weakest, fitted = max(weakest, min(grounds)), True
        elif option == NONE or isinstance(option, Foreign):
            weakest = max(weakest, Evidence.INFERENCE)
        else:
            return None
    return weakest if fitted else None


def _fits(resolver: Resolver, option: Option, term: Term) -> Evidence | None:
    if term.name == "Literal":
        values = [(type(value), value) for value in term.values]
        known = isinstance(option, Instance) and option.literal
        return Evidence.CODE if known and (type(known[0]), known[0]) in values else None
    if term.name in ("Callable", "type"):
        return Evidence.CODE if _is_callable(resolver, option, term) else None
    if isinstance(option, Object):
        classes = [base for base in members.ancestors(resolver, option.scope) if isinstance(base, str)]
    else:
        classes = [option.cls] if isinstance(option, Instance | Display) else []
    wanted = resolver.libraries.canonical(term.name)
    if not any(wanted in resolver.libraries.lineage(cls) for cls in classes):
        return None
    if not term.arguments:
        return Evidence.CODE
    if term.name == "tuple" and term.arguments[-1][0].name != "...":
        items = containers.fixed_items(resolver, option)
        if items is None or len(items) != len(term.arguments):
            return None
    elif term.name == "dict":
        items = [containers.item(resolver, just(option)), containers.dict_value(resolver, option)]
    else:
        items = [containers.item(resolver, just(option))]
    pairs = zip(items, term.arguments, strict=False)
    grounds = [_all_fit(resolver, resolver.as_value(item), terms) for item, terms in pairs]
    return None if None in grounds else max(filter(None, grounds), default=Evidence.CODE)


def _is_callable(resolver: Resolver, option: Option, term: Term) -> bool:
    if term.name == "type":
        wanted = {inner.name for terms in term.arguments for inner in terms}
        path = resolver.libraries.canonical(option.path).removeprefix("builtins.") if isinstance(option, Symbol) else ""
        return not wanted.isdisjoint(resolver.libraries.lineage(path))
    if isinstance(option, Symbol):
        return resolver.libraries.kind(option.path) in ("function", "method") or option.path.startswith("builtins.")
    is_function = isinstance(option, Defined) and isinstance(option.scope.node, (*FUNCTIONS, ast.Lambda))
    return is_function or isinstance(option, Method)
