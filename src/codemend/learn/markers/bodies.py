"""Markers from the bodies of functions, and from the constructors of classes."""

import ast
import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function, assigned_value
from codemend.learn.markers import wording
from codemend.learn.markers.conditions import Reading
from codemend.learn.markers.forwards import prove_forward
from codemend.learn.markers.marker import Marker, Use, What
from codemend.learn.markers.shims import prove_shim
from codemend.learn.markers.subjects import is_public, receiver_of, subject_of, symbolic_call
from codemend.learn.markers.symbolic.alarms import Alarm
from codemend.learn.markers.symbolic.index import HELPER
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.logic import TRUE, Atom, Exhausted
from codemend.learn.markers.symbolic.names import Outcome
from codemend.learn.markers.symbolic.parameters import code_of, decorator_names, parameters
from codemend.learn.markers.symbolic.values import HOLE, Argument, Closure, Frame, Instance, Reference, Unknown, options
from codemend.learn.markers.verdicts import Subject, Verdicts, message_of
from codemend.learn.modules import Definition

_ROUNDS = 7
_CALLED = re.compile(r"(?:(\w+|\))\s*\.\s*)?(\w+)\(")
_CONSTRUCTORS = ("__init__", "__new__")
_PROTOCOL = re.compile(r"__(?:[gs]etitem|len|iter|call|enter|contains|float|int|await)__")
_MAX_ENTRIES = 6


