"""Trial calls of a wrapper, to see when it warns and what it hands on to the function inside."""

from collections.abc import Sequence
from dataclasses import dataclass

from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.logic import TRUE, Formula
from codemend.learn.markers.symbolic.names import Outcome
from codemend.learn.markers.symbolic.parameters import Parameters
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Argument,
    Closure,
    Frame,
    Instance,
    Reference,
    Unknown,
    Value,
    same,
)
from codemend.learn.modules import Namespace

PROXIED = ("__get__", "__call__", "__getattr__", "__getattribute__", "__getitem__")


@dataclass(frozen=True)
class Probe:
    outcome: Outcome
    handed: dict[str, Value] | None
    """The inner function's arguments by name, if the wrapper only calls it, once, and returns its result."""

    @property
    def warnings(self) -> set[object]:
        """The places of the warnings that can be issued."""
        return {alarm.places for alarm in self.outcome.alarms if alarm.category}


def probe(
    run: Interpreter,
    scope: Namespace,
    wrapper: Value,
    inner: Closure | Reference | None,
    names: Sequence[str],
    arguments: Sequence[Value],
    keywords: dict[Value, Value],
    assuming: Formula = TRUE,
) -> Probe:
    """Call a wrapper. `names` are those of the inner function's parameters, in order."""
    calls: list[dict[str, Value] | None] = []
    result = Unknown()

    def receive(given: Sequence[Value], named: dict[Value, Value]) -> Value:
        labels = [*names, *map(str, range(len(names), len(given)))]
        handed = {key: run.narrow(value) for key, value in [*zip(labels, given, strict=False), *named.items()]}
        calls.append(
            {key: value for key, value in handed.items() if value is not MISSING} if run.path is assuming else None
        )
        return result

    def call() -> Value:
        run.path = assuming
        return run.across(wrapper, lambda one: _use(run, one, arguments, type(keywords)(keywords)))

    run.watched = {inner: receive} if inner else {}
    outcome = run.follow(Frame(scope), call)
    run.watched = {}
    clean = outcome.complete and outcome.value is result and len(calls) == 1 and not outcome.effects
    return Probe(outcome, calls[0] if clean else None)


def _use(run: Interpreter, wrapper: Value, arguments: Sequence[Value], keywords: dict[Value, Value]) -> Value:
    """Call a function, read a descriptor or touch a proxy."""
    if not isinstance(wrapper, Instance):
        return run.call(wrapper, arguments, keywords)
    for name in (name for name in PROXIED if run.modules.member(wrapper.cls, name)):
        given = arguments if name == "__call__" else [Instance(wrapper.cls) if name == "__get__" else Unknown()]
        result = run.call(run.attribute(wrapper, name), given, keywords if name == "__call__" else {})
        if run.alarms:
            return result
    return Unknown()


def passes_through(
    run: Interpreter,
    scope: Namespace,
    wrapper: Value,
    inner: Closure | Reference,
    own: Parameters,
    receiver: Sequence[Value] = (),
) -> bool:
    """Whether a wrapper hands on its arguments and the result as they are, passed by position or by keyword."""
    every = [*(("self", value) for value in receiver), *((name, Argument(name)) for name in own.named)]
    for count in {len(receiver) + own.positional_only, len(receiver) + len(own.positional)}:
        names, arguments = [name for name, _ in every], [value for _, value in every[:count]]
        if not same(probe(run, scope, wrapper, inner, names, arguments, dict(every[count:])).handed, dict(every)):
            return False
    return True
