"""Calls: which are followed, and how their arguments are bound."""

import ast
import contextlib
import math
import re
from collections.abc import Callable, Iterator, Sequence

from codemend.catalog.typetext import dotted
from codemend.learn.markers.symbolic import natives
from codemend.learn.markers.symbolic.alarms import raise_alarm, warning_class
from codemend.learn.markers.symbolic.index import HELPER, Index
from codemend.learn.markers.symbolic.kinds import predicate
from codemend.learn.markers.symbolic.logic import TRUE
from codemend.learn.markers.symbolic.names import Names
from codemend.learn.markers.symbolic.natives import named, unwrapped
from codemend.learn.markers.symbolic.parameters import code_of, parameters
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Argument,
    Closure,
    Frame,
    Instance,
    Keywords,
    Method,
    Partial,
    Record,
    Reference,
    Surplus,
    Unknown,
    Value,
    choose,
    hole,
    is_literal,
    options,
    present,
)

_DEPTH = 12
_SHORT, _HELPER = 8, 70
"""The most lines of a function that is followed for its result alone: from any function, and from a helper."""
_WARN = {"warnings.warn", "_warnings.warn", "_py_warnings.warn", "warnings.warn_explicit"}


class Interpreter(Names):
    """Follows calls into the functions that can warn, and takes every other call's result as unknown."""

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.carriers: dict[ast.AST, set[str] | None] = {}
        """The functions that pass a warning on to their callers, with the parameters that decide it if any do."""
        self.watched: dict[Closure | Reference, Callable[[Sequence[Value], dict[Value, Value]], Value]] = {}
        """Functions whose calls are reported and not followed."""
        self.receiver: Instance | None = None
        """An object whose constructors are all followed."""

    def item(self, container: Value, key: Value) -> Value:
        if isinstance(container, Reference) and container.path in self.index.classes and isinstance(key, str):
            return self.attribute(container, key)  # A member of an enumeration.
        if isinstance(container, Record) and container.kind == "globals":
            return natives.call_method(self, Method(container, "get"), [key], {})
        return super().item(container, key)

    def decorate(self, decorator: Value, function: Value) -> Value:
        if isinstance(decorator, Record) or (
            isinstance(decorator, Reference) and decorator.path == "builtins.property"
        ):
            return self.call(decorator, [function], {})
        return _calling(function)

    def perform(self, node: ast.expr) -> None:
        effects, count = self.effects, len(self.alarms)
        self.evaluate(node)
        arguments = [*node.args, *(k.value for k in node.keywords)] if isinstance(node, ast.Call) else []
        if self.alarms[count:] and self.index.only_warns(self.frame.scope, node) and arguments:
            # Finding the caller's stack level and wording a message change nothing.
            self.effects = effects

    def call(self, function: Value, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
        match function:
            case Reference() | Closure() if function in self.watched:
                return self.watched[function](arguments, keywords)
            case Record("property", {"fget": getter}):
                return self.call(getter, arguments, keywords)
            case Reference():
                return self._call_named(function, arguments, keywords)
            case Closure():
                return self._enter(function, arguments, keywords)
            case Partial(inner, given, named_already):
                merged = type(keywords)(named_already | keywords) if named_already else keywords
                return self.across(inner, lambda one: self.call(one, [*given, *arguments], merged))
            case Method():
                return natives.call_method(self, function, arguments, keywords)
            case Instance():
                return self.call(self.attribute(function, "__call__"), arguments, keywords)
            case Record("wraps", {"wrapped": wrapped}) if arguments:
                return natives.wrap(self, arguments[0], wrapped)
            case Record("caller") if arguments:
                return natives.wrap(self, Partial(Record("called", function.attributes), (arguments[0],)), arguments[0])
            case Record("called", {"caller": caller}):
                return self._call_through(caller, arguments[0], arguments[1:], keywords)
        return self._unfollowed(arguments)

    def _call_through(
        self, caller: Closure, wrapped: Value, arguments: Sequence[Value], keywords: dict[Value, Value]
    ) -> Value:
        if not parameters(caller.node).star:
            return self.call(caller, [wrapped, None, tuple(arguments), keywords], {})
        if isinstance(inner := unwrapped(wrapped), Closure):
            # Such decorators generate a function with the same signature, which passes every parameter on.
            written, bound = parameters(inner.node), self.bind(inner, arguments, keywords)
            arguments = [bound[name] for name in written.positional if name not in written.defaults]
            keywords = type(keywords)(keywords | {name: bound[name] for name in written.defaults})
        return self.call(caller, [wrapped, *arguments], keywords)

    def _unfollowed(self, arguments: Sequence[Value]) -> Value:
        nested = [value for value in arguments if isinstance(value, Closure) and not value.definition]
        if self._importing and len(nested) == 1:
            # Whatever is given a wrapper while a module is imported is taken to dress it up and hand it back.
            dressed = _calling(nested[0])
            others = [value for value in arguments if value is not nested[0] and isinstance(value, Closure)]
            return self.call(dressed, others, {}) if others and isinstance(dressed, Record) else dressed
        return self.unknown()

    def _call_named(self, function: Reference, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
        found, name = function.definition, function.path.rpartition(".")[2]
        if function.path in _WARN:
            if not self.silenced:
                self.alarms += raise_alarm(self, arguments, keywords)
            return None
        if warning_class(self.modules, function):
            message = arguments[0] if arguments else keywords.get("message", hole())
            return Record("warning", {**keywords, "message": self.text(message), "category": function})
        if (value := natives.call_native(self, function.path, arguments, keywords)) is not MISSING:
            return value
        if len(arguments) == 1 and (kind := predicate(name)):
            return natives.call_native(self, "builtins.isinstance", [arguments[0], named(kind)], {})
        # Libraries keep their own copies of these two, to even out versions of Python.
        copied = re.fullmatch(r"_?(?:inspect_)?(signature|getfullargspec)", name)
        if copied and (value := natives.call_native(self, f"inspect.{copied[1]}", arguments[:1], {})) is not MISSING:
            return value
        if isinstance(found.node, ast.ClassDef):
            return self.construct(Instance(found, exact=True), arguments, keywords)
        if self.index.implementation(found):
            closure = self.closure(found)
            wrapped = self._importing or self._may_carry(closure, arguments, keywords)
            return self.call(self.callee(function) if wrapped else closure, arguments, keywords)
        return self._unfollowed(arguments)

    def construct(self, instance: Instance, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
        for name, receiver in [("__new__", Reference(instance.cls.path, instance.cls)), ("__init__", instance)]:
            found = self.modules.member(instance.cls, name)
            if found and self.index.implementation(found):
                self.call(Reference(found.path, found), [receiver, *arguments], type(keywords)(keywords))
        self.effects += 1
        return instance

    def _may_carry(self, function: Closure, arguments: Sequence[Value], keywords: dict[Value, Value]) -> bool:
        """Whether a call can warn whatever its arguments, or is given one of the user's that can make it warn."""
        about = self.carriers.get(function.node, set())
        if not about:
            return about is None
        given = dict(zip(parameters(function.node).positional, arguments, strict=False)) | keywords
        values = (one for name in about for _, one in options(given.get(name)))
        return isinstance(keywords, Keywords) or any(isinstance(value, Argument | Keywords) for value in values)

    def _worth_following(self, function: Closure, arguments: Sequence[Value], keywords: dict[Value, Value]) -> bool:
        node, found = function.node, function.definition
        if len(self.frames) > _DEPTH or sum(frame.function is function for frame in self.frames) > self._importing:
            return False
        if not found or isinstance(node, ast.Lambda) or self._may_carry(function, arguments, keywords):
            return True
        if function.name == "__init__" and arguments and arguments[0] is self.receiver:
            return True
        inexact = arguments and isinstance(arguments[0], Instance) and not arguments[0].exact
        if not code_of(node) or isinstance(code_of(node)[0], ast.Raise) or (inexact and self.index.overrides(found)):
            return False
        arguments = [*arguments, *keywords.values()]
        lines = (node.end_lineno or 0) - code_of(node)[0].lineno
        if self._importing:
            hint = HELPER.search(function.name) or len(self.frames) < 6 or lines <= _SHORT
            return bool(hint) and (lines <= _HELPER or self.index.may_warn(found))
        if HELPER.search(function.name) and lines <= _HELPER:
            return True
        if len(self.frames) > 2 and function.frame.scope.module is self.frame.scope.module and lines <= _HELPER:
            return all(is_literal(value) or isinstance(value, str) for value in arguments)
        given = any(isinstance(one, Argument) for value in arguments for _, one in options(value))
        return lines <= _SHORT and given and len(self.frames) < 5

    def _enter(self, function: Closure, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
        if not self._worth_following(function, arguments, keywords):
            self.effects += 1
            cls = function.definition and self.index.returned_class(function.definition)
            return Instance(cls) if cls else Unknown()
        if self._importing and function.definition and "__wrapped__" in self.index.code(function.definition):
            arguments = [self.callee(value) for value in arguments]  # It looks at their decorators.
        return self.run(function, self.bind(function, arguments, keywords))

    @contextlib.contextmanager
    def inside(self, function: Closure, variables: dict[str, Value]) -> Iterator[Frame]:
        """Open a frame for a call."""
        outer = None if function.definition else function.frame
        scope = self.modules.namespace(function.frame.scope.module.name)
        decorators = getattr(function.node, "decorator_list", [])
        silent = any(self.index.silences(function.frame.scope, decorator) for decorator in decorators)
        self.frames.append(frame := Frame(scope, variables, function, outer, function.node.lineno))
        self.silenced += silent
        yield frame
        self.silenced -= silent
        self.frames.pop()

    def run(self, function: Closure, variables: dict[str, Value], until: float = math.inf) -> Value:
        """Follow a function's body, or the statements of it that start by a line."""
        node = function.node
        with self.inside(function, variables) as frame:
            self.execute([*(one for one in code_of(node) if getattr(one, "lineno", 0) <= until), ast.Return()])
        self.path = self.simplified(frame.returned)
        if frame.result is MISSING or (not isinstance(node, ast.Lambda) and self.index.is_generator(function)):
            return Unknown()
        return self.narrow(frame.result)

    def bind(
        self, function: Closure, arguments: Sequence[Value], keywords: dict[Value, Value], *, defaults: bool = True
    ) -> dict[str, Value]:
        """Return a function's variables for a call."""
        written = parameters(function.node)
        known = next((at for at, value in enumerate(arguments) if isinstance(value, Surplus)), len(arguments))
        bound = dict(zip(written.positional, arguments[:known], strict=False))
        for name in written.named:
            if name not in bound:
                there, value = present(self.entry(keywords, name))
                if there is TRUE or not defaults:
                    bound[name] = choose(there, value, MISSING)
                else:
                    omitted = name in written.defaults and known == len(arguments)
                    bound[name] = choose(there, value, self.default(function, name) if omitted else Unknown())
        if written.star:
            bound[written.star] = tuple(arguments[len(written.positional) :]) if known == len(arguments) else Unknown()
        if written.double_star:
            others = {key: value for key, value in keywords.items() if key not in written.named}
            taken = dict.fromkeys(written.named, MISSING)
            others = Keywords(others | taken) if isinstance(keywords, Keywords) else others
            bound[written.double_star] = (
                others if known == len(arguments) or isinstance(others, Keywords) else Unknown()
            )
        return bound


def _calling(function: Value) -> Value:
    """Recognise `def wrapper(function, *args, **kwargs)`, which some libraries turn into a decorator."""
    if isinstance(function, Closure) and (names := parameters(function.node).positional):
        spreads = (node for node in ast.walk(function.node) if isinstance(node, ast.Call) and node.keywords)
        if any(dotted(node.func) == names[0] and node.keywords[-1].arg is None for node in spreads):
            return Record("caller", {"caller": function})
    return function
