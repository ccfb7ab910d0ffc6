"""A release's modules, each parsed once, and what the names in them refer to.

A *definition path* says where a thing is written: `pandas.core.frame.DataFrame.append`. A name from outside the
release keeps the path that it was imported by (`warnings.warn`), and a builtin is `builtins.int`.
"""

import ast
import builtins
import platform
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import decode_source

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function, assigned_value, bound_names, statements, strings
from codemend.learn.layout import STANDARD_LIBRARY, find_modules
from codemend.learn.outline import outline
from codemend.learn.release import Release

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_GENERATION = rb"\(\)(?:(?<=globals\(\))|(?<=locals\(\)))(?:\[.*\] =|\.update)|setattr\(sys\.modules"
_EVERYTHING = r"\b(dir|globals|locals|vars)\(\)"


class Module:
    """One importable module. Its files are parsed on first use."""

    def __init__(self, name: str, files: Mapping[str, str], owner: "Modules") -> None:
        self.name = name
        self.files = files
        """Paths in the release by suffix. A namespace package has none."""
        self._owner = owner

    @cached_property
    def tree(self) -> ast.Module | None:
        """Its source, in outline for Cython. None for a module that is compiled, only a stub, or unreadable."""
        return self._owner.parse(self.files.get("py") or self.files.get("pyx"))

    @property
    def source(self) -> bytes:
        """The contents of the file that `tree` comes from."""
        return self._owner.release.files.get(self.files.get("py") or self.files.get("pyx", ""), b"")

    @cached_property
    def stub(self) -> ast.Module | None:
        return self._owner.parse(self.files.get("pyi"))

    @property
    def is_package(self) -> bool:
        return not self.files or any(path.rpartition("/")[2].startswith("__init__.") for path in self.files.values())

    def absolute(self, node: ast.ImportFrom) -> str:
        """Return the full name of the module that one of its `from` statements names."""
        if not node.level:
            return node.module or ""
        parts = self.name.split(".") + ["__init__"] * self.is_package
        return ".".join(parts[: -node.level] + [node.module or ""] * bool(node.module))


@dataclass(frozen=True, eq=False)
class Binding:
    """One statement's claim to a name."""

    node: ast.stmt
    imported: tuple[str, str | None] | None = None
    """(module, name in it) for an import; the name is None when the module itself is bound."""
    earlier: "Binding | None" = None
    """The binding that this one replaces or is an alternative to."""
    typing_only: bool = False
    deleted: bool = False

    @property
    def starred(self) -> bool:
        return isinstance(self.node, ast.ImportFrom) and self.node.names[0].name == "*"

    def history(self) -> Iterator["Binding"]:
        """Yield this binding and those before it, latest first."""
        binding: Binding | None = self
        while binding:
            yield binding
            binding = binding.earlier


@dataclass(eq=False)
class Namespace:
    """The names of a module or class body, with star imports expanded."""

    path: str
    module: Module
    stub: bool = False
    bindings: dict[str, Binding] = field(default_factory=dict)
    listed: list[str] | None = None
    """The names known to be in `__all__`, if there is one."""
    fully_listed: bool = True
    """False if `__all__` is also computed."""
    unread: list[str] = field(default_factory=list)
    """Modules that cannot be read and whose names are here: star imports, or the module itself."""
    generates: bool = False
    """Whether it binds names that are computed, as by `globals()[name] = ...`."""

    def exports(self) -> list[str]:
        """Return the names that a star import takes."""
        if self.listed is not None and self.fully_listed:
            return self.listed
        # A computed `__all__` gathers the module's definitions and what star imports brought.
        bindings = ((name, self.bindings[name]) for name in self.visible())
        taken = (name for name, binding in bindings if not self.listed or binding.starred or not binding.imported)
        return [*(self.listed or ()), *taken]

    def visible(self) -> list[str]:
        """Return the names that it has at run time and that do not start with an underscore."""
        return [name for name, binding in self.bindings.items() if name[0] != "_" and not self.hides(name, binding)]

    def hides(self, name: str, binding: Binding) -> bool:
        """Whether a binding is gone, or for type checkers only, as a stub's imports are unless written `x as x`."""
        if self.listed and name in self.listed:
            return False
        if self.stub and isinstance(binding.node, ast.Import | ast.ImportFrom):
            return not binding.starred and not any(alias.name == alias.asname == name for alias in binding.node.names)
        return binding.typing_only or binding.deleted


