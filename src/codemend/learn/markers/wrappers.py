"""Markers from decorators, and from assignments such as `old = deprecate(new)`."""

import ast
import dataclasses
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function, assigned_value
from codemend.learn.markers.conditions import OTHER, Case, Reading, Term, variable
from codemend.learn.markers.forwards import prove_forward
from codemend.learn.markers.marker import Marker, Use, What
from codemend.learn.markers.probes import PROXIED, Probe, passes_through, probe
from codemend.learn.markers.shims import assumed, passed, prove_shim, rewrite
from codemend.learn.markers.subjects import is_public, receiver_of, subject_of
from codemend.learn.markers.symbolic.alarms import Alarm
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.logic import TRUE, Formula, Test
from codemend.learn.markers.symbolic.parameters import Parameters, decorator_names, parameters
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Argument,
    Closure,
    Frame,
    Instance,
    Keywords,
    Partial,
    Record,
    Reference,
    Unknown,
    Value,
    is_literal,
    options,
    same,
)
from codemend.learn.markers.verdicts import Subject, Verdicts, covering, marker, message_of, positional_use
from codemend.learn.modules import Definition, Namespace

_ANY = Parameters((), 0, (), {}, "args", "kwargs")
_SAMPLE = Parameters(("first", "second"), 0, ("third",), {}, None, None)
_STANDS_IN = (*PROXIED, "__set_name__")
_MAX_UNNAMED = 6


def decorated_function_markers(run: Interpreter, found: Definition) -> Iterator[Marker]:
    """Yield what the decorators of a function, and of its setter, deprecate."""
    setters = [node for node in found.nodes if isinstance(node, Function) and "setter" in decorator_names(node)]
    for node in filter(None, [run.index.implementation(found), *setters]):
        for decorator in run.index.warning_decorators(found, node):
            function = run.closure(found, node)
            scope = function.frame.scope
            if subject := subject_of(run, function, place=(run.index.file(scope), decorator.lineno)):
                yield from _Wrapper(run, subject, scope, run.apply(decorator, scope, function), function).markers(
                    decorator
                )


def decorated_class_markers(run: Interpreter, cls: Definition) -> Iterator[Marker]:
    """Yield what a class's decorators deprecate, whether they wrap it or replace its constructor."""
    for decorator in run.index.warning_decorators(cls, cls.node) if cls.node else ():
        assert cls.scope
        run.patches.clear()
        result = run.apply(decorator, cls.scope, Reference(cls.path, cls))
        place = run.index.file(cls.scope), decorator.lineno
        patches = {name: value for (path, name), value in run.patches.items() if path == cls.path}
        for name in ("__new__", "__init__", "__call__"):
            wrapper = patches.get(name, result if name == "__call__" else None)
            member = run.modules.member(cls, name.replace("call", "init"))
            inner = run.closure(member) if member and run.index.implementation(member) else None
            subject = (inner and subject_of(run, inner, cls, place)) or Subject(cls.path, What.CLASS, _ANY, {}, place)
            if any(isinstance(one, Closure | Partial | Instance) for _, one in options(wrapper)):
                yield from _Wrapper(run, subject, cls.scope, wrapper, inner).markers(decorator)


def assignment_markers(run: Interpreter, found: Definition) -> Iterator[Marker]:
    """Yield what is deprecated by assigning a wrapper, a property or a proxy to a name."""
    scope, value = found.scope, assigned_value(found.nodes[-1])
    if not scope or not isinstance(value, ast.Call) or not is_public(found.path) or found.path.endswith("__"):
        return
    if dotted(value.func) == "property":
        return
    maker = run.modules.lookup(scope, value.func)
    if (
        maker
        and isinstance(maker.node, ast.ClassDef)
        and not any(run.modules.member(maker, name) for name in _STANDS_IN)
    ):
        return
    if not run.index.expression_may_warn(scope, value):
        return
    wrapper, owner, name = run.assigned(found), run.index.owner(found), found.path.rpartition(".")[2]
    if owner and isinstance(wrapper, Instance) and run.modules.member(wrapper.cls, "__set_name__"):
        arguments = [Reference(owner.path, owner), name]
        run.follow(
            Frame(scope), lambda: run.call(run.attribute(wrapper, "__set_name__"), arguments, {}), importing=True
        )
        wrapper = run.patches.get((owner.path, name), wrapper)
    readable = "property" in ast.unparse(value).lower() or isinstance(wrapper, Record)
    if isinstance(wrapper, Instance):
        readable = not run.modules.member(wrapper.cls, "__call__")
    what = What.METHOD if owner else What.FUNCTION
    if readable or (owner and (owner.path, name) in run.patches):
        what = What.PROPERTY if owner else What.ATTRIBUTE
    parts = [part for call in ast.walk(value) if isinstance(call, ast.Call) for part in call.args]
    # A method's successor may be given by name.
    named = [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]
    given = [run.modules.lookup(scope, part) for part in parts]
    given += [run.modules.member(owner, word) for word in named if owner and word != name]
    targets = [one for one in given if one and (not one.nodes or isinstance(one.node, Function | ast.ClassDef))]
    subject = Subject(found.path, what, _ANY, {}, (run.index.file(scope), value.lineno), what is What.METHOD)
    inner = Reference(targets[0].path, targets[0]) if targets else None
    if any(isinstance(one, Closure | Partial | Record | Instance) for _, one in options(wrapper)):
        yield from _Wrapper(run, subject, scope, wrapper, inner).markers(value)


