"""Every marker of a release."""

import ast
import dataclasses
import re
from collections.abc import Iterable, Iterator

from codemend.catalog.typetext import dotted
from codemend.learn.markers.bodies import Bodies
from codemend.learn.markers.declarations import declared_markers
from codemend.learn.markers.docstrings import docstring_markers
from codemend.learn.markers.lookups import getattr_markers, module_markers
from codemend.learn.markers.marker import Marker, Signal, Use, What
from codemend.learn.markers.symbolic.index import Index
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.logic import Exhausted
from codemend.learn.markers.verdicts import covering
from codemend.learn.markers.wrappers import assignment_markers, decorated_class_markers, decorated_function_markers
from codemend.learn.modules import Definition, Modules

_HOOKS = (".__getattr__", ".__getattribute__")
_BY_ARGUMENT = (What.PARAMETER, What.VALUE, What.TYPE, What.DEFAULT)


def read_markers(modules: Modules) -> list[Marker]:
    """Return what a release's source says is deprecated, in order of subject. Nothing in it is run."""
    index = Index(modules)
    run = Interpreter(index)
    bodies = Bodies(run)
    bodies.start()
    found: list[Marker] = []
    marked = []
    for function in index.functions:
        markers = _within_limits(decorated_function_markers(run, function))
        about = {one.parameter for one in markers if one.parameter and one.what in _BY_ARGUMENT}
        if about or any(one.uses and not one.parameter for one in markers):
            marked.append((function, about or None))
        found += [*markers, *_inherited(index, function, markers)]
    bodies.add(marked)
    found += bodies.markers()
    for cls in index.classes.values():
        found += _within_limits(decorated_class_markers(run, cls))
    for value in index.values:
        found += _within_limits(assignment_markers(run, value))
    for hook in {one.path: one for one in [*index.functions, *index.values] if one.path.endswith(_HOOKS)}.values():
        found += _within_limits(getattr_markers(run, hook))
    for name, module in modules.items():
        found += _within_limits(module_markers(run, modules.namespace(name))) if module.tree else []
    found += [*declared_markers(run), *docstring_markers(index)]
    found += _of_metaclasses(index, found)
    return sorted(_without_deprecated(_distinct(map(_as_served, found))), key=lambda one: one.subject)


def _within_limits(markers: Iterator[Marker]) -> list[Marker]:
    """Take the markers that can be had before a condition grows too large to reason about."""
    found: list[Marker] = []
    try:
        found.extend(markers)
    except (Exhausted, RecursionError):
        return found
    return found


def _inherited(index: Index, function: Definition, markers: list[Marker]) -> Iterator[Marker]:
    """Restate the markers of a constructor for each subclass that has none of its own."""
    owner, _, name = function.path.rpartition(".")
    for path, cls in index.classes.items() if markers and name == "__init__" else ():
        found = index.modules.member(cls, name) if path != owner else None
        for one in markers if found and found.path == function.path else ():
            yield _moved(one, owner, path)


def _of_metaclasses(index: Index, markers: list[Marker]) -> list[Marker]:
    """Restate the markers on a metaclass's members for the classes that it makes."""
    found = []
    for path, cls in index.classes.items():
        assert isinstance(cls.node, ast.ClassDef) and cls.scope
        written = [keyword.value for keyword in cls.node.keywords if keyword.arg == "metaclass"]
        for call in [*cls.node.decorator_list, *cls.node.bases]:
            if isinstance(call, ast.Call) and (dotted(call.func) or "").endswith("metaclass"):
                written += call.args[:1]
        for meta in filter(None, (index.modules.lookup(cls.scope, name) for name in written)):
            members = (one for one in markers if one.uses and one.subject.rpartition(".")[0] == meta.path)
            found += [_moved(one, meta.path, path) for one in members if not one.subject.endswith("__")]
    return found


def _moved(found: Marker, old: str, new: str) -> Marker:
    """Return a marker about one class as one about another."""
    uses = (Use(u.old.replace(old, new), u.new and u.new.replace(old, new), u.where, u.absent) for u in found.uses)
    return dataclasses.replace(found, subject=found.subject.replace(old, new), uses=tuple(uses))


def _without_deprecated(markers: list[Marker]) -> Iterator[Marker]:
    """Withdraw the rewrites that would only lead to another warning."""
    gone = {one.subject for one in markers if one.signal is Signal.WARNING and one.uses and not one.suffix}
    dropped = {
        (one.subject, one.parameter) for one in markers if one.what is What.PARAMETER and one.signal is Signal.WARNING
    }
    leaves = {path.rpartition(".")[2] for path in gone}
    for one in markers:
        owner = one.subject.rpartition(".")[0]
        names = {use: re.findall(r"[\w.]+", (use.new or "").replace("self.", f"{owner}.")) for use in one.uses}
        kept = [use for use in one.uses if gone.isdisjoint(set(names[use]) - {one.subject})]
        # Whose member `self.part.name` is cannot be told, so the name is enough.
        kept = [use for use in kept if leaves.isdisjoint(re.findall(r"self\.\w+\.(\w+)", use.new or ""))]
        added = {use: set(re.findall(r"(\w+)=", use.new or "")) - set(re.findall(r"\w+", use.old)) for use in kept}
        kept = [use for use in kept if all((one.subject, name) not in dropped for name in added[use])]
        if len(kept) < len(one.uses):
            one = dataclasses.replace(
                one, uses=covering([u for u in kept if u.new], dataclasses.replace(one.uses[-1], new=None))
            )
        yield one


def _as_served(found: Marker) -> Marker:
    """A class named `__getattr__` stands in for its module's function of that name, so its members are the module's."""
    if ".__getattr__." not in found.subject or not found.uses:
        return found
    path = found.subject.replace(".__getattr__.", ".")
    new = found.uses[0].new
    use = Use(path, new if new and found.what is What.PROPERTY and "self" not in new else None)
    return dataclasses.replace(found, what=What.ATTRIBUTE, subject=path, uses=(use,))


def _distinct(markers: Iterable[Marker]) -> list[Marker]:
    """Keep one marker for each use, the one with a proof or else the nearest warning, with the places of all."""
    groups: dict[object, list[Marker]] = {}
    for found in markers:
        report = dataclasses.replace(found.uses[-1], new=None) if found.uses else found.places
        groups.setdefault((found.subject, found.what, found.signal, report), []).append(found)
    kept = []
    for group in groups.values():
        best = min(group, key=lambda one: (not any(use.new for use in one.uses), len(one.places)))
        places = dict.fromkeys(place for one in [best, *group] for place in one.places)
        kept.append(dataclasses.replace(best, places=tuple(places)))
    return kept
