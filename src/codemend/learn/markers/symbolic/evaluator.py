"""Expressions and statements."""

import abc
import ast
import contextlib
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from codemend.catalog.typetext import dotted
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
_MAX_ROUNDS = 12
_CATCH_ALL = {"Exception", "BaseException"}


class Evaluator(Operations, abc.ABC):
    """Follows the code of one frame. A subclass says what names, attributes and calls give."""

    def __init__(self) -> None:
        super().__init__()
        self.frames: list[Frame] = []
        self.silenced = 0
        """How many enclosing blocks catch warnings."""

    @abc.abstractmethod
    def outside(self, name: str) -> Value:
        """Return a name that is not a variable of the frame or of those around it."""

    @abc.abstractmethod
    def imported(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Value]]: ...

    @abc.abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abc.abstractmethod
    def set_attribute(self, owner: Value, name: str, value: Value) -> None: ...

    @abc.abstractmethod
    def call(self, function: Value, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
        """`arguments` may end in a Surplus, which stands for any number of others."""

    @abc.abstractmethod
    def decorate(self, decorator: Value, function: Value) -> Value: ...

    @abc.abstractmethod
    def silences(self, manager: ast.expr) -> bool: ...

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
        found = []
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

    def execute(self, body: Sequence[ast.stmt]) -> None:
        for node in body:
            if self.path is FALSE:
                return
            self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.perform(value)
            case ast.Assign(targets, value):
                found = self.evaluate(value)
                for target in targets:
                    self.assign(target, found)
            case ast.If():
                self._branch(node)
            case ast.Return(value):
                found = self.evaluate(value)
                earlier = self.frame.result
                self.frame.result = found if earlier is MISSING else choose(self.path, found, earlier)
                self.frame.returned |= self.path
                self.path = FALSE
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.evaluate(value))
            case ast.AugAssign(target, op, value):
                self.assign(target, self.evaluate(ast.BinOp(target, op, value)))
            case ast.Raise(ast.Call(kind, [message, *_])):
                self.fail(TRUE, (dotted(kind) or "").rpartition(".")[2], self.text(self.evaluate(message)))
            case ast.Raise():
                self.fail(TRUE, "")
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue():
                self.frame.jumps.append((type(node), self.path))
                self.path = FALSE
            case ast.Try():
                self._attempt(node)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                silent = any(self.silences(item.context_expr) for item in items)
                for item in items:
                    self.assign(item.optional_vars or ast.Tuple([]), self.unknown())
                self.silenced += silent
                self.execute(body)
                self.silenced -= silent
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                function: Value = Closure(node, self.frame)
                for decorator in reversed(node.decorator_list):
                    function = self.decorate(self.evaluate(decorator), function)
                self.assign(ast.Name(name), function)
            case ast.ClassDef(name):
                self.assign(ast.Name(name), Unknown())
            case ast.Import() | ast.ImportFrom():
                self.frame.variables.update(self.imported(node))
            case ast.Delete(targets):
                for target in targets:
                    self.assign(target, MISSING if isinstance(target, ast.Subscript) else Unknown())
            case ast.Match(subject, cases):
                self._match(subject, cases)

    def perform(self, node: ast.expr) -> None:
        """Evaluate an expression that is a statement."""
        self.evaluate(node)

    def _branch(self, node: ast.If) -> None:
        holds = self.test(node.test)
        if holds.hidden and holds.weight > 2:
            holds = self.opaque(holds)
        for condition, body in [(holds, node.body), (~holds, node.orelse)]:
            entry = self.path
            self.under(condition, self.execute, body)
            refuses = body and isinstance(body[-1], ast.Raise) and not any(hasattr(one, "body") for one in body)
            if refuses and condition.certainly() is FALSE and self.path is not FALSE:
                # A check of input is taken to pass. Keeping it would only make every later condition a hidden one.
                self.path = entry
        self.path = self.simplified(self.path)

    def _match(self, subject: ast.expr, cases: list[ast.match_case]) -> None:
        value, left = self.evaluate(subject), TRUE

        def fits(pattern: ast.pattern) -> Formula:
            match pattern:
                case ast.MatchValue(expected):
                    return self.equal(value, self.evaluate(expected))
                case ast.MatchSingleton(singleton):
                    return self.equal(value, singleton)
                case ast.MatchOr(patterns):
                    return any_of(map(fits, patterns))
            return TRUE if isinstance(pattern, ast.MatchAs) and not pattern.pattern else self.opaque()

        for case in cases:
            holds = fits(case.pattern) & (self.test(case.guard) if case.guard else TRUE)
            self.under(left & holds, self.execute, case.body)
            left &= ~holds

    def _rounds(self, node: ast.For | ast.AsyncFor | ast.While) -> Iterator[tuple[Formula, Value]]:
        if isinstance(node, ast.While):
            for _ in range(_MAX_ROUNDS):
                yield (holds := self.test(node.test)), None
                if holds is not TRUE or self.path is FALSE or isinstance(node.test, ast.Constant):
                    break
            self.effects += holds is not FALSE
        elif (found := self.items(self.evaluate(node.iter))) is not None:
            yield from found
        else:
            yield self.opaque(), self.unknown()

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        frame, broken = self.frame, FALSE
        outer, frame.jumps = frame.jumps, []
        target = ast.Tuple([]) if isinstance(node, ast.While) else node.target
        guard, frame.guard = frame.guard, None

        def run(item: Value) -> None:
            self.assign(target, item)
            self.execute(node.body)

        for when, item in self._rounds(node):
            self.under(when, run, item)
            self.path |= any_of(path for kind, path in frame.jumps if kind is ast.Continue)
            broken |= any_of(path for kind, path in frame.jumps if kind is ast.Break)
            frame.jumps = []
        frame.jumps = outer
        self.execute(node.orelse)
        frame.guard = guard
        self.path |= broken

    def _attempt(self, node: ast.Try) -> None:
        entry, mark, effects = self.path, len(self.raised), self.effects
        guard, self.frame.guard = self.frame.guard, None
        self.execute(node.body)
        raised, self.raised[mark:] = self.raised[mark:], []
        risky = self.effects > effects or any(isinstance(one, ast.Import | ast.ImportFrom) for one in node.body)
        broke = self.opaque() if risky else FALSE
        self.under(~broke, self.execute, node.orelse)
        self.path &= ~broke if node.orelse else TRUE
        done = self.path
        for handler in node.handlers:
            names = {getattr(part, "id", None) for part in ast.walk(handler.type)} if handler.type else _CATCH_ALL
            taken = [error for error in raised if error[1] in names or names & _CATCH_ALL]
            raised = [error for error in raised if error not in taken]
            self.path = any_of(when for when, _, _ in taken) | (entry & broke)
            self.frame.variables[handler.name or ""] = Unknown()
            self.execute(handler.body)
            done |= self.path
        self.frame.guard = guard
        self.raised += raised
        self.path = done
        self.execute(node.finalbody)
