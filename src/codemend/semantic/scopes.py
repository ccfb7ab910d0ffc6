"""Scopes, and the statements that bind names in them. A scope is indexed when it is first asked about."""

from __future__ import annotations

import ast
import enum
import re
from functools import cached_property
from typing import NamedTuple

from codemend.semantic.outline import Outline
from codemend.source.text import Source

Function = ast.FunctionDef | ast.AsyncFunctionDef
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
TRIES = (ast.Try, ast.TryStar)
_IS_ASSIGNED = re.compile(r"\b(?:[\w\s,.*)\]]*?[-+*/|&]?=(?!=)|\s*:|\s+in\b)")
ENTRY = -1
"""The index of what a block's header binds, such as a loop's variable."""


class Place(NamedTuple):
    """Where an expression is evaluated."""

    scope: Scope
    statement: ast.stmt | None


class How(enum.Enum):
    """How a binding gives its name a value, and what its node is."""

    PARAMETER = "the arg"
    IMPORT = "the alias"
    DEFINITION = "the def or class"
    VALUE = "the assigned expression"
    ITEM = "the iterable"
    ENTER = "the context manager"
    AUGMENTED = "the augmented assignment"
    ANNOTATED = "the annotated assignment"
    NARROWED = "the classes that isinstance tests for"
    OPAQUE = "anything"


class Block:
    """A list of statements, and where it stands in the statement that holds it."""

    __slots__ = ("body", "children", "index", "parent", "role")

    def __init__(self, body: list[ast.stmt], parent: Block | None = None, index: int = 0, role: str = "body") -> None:
        self.body, self.parent, self.index, self.role = body, parent, index, role
        self.children: dict[int, list[Block]] = {}

    @property
    def owner(self) -> ast.stmt | None:
        return self.parent.body[self.index] if self.parent else None


class Binding:
    """One place that gives a name, or an attribute such as `self.rows`, a value."""

    __slots__ = ("block", "how", "index", "name", "node", "place", "steps")

    def __init__(
        self, name: str, how: How, node: ast.AST, place: Place, block: Block, index: int, steps: tuple[int, ...] = ()
    ) -> None:
        self.name, self.how, self.node, self.place, self.block, self.index = name, how, node, place, block, index
        self.steps = steps
        """The index at each level of unpacking; negative after a starred target."""

    @property
    def imported(self) -> str | None:
        """The dotted path that an import binds, with leading dots if it is relative."""
        if not isinstance(self.node, ast.alias):
            return None
        statement = self.place.statement
        if isinstance(statement, ast.ImportFrom):
            return "." * statement.level + (f"{statement.module}." if statement.module else "") + self.node.name
        return self.node.name if self.node.asname else self.name


class Module:
    """A parsed file."""

    def __init__(self, source: Source, outline: Outline) -> None:
        self.source, self.outline, self.tree = source, outline, outline.tree
        self.has_walrus = ":=" in source.text
        self.scope = Scope(self, self.tree, None)
        self.sharers: dict[str, dict[Scope, None]] | None = None
        """The scopes that declare each name `global` or `nonlocal`, once `names` has looked."""
        self._scopes: dict[ast.AST, Scope] = {}

    def scope_of(self, node: ast.AST, outer: Place) -> Scope:
        """Return the scope that a def, class, lambda or comprehension opens."""
        if node not in self._scopes:
            self._scopes[node] = Scope(self, node, outer)
        return self._scopes[node]

    def release(self) -> None:
        """Break the cycles between scopes and bindings, so that the tree is freed at once."""
        for scope in [self.scope, *self._scopes.values()]:
            if "index" in vars(scope):
                for block in scope.index.blocks:
                    block.children.clear()
            vars(scope).clear()
        vars(self).clear()


