"""Proofs about one argument: the old call and a new one leave the function in the same state after its shim."""

import ast
import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence

from codemend.learn.bindings import Function
from codemend.learn.markers.conditions import ABSENT, OTHER, PLACEHOLDERS, Reading, Term, use_of, variable, written
from codemend.learn.markers.marker import Use, What
from codemend.learn.markers.subjects import symbolic_call
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Formula, Test, any_of
from codemend.learn.markers.symbolic.parameters import code_of, parameters
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Argument,
    Closure,
    Reference,
    Unknown,
    Value,
    is_literal,
    options,
    same,
)
from codemend.learn.markers.verdicts import Subject

Call = Mapping[str, Value]
"""The arguments in question, by parameter. MISSING is one that is not passed."""

_MAX_CANDIDATES = 24
_STEPS = 4_000


def assumed(run: Interpreter, term: Term, defaults: Mapping[str, Value]) -> Formula:
    """Return what is known of a passed argument: it is none of the values that stand for not passing it."""
    sentinels = [value for value in defaults.values() if isinstance(value, Reference) or value in PLACEHOLDERS]
    return ~any_of(run.ask(Test.EQUALS, term.parameter, value) for value in [*term.exempt, *sentinels])


def passed(term: Term) -> Value:
    """Return the argument that a term stands for."""
    return (
        MISSING
        if term.case is ABSENT
        else term.case.value
        if term.case.what is What.VALUE
        else Argument(term.parameter)
    )


def rewrite(subject: Subject, reading: Reading, new: Call) -> Use:
    """Return the rule that turns a reading into a call of the same callable with other arguments."""
    report = use_of(subject.path, reading)
    kept = {term.parameter: written(term) for term in reversed(reading[1:]) if term.case is not ABSENT}
    for name, value in new.items():
        if value is not MISSING:
            kept[name] = variable(value.name) if isinstance(value, Argument) else repr(value)
    callee = f"self.{subject.name}" if subject.bound else subject.path
    arguments = ", ".join([*(f"{name}={text}" for name, text in kept.items()), "**rest"])
    others = [name for name in new if all(term.parameter != name for term in reading)]
    return dataclasses.replace(report, new=f"{callee}({arguments})", absent=(*report.absent, *others))


def prove_shim(run: Interpreter, subject: Subject, function: Closure, reading: Reading, line: int | None) -> list[Use]:
    """Find a call that does the same without the warning at `line`. With no line, the warning is a decorator's."""
    node, term = function.node, reading[0]
    if not isinstance(node, Function) or term.case.what is What.TYPE or _overridden_otherwise(run, function):
        return []
    owner = function.definition and run.index.owner(function.definition)
    if subject.what is What.CLASS and owner and (maker := run.modules.member(owner, "__new__")) and maker.nodes:
        return []  # Both `__new__` and `__init__` get the arguments.
    given = [part for decorator in node.decorator_list for part in getattr(decorator, "args", [])]
    if any(found and not found.nodes for found in (run.modules.lookup(function.frame.scope, part) for part in given)):
        return []  # A decorator that is given a compiled function may call that one in place of this.
    body = code_of(node)
    end = next((at + 1 for at, statement in enumerate(body) if line and line <= (statement.end_lineno or 0)), 0)
    if {"locals", "vars"} & _names(body) or (term.parameter not in subject.parameters.named and not line):
        return []
    for last in range(end, min(end + 3, len(body)) + 1) if line else [0]:
        shim = _Shim(run, subject, function, reading, body[:last], _names(body[last:]))
        if not shim.is_plain():
            break
        if (new := next((call for call in shim.candidates() if shim.agrees(call)), None)) is not None:
            return [rewrite(subject, reading, new)]
    return []


def _overridden_otherwise(run: Interpreter, function: Closure) -> bool:
    """Whether a subclass has its own idea of the arguments. One that calls this method is taken to pass them on."""
    overrides = run.index.overrides(function.definition) if function.definition else []
    calls = f".{function.name}("
    return function.name != "__init__" and any(calls not in run.index.code(other) for other in overrides)