class Bodies:
    """Follows the functions that call `warn`, then the callers of those that pass a warning on, and so on."""

    def __init__(self, run: Interpreter) -> None:
        self._run, self._index = run, run.index
        self._outcomes: dict[str, list[tuple[Closure, Outcome]]] = {}
        self._callers: dict[str, list[tuple[Definition, str]]] = defaultdict(list)
        self._names = {"warn", "warn_explicit"}
        """The names by which the functions that can warn are called."""
        self._code = {found.path: self._index.code(found) for found in self._index.functions}
        for found in self._index.functions:
            for receiver, name in set(_CALLED.findall(self._code[found.path])):
                self._callers[name].append((found, receiver))

    def start(self) -> None:
        """Follow the functions that call `warn`, and their callers."""
        warners = [found for found, _ in self._callers["warn"] + self._callers["warn_explicit"]]
        self._spread(list(filter(self._index.warns, warners)))

    def add(self, marked: Sequence[tuple[Definition, set[str] | None]]) -> None:
        """Follow the callers of functions whose decorators warn, always or about some parameters."""
        self._spread([caller for found, about in marked for caller in self._carry(found, about)])

    def _carry(self, found: Definition, about: set[str] | None) -> list[Definition]:
        """Note what makes a function warn. If that is news, return the callers to follow again."""
        node = self._run.closure(found).node
        known = self._run.carriers.get(node, set())
        if known is None or (about is not None and about <= known):
            return []
        self._run.carriers[node] = None if about is None else known | about
        self._names.add(found.path.removesuffix(".__init__").removesuffix(".__new__").rpartition(".")[2])
        self._names.add(found.path.rpartition(".")[2])
        return list(self._interested(found, about))

    def _spread(self, waiting: list[Definition]) -> None:
        for _ in range(_ROUNDS):
            functions, waiting = {found.path: found for found in waiting}.values(), []
            for found in functions:
                self._outcomes[found.path] = [(f, self._follow(f)) for f in self._parts(found)]
                waiting += self._carry(found, _passed_on(*self._outcomes[found.path][0]))

    def _parts(self, found: Definition) -> list[Closure]:
        setters = [n for n in found.nodes if isinstance(n, Function) and "setter" in decorator_names(n)]
        return [self._run.closure(found, node) for node in [None, *setters[-1:]]]

    def _follow(self, function: Closure) -> Outcome:
        run = self._run
        run.atoms.clear()
        return run.follow(function.frame, lambda: run.run(function, symbolic_call(run, function), self._end(function)))

    def _end(self, function: Closure) -> int:
        """Return the last line at which a function calls something that can warn."""
        code = self._index.source(function.frame.scope, function.node)
        # A nested function runs later than it is written.
        lines = [] if "def " in code else code.split("\n")
        calls = (
            at for at, line in enumerate(reversed(lines)) if self._names & {name for _, name in _CALLED.findall(line)}
        )
        return (function.node.end_lineno or 0) - next(calls, 0)

    def _interested(self, found: Definition, about: set[str] | None) -> Iterator[Definition]:
        """Yield the functions that may call this one in a way that lets its warning through."""
        name, owner = found.path.rpartition(".")[2], self._index.owner(found)
        callers = self._callers[name]
        if owner and name in _CONSTRUCTORS:
            callers = callers + [(caller, "") for caller, _ in self._callers[owner.path.rpartition(".")[2]]]
        for caller, receiver in callers:
            code, cls = self._code[caller.path], self._index.owner(caller)
            if owner and receiver:
                related = cls and any(base.path == owner.path for base in self._run.modules.mro(cls))
                namesake = caller.path.endswith(f".{name}") and name not in _CONSTRUCTORS
                if not (
                    related or namesake or self._index.guess_method(name, caller) or owner.path.endswith(f".{receiver}")
                ):
                    continue
            near = caller.scope and found.scope and caller.scope.module is found.scope.module
            own = parameters(self._run.closure(caller).node)
            forwards = about is None or own.double_star or not about.isdisjoint(own.named)
            if forwards or near or not is_public(found.path) or any(f"self.{name}" in code for name in about or ()):
                yield caller

    def markers(self) -> Iterator[Marker]:
        constructed = set()
        for path, parts in self._outcomes.items():
            if path.endswith(tuple(f".{name}" for name in _CONSTRUCTORS)):
                constructed |= {path.rpartition(".")[0]} if parts[0][1].alarms else set()
                continue
            for function, outcome in parts:
                if outcome.alarms and (subject := subject_of(self._run, function)):
                    prove = partial(self._prove, subject, function)
                    yield from _as_dunder(function.name, Verdicts(self._run, subject, outcome, prove).markers())
        for found in self._index.functions:
            yield from self._companion_markers(found)
        for value in self._index.values:
            yield from self._property_markers(value)
        for cls in self._index.classes.values():
            line = [base.path for base in self._run.modules.mro(cls)]
            inherited = any(self._is_carrier(f"{base}.{name}") for base in line for name in _CONSTRUCTORS)
            if inherited or not constructed.isdisjoint(line):
                yield from self._constructor_markers(cls)
            yield from self._stored_markers(cls)

    def _companion_markers(self, found: Definition) -> Iterator[Marker]:
        """Take up the warnings of a private function that a decorator is given, to call with the same arguments."""
        function = self._run.closure(found)
        for decorator in getattr(function.node, "decorator_list", []):
            given = decorator.args[:1] if isinstance(decorator, ast.Call) else []
            twin = self._run.modules.lookup(function.frame.scope, given[0]) if given else None
            for other, outcome in self._outcomes.get(twin.path, [])[:1] if twin and not is_public(twin.path) else ():
                subject = subject_of(self._run, function)
                if subject and (subject.parameters.star or parameters(other.node).named == subject.parameters.named):
                    verdicts = Verdicts(self._run, subject, outcome, partial(self._prove_silent, subject, function))
                    yield from (one for one in verdicts.markers() if one.what not in (What.DEFAULT, What.BEHAVIOUR))

    def _prove_silent(self, subject: Subject, function: Closure, alarm: Alarm, reading: Reading) -> Sequence[Use]:
        return () if reading else prove_forward(self._run, subject, function, (), message_of(alarm))

    def _property_markers(self, found: Definition) -> Iterator[Marker]:
        """Read `name = property(getter, setter)`."""
        call = assigned_value(found.nodes[-1])
        if (
            not isinstance(call, ast.Call)
            or dotted(call.func) != "property"
            or not found.scope
            or not is_public(found.path)
        ):
            return
        parts = dict(zip(["fget", "fset"], call.args, strict=False)) | {k.arg: k.value for k in call.keywords if k.arg}
        for key, what in [("fget", What.PROPERTY), ("fset", What.ASSIGNMENT)]:
            part = self._run.modules.lookup(found.scope, parts[key]) if key in parts else None
            for function, outcome in self._outcomes.get(part.path, [])[:1] if part else ():
                subject = Subject(found.path, what, parameters(function.node, 1), {}, None, True)
                markers = list(Verdicts(self._run, subject, outcome, partial(self._prove, subject, function)).markers())
                yield from markers
                if any(one.what is What.PROPERTY for one in markers):
                    return

    def _is_carrier(self, path: str) -> bool:
        found = self._run.modules.find(path) if path in self._code else None
        return bool(found and self._index.implementation(found) in self._run.carriers)

    def _prove(self, subject: Subject, function: Closure, alarm: Alarm, reading: Reading) -> Sequence[Use]:
        if reading:
            return prove_shim(self._run, subject, function, reading, alarm.places[0][1])
        return prove_forward(self._run, subject, function, {alarm.places[0][1]}, message_of(alarm))

    def _constructor_markers(self, cls: Definition) -> Iterator[Marker]:
        for name in _CONSTRUCTORS:
            found = self._run.modules.member(cls, name)
            if not found or not self._index.implementation(found):
                continue
            function = self._run.closure(found)
            if subject := subject_of(self._run, function, cls):
                outcome = self._construct(cls, function)[1]
                prove = partial(self._prove, subject, function)
                for one in Verdicts(self._run, subject, outcome, prove).markers():
                    # A message that leaves the class itself alone is about making an instance, not about naming it.
                    only_calls = one.what is What.CLASS and not _retires_class(self._run, cls, one.message)
                    yield dataclasses.replace(one, uses=(Use(f"{cls.path}(**rest)"),)) if only_calls else one

    def _construct(self, cls: Definition, function: Closure) -> tuple[Instance, Outcome]:
        run, instance = self._run, Instance(cls, exact=True)
        receiver = instance if function.name == "__init__" else Reference(cls.path, cls)
        run.atoms.clear()
        run.receiver = instance
        outcome = run.follow(function.frame, lambda: run.run(function, symbolic_call(run, function, receiver)))
        run.receiver = None
        return instance, outcome

    def _stored_markers(self, cls: Definition) -> Iterator[Marker]:
        """Find the parameters that the constructor only stores, and that a method tests later."""
        run, found = self._run, self._run.modules.member(cls, "__init__")
        if not found or not self._index.implementation(found) or not is_public(cls.path):
            return
        function = run.closure(found)
        line = [base.path for base in run.modules.mro(cls)]
        methods = [f"{base}.{name}" for base in line for name in self._members(base) if name != "__init__"]
        warning = [path for path in methods if path in self._outcomes and self._may_matter(path)]
        if not self._reading(warning, parameters(function.node, 1).named):
            return
        instance = self._construct(cls, function)[0]
        stored = {k: v for k, v in instance.attributes.items() if any(isinstance(x, Argument) for _, x in options(v))}
        chain = self._reading(warning, [name.lstrip("_") for name in stored])
        for _ in range(4):
            names = {path.rpartition(".")[2] for path in chain}
            callers = {caller.path for name in names for caller, _ in self._callers[name]}
            chain += [path for path in methods if path in callers and path not in chain]
        followed = [
            node for path in chain if (one := run.modules.find(path)) and (node := self._index.implementation(one))
        ]
        subject = subject_of(run, function, cls)
        # A constructor that does nothing but store leaves its checks to the methods. Otherwise a method that
        # tests a default speaks only of itself.
        lazy = all(isinstance(one, ast.Assign) or "__init__" in ast.unparse(one) for one in code_of(function.node))

        def counts(one: Marker) -> bool:
            is_default = one.what is What.DEFAULT
            announced = is_default and subject and subject.defaults.get(one.parameter or "") == "warn"
            return bool(announced or _is_named(one)) and (lazy or not (is_default or one.value == "None"))

        entries = dict.fromkeys(path.rpartition(".")[2] for path in chain if is_public(path))
        carriers, run.carriers = run.carriers, run.carriers | dict.fromkeys(followed)
        for name in list(entries)[:_MAX_ENTRIES]:
            outcome = self._enter(Instance(cls, True, dict(stored)), name)
            yield from filter(counts, Verdicts(run, subject, outcome).markers() if subject else ())
        run.carriers = carriers

    def _may_matter(self, method: str) -> bool:
        """Whether a method warns, or hands an attribute to a private function that does."""
        handed = re.findall(r"(?<![\w.])(_\w+)\(\s*self\.", self._code[method])
        return any(outcome.alarms for _, outcome in self._outcomes[method]) or not self._names.isdisjoint(handed)

    def _members(self, cls: str) -> list[str]:
        body = self._run.modules.body(self._index.classes[cls]) if cls in self._index.classes else None
        return [name for name in body.bindings if f"{cls}.{name}" in self._code] if body else []

    def _reading(self, methods: list[str], attributes: Sequence[str]) -> list[str]:
        pattern = re.compile(rf"self\._?(?:{'|'.join(attributes)})\b") if methods and attributes else None
        return [path for path in methods if pattern and pattern.search(self._code[path])]

    def _enter(self, instance: Instance, name: str) -> Outcome:
        run, found = self._run, self._run.modules.member(instance.cls, name)
        assert found and found.scope

        def call() -> None:
            if self._index.implementation(found):
                function = run.closure(found)
                others = [Unknown() for _ in parameters(function.node, 1).required]
                run.run(function, run.bind(function, [receiver_of(run, function, instance), *others], {}))

        return run.follow(Frame(found.scope), call)


