"""The types that numpydoc, Google and Sphinx docstrings state."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from codemend.catalog.api import Kind
from codemend.semantic.scopes import FUNCTIONS, Scope
from codemend.semantic.values import UNKNOWN, Evidence, Type, instance, union

if TYPE_CHECKING:
    from codemend.semantic.resolver import Resolver

_PARAMETER = re.compile(
    r"^[ \t]*(?:"
    r":type[ \t]+(?P<typed>\w+):(?P<type_field>.*)"
    r"|:param[ \t]+(?P<inline>[^:\n]+)[ \t](?P<described>\w+):"
    r"|(?P<google>\w+)[ \t]*\((?P<bracketed>[^\n]*?)\):"
    r"|(?P<numpy>\w+(?:, ?\w+)*)[ \t]*:(?P<after>.*))",
    re.MULTILINE,
)
_RESULT = re.compile(r":rtype:(.*)|Returns\s*\n\s*-{3,}\s*\n\s*(?:\w+ ?: ?)?(.*)|Returns:\s*\n\s*([\w.\[\]]+):")
_WORD = re.compile(r"[A-Za-z_][\w.]*(?:[-_ ]like)?")
_BUILTINS = {
    **{name: name for name in ("list", "dict", "str", "tuple", "set", "int", "float", "bool", "bytes")},
    "string": "str",
    "dictionary": "dict",
    "mapping": "dict",
    "sequence": "list",
    "iterable": "list",
}
_LONGEST = 12
"""With more words than this, the text is a description and not a type."""


def _docstring(scope: Scope | None) -> str:
    documented = scope and isinstance(scope.node, (*FUNCTIONS, ast.ClassDef))
    return (documented and ast.get_docstring(scope.node, clean=False)) or ""  # type: ignore[union-attr, arg-type]


def documented_parameter(resolver: Resolver, function: Scope, name: str) -> Type:
    text = _docstring(function)
    if getattr(function.node, "name", "") == "__init__":
        text += "\n" + _docstring(function.owner)
    for found in _PARAMETER.finditer(text if name in text else ""):
        names = found["typed"] or found["described"] or found["google"] or found["numpy"]
        if name in names.replace(",", " ").split():
            stated = found["type_field"] or found["inline"] or found["bracketed"] or found["after"] or ""
            return _stated_type(resolver, stated)
    return UNKNOWN


def documented_result(resolver: Resolver, function: Scope) -> Type:
    found = _RESULT.search(_docstring(function))
    return _stated_type(resolver, found[1] or found[2] or found[3] or "") if found else UNKNOWN


def _stated_type(resolver: Resolver, text: str) -> Type:
    words = [word.rstrip(".") for word in _WORD.findall(re.split(r"\bdefault", text)[0])]
    if len(words) > _LONGEST:
        return UNKNOWN
    types: list[Type] = []
    for position, word in enumerate(words):
        cls = _BUILTINS.get(word.lower()) or _library_class(resolver, word, words[position - 1] if position else "")
        if cls in ("list", "tuple", "dict", "set") and re.search(rf"{word}\W*(of\b|\[)", text):
            items = _stated_type(resolver, text.partition(word)[2])
            types.append(instance(cls, UNKNOWN, items) if cls == "dict" else instance(cls, items))
            break
        if cls:
            types.append(instance(cls))
        elif word.endswith("like"):
            types.append(UNKNOWN)
    return union(types or [UNKNOWN]).resting_on(Evidence.DOCSTRING)


def _library_class(resolver: Resolver, word: str, before: str) -> str | None:
    libraries = resolver.libraries
    root, _, rest = word.partition(".")
    modules = {name: module for module, name in libraries.nicknames.items()}
    for path in (f"{modules.get(root, root)}.{rest}", f"{modules.get(before, before)}.{word}"):
        if libraries.kind(path) is Kind.CLASS:
            return libraries.canonical(path)
    if rest and root not in modules and not libraries.shelf.owner(root):
        return None
    return resolver.guesser.class_called(word.rpartition(".")[2])
