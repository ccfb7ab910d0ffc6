"""Finding the nodes where a word stands, without walking the rest of the tree."""

from __future__ import annotations

import ast
import bisect
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from codemend.semantic.scopes import COMPREHENSIONS, FUNCTIONS, Module, Place
from codemend.source.text import Source

_SCOPED = frozenset([*FUNCTIONS, ast.ClassDef, ast.Lambda, *COMPREHENSIONS])
_DECORATED = frozenset([*FUNCTIONS, ast.ClassDef])
_NOT_CODE = {
    *("arg", "asname", "attr", "conversion", "ctx", "id", "is_async", "kind", "kwd_attrs", "level", "module"),
    *("name", "names", "op", "ops", "rest", "simple", "str", "type_comment", "type_ignores"),
}
_SEPARATORS = bytes(c if chr(c).isalnum() or c == ord("_") or c > 127 else ord(" ") for c in range(256))
_FEW_WORDS = 60


class Site(NamedTuple):
    """A node with its surroundings."""

    node: ast.AST
    place: Place
    parent: Site | None

    @property
    def above(self) -> ast.AST | None:
        return self.parent.node if self.parent else None

    def ancestry(self) -> Iterator[tuple[ast.AST, Site]]:
        """Yield (child, its parent) from this node up to the module."""
        site = self
        while site.parent:
            yield site.node, site.parent
            site = site.parent


def words_in(text: str) -> set[str]:
    """Return every run of identifier characters, in code, strings and comments alike."""
    return set(text.encode(errors="replace").translate(_SEPARATORS).decode().split())


def lines_with(source: Source, words: Iterable[str]) -> list[int]:
    """Return the sorted lines on which one of the words stands whole."""
    text, starts, wanted = source.text, source.line_starts, set(words)
    if len(wanted) > _FEW_WORDS:
        rows = (text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True))
        return [number for number, row in enumerate(rows, 1) if not wanted.isdisjoint(words_in(row))]
    lines = set()
    for word in wanted:
        start = text.find(word)
        while start >= 0:
            end = start + len(word)
            if not (text[start - 1 : start].isidentifier() or text[end : end + 1].isidentifier()):
                lines.add(bisect.bisect_right(starts, start))
            start = text.find(word, end)
    return sorted(lines)


class _Fields(dict[type[ast.AST], tuple[str, ...]]):
    """The fields of each kind of node that can hold code, last first."""

    def __missing__(self, kind: type[ast.AST]) -> tuple[str, ...]:
        fields = () if kind is ast.MatchSingleton else reversed(kind._fields)
        return self.setdefault(kind, tuple(field for field in fields if field not in _NOT_CODE))


_FIELDS = _Fields()


def sites_on(module: Module, lines: list[int], kinds: Container[type[ast.AST]]) -> Iterator[Site]:
    """Yield the nodes of those kinds that touch one of the sorted lines, each before the nodes inside it."""
    if not lines:
        return
    last, find = lines[-1], bisect.bisect_left
    stack = [Site(module.tree, Place(module.scope, None), None)]
    # Before Python 3.12 the nodes inside an f-string may have wrong positions, so all of them are visited.
    formatted = 0
    while stack:
        if len(stack) < formatted:
            formatted = 0
        site = stack.pop()
        node, place, _ = site
        kind = type(node)
        if kind is ast.JoinedStr and not formatted:
            formatted = len(stack) + 1
        if kind in FUNCTIONS:
            module.outline.fill(node)  # type: ignore[arg-type]
        if kind in kinds:
            yield site
        for field in _FIELDS[kind]:
            value = getattr(node, field)
            if not value:
                continue
            inner = _place_of(site, field) if kind in _SCOPED or kind is ast.comprehension else place
            for child in reversed(value) if type(value) is list else (value,):
                if child is None or type(child) is ast.Constant:
                    continue
                if first := getattr(child, "lineno", 0):
                    if type(child) in _DECORATED and child.decorator_list:
                        first = child.decorator_list[0].lineno
                    if (first > last or lines[find(lines, first)] > child.end_lineno) and not formatted:
                        continue
                stack.append(Site(child, Place(inner.scope, child) if isinstance(child, ast.stmt) else inner, site))


def in_f_string(site: Site) -> ast.JoinedStr | None:
    """Return the outermost f-string that is or holds the node."""
    found = None
    current: Site | None = site
    while current and not isinstance(current.node, ast.stmt):
        if type(current.node) is ast.JoinedStr:
            found = current.node
        current = current.parent
    return found


def _place_of(site: Site, field: str) -> Place:
    """Decorators, defaults, bases and a comprehension's first iterable belong to the enclosing scope."""
    node, place, parent = site
    if isinstance(node, ast.comprehension):
        assert parent and isinstance(parent.node, COMPREHENSIONS)
        return parent.place if field == "iter" and node is parent.node.generators[0] else place
    if field == "body" or isinstance(node, COMPREHENSIONS):
        return Place(place.scope.module.scope_of(node, place), None)
    return place
