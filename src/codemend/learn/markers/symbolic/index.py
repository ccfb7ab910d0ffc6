"""Cheap facts about a release's functions, which say where following the code is worth while."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function, statements
from codemend.learn.markers.symbolic.parameters import code_of, decorator_names
from codemend.learn.markers.symbolic.values import Closure
from codemend.learn.modules import Definition, Modules, Namespace

HELPER = re.compile(r"warn|deprecat|renam\w*(?:param|arg|kw)", re.IGNORECASE)
"""In a function's name, a hint that it is there to warn. What it does is still found by following it."""

_CALL = re.compile(r"(?<![\w.])([A-Za-z_][\w.]*)\(")
_WARNS = re.compile(r"\bwarn(?:_explicit)?\(")
_SUSPECT = re.compile(
    r"(?i:deprecat|future|removed|legacy)|warn\(\s*(?:[\w.]+\s*[,)]|[\w.]*Warning\()"
    r"|category=(?!User|Runtime)|, *[\w.]*(?<!User)(?<!Runtime)(?<![ =])Warning\b"
)
_SILENCES = re.compile(r"catch_warnings|(?:suppress|ignore|silence|assert)\w*warn", re.IGNORECASE)
_PROPERTY = re.compile(r"propert|cache_readonly|memoized_attr|^reify$|lazy_?attr", re.IGNORECASE)
_BUILTIN_METHODS = {name for kind in (str, list, dict, set) for name in dir(kind)}
_REACH = 5


