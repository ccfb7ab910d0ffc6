"""A function as its users see it, and a call of it with whatever they may pass."""

from codemend.learn.markers.marker import Place, What
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.parameters import decorator_names, parameters
from codemend.learn.markers.symbolic.values import (
    MISSING,
    Argument,
    Closure,
    Instance,
    Keywords,
    Reference,
    Surplus,
    Value,
)
from codemend.learn.markers.verdicts import Subject
from codemend.learn.modules import Definition


def is_public(path: str) -> bool:
    """Whether the last name of a path is one that users are meant to write, or a special method."""
    name = path.rpartition(".")[2]
    return not name.startswith("_") or name.endswith("__")


def receiver_of(run: Interpreter, function: Closure, instance: Instance | None = None) -> Value:
    """Return a method's first argument, and MISSING for any other function."""
    cls = function.definition and run.index.owner(function.definition)
    words = decorator_names(function.node)
    if not cls or "staticmethod" in words or not parameters(function.node).positional:
        return MISSING
    instance = instance or Instance(cls)
    if "classmethod" in words or function.name == "__new__":
        return Reference(instance.cls.path, instance.cls)
    return instance


def subject_of(
    run: Interpreter, function: Closure, cls: Definition | None = None, place: Place | None = None
) -> Subject | None:
    """Describe a function, or the constructor of `cls`. A private function is no subject."""
    found = function.definition
    if not found or not is_public(found.path):
        return None
    owner, path, what = run.index.owner(found), found.path, What.FUNCTION
    if owner and function.name in ("__init__", "__new__"):
        path, what = (cls or owner).path, What.CLASS
    elif owner and function.name == "__init_subclass__":
        path, what = owner.path, What.SUBCLASSING
    elif "setter" in decorator_names(function.node):
        what = What.ASSIGNMENT
    elif owner:
        what = What.PROPERTY if run.index.is_property(found) else What.METHOD
    written = parameters(function.node, receiver_of(run, function) is not MISSING)
    defaults = run.follow(function.frame, lambda: {name: run.default(function, name) for name in written.defaults})
    return Subject(path, what, written, defaults.value if defaults.complete else {}, place, what is What.METHOD)


def symbolic_call(run: Interpreter, function: Closure, receiver: Value = MISSING) -> dict[str, Value]:
    """Return a function's variables when nothing is known of its arguments."""
    written = parameters(function.node)
    variables: dict[str, Value] = {name: Argument(name) for name in written.required}
    variables |= {name: run.optional(name, run.default(function, name)) for name in written.defaults}
    receiver = receiver_of(run, function) if receiver is MISSING else receiver
    if receiver is not MISSING and written.positional:
        variables[written.positional[0]] = receiver
    if written.star:
        variables[written.star] = Surplus()
    if written.double_star:
        variables[written.double_star] = Keywords(dict.fromkeys(written.named, MISSING))
    return variables