class Scope:
    """A module, class, function, lambda or comprehension."""

    def __init__(self, module: Module, node: ast.AST, outer: Place | None) -> None:
        self.module, self._node, self.outer = module, node, outer
        self.name: str = getattr(node, "name", "")
        self.is_class = isinstance(node, ast.ClassDef)
        self.is_deferred = isinstance(node, (*FUNCTIONS, ast.Lambda))
        """Whether its code runs later than the statement that holds it."""

    @property
    def node(self) -> ast.AST:
        if isinstance(self._node, FUNCTIONS):
            self.module.outline.fill(self._node)
        return self._node

    @cached_property
    def index(self) -> Index:
        return Index(self)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The offsets of the lines that hold it."""
        starts, node = self.module.source.line_starts, self._node
        first, last = getattr(node, "lineno", 1), getattr(node, "end_lineno", len(starts))
        return starts[first - 1], starts[last] if last < len(starts) else len(self.module.source.text)

    @property
    def owner(self) -> Scope | None:
        """The class of a method."""
        return self.outer.scope if self.outer and self.outer.scope.is_class and self.is_deferred else None

    @cached_property
    def methods(self) -> list[Scope]:
        definitions = (b for bindings in self.index.bindings.values() for b in bindings if b.how is How.DEFINITION)
        return [self.module.scope_of(b.node, b.place) for b in definitions if isinstance(b.node, FUNCTIONS)]

    def methods_assigning(self, name: str) -> list[Scope]:
        """Return the methods whose text may assign to an attribute of that name. The others stay unparsed."""
        text, (start, end) = self.module.source.text, self.span
        offsets = []
        while (start := text.find(f".{name}", start, end)) >= 0:
            start += len(name) + 1
            if _IS_ASSIGNED.match(text, start):
                offsets.append(start)
        return [m for m in self.methods if any(m.span[0] <= at < m.span[1] for at in offsets)] if offsets else []

    @cached_property
    def decorators(self) -> list[str]:
        """The last name of each decorator."""
        nodes = (d.func if isinstance(d, ast.Call) else d for d in getattr(self._node, "decorator_list", ()))
        return [node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "") for node in nodes]

    @cached_property
    def receiver(self) -> str | None:
        """The name of a method's `self` or `cls`."""
        if not self.owner or not isinstance(self.node, FUNCTIONS) or "staticmethod" in self.decorators:
            return None
        return next((arg.arg for arg in [*self.node.args.posonlyargs, *self.node.args.args]), None)


def variable(node: ast.AST) -> str | None:
    """Return the key under which `x` or `x.y` is bound."""
    if type(node) is ast.Name:
        return node.id
    if type(node) is ast.Attribute and type(node.value) is ast.Name:
        return f"{node.value.id}.{node.attr}"
    return None


def narrowings(test: ast.expr, outcome: bool) -> list[tuple[str, ast.expr]]:
    """Return (variable, classes) for each isinstance test that holds when `test` has that outcome."""
    match test:
        case ast.Call(ast.Name("isinstance"), [subject, classes]) if outcome and (name := variable(subject)):
            return [(name, classes)]
        case ast.UnaryOp(ast.Not(), operand):
            return narrowings(operand, not outcome)
        case ast.BoolOp(op, values) if isinstance(op, ast.And) == outcome:
            return [found for value in values for found in narrowings(value, outcome)]
    return []