def _names(body: Sequence[ast.stmt]) -> set[str]:
    return {node.id for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _contents(value: Value) -> list[Value]:
    return list(value.values()) if isinstance(value, dict) else [one for _, one in options(value)]


class _Shim:
    """The statements up to a warning's, and the variables that are used after them."""

    def __init__(
        self,
        run: Interpreter,
        subject: Subject,
        function: Closure,
        reading: Reading,
        body: list[ast.stmt],
        live: set[str],
    ) -> None:
        self._run, self._subject, self._function, self._reading = run, subject, function, reading
        self._body, self._live = body, live
        self._old = {term.parameter: passed(term) for term in reading}
        self._mentions = [_names([statement]) for statement in body]
        self._locals = {
            n.id for s in body for n in ast.walk(s) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        self._unknown: dict[str, Value] = {}

    def is_plain(self) -> bool:
        """Whether the old call gets through the statements without a step whose outcome is unknown."""
        return self._state(self._old, set(self._old)) is not None

    def candidates(self) -> Iterator[Call]:
        name = self._reading[0].parameter
        value = self._old[name]
        if value is not MISSING:
            yield {name: MISSING}
        state = self._state(self._old, {name})
        if state is None:
            return
        involved = [p for p in self._subject.parameters.named if p in set().union(*self._mentions[-3:])]
        results = [x for key in sorted(self._locals) for _, x in options(state[0].get(key, MISSING)) if is_literal(x)]
        found = [{name: result} for result in results if not same(result, value)]
        if value is not MISSING:
            others = [other for other in involved if other not in self._old]
            found += [{name: MISSING, other: x} for x in [value, *results] for other in others]
        yield from found[:_MAX_CANDIDATES]

    def agrees(self, new: Call) -> bool:
        names = {self._reading[0].parameter, *new}
        before = self._state(dict.fromkeys(new, MISSING) | self._old, names)
        after = before and self._state({**self._old, **new}, names)
        if (
            not before
            or not after
            or before[1] is not after[1]
            or before[1] is FALSE
            or after[2] & after[1] is after[1]
        ):
            return False
        # Where neither parameter is read, any move between them would agree, and mean nothing.
        moved = [value for name, value in new.items() if name not in self._old]
        kept = [one for name in self._live for one in _contents(before[0].get(name, MISSING))]
        if not all(any(same(value, one) for one in kept) for value in moved):
            return False
        return all(same(before[0].get(name, MISSING), after[0].get(name, MISSING)) for name in self._live)

    def _state(self, call: Call, names: set[str]) -> tuple[dict[str, Value], Formula, Formula] | None:
        """Return the variables after the shim, when it gets that far, and when it warns. None if it does more."""
        run, function = self._run, self._function
        own = parameters(function.node)
        carriers = names | ({own.double_star} if not names <= set(own.named) else set())
        start = next((at for at, used in enumerate(self._mentions) if used & carriers), len(self._body))
        earlier = {n.id for s in self._body[:start] for n in ast.walk(s) if isinstance(n, ast.Name)} & self._locals

        def follow() -> dict[str, Value] | None:
            variables = symbolic_call(run, function) | {n: self._unknown.setdefault(n, Unknown()) for n in earlier}
            for name in filter(
                None, [own.star, *own.positional[: len(own.named) - len(self._subject.parameters.named)]]
            ):
                variables[name] = self._unknown.setdefault(name, variables[name])
            for name, value in call.items():
                if name in own.named:
                    variables[name] = (
                        run.default(function, name) if value is MISSING and name in own.defaults else value
                    )
                elif own.double_star:
                    variables[own.double_star][name] = value
            run.path = (
                assumed(run, self._reading[0], self._subject.defaults) if self._reading[0].case is OTHER else TRUE
            )
            run.effects, run.steps = 0, _STEPS
            with run.inside(function, variables) as frame:
                for statement in itertools.takewhile(lambda _: not run.effects, self._body[start:]):
                    run.execute([statement])
            return {name: run.narrow(value) for name, value in variables.items()} if frame.returned is FALSE else None

        if any(value is MISSING and name in own.required for name, value in call.items()):
            return None
        outcome = run.follow(function.frame, follow)
        if not outcome.complete or outcome.value is None or outcome.effects:
            return None
        return outcome.value, outcome.path, any_of(alarm.condition for alarm in outcome.alarms)