class _Wrapper:
    """One wrapper around one function."""

    def __init__(
        self, run: Interpreter, subject: Subject, scope: Namespace, wrapper: Value, inner: Closure | Reference | None
    ) -> None:
        self._run, self._subject, self._scope, self._wrapper, self._inner = run, subject, scope, wrapper, inner
        receiver = receiver_of(run, inner) if isinstance(inner, Closure) else MISSING
        unbound = subject.what in (What.FUNCTION, What.ATTRIBUTE) or isinstance(inner, Closure)
        cls = run.index.classes.get(subject.path.rpartition(".")[0])
        self._receiver = (
            [receiver] if receiver is not MISSING else [] if unbound else [Instance(cls) if cls else Unknown()]
        )
        self._written: ast.expr | None = None
        self._words: list[str] = []

    def _probe(self, count: int, keywords: dict[Value, Value], assuming: Formula = TRUE) -> Probe:
        """Call it with so many positional arguments, these keywords, and whatever else is required."""
        own = self._subject.parameters
        count = max(count, own.positional_only)
        for name in (name for name in own.required if name not in own.named[:count]):
            keywords.setdefault(name, Argument(name))
        arguments = [*self._receiver, *map(Argument, own.named[:count])]
        names = ["self"] * len(self._receiver) + list(own.positional if own.star else own.named)
        return probe(self._run, self._scope, self._wrapper, self._inner, names, arguments, keywords, assuming)

    def markers(self, written: ast.expr) -> Iterator[Marker]:
        self._written, own = written, self._subject.parameters
        words = [getattr(part, "arg", None) or getattr(part, "value", None) for part in ast.walk(written)]
        self._words = [word for word in words if isinstance(word, str) and word.isidentifier()]
        self._words = [word for word in self._words if word not in (own.star, own.double_star)]
        # A wrapper that loops over its keywords must find the likely ones there.
        tried = self._probe(0, Keywords({word: self._run.optional(word, MISSING) for word in self._words}))
        found = list(Verdicts(self._run, self._subject, tried.outcome, self._prove).markers())
        if not self._probe(0, {}).warnings:
            found = [one for one in found if one.what is not self._subject.what]
        if not any(one.what is self._subject.what for one in found):
            extra = [*self._positional(), *self._variadic()]
            found = [one for one in found if one.what is not What.BEHAVIOUR or not extra] + extra
        yield from found

    def _by_position(self, count: int) -> list[Alarm]:
        """Return the warnings that come of passing so many arguments by position and not by keyword."""
        own = self._subject.parameters
        spared = self._probe(0, {name: Argument(name) for name in own.named[own.positional_only : count]}).warnings
        alarms = self._probe(count, {}).outcome.alarms
        return [a for a in alarms if a.category and a.places not in spared and a.condition is TRUE]

    def _positional(self) -> Iterator[Marker]:
        subject, own = self._subject, self._subject.parameters
        most = len(own.positional if own.star else own.named)
        # A wrapper may refuse more than it tolerates.
        fewest = min(most, len(own.positional) + 1)
        most = next((count for count in dict.fromkeys([most, fewest]) if count and self._by_position(count)), 0)
        if not most:
            return
        first = bisect_left(range(most + 1), True, key=lambda count: bool(self._by_position(count)))
        if not first or not (alarms := self._by_position(first)):
            return
        # Where the signature no longer has a place for them, only the rule can say what the later arguments are.
        counts = range(min(most, first + _MAX_UNNAMED), first - 1, -1) if first > len(own.positional) else [first]
        proved = [use for count in counts if (use := self._naming(first, count))]
        found = marker(self._run, alarms[0], What.POSITION, subject.path, subject.place)
        uses = covering(proved, positional_use(subject, first))
        yield dataclasses.replace(found, parameter=own.named[first - 1], uses=uses)

    def _naming(self, first: int, count: int) -> Use | None:
        subject, names = self._subject, self._subject.parameters.named
        handed = self._probe(count, {}).handed
        wanted = self._probe(first - 1, {name: Argument(name) for name in names[first - 1 : count]})
        lingers = not wanted.warnings.isdisjoint(alarm.places for alarm in self._by_position(first))
        if handed is None or not same(handed, wanted.handed) or lingers or subject.parameters.star:
            return None
        arguments = [
            *map(variable, names[: first - 1]),
            *(f"{name}={variable(name)}" for name in names[first - 1 : count]),
        ]
        callee = f"self.{subject.name}" if subject.bound else subject.path
        return dataclasses.replace(positional_use(subject, count), new=f"{callee}({', '.join([*arguments, '**rest'])})")

    def _variadic(self) -> Iterator[Marker]:
        """Yield the deprecation of `*args`."""
        subject, own = self._subject, self._subject.parameters
        if own.star and own is not _ANY:
            arguments = [*self._receiver, *map(Argument, own.positional), Argument(own.star)]
            keywords: dict[Value, Value] = {name: Argument(name) for name in own.required if name in own.keyword_only}
            spared = self._probe(len(own.positional), {}).warnings
            tried = probe(self._run, self._scope, self._wrapper, self._inner, (), arguments, keywords)
            for alarm in (alarm for alarm in tried.outcome.alarms if alarm.category and alarm.places not in spared):
                found = marker(self._run, alarm, What.POSITION, subject.path, subject.place)
                yield dataclasses.replace(
                    found, parameter=own.star, uses=(positional_use(subject, len(own.positional) + 1),)
                )

    def _prove(self, alarm: Alarm, reading: Reading) -> Sequence[Use]:
        if reading:
            return self._prove_argument(reading) if len(reading) == 1 else ()
        run, subject, inner = self._run, self._subject, self._inner
        if isinstance(inner, Closure):
            return prove_forward(run, subject, inner, (), message_of(alarm))
        if subject.what in (What.PROPERTY, What.ATTRIBUTE):
            return self._prove_getter(message_of(alarm))
        if not inner or inner.path == subject.path or not is_public(inner.path):
            return ()
        sibling = subject.bound and inner.path.rpartition(".")[0] == subject.path.rpartition(".")[0]
        if (subject.bound and not sibling) or not passes_through(
            run, self._scope, self._wrapper, inner, _SAMPLE, self._receiver
        ):
            return ()
        return [Use(subject.path, f"self.{inner.path.rpartition('.')[2]}" if sibling else inner.path)]

    def _prove_getter(self, message: str) -> Sequence[Use]:
        for part in ast.walk(self._written) if self._written else ():
            match part:
                case ast.Call(function, [ast.Lambda() as getter, *_]) if dotted(function) == "property":
                    subject = dataclasses.replace(self._subject, parameters=parameters(getter, 1))
                    return prove_forward(self._run, subject, Closure(getter, Frame(self._scope)), (), message)
        return ()

    def _prove_argument(self, reading: Reading) -> Sequence[Use]:
        run, subject, term = self._run, self._subject, reading[0]
        if term.case.what not in (What.PARAMETER, What.VALUE) or not isinstance(self._inner, Closure):
            return ()
        assuming = assumed(run, term, subject.defaults) if term.case is OTHER else TRUE
        # The new name may be a required parameter, which the old call does not pass.
        bare: dict[Value, Value] = dict.fromkeys(self._words, MISSING)
        handed = self._probe(0, bare | {term.parameter: passed(term)}, assuming).handed
        if handed is None:
            return ()
        usual = self._probe(0, dict(bare)).handed or {}
        changed = {key: value for key, value in handed.items() if not same(value, usual.get(key, MISSING))}
        if same(changed, {term.parameter: passed(term)}):
            return prove_shim(run, subject, self._inner, reading, None)
        asked = [atom for value in changed.values() for when, _ in options(value) for atom in when.atoms()]
        if keys := {repr(a.operand): a.operand for a in asked if a.test is Test.EQUALS and is_literal(a.operand)}:
            mapped = [Term(term.parameter, Case(What.VALUE, text, value)) for text, value in keys.items()]
            return [use for one in mapped if one.case.value not in term.exempt for use in self._prove_argument((one,))]
        again = self._probe(0, bare | changed, assuming)
        plain = all(is_literal(value) or value == Argument(term.parameter) for value in changed.values())
        if not plain or again.warnings or not same(again.handed, handed):
            return ()
        return [rewrite(subject, reading, {term.parameter: MISSING} | changed)]
