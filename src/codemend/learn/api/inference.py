"""The type of a value, or of what a function returns, from the best thing written about it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from codemend.catalog.api import Case, Kind
from codemend.catalog.typetext import dotted
from codemend.learn.api.annotations import Annotations
from codemend.learn.api.docstrings import Docstrings, section
from codemend.learn.api.snapshot import Basis
from codemend.learn.api.survey import Subject, Survey
from codemend.learn.api.syntax import decorators, last_name, own_statements, parameters, variants
from codemend.learn.api.unions import (
    ANY,
    BUILTINS,
    Type,
    alternatives,
    generic,
    is_known,
    probably,
    union,
    with_receiver,
)
from codemend.learn.bindings import Function, assigned_value
from codemend.learn.modules import Definition, Namespace

_DISPLAYS: dict[type[ast.expr], str] = {
    **dict.fromkeys([ast.List, ast.ListComp], "list"),
    **dict.fromkeys([ast.Dict, ast.DictComp], "dict"),
    **dict.fromkeys([ast.Set, ast.SetComp], "set"),
    ast.JoinedStr: "str",
}
_MAX_DEPTH = 40
_MAX_ITEMS = 6


@dataclass(frozen=True)
class Typing:
    type: Type = ANY
    basis: Basis = Basis.NOTHING
    cases: tuple[Case, ...] = ()

    @property
    def in_any_case(self) -> Type:
        return union([self.type, *(alternatives(case.type) for case in self.cases)])


@dataclass
class _Frame:
    """Where an expression stands."""

    scope: Namespace
    owner: Subject | None = None
    receiver: dict[str, Type] = field(default_factory=dict)
    declared: dict[str, ast.expr | None] = field(default_factory=dict)
    assigned: dict[str, list[ast.expr | None]] = field(default_factory=dict)
    """Each value that a local name is given. None stands for one that cannot be followed."""
    known: dict[str, Type] = field(default_factory=dict)


class Inference:
    """Annotations come first, then what the body plainly does, then the docstring."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.docstrings = Docstrings(survey)
        self._typings: dict[Subject, Typing] = {}
        self._frames: dict[Function, _Frame] = {}
        self._depth = 0

    def typing(self, subject: Subject) -> Typing:
        if subject not in self._typings:
            self._typings[subject] = Typing()  # A cycle learns nothing.
            guesses = []
            for found in self._witnesses(subject):
                if is_known(found.type) and "Any" not in found.type:
                    guesses = [found]
                    break
                guesses += [found] * is_known(found.type)
            self._typings[subject] = guesses[0] if guesses else Typing()
        return self._typings[subject]

    def _witnesses(self, subject: Subject) -> Iterator[Typing]:
        if subject.origin and subject.origin.kind is Kind.CLASS:
            yield Typing(probably((f"type[{subject.origin.path}]",)), Basis.BODY)
        annotated = [self._annotated(subject, definition) for definition in reversed(subject.definitions)]
        yield from annotated
        if any(found.type == ("None",) for found in annotated) and subject.kind is not Kind.VALUE:
            return
        if not any(found.cases for found in annotated):
            yield Typing(self._computed(subject), Basis.BODY)
        scope = subject.source.scope if subject.source else None
        yield Typing(probably(self.docstrings.returned(subject.doc, scope)), Basis.DOCSTRING)
        if subject.owner and subject.owner.source and subject.kind is Kind.VALUE:
            for name, text, _ in section(subject.owner.doc, "Attributes"):
                if name == last_name(subject.path):
                    yield Typing(probably(self.docstrings.read(text, subject.owner.source.scope)), Basis.DOCSTRING)

    def _annotated(self, subject: Subject, definition: Definition) -> Typing:
        assert definition.scope
        reader = Annotations(self._survey, definition.scope)
        overloads, function = variants(definition.nodes)
        bound = subject.owner is not None and not any("staticmethod" in decorators(f) for f in overloads)
        if overloads:
            default, cases = reader.overloaded(overloads, bound=bound)
            return Typing(default, Basis.ANNOTATION, cases)
        if function:
            return Typing(reader.returned(function, bound=bound), Basis.ANNOTATION)
        declared = [node.annotation for node in definition.nodes if isinstance(node, ast.AnnAssign)]
        return Typing(self._undescribed(reader.read(declared[-1] if declared else None), subject), Basis.ANNOTATION)

    def _computed(self, subject: Subject) -> Type:
        source = subject.source
        function = variants(source.nodes)[1] if source else None
        if source and source.scope and function:
            return self._returned(function, self._frame(source.scope, function, subject.owner))
        types = []
        for node in source.nodes if source else ():
            if source and source.scope and (not isinstance(node, ast.AnnAssign) or node.value):
                value = self._value(assigned_value(node), _Frame(source.scope))
                # Subclasses give class attributes values of their own.
                types.append(probably(self._undescribed(value, subject)) if subject.owner else value)
        for store in subject.stores:
            if store.annotation:
                return Annotations(self._survey, store.scope).read(store.annotation)
            types.append(self._value(store.value, self._frame(store.scope, store.function, subject.owner)))
        return union(types)

    def _undescribed(self, type_: Type, subject: Subject) -> Type:
        """Return what reading a class attribute gives, which for a descriptor is not the descriptor."""
        classes = filter(None, map(self._survey.subjects.get, type_))
        hooks = (self._survey.member(cls, name) for cls in classes for name in ("__get__", "__set_name__"))
        unknown = any("." in name and not self._survey.is_own(name) and "property" in name for name in type_)
        return ANY if subject.owner and (unknown or any(hooks)) else type_

    def _returned(self, function: Function, frame: _Frame) -> Type:
        nodes = list(own_statements(function.body))
        values = [getattr(node, "value", None) for node in nodes]
        if isinstance(function, ast.AsyncFunctionDef) or any(isinstance(v, ast.Yield | ast.YieldFrom) for v in values):
            return ANY
        # A decorator that is given the function's namesake puts that in its place.
        given = (argument for call in function.decorator_list for argument in getattr(call, "args", ()))
        if any(last_name(dotted(argument) or "") == function.name for argument in given) and not frame.owner:
            return ANY
        returned = (node.value for node in nodes if isinstance(node, ast.Return) and node.value)
        found = union(self._value(value, frame) for value in returned if dotted(value) != "NotImplemented")
        # Where an annotation leaves the type open, the one branch that can be followed is seldom the usual one.
        return ANY if function.returns and "Any" in found else found

    def _frame(self, scope: Namespace, function: Function, owner: Subject | None) -> _Frame:
        if function not in self._frames:
            module = self._survey.modules.namespace(scope.module.name)
            frame = self._frames[function] = _Frame(module, owner, assigned=_assignments(function))
            frame.declared = {arg.arg: arg.annotation for arg in parameters(function)}
            frame.declared |= {arg.arg: None for arg in (function.args.vararg, function.args.kwarg) if arg}
            names = [arg.arg for arg in (*function.args.posonlyargs, *function.args.args)]
            for name, default in zip(reversed(names), reversed(function.args.defaults), strict=False):
                if dotted(default) and dotted(default) != name and not frame.declared[name]:
                    frame.assigned.setdefault(name, []).append(default)
            marks = decorators(function)
            if owner and parameters(function) and "staticmethod" not in marks:
                on_class = "classmethod" in marks or function.name == "__new__"
                frame.receiver[parameters(function)[0].arg] = ("type[Self]" if on_class else "Self",)
        return self._frames[function]

    def _value(self, node: ast.expr | None, frame: _Frame) -> Type:
        if self._depth > _MAX_DEPTH:
            return ANY
        self._depth += 1
        found = self._expression(node, frame)
        self._depth -= 1
        return found or ANY

    def _expression(self, node: ast.expr | None, frame: _Frame) -> Type:
        match node:
            case ast.Constant(value):
                name = type(value).__name__
                return ("None",) if value is None else (name,) if name in BUILTINS else ANY
            case ast.Tuple(items):
                spread = len(items) > _MAX_ITEMS or any(isinstance(item, ast.Starred) for item in items)
                return ("tuple",) if spread else generic("tuple", *(self._value(item, frame) for item in items))
            case ast.IfExp(_, body, orelse):
                return union([self._value(body, frame), self._value(orelse, frame)])
            case ast.BoolOp(_, values):
                return union(self._value(value, frame) for value in values)
            case ast.Name(name) if name in frame.declared or name in frame.assigned:
                return self._local(name, frame)
            case ast.Attribute(value, "__class__") | ast.Call(ast.Name("type"), [value]):
                return generic("type", self._value(value, frame))
            case ast.Call():
                return self._call(node, frame)
            case ast.Name() | ast.Attribute():
                return union(self._read(subject, receiver) for subject, receiver in self._referents(node, frame))
        return (_DISPLAYS[type(node)],) if node and type(node) in _DISPLAYS else ANY

    def _local(self, name: str, frame: _Frame) -> Type:
        if name not in frame.known:
            # Taking a name in its own assignment to be unknown would lose `x = x.copy()`, but it is safe.
            frame.known[name] = ANY
            types = [self._value(value, frame) for value in frame.assigned.get(name, ())]
            if name in frame.declared:
                types.append(
                    frame.receiver.get(name) or Annotations(self._survey, frame.scope).read(frame.declared[name])
                )
            frame.known[name] = union(types)
        return frame.known[name]

    def _referents(self, node: ast.expr, frame: _Frame) -> list[tuple[Subject | None, str]]:
        """Return each thing that a name or attribute may be, with the type of its receiver."""
        root = (dotted(node) or "").partition(".")[0]
        if root and root not in frame.declared and root not in frame.assigned:
            found = self._survey.lookup(frame.scope, node)
            if found:
                owner = self._survey.lookup(frame.scope, node.value) if isinstance(node, ast.Attribute) else None
                return [(found, owner.path if owner and owner.kind is Kind.CLASS else "Any")]
        if not isinstance(node, ast.Attribute):
            return [(None, "Any")]
        if isinstance(node.value, ast.Call) and dotted(node.value.func) == "super" and frame.owner:
            inherited = (self._survey.members(base).get(node.attr) for base in self._survey.mro(frame.owner)[1:])
            return [(next(filter(None, inherited), None), "Self")]
        receivers = [_instance(name) for name in self._value(node.value, frame) if name != "None"]
        classes = [frame.owner if name == "Self" else self._survey.subjects.get(name) for name in receivers]
        return [
            (cls and self._survey.member(cls, node.attr), name) for cls, name in zip(classes, receivers, strict=True)
        ]

    def _read(self, subject: Subject | None, receiver: str) -> Type:
        if subject and subject.kind is Kind.CLASS:
            return (f"type[{subject.path}]",)
        if subject and subject.kind is Kind.VALUE:
            return with_receiver(self.typing(subject).in_any_case, receiver)
        return ANY

    def _call(self, node: ast.Call, frame: _Frame) -> Type:
        if isinstance(node.func, ast.Attribute) and node.func.attr == "__new__" and node.args:
            return tuple(map(_called, self._value(node.args[0], frame)))
        types = []
        for subject, receiver in self._referents(node.func, frame):
            path = subject.path if subject else ""
            if path == "typing.cast" and node.args:
                types.append(Annotations(self._survey, frame.scope).read(node.args[0]))
            elif path in ("copy.copy", "copy.deepcopy") and node.args:
                types.append(self._value(node.args[0], frame))
            elif path.startswith("builtins."):
                types.append((last_name(path),) if path.removeprefix("builtins.") in BUILTINS else ANY)
            elif subject and subject.kind in (Kind.FUNCTION, Kind.METHOD):
                types.append(with_receiver(self.typing(subject).in_any_case, receiver))
            elif subject:
                types.append(tuple(map(_called, self._read(subject, receiver))))
            else:
                types.append(ANY if isinstance(node.func, ast.Attribute) and node.func.attr != "__class__" else ())
        return union(types) or union([tuple(map(_called, self._value(node.func, frame)))])

    def forwarded(self, subject: Subject) -> Subject | None:
        """Return the method that a module's value is, as in `seed = _generator.seed`."""
        for definition in subject.definitions if not subject.owner else ():
            value = assigned_value(definition.node) if definition.node else None
            if definition.scope and isinstance(value, ast.Attribute):
                match self._referents(value, _Frame(definition.scope)):
                    case [(Subject(kind=Kind.METHOD) as method, _)]:
                        return method
        return None


def _instance(name: str) -> str:
    return name[5:-1] if name.startswith("type[") and "|" not in name else name


def _called(name: str) -> str:
    return _instance(name) if _instance(name) != name else "Any"


def _assignments(function: Function) -> dict[str, list[ast.expr | None]]:
    found: dict[str, list[ast.expr | None]] = defaultdict(list)
    for node in own_statements(function.body):
        value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
        targets = [*getattr(node, "targets", ()), getattr(node, "target", None)]
        targets += [item.optional_vars for item in getattr(node, "items", ())]
        for target in filter(None, targets):
            if isinstance(target, ast.Name):
                found[target.id].append(value)
            elif isinstance(target, ast.Tuple | ast.List):
                for part in ast.walk(target):
                    if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                        found[part.id].append(None)
        if isinstance(node, ast.ClassDef | Function):
            found[node.name].append(None)
    return dict(found)