class Index:
    """What one scope's own statements bind. It looks at statements only, which is far cheaper than a full walk."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.bindings: dict[str, list[Binding]] = {}
        self.positions: dict[ast.stmt, tuple[Block, int]] = {}
        self.shared: dict[str, ast.stmt] = {}
        """The `global` or `nonlocal` statement that names each variable."""
        self.unordered: set[str] = set()
        """Names that are bound inside expressions, where the order of statements does not tell what reaches."""
        self.stars: list[Binding] = []
        self.results: list[tuple[ast.expr | None, Place]] = []
        self.yields: list[tuple[ast.expr, Place]] = []
        self.additions: dict[str, list[tuple[ast.expr, Place]]] = {}
        """What `x.append(...)` and `x[key] = ...` put into each variable."""
        self.marks: dict[str, dict[Block, list[int]]] = {}
        self.direct: dict[str, dict[tuple[Block, int], Binding]] = {}
        """`flow` keeps its tables for each name in these two."""
        node = scope.node
        self.top = Block(node.body if isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS)) else [])
        self.blocks = [self.top]
        self._header(node, Place(scope, None))
        for block in self.blocks:
            for index, statement in enumerate(block.body):
                self.positions[statement] = block, index
                self._statement(statement, Place(scope, statement), block, index)

    def _header(self, node: ast.AST, place: Place) -> None:
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            args = node.args
            for arg in filter(None, [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]):
                self._bind(arg.arg, How.PARAMETER, arg, place, self.top, ENTRY)
        elif isinstance(node, COMPREHENSIONS):
            for number, clause in enumerate(node.generators):
                where = place if number else self.scope.outer or place
                self._assign(clause.target, How.ITEM, clause.iter, where, self.top, ENTRY)

    def _bind(
        self, name: str, how: How, node: ast.AST, place: Place, block: Block, index: int, steps: tuple[int, ...] = ()
    ) -> None:
        self.bindings.setdefault(name, []).append(Binding(name, how, node, place, block, index, steps))

    def _assign(
        self,
        target: ast.expr,
        how: How,
        node: ast.AST,
        place: Place,
        block: Block,
        index: int,
        steps: tuple[int, ...] = (),
    ) -> None:
        if name := variable(target):
            self._bind(name, how, node, place, block, index, steps)
        elif isinstance(target, ast.Tuple | ast.List):
            shift = 0
            for number, item in enumerate(target.elts):
                if isinstance(item, ast.Starred):
                    shift = len(target.elts)
                    self._assign(item.value, How.OPAQUE, node, place, block, index)
                else:
                    self._assign(item, how, node, place, block, index, (*steps, number - shift))
        elif isinstance(target, ast.Subscript) and (name := variable(target.value)):
            plain = how is How.VALUE and not steps and isinstance(node, ast.expr)
            self.additions.setdefault(name, []).append((node if plain else target, place))  # type: ignore[arg-type]

    def _child(self, body: list[ast.stmt], parent: Block, index: int, role: str = "body") -> Block:
        block = Block(body, parent, index, role)
        parent.children.setdefault(index, []).append(block)
        self.blocks.append(block)
        return block

    def _statement(self, node: ast.stmt, place: Place, block: Block, index: int) -> None:
        if self.scope.module.has_walrus:
            self._walruses(node, place, block, index)
        if type(node) is ast.Assign:
            for target in node.targets:
                self._assign(target, How.VALUE, node.value, place, block, index)
        elif type(node) is ast.Expr:
            self._expression(node.value, place)
        elif type(node) is ast.Return:
            self.results.append((node.value, place))
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            self._bind(node.name, How.DEFINITION, node, place, block, index)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if alias.name == "*":
                    self.stars.append(Binding("*", How.IMPORT, alias, place, block, index))
                else:
                    self._bind(alias.asname or alias.name.partition(".")[0], How.IMPORT, alias, place, block, index)
        elif type(node) is ast.AnnAssign:
            self._assign(node.target, How.ANNOTATED, node, place, block, index)
        elif type(node) is ast.AugAssign:
            self._assign(node.target, How.AUGMENTED, node, place, block, index)
        elif type(node) is ast.Assert:
            for name, classes in narrowings(node.test, True):
                self._bind(name, How.NARROWED, classes, place, block, index)
        elif type(node) is ast.Delete:
            for target in node.targets:
                if type(target) is ast.Name:
                    self._bind(target.id, How.OPAQUE, node, place, block, index)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            self.shared.update(dict.fromkeys(node.names, node))
        else:
            self._compound(node, place, block, index)

    def _expression(self, node: ast.expr, place: Place) -> None:
        if type(node) is ast.Call:
            func = node.func
            adds = type(func) is ast.Attribute and func.attr in ("append", "add") and len(node.args) == 1
            if adds and (name := variable(func.value)):  # type: ignore[attr-defined]
                self.additions.setdefault(name, []).append((node.args[0], place))
        elif isinstance(node, ast.Yield | ast.YieldFrom):
            self.yields.append((node, place))

    def _compound(self, node: ast.stmt, place: Place, block: Block, index: int) -> None:
        if type(node) is ast.If:
            for body, role, outcome in ((node.body, "body", True), (node.orelse, "else", False)):
                branch = self._child(body, block, index, role)
                for name, classes in narrowings(node.test, outcome):
                    self._bind(name, How.NARROWED, classes, place, branch, ENTRY)
        elif isinstance(node, LOOPS):
            inner = self._child(node.body, block, index)
            self._child(node.orelse, block, index, "else")
            if not isinstance(node, ast.While):
                self._assign(node.target, How.ITEM, node.iter, place, inner, ENTRY)
        elif isinstance(node, ast.With | ast.AsyncWith):
            inner = self._child(node.body, block, index)
            for item in node.items:
                if item.optional_vars:
                    self._assign(item.optional_vars, How.ENTER, item.context_expr, place, inner, ENTRY)
        elif isinstance(node, TRIES):
            self._child(node.body, block, index)
            self._child(node.orelse, block, index, "else")
            for handler in node.handlers:
                inner = self._child(handler.body, block, index, "except")
                if handler.name:
                    self._bind(handler.name, How.OPAQUE, handler, place, inner, ENTRY)
            if node.finalbody:
                self._child(node.finalbody, block, index, "finally")
        elif isinstance(node, ast.Match):
            for case in node.cases:
                inner = self._child(case.body, block, index)
                for pattern in ast.walk(case.pattern):
                    if name := getattr(pattern, "name", None) or getattr(pattern, "rest", ""):
                        self._bind(name, How.OPAQUE, pattern, place, inner, ENTRY)

    def _walruses(self, node: ast.stmt, place: Place, block: Block, index: int) -> None:
        source = self.scope.module.source
        start, end = source.span(node)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) or source.text.find(":=", start, end) < 0:
            return
        parts = (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr | ast.withitem))
        for found in (n for part in parts for n in ast.walk(part) if isinstance(n, ast.NamedExpr)):
            self._bind(found.target.id, How.VALUE, found.value, place, block, index)
            self.unordered.add(found.target.id)
