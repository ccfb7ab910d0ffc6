"""Statements. Each runs under the condition of the path that reaches it."""

import abc
import ast
from collections.abc import Iterator, Sequence

from codemend.catalog.typetext import dotted
from codemend.learn.markers.symbolic.expressions import Expressions
from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Formula, any_of
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Closure,
    Unknown,
    Value,
    choose,
)

_MAX_ROUNDS = 12
_CATCH_ALL = {"Exception", "BaseException"}


class Statements(Expressions):
    def __init__(self) -> None:
        super().__init__()
        self.silenced = 0
        """How many enclosing blocks catch warnings."""

    @abc.abstractmethod
    def imported(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Value]]: ...

    @abc.abstractmethod
    def decorate(self, decorator: Value, function: Value) -> Value: ...

    @abc.abstractmethod
    def silences(self, manager: ast.expr) -> bool: ...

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
