"""Recognising code that is there for older versions: it is neither reported nor fixed."""

import ast
import re

from codemend.catalog.rule import Rule
from codemend.catalog.typetext import dotted
from codemend.check.conditions import Conditions, Use
from codemend.semantic.flow import leaves
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import TRIES, Place
from codemend.semantic.sites import Site, words_in

_MISSING = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "BaseException"}
_REJECTED = {"TypeError", "ValueError", "KeyError", "OSError", "NameError"}


class Compatibility:
    """Answers for the uses in one file."""

    def __init__(self, resolver: Resolver) -> None:
        self._source = resolver.module.source
        self._conditions = Conditions(resolver)
        self._exits: dict[int, list[ast.stmt]] = {}

    def guards(self, site: Site, library: str, rule: Rule, variants: list[Rule]) -> bool:
        """Whether a use runs only where the old API is the right one. `variants` share the rule's symbol."""
        old = set(re.findall(r"\w+", rule.symbol.partition("=")[0])[-1:])
        texts = [text for variant in variants for text in (variant.new, variant.replacement) if text]
        spelled = set(re.findall(r"\w+", " ".join(variant.old for variant in variants)))
        new = {word for text in texts for word in re.findall(r"(\w+)(?![\w.])", text)} - spelled - {"self"}
        receiver = dotted(site.node.value) if isinstance(site.node, ast.Attribute) else None
        use = Use(library, rule, old | {rule.subject.rpartition(".")[2]}, new, receiver)
        return any(self._branch_is_old(child, parent, site, use) for child, parent in site.ancestry())

    def _branch_is_old(self, child: ast.AST, parent: Site, site: Site, use: Use) -> bool:
        node, place, is_old = parent.node, parent.place, self._conditions.means_old
        match node:
            case ast.If(test) | ast.IfExp(test) if child is not test:
                taken = child is node.body if isinstance(node, ast.IfExp) else child in node.body
                if is_old(test, taken, place, use):
                    return True
            case ast.BoolOp(op, values):
                earlier = values[: values.index(child)]  # type: ignore[arg-type]
                return any(is_old(value, isinstance(op, ast.And), place, use) for value in earlier)
            case ast.ExceptHandler() if isinstance(parent.above, TRIES):
                if self._is_fallback(parent.above.body, node, site, use):
                    return True
            case ast.Try() if child in node.body or child in node.orelse:
                if any(self._has_fallback(handler, site, use) for handler in node.handlers):
                    return True
            case ast.FunctionDef() | ast.ClassDef():
                skips = [d.args[0] for d in node.decorator_list if isinstance(d, ast.Call) and _is_skip(d)]
                if any(is_old(test, False, place, use) for test in skips) and _waits_for_call(site):
                    return True
        return isinstance(child, ast.stmt) and self._after_exit(child, parent, site, use)

    def _after_exit(self, statement: ast.stmt, parent: Site, site: Site, use: Use) -> bool:
        """Whether newer versions have left the block before this statement."""
        blocks = (getattr(parent.node, field, None) for field in ("body", "orelse", "finalbody"))
        position = (statement.lineno, statement.col_offset)
        block = next(b for b in blocks if b and position <= (b[-1].lineno, b[-1].col_offset))
        if id(block) not in self._exits:
            self._exits[id(block)] = [s for s in block if isinstance(s, ast.If | ast.Try) and _may_leave(s)]
        scope = next(p.place.scope for _, p in [(site.node, site), *site.ancestry()] if p.node is statement)
        for earlier in [s for s in self._exits[id(block)] if s.lineno < statement.lineno][-20:]:
            if isinstance(earlier, ast.Try):
                if any(self._is_fallback(earlier.body, handler, site, use) for handler in earlier.handlers):
                    return True
            elif isinstance(earlier, ast.If):
                stays = not leaves(earlier.body)
                if self._conditions.means_old(earlier.test, stays, Place(scope, earlier), use):
                    return True
        return False

    def _is_fallback(self, attempt: list[ast.stmt], handler: ast.ExceptHandler, site: Site, use: Use) -> bool:
        """Whether the handler runs because the attempt used something that only newer versions have."""
        caught = _caught(handler)
        if caught.isdisjoint(_MISSING | _REJECTED):
            return False
        if not use.new.isdisjoint(self._words(attempt)):
            return True
        imports = [statement for statement in attempt if isinstance(statement, ast.Import | ast.ImportFrom)]
        root = use.rule.subject.partition(".")[0]
        if not caught.isdisjoint(_MISSING) and imports:
            return _is_import(site) or root in self._words(imports)
        # With no replacement known, it is enough that the attempt asked the same object for something.
        same_object = use.receiver is not None and use.receiver.rpartition(".")[2] in self._words(attempt)
        return not use.new and same_object and not caught.isdisjoint({"AttributeError", "TypeError"})

    def _has_fallback(self, handler: ast.ExceptHandler, site: Site, use: Use) -> bool:
        """Whether the use is the attempt, and the handler takes over where the old name is gone."""
        caught = _caught(handler)
        if caught.isdisjoint(_MISSING | {"TypeError"}):
            return False
        imports = any(isinstance(statement, ast.Import | ast.ImportFrom) for statement in handler.body)
        named = not caught.isdisjoint({"ImportError", "AttributeError", "TypeError"})
        return (_is_import(site) and imports) or (named and not use.new.isdisjoint(self._words(handler.body)))

    def _words(self, statements: list[ast.stmt] | list[ast.Import | ast.ImportFrom]) -> set[str]:
        return words_in(self._source.text[self._source.span(statements[0])[0] : self._source.span(statements[-1])[1]])


def _is_import(site: Site) -> bool:
    return isinstance(site.node, ast.Import | ast.ImportFrom)


def _waits_for_call(site: Site) -> bool:
    """Whether the site is in a function's body. Decorators, defaults and class bodies run even for a skipped test."""
    return any(
        isinstance(child, ast.stmt) and isinstance(parent.node, ast.FunctionDef | ast.AsyncFunctionDef)
        for child, parent in site.ancestry()
    )


def _is_skip(decorator: ast.Call) -> bool:
    return bool(decorator.args) and (dotted(decorator.func) or "").lower().endswith("skipif")


def _may_leave(statement: ast.If | ast.Try) -> bool:
    if isinstance(statement, ast.Try):
        return leaves(statement.body) or leaves(statement.orelse)
    return leaves(statement.body) != leaves(statement.orelse)


def _caught(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {"BaseException"}
    return {dotted(node) or "" for node in getattr(handler.type, "elts", [handler.type])}