@dataclass(frozen=True, eq=False)
class Definition:
    """A module, class, function or value."""

    path: str
    scope: Namespace | None = None
    """The module or class that holds it. None for a module, and for what lies outside the release."""
    nodes: tuple[ast.stmt, ...] = ()
    """The statements that bind it, in order: overloads, a property's parts. None if it is compiled or generated."""
    is_module: bool = False

    @property
    def node(self) -> ast.stmt | None:
        """Its last `class` or `def`, else its last assignment."""
        written = [node for node in self.nodes if isinstance(node, ast.ClassDef | Function)]
        return (written or self.nodes)[-1] if self.nodes else None


class Modules(Mapping[str, Module]):
    """A release's importable modules by name, without tests, examples and vendored code.

    Lookups read a module's source, and its stub for what the source does not show; `stubs=True` reverses that.
    """

    def __init__(self, release: Release) -> None:
        self.release = release
        self.unreadable: dict[str, str] = {}
        """Why each file that has been asked for could not be parsed in full, by path."""
        self.python = release.version.release if release.library == STANDARD_LIBRARY else None
        found = find_modules(release)
        for name in list(found):
            while name := name.rpartition(".")[0]:
                found.setdefault(name, {})
        self._modules = {name: Module(name, found[name], self) for name in sorted(found)}
        self.top_levels = tuple(name for name in self._modules if "." not in name)
        self._namespaces: dict[tuple[str, bool], Namespace] = {}
        self._bodies: dict[ast.ClassDef, Namespace] = {}
        self._orders: dict[ast.ClassDef, tuple[Definition, ...]] = {}
        self._found: dict[tuple[Namespace, str, bool], Definition | None] = {}

    def __getitem__(self, name: str) -> Module:
        return self._modules[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __len__(self) -> int:
        return len(self._modules)

    def parse(self, path: str | None) -> ast.Module | None:
        """Parse one of the release's files, in outline if need be. `unreadable` notes what fell short."""
        if path is None:
            return None
        data = self.release.files[path]
        with warnings.catch_warnings(action="ignore"):
            try:
                if not path.endswith(".pyx"):
                    return ast.parse(data)
            except _UNPARSABLE as error:
                self.unreadable[path] = f"read in part, as Python {platform.python_version()} cannot parse it: {error}"
            try:
                return ast.parse(outline(decode_source(data)))
            except _UNPARSABLE as error:
                self.unreadable[path] = f"not read, as Python {platform.python_version()} cannot parse it: {error}"
                return None

    def resolve(self, module: str, name: str | ast.expr) -> str | None:
        """Return the definition path of a name or dotted expression at a module's top level."""
        found = self.lookup(self.namespace(module), name)
        return found.path if found else None

    def lookup(self, scope: Namespace, name: str | ast.expr, *, stubs: bool = False) -> Definition | None:
        """Return what a name or dotted expression refers to in a module or class body."""
        text = name if isinstance(name, str) else dotted(name)
        if not text:
            return None
        first, *rest = text.split(".")
        outer = self.namespace(scope.module.name, stubs=scope.stub)
        found = self._bound(scope, first, stubs) or self._bound(outer, first, stubs)
        if not found and hasattr(builtins, first):
            found = Definition(f"builtins.{first}")
        elif not found:
            found = self._imported(outer.path, first, stubs)
        return self._descend(found, rest, stubs)

    def find(self, path: str, *, stubs: bool = False) -> Definition | None:
        """Return the definition for a full path, whether public or a definition path."""
        parts = path.split(".")
        for cut in range(len(parts), 0, -1):
            if (name := ".".join(parts[:cut])) in self._modules and (
                found := self._descend(self._module(name), parts[cut:], stubs)
            ):
                return found
        return None if parts[0] in self._modules else Definition(path)

    def member(self, owner: Definition, name: str, *, stubs: bool = False) -> Definition | None:
        """Return an attribute of a module or class, inherited ones too."""
        if isinstance(owner.node, ast.ClassDef):
            bodies = filter(None, map(self.body, self.mro(owner)))
            return next(filter(None, (self._bound(body, name, stubs) for body in bodies)), None)
        if owner.is_module:
            return self._imported(owner.path, name, stubs)
        return None if owner.nodes else Definition(f"{owner.path}.{name}")

    def namespace(self, module: str, *, stubs: bool = False) -> Namespace:
        """Return a module's top-level names."""
        owner = self._modules[module]
        stub = bool(owner.stub) if stubs else not owner.tree and bool(owner.stub)
        if (module, stub) not in self._namespaces:
            # It is registered before it is filled, so that an import cycle sees it in part, as in Python.
            space = self._namespaces[module, stub] = Namespace(module, owner, stub)
            if tree := owner.stub if stub else owner.tree:
                self._fill(space, tree.body)
                if not stub:
                    space.fully_listed &= not re.search(rb" __all__\.append\(\w", owner.source)
                    space.generates |= bool(re.search(_GENERATION, owner.source))
            elif owner.files:
                space.unread.append(module)
        return self._namespaces[module, stub]

    def body(self, cls: Definition) -> Namespace | None:
        """Return the names that a class itself defines."""
        node = cls.node
        if not isinstance(node, ast.ClassDef) or not cls.scope:
            return None
        if node not in self._bodies:
            self._bodies[node] = Namespace(cls.path, cls.scope.module, cls.scope.stub)
            self._fill(self._bodies[node], node.body)
        return self._bodies[node]

    def mro(self, cls: Definition) -> tuple[Definition, ...]:
        """Return a class and its ancestors in method resolution order, without `object`."""
        node = cls.node
        if not isinstance(node, ast.ClassDef) or not cls.scope:
            return (cls,)
        if node not in self._orders:
            self._orders[node] = (cls,)
            bases = [found for base in node.bases for found in self._bases(cls, cls.scope, base)]
            line = [ancestor for base in bases if base.path != "builtins.object" for ancestor in self.mro(base)]
            # Keeping the last mention of each puts a shared ancestor after all of its subclasses.
            last = {ancestor.path: ancestor for ancestor in reversed(line) if ancestor.path != cls.path}
            self._orders[node] = (cls, *reversed(last.values()))
        return self._orders[node]

    def _bases(self, cls: Definition, scope: Namespace, base: ast.expr) -> list[Definition]:
        if not isinstance(base, ast.Call):
            found = self._base(cls, scope, base.value if isinstance(base, ast.Subscript) else base)
            return [found] if found else []
        # A base that is made on the spot is made from the classes that the call names, apart from a metaclass.
        named = (self._base(cls, scope, part) for part in (getattr(base.func, "value", base.func), *base.args))
        classes = [found for found in named if found and isinstance(found.node, ast.ClassDef)]
        return [found for found in classes if self.mro(found)[-1].path not in ("builtins.type", "abc.ABCMeta")]

    def _base(self, cls: Definition, scope: Namespace, base: ast.expr) -> Definition | None:
        found = self.lookup(scope, base, stubs=scope.stub)
        if found and found.path == cls.path and (binding := scope.bindings.get(dotted(base) or "")):
            shadowed = next((earlier.imported for earlier in binding.history() if earlier.imported), None)
            return self._imported(*shadowed, scope.stub) if shadowed else None
        return found

    def _descend(self, found: Definition | None, names: list[str], stubs: bool) -> Definition | None:
        for name in names:
            found = found and self.member(found, name, stubs=stubs)
        return found

    def _module(self, name: str) -> Definition:
        return Definition(name, is_module=name in self._modules)

    def _imported(self, module: str, name: str | None, stubs: bool) -> Definition | None:
        if name is None:
            return self._module(module)
        if module not in self._modules:
            return Definition(f"{module}.{name}")
        space = self.namespace(module, stubs=stubs)
        if found := self._bound(space, name, stubs):
            return found
        if f"{module}.{name}" in self._modules:
            return self._module(f"{module}.{name}")
        other = self.namespace(module, stubs=not stubs)
        if found := self._bound(other, name, stubs):
            return found
        for unread in space.unread[-1:]:
            return Definition(f"{unread}.{name}", self.namespace(unread) if unread in self._modules else None)
        return Definition(f"{module}.{name}", space) if name in (space.listed or ()) else None

    def _bound(self, scope: Namespace, name: str, stubs: bool) -> Definition | None:
        if name not in scope.bindings:
            return None
        key = scope, name, stubs
        if key not in self._found:
            self._found[key] = None  # A cycle finds nothing.
            self._found[key] = self._follow(scope, name, stubs)
        return self._found[key]

    def _follow(self, scope: Namespace, name: str, stubs: bool) -> Definition | None:
        history = list(scope.bindings[name].history())
        written = [binding.node for binding in reversed(history) if not binding.imported]
        own = Definition(f"{scope.path}.{name}", scope, tuple(written))
        compiled = None
        for binding in history:
            if binding.imported:
                found = self._imported(*binding.imported, stubs)
            elif (value := assigned_value(binding.node)) and dotted(value):
                found = self.lookup(scope, value, stubs=stubs)
                if not found or (found.nodes and not isinstance(found.node, ast.ClassDef | Function)):
                    return own
            elif isinstance(value, ast.Call) and name in map(dotted, value.args) and len(written) > 1:
                continue  # `f = decorate(f)` is still f.
            else:
                return own if isinstance(own.node, ast.ClassDef | Function) else compiled or own
            # A compiled twin replaces a function for speed, and the one in Python tells more.
            if found and not found.nodes and not found.is_module and (found.scope or found.path[0] == "_"):
                compiled = compiled or found
            elif found:
                return found
        if compiled or written:
            return compiled or own
        module, original = history[0].imported or ("", None)
        return self._module(path) if (path := f"{module}.{original}") in self._modules else Definition(path)

    def _fill(self, space: Namespace, body: list[ast.stmt]) -> None:
        for node, typing_only in statements(body, self.python):
            for name, imported in self._claims(space, node):
                space.bindings[name] = Binding(node, imported, space.bindings.get(name), typing_only)
            match node:
                case ast.Delete(targets):
                    for name in {dotted(target) or "" for target in targets} & space.bindings.keys():
                        # Other definitions may still refer to it.
                        space.bindings[name] = replace(space.bindings[name], deleted=True)
                case ast.Assign([ast.Name("__all__")], value) | ast.AnnAssign(ast.Name("__all__"), _, value) if value:
                    space.listed = self._listed(space, value)
                case ast.AugAssign(ast.Name("__all__"), ast.Add(), value) | ast.Expr(
                    ast.Call(ast.Attribute(ast.Name("__all__"), "extend" | "append"), [value])
                ):
                    space.listed = [*(space.listed or ()), *self._listed(space, value)]
                case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "remove"), [ast.Constant(removed)])):
                    space.listed = [name for name in space.listed or () if name != removed]

    def _claims(self, space: Namespace, node: ast.stmt) -> Iterator[tuple[str, tuple[str, str | None] | None]]:
        yield from ((name, None) for name in bound_names(node))
        if isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                yield alias.asname or module, (module, None)
        elif isinstance(node, ast.ImportFrom):
            module = space.module.absolute(node)
            if node.names[0].name != "*":
                yield from ((alias.asname or alias.name, (module, alias.name)) for alias in node.names)
            elif module not in self._modules:
                space.unread.append(module)
            else:
                source = self.namespace(module, stubs=space.stub)
                if source.listed is None or not source.fully_listed:
                    space.unread += source.unread
                    space.generates |= source.generates
                yield from ((name, (module, name)) for name in source.exports())

    def _listed(self, space: Namespace, value: ast.expr) -> list[str]:
        """Evaluate a part of `__all__`, or note that it is computed."""
        match value:
            case ast.Constant(str(name)):
                return [name]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [name for item in items for name in self._listed(space, item)]
            case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
                return self._listed(space, left) + self._listed(space, right)
            case ast.Starred(inner) | ast.Call(ast.Name("list" | "tuple" | "set" | "sorted"), [inner]):
                return self._listed(space, inner)
            case ast.Call(ast.Attribute(inner, "copy")):
                return self._listed(space, inner)
            case ast.ListComp(_, [ast.comprehension(iter=names)]) if re.search(_EVERYTHING, ast.unparse(names)):
                return space.visible()
            case ast.Name("__all__"):
                return space.listed or []
            case ast.Attribute(owner, "__all__") if source := self._named_module(space, dotted(owner) or ""):
                space.fully_listed &= source.fully_listed
                return source.exports()
            case ast.Name(name) if name in space.bindings:
                if found := strings(assigned_value(space.bindings[name].node) or value):
                    return found
            case _ if found := strings(value):
                return found
        space.fully_listed = False
        return []

    def _named_module(self, space: Namespace, text: str) -> Namespace | None:
        """Find a module without `lookup`, which would remember answers from a namespace that is not yet full."""
        first, dot, rest = text.partition(".")
        binding = space.bindings.get(first)
        imported = binding.imported if binding and binding.imported else (space.path, first)
        name = ".".join(filter(None, imported)) + dot + rest
        return self.namespace(name, stubs=space.stub) if name in self._modules else None
