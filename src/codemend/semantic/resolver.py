"""The type of an expression, worked out on demand from the code around it."""

import ast

from codemend.catalog.api import Kind
from codemend.semantic import calls, containers, members, names
from codemend.semantic.libraries import Libraries
from codemend.semantic.project import Project
from codemend.semantic.scopes import Module, Place, Scope
from codemend.semantic.sites import Site
from codemend.semantic.solver import Solver
from codemend.semantic.tables import declared_type
from codemend.semantic.usage import Guesser
from codemend.semantic.values import (
    NONE,
    UNKNOWN,
    Defined,
    Display,
    Instance,
    Symbol,
    Type,
    derived,
    instance,
    just,
    union,
)

_DISPLAYS: dict[type, str] = {
    **dict.fromkeys([ast.List, ast.ListComp], "list"),
    **dict.fromkeys([ast.Set, ast.SetComp], "set"),
    **dict.fromkeys([ast.Dict, ast.DictComp], "dict"),
    ast.Tuple: "tuple",
    ast.GeneratorExp: "Iterator",
}


class Resolver:
    """Answers for one checked file."""

    def __init__(
        self, libraries: Libraries, project: Project, module: Module, guesser: Guesser, *, far: bool = True
    ) -> None:
        self.libraries, self.project, self.module = libraries, project, module
        self.place = Place(module.scope, None)
        self.solver = Solver()
        self._nearby: Resolver | None = None
        self.calls: dict[tuple[str, Module], list[Site]] = {}
        """The calls of each name in each module, as `parameters` finds them."""
        self.definers: dict[str, list[Scope]] = {}
        """The project's classes with a method of each name, as `overriding` finds them."""
        self.guesser, self.far = guesser, far

    @property
    def nearby(self) -> "Resolver":
        """A resolver that follows imports but seeks no callers in other files, for questions that come up often."""
        if self.far and self._nearby is None:
            self._nearby = Resolver(self.libraries, self.project, self.module, self.guesser, far=False)
        return self._nearby or self

    def type_of(self, node: ast.expr, place: Place) -> Type:
        """Return what an expression may be. A library's constant stays a symbol."""
        if type(node) is ast.Constant:
            return just(NONE if node.value is None else Instance(type(node.value).__name__, literal=(node.value,)))
        if cls := _DISPLAYS.get(type(node)):
            return just(Display(cls, node, place))
        return self.solver.answer(node, lambda: self._compute(node, place))

    def value_of(self, node: ast.expr, place: Place) -> Type:
        """Return what an expression may be, with a library's constant replaced by an instance of its type."""
        return self.as_value(self.type_of(node, place))

    def as_value(self, type_: Type) -> Type:
        if not any(type(option) is Symbol for option in type_.options):
            return type_
        results = []
        for option in type_.options:
            entry = self.libraries.find(option.path) if isinstance(option, Symbol) else None
            typed = entry and entry.kind is Kind.VALUE and entry.type
            results.append(declared_type(typed) if typed else just(option))
        return derived(type_, results)

    def _compute(self, node: ast.expr, place: Place) -> Type:
        match node:
            case ast.Name():
                return self.guesser.complete(names.type_of_name(self, node.id, place), node, place)
            case ast.Attribute():
                return self.guesser.complete(members.type_of_attribute(self, node, place), node, place)
            case ast.Call():
                return calls.result_of_call(self, node, place)
            case ast.Subscript(value, index):
                return containers.subscript(self, self.value_of(value, place), index, place)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return calls.result_of_operator(self, left, op, right, place)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return just(Instance(type(number).__name__, literal=(-number,)))
            case ast.UnaryOp(ast.Not()) | ast.Compare():
                return instance("bool")
            case ast.UnaryOp(op, operand):
                return calls.result_of_operator(self, operand, op, None, place)
            case ast.IfExp(_, body, orelse):
                return union([self.type_of(body, place), self.type_of(orelse, place)])
            case ast.BoolOp(_, values):
                return union([self.type_of(value, place) for value in values])
            case ast.NamedExpr(value=value) | ast.Await(value):
                return self.type_of(value, place)
            case ast.JoinedStr():
                return instance("str")
            case ast.Slice():
                return instance("slice")
            case ast.Lambda():
                return just(Defined(place.scope.module.scope_of(node, place)))
        return UNKNOWN
