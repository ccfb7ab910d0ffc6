"""The value of an expression, and binding it to a target."""

import abc
import ast
import contextlib
import operator
from collections.abc import Callable, Sequence
from typing import Any

from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Formula, any_of, constant
from codemend.learn.markers.symbolic.operations import MAX_SIZE, Operations
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Choice,
    Closure,
    Frame,
    Group,
    Keywords,
    Options,
    Surplus,
    Unknown,
    Value,
    choose,
    is_key,
    is_literal,
    merge,
    options,
    present,
)

_ORDERS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Expressions(Operations, abc.ABC):
    """Evaluates in one frame. A subclass says what names, attributes and calls give."""

    def __init__(self) -> None:
        super().__init__()
        self.frames: list[Frame] = []

    @abc.abstractmethod
    def outside(self, name: str) -> Value:
        """Return a name that is not a variable of the frame or of those around it."""

    @abc.abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abc.abstractmethod
    def set_attribute(self, owner: Value, name: str, value: Value) -> None: ...

    @abc.abstractmethod
    def call(self, function: Value, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
        """`arguments` may end in a Surplus, which stands for any number of others."""

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def under(self, condition: Formula, action: Callable[..., Value], *arguments: Value) -> Value:
        """Do something only where a condition holds. MISSING if it never does."""
        entry, frame = self.path, self.frame
        if (inside := entry & condition) is FALSE:
            return MISSING
        if inside is entry:
            return action(*arguments)
        self.path, guard = inside, frame.guard
        frame.guard = guard and guard & condition
        value = action(*arguments)
        frame.guard = guard
        self.path = entry if self.path is inside else self.path | (entry & ~condition)
        return value

    def across(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Do something to each thing that a value can be."""
        if not isinstance(value, Choice):
            return action(value)
        done = merge([(when, self.under(when, action, one)) for when, one in value.options])
        return Unknown() if done is MISSING else present(done)[1]

    def test(self, node: ast.expr) -> Formula:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return ~self.test(operand)
            case ast.BoolOp(op, values):
                going = TRUE
                for value in values:
                    outcome = self.under(going, self.test, value)
                    if outcome is not MISSING:
                        going &= outcome if isinstance(op, ast.And) else ~outcome
                return going if isinstance(op, ast.And) else ~going
            case ast.Compare(left, ops, comparators):
                sides = [self.evaluate(side) for side in [left, *comparators]]
                return ~any_of(~self._compare(op, a, b) for op, a, b in zip(ops, sides, sides[1:], strict=False))
        return self.truth(self.evaluate(node))

    def _compare(self, op: ast.cmpop, a: Value, b: Value) -> Formula:
        match op:
            case ast.Eq() | ast.Is():
                return self.equal(a, b)
            case ast.NotEq() | ast.IsNot():
                return ~self.equal(a, b)
            case ast.In():
                return self.contains(b, a)
            case ast.NotIn():
                return ~self.contains(b, a)

        def ordered(x: Value, y: Value) -> Formula:
            if is_literal(x) and is_literal(y):
                with contextlib.suppress(TypeError):
                    return constant(_ORDERS[type(op)](x, y))
            return self.opaque(type(op).__name__, x, y)

        return self.holds(lambda x: self.holds(lambda y: ordered(x, y), b), a)

    def evaluate(self, node: ast.expr | None) -> Value:
        self.spend()
        match node:
            case ast.Name(name):
                return self.variable(name)
            case ast.Constant(value):
                return value
            case ast.Attribute(owner, name):
                return self.across(self.evaluate(owner), lambda one: self.attribute(one, name))
            case ast.Call():
                return self._call(node)
            case None:
                return None
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return choose(self.test(node), True, False)
            case ast.BoolOp(op, [first, *others]):
                value = self.evaluate(first)
                for other in others:
                    going = self.truth(value) if isinstance(op, ast.And) else ~self.truth(value)
                    value = self._either(going, other, value)
                return value
            case ast.IfExp(test, body, orelse):
                holds = self.test(test)
                return self._either(holds, body, self.under(~holds, self.evaluate, orelse))
            case ast.JoinedStr(parts):
                return self.concatenate([self.evaluate(part) for part in parts])
            case ast.FormattedValue(value, conversion):
                return self.text(self.evaluate(value), "r" if conversion == ord("r") else "s")
            case ast.BinOp(left, op, right):
                return self.each(lambda a, b: self._combine(op, a, b), self.evaluate(left), self.evaluate(right))
            case ast.UnaryOp(ast.USub(), operand):
                return self.each(lambda x: -x if isinstance(x, int | float) else Unknown(), self.evaluate(operand))
            case ast.Subscript(container, index):
                value, key = self.evaluate(container), self.evaluate(index)
                return self.across(value, lambda one: self.item(one, key))
            case ast.Slice(lower, upper, step):
                bounds = [self.evaluate(part) for part in (lower, upper, step)]
                return (
                    slice(*bounds) if all(isinstance(b, int | None) for b in bounds) and bounds[2] != 0 else Unknown()
                )
            case ast.NamedExpr(target, value):
                self.assign(target, self.evaluate(value))
                return self.variable(target.id)
            case ast.Lambda():
                return Closure(node, self.frame)
            case ast.Await(value):
                return self.evaluate(value)
        return self._collection(node)

    def _either(self, condition: Formula, node: ast.expr, otherwise: Value) -> Value:
        chosen = self.under(condition, self.evaluate, node)
        if chosen is MISSING or otherwise is MISSING:
            return otherwise if chosen is MISSING else chosen
        return choose(condition, chosen, otherwise)

    def variable(self, name: str) -> Value:
        frame: Frame | None = self.frame
        while frame:
            if name in frame.variables:
                return self.narrow(frame.variables[name])
            frame = frame.outer
        return self.outside(name)

    def _combine(self, op: ast.operator, a: Value, b: Value) -> Value:
        match op, a, b:
            case (ast.Add(), str(), _) | (ast.Add(), _, str()):
                return self.concatenate([self.text(a), self.text(b)])
            case ast.Mod(), str(), _:
                named = b if isinstance(b, dict) else {}
                return self.fill(a, list(b) if isinstance(b, tuple) else [b], named, percent=True)
            case ast.Add() | ast.Sub(), int(), int():
                return a + b if isinstance(op, ast.Add) else a - b
            case ast.Add() | ast.BitOr(), list() | tuple(), list() | tuple() if len(a) + len(b) < MAX_SIZE:
                return type(a)([*a, *b])
            case ast.BitOr(), dict(), dict() if not isinstance(a, Keywords) and not isinstance(b, Keywords):
                return a | b
            case ast.Sub() | ast.BitAnd(), list(), _:
                return self.subset(a, b, shared=isinstance(op, ast.BitAnd))
        return Unknown()

    def subset(self, members: Value, other: Value, *, shared: bool) -> Value:
        """Return the members that are also in `other`, or those that are not."""
        if (found := self.items(members)) is None:
            return self.subset(other, members, shared=True) if shared and self.items(other) else Unknown()
        tested = [(when, self.contains(other, member), member) for when, member in found]
        return Group(choose(when & (there if shared else ~there), member, MISSING) for when, there, member in tested)

    def _collection(self, node: ast.expr) -> Value:
        match node:
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                found = self._spread(items)
                if any(isinstance(item, Surplus) for item in found):
                    return Unknown()
                return (
                    tuple(found)
                    if isinstance(node, ast.Tuple)
                    else Group(found)
                    if isinstance(node, ast.Set)
                    else found
                )
            case ast.Dict(keys, values):
                return self._table([(self.evaluate(k) if k else MISSING, v) for k, v in zip(keys, values, strict=True)])
            case ast.ListComp(element) | ast.SetComp(element) | ast.GeneratorExp(element):
                rows = self._comprehend(node.generators, element)
                return Unknown() if rows is None else [choose(when, value, MISSING) for when, value in rows]
            case ast.DictComp(key, value, generators):
                rows = self._comprehend(generators, ast.Tuple([key, value]))
                if rows is not None and all(isinstance(row, tuple) and is_key(row[0]) for _, row in rows):
                    return {row[0]: choose(when, row[1], MISSING) for when, row in rows}
        return self.unknown()

    def _spread(self, nodes: list[ast.expr]) -> list[Value]:
        found: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items = self.sequence(self.evaluate(node.value))
                found += [Surplus()] if items is None else items
            else:
                found.append(self.evaluate(node))
        return found

    def _table(self, entries: list[tuple[Value, ast.expr]]) -> Value:
        """Build a dictionary. A MISSING key stands for `**`."""
        table: dict[Value, Value] = {}
        for key, node in entries:
            value = self.evaluate(node)
            if is_key(key):
                table[key] = value
            elif key is not MISSING or not all(isinstance(part, dict) for _, part in options(value)):
                return Unknown()
            else:
                for when, part in options(value):
                    table = Keywords(table) if isinstance(part, Keywords) else table
                    for name, item in part.items():
                        there, item = present(item)
                        table[name] = choose(when & there, item, table.get(name, MISSING))
        return table

    def _comprehend(self, generators: list[ast.comprehension], element: ast.expr) -> Options | None:
        if not generators:
            return [(TRUE, self.evaluate(element))]
        first, *others = generators
        found = self.items(self.evaluate(first.iter))
        if found is None:
            return None
        rows: Options = []
        self.frames.append(Frame(self.frame.scope, {}, self.frame.function, self.frame, self.frame.line))
        for when, item in found:
            self.assign(first.target, item)
            for condition in first.ifs:
                when &= self.test(condition)
            inner = [] if when is FALSE else self._comprehend(others, element)
            rows += [(when & then, value) for then, value in ([(self.opaque(), Unknown())] if inner is None else inner)]
        self.frames.pop()
        return rows

    def _call(self, node: ast.Call) -> Value:
        function = self.evaluate(node.func)
        arguments = self._spread(node.args)
        keywords = self._table([(keyword.arg or MISSING, keyword.value) for keyword in node.keywords])
        if not isinstance(keywords, dict):
            # What `**` gives is not known, so no parameter can be taken to have its default.
            keywords = self._table([(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg])
            arguments.append(Surplus())
        self.frame.line = node.lineno
        return self.across(function, lambda one: self.call(one, arguments, keywords))

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                variables = self.frame.variables
                guard = self.frame.guard or self.path
                variables[name] = choose(guard, value, variables[name]) if name in variables else value
            case ast.Tuple(targets) | ast.List(targets):
                star = next((at for at, part in enumerate(targets) if isinstance(part, ast.Starred)), len(targets))
                for index, part in enumerate(targets):
                    self.assign(part, self.each(self._part, value, index if index < star else index - len(targets)))
            case ast.Starred(inner):
                self.assign(inner, Unknown())
            case ast.Attribute(owner, name):
                self.across(self.evaluate(owner), lambda one: self.set_attribute(one, name, value))
            case ast.Subscript(container, index):
                key = self.evaluate(index)
                self.across(
                    self.evaluate(container),
                    lambda one: self.put(one, key, value) if isinstance(one, dict) else self.unknown(),
                )

    def _part(self, value: Value, index: int) -> Value:
        found = self.sequence(value)
        return found[index] if found and -len(found) <= index < len(found) else Unknown()
