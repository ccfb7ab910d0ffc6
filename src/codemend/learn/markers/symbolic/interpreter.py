"""Names, attributes and calls, across the modules of a release."""

import ast
import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function
from codemend.learn.markers.symbolic import natives
from codemend.learn.markers.symbolic.alarms import Alarm, raise_alarm, warning_class
from codemend.learn.markers.symbolic.evaluator import Evaluator
from codemend.learn.markers.symbolic.index import HELPER, Index
from codemend.learn.markers.symbolic.kinds import predicate
from codemend.learn.markers.symbolic.logic import TRUE, Exhausted, Formula
from codemend.learn.markers.symbolic.natives import named, unwrapped
from codemend.learn.markers.symbolic.parameters import code_of, decorator_names, parameters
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
    Switch,
    Unknown,
    Value,
    choose,
    hole,
    is_literal,
    options,
    present,
)
from codemend.learn.modules import Definition, Namespace

_STEPS = 40_000
_DEPTH = 12
_SHORT, _HELPER = 8, 70
"""The most lines of a function that is followed for its result alone: from any function, and from a helper."""
_WARN = {"warnings.warn", "_warnings.warn", "_py_warnings.warn", "warnings.warn_explicit"}


@dataclass
class Outcome:
    """What following some code found."""

    value: Value
    alarms: list[Alarm]
    raised: list[tuple[Formula, str, Value]]
    effects: int
    path: Formula
    """When the code gets to its end."""
    complete: bool