class Index:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.classes: dict[str, Definition] = {}
        self.functions: list[Definition] = []
        self.values: list[Definition] = []
        """The names of modules and classes that are assigned to."""
        self._lines: dict[str, list[str]] = {}
        self._reach: dict[tuple[str, int], bool] = {}
        self._changes: dict[Namespace, dict[str, list[ast.stmt]]] = {}
        for name, module in modules.items():
            if module.tree:
                self._collect(modules.namespace(name))

    def _collect(self, scope: Namespace) -> None:
        for name, binding in scope.bindings.items():
            nodes = tuple(earlier.node for earlier in binding.history() if not earlier.imported)[::-1]
            found = Definition(f"{scope.path}.{name}", scope, nodes)
            if binding.imported and nodes and nodes[-1].lineno > binding.node.lineno:
                continue  # It is only a fallback for an import.
            if isinstance(found.node, ast.ClassDef) and (body := self.modules.body(found)):
                self.classes[found.path] = found
                self._collect(body)
            elif self.implementation(found):
                self.functions.append(found)
            if nodes and isinstance(nodes[-1], ast.Assign | ast.AnnAssign):
                self.values.append(found)

    def file(self, scope: Namespace) -> str:
        files = scope.module.files
        return files.get("pyi", "") if scope.stub else files.get("py") or files.get("pyx", "")

    def source(self, scope: Namespace, node: ast.stmt | ast.expr | None = None) -> str:
        """Return the lines of a module, or of a node in it. A function's start below its docstring."""
        path = self.file(scope)
        if path not in self._lines:
            self._lines[path] = [
                line.decode(errors="replace") for line in self.modules.release.files[path].splitlines()
            ]
        if node is None:
            return "\n".join(self._lines[path])
        first = (code_of(node) or node.body)[0] if isinstance(node, Function) else node
        return "\n".join(self._lines[path][first.lineno - 1 : node.end_lineno])

    def code(self, found: Definition) -> str:
        """Return the source of everything that defines a name."""
        return "\n".join(self.source(found.scope, node) for node in found.nodes if found.scope)

    def implementation(self, found: Definition) -> Function | None:
        """Return the `def` that runs: not an overload, and a property's getter."""
        if not found.scope or found.scope.stub or isinstance(found.node, ast.ClassDef):
            return None
        written = [node for node in found.nodes if isinstance(node, Function)]
        if len(written) > 1:
            written = [n for n in written if not {"overload", "setter", "deleter"} & set(decorator_names(n))]
        return written[-1] if written else None

    def is_property(self, found: Definition) -> bool:
        node = self.implementation(found)
        return bool(node and any(map(_PROPERTY.search, decorator_names(node))))

    def is_generator(self, function: Closure) -> bool:
        return "yield" in self.source(function.frame.scope, function.node) and any(
            isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function.node)
        )

    def is_sentinel(self, found: Definition) -> bool:
        """Whether a value is made by a bare call of a class, as `object()` is, and so equals no literal."""
        made = getattr(found.node, "value", None)
        maker = found.scope and isinstance(made, ast.Call) and self.modules.lookup(found.scope, made.func)
        return bool(maker and (isinstance(maker.node, ast.ClassDef) or re.search(r"\.(object$|[A-Z])", maker.path)))

    def owner(self, found: Definition) -> Definition | None:
        """Return the class that defines a member."""
        return (
            self.classes.get(found.scope.path) if found.scope and found.scope.path != found.scope.module.name else None
        )

    def inherited(self, cls: Definition, start: Definition, name: str) -> Definition | None:
        """Return the member that `super()` finds for an instance of `cls`, from a method of `start`."""
        line = self.modules.mro(cls)
        after = next((at + 1 for at, base in enumerate(line) if base.path == start.path), len(line))
        bodies = (body for base in line[after:] if (body := self.modules.body(base)) and name in body.bindings)
        return next((self.modules.lookup(body, name) for body in bodies), None)

    @cached_property
    def methods(self) -> dict[str, list[Definition]]:
        """Methods and properties by name."""
        found = defaultdict(list)
        for function in filter(self.owner, self.functions):
            found[function.path.rpartition(".")[2]].append(function)
        return dict(found)

    def overrides(self, method: Definition) -> list[Definition]:
        """Return the methods that take this one's place in subclasses."""
        owner = method.path.rpartition(".")[0]
        namesakes = [(other, self.owner(other)) for other in self.methods.get(method.path.rpartition(".")[2], [])]
        return [other for other, cls in namesakes if cls and owner in [b.path for b in self.modules.mro(cls)[1:]]]

    def guess_method(self, name: str, caller: Definition | None) -> Definition | None:
        """Return the only method of this name, if the name is private or is that of the function that calls it."""
        namesake = caller and caller.path.endswith(f".{name}") and not self.owner(caller)
        if name in _BUILTIN_METHODS or not caller or not (name.startswith("_") or namesake):
            return None
        others = [method for method in self.methods.get(name, []) if method.path != caller.path]
        return others[0] if len(others) == 1 else None

    def returned_class(self, found: Definition) -> Definition | None:
        """Return the class that a function is annotated to return."""
        node = self.implementation(found)
        cls = self.modules.lookup(found.scope, node.returns) if node and node.returns and found.scope else None
        return cls if cls and cls.path in self.classes else None

    def imports(self, scope: Namespace, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Definition | None]]:
        """Yield what an import inside a function binds."""
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                yield alias.asname or alias.name, self.modules.find(f"{scope.module.absolute(node)}.{alias.name}")
            else:
                path = alias.name if alias.asname else alias.name.partition(".")[0]
                yield alias.asname or path, self.modules.find(path)

    def statements(self, scope: Namespace) -> Iterator[ast.stmt]:
        """Yield the statements of a module or class body, with `if` and `try` flattened."""
        node = self.classes[scope.path].node if scope.path != scope.module.name else scope.module.tree
        yield from (inner for inner, _ in statements(getattr(node, "body", []), self.modules.python))

    def history(self, found: Definition) -> list[ast.stmt]:
        """Return the statements of its module that bind a name or fill its container, in order."""
        scope = found.scope
        if not scope or scope.stub or scope.path != scope.module.name:
            return list(found.nodes)
        if scope not in self._changes:
            self._changes[scope] = defaultdict(list)
            for node in self.statements(scope):
                for name in set(_changed(node)):
                    self._changes[scope][name].append(node)
        changes = self._changes[scope][found.path.rpartition(".")[2]]
        return sorted([*found.nodes, *changes], key=lambda node: node.lineno) if changes else list(found.nodes)

    def warns(self, found: Definition) -> bool:
        """Whether a definition's own code calls `warn`, perhaps about a deprecation."""
        code = self.code(found)
        return bool(_WARNS.search(code) and _SUSPECT.search(code))

    def may_warn(self, found: Definition, reach: int = _REACH) -> bool:
        """Whether a definition calls `warn`, itself or through what it calls by name."""
        key = found.path, reach
        if key not in self._reach:
            self._reach[key] = self.warns(found)
            if not self._reach[key] and reach and found.scope:
                self._reach[key] = self._mentions_warner(found.scope, _CALL.findall(self.code(found)), reach - 1)
        return self._reach[key]

    def _mentions_warner(self, scope: Namespace, names: list[str], reach: int) -> bool:
        for name in dict.fromkeys(names):
            # A name that the module lacks may be imported inside the function.
            found = self.modules.lookup(scope, name)
            if any(
                self.may_warn(one, reach)
                for one in ([found] if found else self._helpers.get(name.rpartition(".")[2], []))
            ):
                return True
        return False

    @cached_property
    def _helpers(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for function in self.functions:
            if HELPER.search(name := function.path.rpartition(".")[2]):
                found[name].append(function)
        return found

    def expression_may_warn(self, scope: Namespace, node: ast.expr) -> bool:
        """Whether an expression names something that can warn."""
        names = [
            name for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute) and (name := dotted(part))
        ]
        return self._mentions_warner(scope, names, _REACH)

    def warning_decorators(self, found: Definition, node: ast.AST) -> list[ast.expr]:
        """Return the decorators that can warn, or that are given a function with such a decorator."""
        scope, chosen = found.scope, []
        for decorator in getattr(node, "decorator_list", []):
            head, given = (decorator.func, decorator.args) if isinstance(decorator, ast.Call) else (decorator, [])
            helper = scope and self.modules.lookup(scope, head)
            if not scope or not helper or not helper.nodes:
                continue
            models = (self.modules.lookup(scope, value) for value in given[:1])
            copies = "__wrapped__" in self.code(helper) and any(
                getattr(m and m.node, "decorator_list", 0) for m in models
            )
            if copies or self.may_warn(helper):
                chosen.append(decorator)
        return chosen

    def silences(self, scope: Namespace, node: ast.expr) -> bool:
        """Whether a context manager or a decorator catches warnings."""
        head = node.func if isinstance(node, ast.Call) else node
        found = self.modules.lookup(scope, head)
        return bool(_SILENCES.search(dotted(head) or "") or (found and "catch_warnings" in self.code(found)))

    def only_warns(self, scope: Namespace, node: ast.expr) -> bool:
        """Whether a statement that is seen to warn is a call of `warn`, or of a helper that is there to warn."""
        name = (dotted(node.func) or "") if isinstance(node, ast.Call) else ""
        return bool(HELPER.search(name.rpartition(".")[2]))


def _changed(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement) if isinstance(statement, ast.For) else [statement]:
        match node:
            case (
                ast.Assign([ast.Subscript(ast.Name(name))])
                | ast.AugAssign(ast.Name(name))
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "update" | "append" | "extend" | "add")))
            ):
                yield name
