"""Markers from what runs on import or on a failed look-up: whole modules, and `__getattr__`."""

import ast
import dataclasses
import re
from collections.abc import Iterator
from functools import partial

from codemend.learn.bindings import Function
from codemend.learn.markers import wording
from codemend.learn.markers.marker import Marker, Signal, Use, What
from codemend.learn.markers.subjects import is_public
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.logic import FALSE, TRUE, Test, any_of
from codemend.learn.markers.symbolic.names import Outcome
from codemend.learn.markers.symbolic.values import HOLE, Argument, Closure, Frame, Instance, Partial, Reference, Value
from codemend.learn.markers.verdicts import marker
from codemend.learn.modules import Definition, Namespace

_EXPIRED = re.compile(r"removed|moved|no longer|deprecated|expired|renamed", re.IGNORECASE)
_STRANGER = "no_such_name"
_MAX_NAMES = 2_000


def module_markers(run: Interpreter, scope: Namespace) -> Iterator[Marker]:
    """Yield the warning that importing a module issues."""
    tree = scope.module.tree
    for statement in tree.body if tree else ():
        calls = isinstance(statement, ast.Expr | ast.If | ast.Try) and "(" in (
            text := run.index.source(scope, statement)
        )
        if not calls or not re.search(r"(?:warn|deprecat)\w*\(", text, re.IGNORECASE):
            continue
        frame = Frame(scope, line=statement.lineno)
        outcome = run.follow(frame, partial(run.execute, [statement]))
        for alarm in (alarm for alarm in outcome.alarms if alarm.category):
            found = marker(run, alarm, What.MODULE, scope.path, (run.index.file(scope), frame.line))
            if alarm.condition is TRUE or wording.states_object(found.message, scope.path.rpartition(".")[2]):
                yield dataclasses.replace(found, uses=(Use(scope.path),))
            else:
                yield dataclasses.replace(found, what=What.BEHAVIOUR)


def getattr_markers(run: Interpreter, found: Definition) -> Iterator[Marker]:
    """Yield the names that a module's or a class's `__getattr__` warns about, or refuses as gone."""
    scope, cls = found.scope, run.index.owner(found)
    function = run.closure(found) if run.index.implementation(found) else run.assigned(found)
    if not scope or not isinstance(function, Closure | Partial):
        return

    def ask(name: Value) -> Outcome:
        arguments = [Instance(cls), name] if cls else [name]
        if isinstance(function, Partial):
            return run.follow(Frame(scope), lambda: run.call(function, arguments, {}), importing=True)
        return run.follow(Frame(scope), lambda: run.run(function, run.bind(function, arguments, {})), importing=True)

    run.atoms.clear()
    general = ask(Argument("name"))
    if not general.alarms and not any(_EXPIRED.search(str(message)) for _, _, message in general.raised):
        return
    asked = [atom.operand for atom in run.atoms.values() if atom.test is Test.EQUALS and atom.parameter == "name"]
    names = [
        name for name in dict.fromkeys([*asked, *(scope.listed or ()), *_prefixed(run, found)]) if isinstance(name, str)
    ]
    names = [name for name in names if name.isidentifier() and is_public(name) and not _is_bound(run, scope, name)]
    stranger = ask(_STRANGER)
    warned = [one for name in names[:_MAX_NAMES] for one in _name_markers(run, found, name, ask(name), stranger)]
    yield from warned
    everything = [alarm for alarm in stranger.alarms if alarm.category]
    listed = {name for name in scope.listed or () if is_public(name)}
    served = {one.subject.rpartition(".")[2] for one in warned if one.signal is Signal.WARNING}
    if not cls and not _offers_anything(scope) and (everything or (listed and listed <= served)):
        alarm = next(alarm for alarm in [*everything, *general.alarms] if alarm.category)
        yield dataclasses.replace(marker(run, alarm, What.MODULE, scope.path), uses=(Use(scope.path),))
    elif not warned:
        yield from (marker(run, alarm, What.BEHAVIOUR, found.path) for alarm in general.alarms if alarm.category)


def _prefixed(run: Interpreter, hook: Definition) -> list[str]:
    """Guess at constants that became members of the module's enumerations, and lost a prefix."""
    code, module = run.index.code(hook), hook.path.rpartition(".")[0]
    if "__members__" not in code:
        return []
    bodies = [run.modules.body(cls) for path, cls in run.index.classes.items() if path.rpartition(".")[0] == module]
    members = [name for body in bodies if body for name in body.bindings if name.isupper()]
    return [prefix + name for prefix in ["", *re.findall(r"""['"](\w+_)['"]""", code)] for name in members]


def _is_bound(run: Interpreter, scope: Namespace, name: str) -> bool:
    """Whether a name is certainly there, so that `__getattr__` is never asked for it."""
    binding = scope.bindings.get(name)
    if not binding or binding.typing_only or "globals().pop(" in run.index.source(scope):
        return False
    # What a star import brings is less sure, as the other module may have edited its `__all__`.
    is_starred = isinstance(binding.node, ast.ImportFrom) and binding.node.names[0].name == "*"
    return not is_starred or (scope.fully_listed and name in (scope.listed or ()))


def _offers_anything(scope: Namespace) -> bool:
    """Whether a module has public names of its own, or takes some from its own package."""
    for name, binding in scope.bindings.items():
        offered = not binding.imported or name in (scope.listed or ())
        if (
            offered
            and not name.startswith("_")
            and not binding.typing_only
            and isinstance(binding.node, Function | ast.ClassDef | ast.Assign | ast.ImportFrom)
        ):
            return True
    return scope.module.files.get("py", "").endswith("__init__.py") and not scope.listed


def _name_markers(
    run: Interpreter, hook: Definition, name: str, outcome: Outcome, stranger: Outcome
) -> Iterator[Marker]:
    scope = hook.scope
    assert scope
    path = f"{scope.path}.{name}"
    alarms = [alarm for alarm in outcome.alarms if alarm.category]
    failed = any_of(when for when, _, _ in outcome.raised)
    if alarms and outcome.path is not FALSE and (any_of(alarm.condition for alarm in alarms) | failed) is TRUE:
        target = outcome.value
        new = target.path if isinstance(target, Reference) and target.path != path else None
        yield dataclasses.replace(marker(run, alarms[0], What.ATTRIBUTE, path), uses=(Use(path, new),))
    elif outcome.path is FALSE and outcome.complete:
        usual = {str(message).replace(_STRANGER, name) for _, _, message in stranger.raised}
        for text in (text for _, _, text in outcome.raised[:1] if isinstance(text, str) and text not in usual):
            if _EXPIRED.search(text):
                message = " ".join(HOLE.sub("{}", text).split())
                place = run.index.file(scope), hook.nodes[-1].lineno
                since = wording.versions(message, (), run.modules.release.version)
                yield Marker(
                    What.ATTRIBUTE,
                    path,
                    None,
                    None,
                    (Use(path),),
                    message,
                    *since,
                    signal=Signal.ERROR,
                    places=(place,),
                )