class Interpreter(Evaluator):
    """Follows calls into the functions that can warn, and takes every other call's result as unknown."""

    def __init__(self, index: Index) -> None:
        super().__init__()
        self.index, self.modules = index, index.modules
        self.carriers: dict[ast.AST, set[str] | None] = {}
        """The functions that pass a warning on to their callers, with the parameters that decide it if any do."""
        self.alarms: list[Alarm] = []
        self.patches: dict[tuple[str, str], Value] = {}
        """What decorators have put into classes, by class and name."""
        self.watched: dict[Closure | Reference, Callable[[Sequence[Value], dict[Value, Value]], Value]] = {}
        """Functions whose calls are reported and not followed."""
        self.receiver: Instance | None = None
        """An object whose constructors are all followed."""
        self._importing = False
        self._values: dict[object, Value] = {}

    def follow(self, frame: Frame, action: Callable[[], Value], *, importing: bool = False) -> Outcome:
        """Follow some code from a fresh start. `importing` is for what runs when a module is imported."""
        saved = self.path, self.raised, self.effects, self.steps, self.frames, self.silenced, self.alarms
        self.path, self.raised, self.effects, self.steps = TRUE, [], 0, _STEPS
        self.frames, self.silenced, self.alarms = [frame], 0, []
        importing, self._importing = self._importing, importing
        try:
            value, complete = action(), True
        except (Exhausted, RecursionError):
            value, complete = Unknown(), False
        outcome = Outcome(value, self.alarms, self.raised, self.effects, self.path, complete)
        self.path, self.raised, self.effects, self.steps, self.frames, self.silenced, self.alarms = saved
        self._importing = importing
        return outcome

    def _once(self, key: object, frame: Frame, action: Callable[[], Value]) -> Value:
        if key not in self._values:
            self._values[key] = Unknown()  # For a value that depends on itself.
            self._values[key] = self.follow(frame, action, importing=True).value
        return self._values[key]

    def outside(self, name: str) -> Value:
        frame = self.frame
        if name == "__name__":
            return frame.scope.module.name
        found = self.modules.lookup(frame.scope, name)
        at_top = found and frame.function is None and found.scope is frame.scope
        return self.value_of(found, frame.line if at_top else math.inf)

    def find(self, path: str) -> Value:
        return self.value_of(self.modules.find(path))

    def value_of(self, found: Definition | None, before: float = math.inf) -> Value:
        """Return what a name holds once its module has run, or has run up to a line."""
        if found is None:
            return Unknown()
        if not found.scope or found.scope.stub or not found.nodes or isinstance(found.node, Function | ast.ClassDef):
            if found.path == "sys.version_info" and self.modules.python:
                return (*self.modules.python[:2], 99, "final", 0)
            if found.path.startswith(("sys.", "os.")) and not found.is_module and not found.nodes:
                return Unknown()
            return math.inf if found.path == "math.inf" else Reference(found.path, found)
        value = self.assigned(found, before)
        if self._importing and not isinstance(value, Unknown | Instance):
            return value
        if isinstance(value, bool | None) or value in ([], {}):
            # A flag or a registry, which other code sets.
            names = [found.path.rpartition(".")[2], self.frame.function.name if self.frame.function else ""]
            return Switch() if isinstance(value, bool) and any(map(HELPER.search, names)) else Unknown()
        is_callable = isinstance(value, Instance) and self.modules.member(value.cls, "__call__")
        sentinel = isinstance(value, Unknown | Instance) and not is_callable
        return Reference(found.path, found) if sentinel and self.index.is_sentinel(found) else value

    def assigned(self, found: Definition, before: float = math.inf) -> Value:
        """Follow the statements of a module or class that give a name its value."""
        assert found.scope
        name, frame = found.path.rpartition(".")[2], Frame(found.scope)
        steps = [
            n for n in self.index.history(found) if n.lineno < before and not isinstance(n, Function | ast.ClassDef)
        ]

        def run() -> Value:
            for node in steps:
                frame.line = node.lineno
                self.execute([node])
            return frame.variables.get(name, Unknown())

        return self._once((found.path, len(steps)), frame, run)

    def item(self, container: Value, key: Value) -> Value:
        if isinstance(container, Reference) and container.path in self.index.classes and isinstance(key, str):
            return self.attribute(container, key)  # A member of an enumeration.
        if isinstance(container, Record) and container.kind == "globals":
            return natives.call_method(self, Method(container, "get"), [key], {})
        return super().item(container, key)

    def imported(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Value]]:
        for name, found in self.index.imports(self.frame.scope, node):
            yield name, self.value_of(found)

    def closure(self, found: Definition, node: Function | None = None) -> Closure:
        """Return a function of a module or class, without its decorators."""
        node = node or self.index.implementation(found)
        assert node and found.scope
        if node not in self._values:
            self._values[node] = Closure(node, Frame(found.scope, line=node.lineno), found)
        closure: Closure = self._values[node]
        return closure

    def callee(self, value: Value) -> Value:
        """Return what calling a named function calls: the function inside those of its decorators that can warn."""
        if not isinstance(value, Reference) or not self.index.implementation(value.definition):
            return value
        closure = self.closure(value.definition)
        function: Value = closure
        for decorator in reversed(self.index.warning_decorators(value.definition, closure.node)):
            wrapper = self.apply(decorator, closure.frame.scope, function)
            function = wrapper if isinstance(wrapper, Closure | Partial) else function
        return function

    def apply(self, decorator: ast.expr, scope: Namespace, target: Value) -> Value:
        """Return what a decorator, as written in a module or class, makes of a function or class."""
        key = decorator, target if isinstance(target, Closure | Reference) else id(target)
        frame = Frame(scope, line=decorator.lineno)
        return self._once(key, frame, lambda: self.call(self.evaluate(decorator), [target], {}))

    def decorate(self, decorator: Value, function: Value) -> Value:
        if isinstance(decorator, Record) or (
            isinstance(decorator, Reference) and decorator.path == "builtins.property"
        ):
            return self.call(decorator, [function], {})
        return _calling(function)

    def silences(self, manager: ast.expr) -> bool:
        return self.index.silences(self.frame.scope, manager)

    def default(self, function: Closure, name: str) -> Value:
        node = parameters(function.node).defaults[name]
        if isinstance(node, ast.Constant):
            return node.value
        self.frames.append(function.frame)
        value = self.evaluate(node)
        self.frames.pop()
        return value

    def parent(self) -> Value:
        """Return what `super()` gives."""
        function = self.frame.function
        owner = function and function.definition and self.index.owner(function.definition)
        if not function or not owner or not (names := parameters(function.node).positional):
            return Unknown()
        return Record("super", {"owner": owner, "self": self.variable(names[0])})

    def attribute(self, owner: Value, name: str) -> Value:
        match owner:
            case Reference(path, found):
                if name in ("__name__", "__qualname__"):
                    return path if found.is_module else path.rpartition(".")[2]
                if self.index.implementation(found):
                    return self.attribute(self.callee(owner), name)
                if name == "__members__" and (body := self.modules.body(found)):
                    return {member: self.attribute(owner, member) for member in body.bindings}
                return self._member(owner, self.modules.member(found, name))
            case Instance(cls, _, attributes):
                if name in attributes:
                    return self.narrow(attributes[name])
                if name == "__class__":
                    return natives.call_native(self, "builtins.type", [owner], {})
                value = self._member(owner, self.modules.member(cls, name))
                if isinstance(value, Unknown):
                    attributes[name] = value
                return value
            case Closure() | Partial():
                return self._function_attribute(owner, name)
            case Record("super", {"owner": start, "self": receiver}):
                cls = receiver.cls if isinstance(receiver, Instance) else getattr(receiver, "definition", start)
                return self._member(receiver, self.index.inherited(cls, start, name))
            case Record(kind, attributes):
                if kind == "parameter" and (name.isupper() or name == "empty"):
                    return named(f"inspect.Parameter.{name}")
                return attributes[name] if name in attributes else Method(owner, name)
            case str() | list() | tuple() | dict():
                return Method(owner, name)
            case Argument():
                return Method(owner, name) if name in natives.TIDYING else self.unknown()
        function = self.frame.function
        guess = self.index.guess_method(name, function.definition if function else None)
        cls = guess and self.index.owner(guess)
        return self._member(Instance(cls), guess) if cls and isinstance(owner, Unknown) else self.unknown()

    def _member(self, owner: Value, found: Definition | None) -> Value:
        cls = found and self.index.owner(found)
        node = found and self.index.implementation(found)
        if not found or not cls:
            return self.value_of(found) if isinstance(owner, Reference) else self.unknown()
        if not node:
            value = self.value_of(found)
            changeable = isinstance(owner, Instance) and not found.path.rpartition(".")[2].isupper()
            if changeable and not isinstance(value, Reference | dict) and not (owner.exact and is_literal(value)):
                return Unknown()
            enumerated = any(base.path.startswith("enum.") for base in self.modules.mro(cls))
            return Reference(found.path, found) if enumerated else value
        function, words = Reference(found.path, found), decorator_names(node)
        if self.index.is_property(found):
            return self.call(function, [owner], {}) if isinstance(owner, Instance) else Unknown()
        if "classmethod" in words:
            return Partial(function, (Reference(owner.cls.path, owner.cls) if isinstance(owner, Instance) else owner,))
        return function if "staticmethod" in words or isinstance(owner, Reference) else Partial(function, (owner,))

    def _function_attribute(self, function: Closure | Partial, name: str) -> Value:
        if name in function.attributes:
            return function.attributes[name]
        inner = unwrapped(function)
        if name in ("__name__", "__qualname__", "__module__") and isinstance(inner, Reference):
            return self.attribute(inner, name)
        if isinstance(inner, Closure):
            module = inner.frame.scope.module.name
            qualified = inner.definition.path.removeprefix(f"{module}.") if inner.definition else inner.name
            known = {"__name__": inner.name, "__qualname__": qualified, "__module__": module, "__doc__": None}
            if name in known:
                return known[name]
            if name in ("__code__", "__defaults__"):
                code = natives.specification(self, inner)
                return code if name == "__code__" else code.attributes["defaults"]
        return Unknown()

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        self.effects += 1
        if isinstance(owner, Instance):
            owner.attributes[name] = choose(self.path, value, owner.attributes.get(name, Unknown()))
        elif isinstance(owner, Closure | Partial | Record) and name != "__wrapped__":
            owner.attributes[name] = value
        elif isinstance(owner, Reference) and self._importing:
            self.patches[owner.path, name] = value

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
        if "getfullargspec" in name:
            return self.call(named("inspect.getfullargspec"), arguments, {}) if found.nodes else Unknown()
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
            body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
            self.execute([*(one for one in body if getattr(one, "lineno", 0) <= until), ast.Return()])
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
