"""Reading a condition as a test of a library's version or of what it offers."""

import ast
import re
from typing import NamedTuple

from codemend.catalog.rule import Rule
from codemend.catalog.typetext import dotted
from codemend.catalog.versions import reached
from codemend.semantic.flow import assignments, lookup
from codemend.semantic.resolver import Resolver
from codemend.semantic.scopes import Binding, How, Module, Place
from codemend.semantic.values import Defined, Symbol

_MOST_STEPS = 4
_FLAG = re.compile(r"version|^PY[23]|(^|_)(ge|gt|le|lt|gte|lte|old|new|legacy|has|have|is|pre)(_|\d|$)|\d", re.I)
_NAMED_OLD = re.compile(r"^PY2$|(^|_)(lt|le|lte|old|legacy|pre|under\w*|before)(_|\d|$)", re.I)
_NAMED_NEW = re.compile(r"^PY3\d*$|(^|_)(ge|gt|gte|new|plus|atleast)(_|\d|$)", re.I)
_NUMBER = re.compile(r"\d+(\.\d+)*")


class Use(NamedTuple):
    """The deprecated use that a condition may be protecting."""

    library: str
    rule: Rule
    old: set[str]
    new: set[str]
    """The words that only the replacement has."""
    receiver: str | None


class Conditions:
    """Follows flags such as `OLD_ACME = acme.__version__ < "2"` to their definitions, in other modules too."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def means_old(self, test: ast.expr, outcome: bool, place: Place, use: Use, steps: int = 0) -> bool:
        """Whether the test has that outcome only on versions for which the use is right."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self.means_old(operand, not outcome, place, use, steps)
            case ast.BoolOp(op, values):
                answers = (self.means_old(value, outcome, place, use, steps) for value in values)
                return any(answers) if isinstance(op, ast.And) == outcome else all(answers)
            case ast.NamedExpr(value=value):
                return self.means_old(value, outcome, place, use, steps)
            case ast.Call(ast.Name("hasattr" | "getattr"), [subject, ast.Constant(str() as name), *_]):
                return self._lacks_or_has(subject, name, outcome, place, use)
            case ast.Compare(ast.Constant(str() as name), [ast.In() | ast.NotIn() as op], [_]):
                return name in (use.old if isinstance(op, ast.In) == outcome else use.new)
            case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
                return self.means_old(left, isinstance(op, ast.IsNot) == outcome, place, use, steps)
            case ast.Compare(left, [*_, op], [*others, right]):
                return self._compares(others[-1] if others else left, op, right, outcome, place, use)
            case ast.Call(ast.Attribute(version, "startswith"), [bound]):
                return self._compares(version, ast.Eq(), bound, outcome, place, use)
            case ast.Name() | ast.Attribute() if steps < _MOST_STEPS:
                return self._flag(test, outcome, place, use, steps)
        return False

    def _lacks_or_has(self, subject: ast.expr, name: str, present: bool, place: Place, use: Use) -> bool:
        if present:
            return name in use.old
        if name in use.new:
            return True
        libraries = self._resolver.libraries
        options = self._resolver.type_of(subject, place).options
        of_library = any(isinstance(o, Symbol) and libraries.shelf.owner(o.path) == use.library for o in options)
        return name not in use.old and (of_library or (not use.new and dotted(subject) == use.receiver))

    def _flag(self, node: ast.Name | ast.Attribute, outcome: bool, place: Place, use: Use, steps: int) -> bool:
        name = node.id if isinstance(node, ast.Name) else node.attr
        bindings = self._definitions(node, place, abroad=bool(_FLAG.search(name)))
        if len(bindings) == 1 and isinstance(bindings[0].node, ast.expr) and not bindings[0].steps:
            return self.means_old(bindings[0].node, outcome, bindings[0].place, use, steps + 1)
        for binding in bindings:
            # try: import the new thing; FLAG = True. except ImportError: FLAG = False.
            if binding.block.role == "except" and isinstance(binding.node, ast.Constant):
                attempt = getattr(binding.block.owner, "body", [])
                tried = {word for part in attempt for word in re.findall(r"\w+", ast.unparse(part))}
                return bool(binding.node.value) == outcome and not use.new.isdisjoint(tried)
        about = {use.library, *self._nicknames(use.library), "version", "py2", "py3"}
        is_about = any(word in name.lower() for word in about)
        return not bindings and is_about and bool((_NAMED_OLD if outcome else _NAMED_NEW).search(name))

    def _nicknames(self, library: str) -> list[str]:
        return [name for _, name in self._resolver.libraries.shelf.header(library).nicknames]

    def _definitions(self, node: ast.expr, place: Place, *, abroad: bool) -> list[Binding]:
        """Return the assignments that give a name its value. Other modules are read only with `abroad`."""
        if isinstance(node, ast.Attribute):
            owners = self._resolver.type_of(node.value, place).options if abroad else ()
            scopes = [owner.scope for owner in owners if isinstance(owner, Defined)]
            return [b for scope in scopes for b in assignments(scope.index, node.attr) if b.how is How.VALUE]
        bindings = [binding for binding in lookup(getattr(node, "id", ""), place) if binding]
        if len(bindings) == 1 and abroad and (path := bindings[0].imported):
            origin, _, name = path.rpartition(".")
            module: Module | None = self._resolver.project.imported(origin or ".", place.scope.module)
            bindings = assignments(module.scope.index, name) if module else []
        return [binding for binding in bindings if binding.how is How.VALUE]

    def _compares(self, left: ast.expr, op: ast.cmpop, right: ast.expr, outcome: bool, place: Place, use: Use) -> bool:
        bound, mirrored = _bound(right), False
        if bound is None:
            bound, left, mirrored = _bound(left), right, True
        library = self._whose_version(left, place, 0) if bound else None
        if bound is None or library is None:
            return False
        span = self._resolver.libraries.spans.get(library)
        if isinstance(op, ast.Eq | ast.NotEq):
            is_current = span is not None and f"{span.target}.".startswith(f"{bound}.")
            return isinstance(op, ast.Eq) == outcome and not (is_current and library != use.library)
        if (isinstance(op, ast.Lt | ast.LtE) != mirrored) != outcome:
            return False
        if span is None or reached(span.target, bound):
            return True
        # The branch runs at the target too. It is still meant for old versions if it ends when the API does.
        return library == use.library and (use.rule.removed is None or reached(use.rule.removed, bound))

    def _whose_version(self, node: ast.expr, place: Place, steps: int) -> str | None:
        """Return the library whose version an expression is made from; "" for one without a pack."""
        shelf = self._resolver.libraries.shelf
        for part in ast.walk(node):
            name = dotted(part) if isinstance(part, ast.Name | ast.Attribute) else None
            if isinstance(part, ast.Call) and "version" in (dotted(part.func) or "").lower():
                asked = [a.value for a in part.args if isinstance(a, ast.Constant) and isinstance(a.value, str)]
                if asked and not _NUMBER.match(asked[0]):
                    return asked[0].lower() if asked[0].lower() in shelf.libraries else ""
            if not name or not isinstance(part, ast.expr) or name.rpartition(".")[2].endswith("Version"):
                continue
            if "version" in name.lower():
                paths = [o.path for o in self._resolver.type_of(part, place).options if isinstance(o, Symbol)]
                last = paths[0].rpartition(".")[2] if paths else ""
                if last in ("__version__", "VERSION", "__version_info__", "version_info", "hexversion", "get_version"):
                    return "python" if paths[0].startswith("sys.") else shelf.owner(paths[0]) or ""
            bindings = self._definitions(part, place, abroad="ver" in name.lower()) if steps < _MOST_STEPS else []
            for binding in bindings[:1]:
                if isinstance(binding.node, ast.expr):
                    found = self._whose_version(binding.node, binding.place, steps + 1)
                    if found is not None:
                        return found
        return None


def _bound(node: ast.expr) -> str | None:
    """Return the version that `"1.2"`, `(1, 2)`, `2` or `Version("1.2")` stands for."""
    match node:
        case ast.Call(args=[ast.Constant() | ast.Tuple() as inner]):
            return _bound(inner) if isinstance(getattr(inner, "value", ""), str) else None
        case ast.Tuple(parts) | ast.List(parts) if all(isinstance(part, ast.Constant) for part in parts):
            text = ".".join(str(getattr(part, "value", "")) for part in parts)
        case ast.Constant(str() | int() | float() as value):
            text = str(value)
        case _:
            return None
    found = _NUMBER.match(text)
    return found[0] if found else None
