"""Names and attributes, across the modules of a release."""

import ast
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from codemend.learn.bindings import Function
from codemend.learn.markers.symbolic import natives
from codemend.learn.markers.symbolic.alarms import Alarm
from codemend.learn.markers.symbolic.index import HELPER, Index
from codemend.learn.markers.symbolic.logic import TRUE, Exhausted, Formula
from codemend.learn.markers.symbolic.natives import named, unwrapped
from codemend.learn.markers.symbolic.parameters import decorator_names, parameters
from codemend.learn.markers.symbolic.statements import Statements
from codemend.learn.markers.symbolic.values import (
    Argument,
    Closure,
    Frame,
    Instance,
    Method,
    Partial,
    Record,
    Reference,
    Switch,
    Unknown,
    Value,
    choose,
    is_literal,
)
from codemend.learn.modules import Definition, Namespace

_STEPS = 40_000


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


class Names(Statements):
    """Knows what the names and attributes of a release hold."""

    def __init__(self, index: Index) -> None:
        super().__init__()
        self.index, self.modules = index, index.modules
        self.alarms: list[Alarm] = []
        self.patches: dict[tuple[str, str], Value] = {}
        """What decorators have put into classes, by class and name."""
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
        except (Exhausted, RecursionError, TypeError, ValueError):
            # Python's own operations work on the library's constants, and fail where its code would.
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
                    return self.call(named("builtins.type"), [owner], {})
                value = self._member(owner, self.modules.member(cls, name))
                if isinstance(value, Unknown):
                    attributes[name] = value
                return value
            case Closure() | Partial():
                return self._function_attribute(owner, name)
            case Record("super", {"owner": start, "self": receiver}):
                actual = receiver.cls if isinstance(receiver, Instance) else getattr(receiver, "definition", None)
                return self._member(receiver, self.index.inherited(actual or start, start, name))
            case Record(kind, attributes):
                if kind == "parameter" and (name.isupper() or name == "empty"):
                    return named(f"inspect.Parameter.{name}")
                return attributes[name] if name in attributes else Method(owner, name)
            case str() | list() | tuple() | dict():
                return Method(owner, name)
            case Argument():
                return Method(owner, name) if name in natives.TIDYING else self.unknown()
        if name == "warn" and self.frame.scope.module.name.endswith("warnings"):
            return named("warnings.warn")  # That module reaches its own function through a variable.
        function = self.frame.function
        guess = self.index.guess_method(name, function.definition if function else None)
        holder = guess and self.index.owner(guess)
        return self._member(Instance(holder), guess) if holder and isinstance(owner, Unknown) else self.unknown()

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
                code = self.call(named("inspect.getfullargspec"), [inner], {})
                return code if name == "__code__" else self.attribute(code, "defaults")
        return Unknown()

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        self.effects += 1
        if isinstance(owner, Instance):
            owner.attributes[name] = choose(self.path, value, owner.attributes.get(name, Unknown()))
        elif isinstance(owner, Closure | Partial | Record) and name != "__wrapped__":
            owner.attributes[name] = value
        elif isinstance(owner, Reference) and self._importing:
            self.patches[owner.path, name] = value