def _retires_class(run: Interpreter, cls: Definition, message: str) -> bool:
    names = [base.path.rpartition(".")[2] for base in run.modules.mro(cls)]
    if any(wording.states_object(message, name) for name in names):
        return True
    is_error = any(name.endswith(("Error", "Exception")) for name in names)
    return not is_error and not re.search(
        r"__init__|construct|instantiat|creating|calling|directly", message, re.IGNORECASE
    )


def _is_named(found: Marker) -> bool:
    words = [found.parameter, found.what is What.VALUE and found.value and found.value.strip("'")]
    return any(wording.mentions(found.message.lower(), word.lower()) for word in words if word)


def _passed_on(function: Closure, outcome: Outcome) -> set[str] | None:
    """Return the parameters that decide whether a function warns, or None if any call may make it warn."""
    about: set[str] = set()
    for alarm in outcome.alarms:
        try:
            certain, possible = alarm.condition.certainly(), alarm.condition.possibly()
            message = message_of(alarm)
        except (Exhausted, RecursionError):
            continue
        worded_by_caller = not HOLE.sub("", message).strip() and any(HOLE.findall(message))
        if not alarm.borrowed and (HELPER.search(function.name) or worded_by_caller or certain is TRUE):
            return None
        if alarm.category:
            named = {atom.parameter for atom in possible.atoms() if wording.mentions(message, atom.parameter)}
            about |= {atom.parameter for atom in certain.atoms() if not alarm.borrowed or _is_in(atom, message)}
            about |= {name for name in named if wording.states_parameter(message, name)}
    return about


def _is_in(atom: Atom, message: str) -> bool:
    return any(
        isinstance(word, str) and word and wording.mentions(message, word) for word in (atom.parameter, atom.operand)
    )


def _as_dunder(name: str, markers: Iterator[Marker]) -> Iterator[Marker]:
    """Restate the markers of a special method, which users do not call by name."""
    for found in markers:
        if not name.startswith("__") or found.what in (What.SUBCLASSING, What.PROPERTY):
            yield found
        elif name in ("__getitem__", "__setitem__") and found.what is What.VALUE and found.value:
            cls = found.subject.rpartition(".")[0]
            use = Use(f"{cls}[{found.value}]")
            yield dataclasses.replace(found, what=What.KEY, subject=cls, parameter=None, uses=(use,))
        elif found.what is What.METHOD and _PROTOCOL.fullmatch(name):
            yield dataclasses.replace(found, uses=(Use(found.subject),))
        elif not name.startswith("__getattr"):
            yield dataclasses.replace(found, what=What.BEHAVIOUR, parameter=None, value=None, uses=())
