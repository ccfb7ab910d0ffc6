"""The structure of a release: what each module and class holds, with source and stub paired up."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from codemend.catalog.api import Kind
from codemend.catalog.typetext import dotted
from codemend.learn.api import exports
from codemend.learn.api.snapshot import Standing
from codemend.learn.api.syntax import decorators, is_property, last_name, own_statements, parameters, variants
from codemend.learn.bindings import Function, assigned_value, strings
from codemend.learn.modules import Definition, Modules, Namespace

_PLUMBING = ("typing.", "typing_extensions.", "abc.ABC", "builtins.object")


@dataclass(frozen=True)
class Store:
    """An assignment to an attribute of `self`."""

    scope: Namespace
    function: Function
    value: ast.expr | None
    annotation: ast.expr | None = None


@dataclass(eq=False)
class Subject:
    """One module, class, function or value, with all that is written about it."""

    path: str
    source: Definition | None = None
    stub: Definition | None = None
    owner: "Subject | None" = None
    """The class that it is a member of."""
    is_module: bool = False
    origin: "Subject | None" = None
    """What it passes on to."""
    stores: list[Store] = field(default_factory=list)
    added_doc: str | None = None
    """The docstring that a call gives to a compiled object."""
    added: dict[str, "Subject"] = field(default_factory=dict)
    """Members that statements elsewhere give it."""

    @property
    def definitions(self) -> list[Definition]:
        """Its source, then its stub."""
        return [definition for definition in (self.source, self.stub) if definition]

    @property
    def kind(self) -> Kind:
        if self.is_module:
            return Kind.MODULE
        if self.origin and not self.definitions:
            return Kind.VALUE if self.origin.kind is Kind.CLASS else self.origin.kind
        for node in (definition.node for definition in self.definitions):
            if isinstance(node, ast.ClassDef):
                return Kind.CLASS
            if isinstance(node, Function):
                if self.owner and is_property(node):
                    return Kind.VALUE
                unbound = not self.owner or not {"staticmethod", "classmethod"}.isdisjoint(decorators(node))
                return Kind.FUNCTION if unbound else Kind.METHOD
        if self.added:
            return Kind.CLASS
        if f"{last_name(self.path)}(" in (self.added_doc or "").lstrip().partition("\n")[0]:
            return Kind.METHOD if self.owner else Kind.FUNCTION
        return Kind.VALUE

    @property
    def doc(self) -> str:
        for definition in self.definitions:
            node = variants(definition.nodes)[1] or definition.node
            if isinstance(node, ast.ClassDef | Function) and (text := ast.get_docstring(node, clean=False)):
                return text
        return self.added_doc or ""


class Survey:
    """Gives each definition of a release one `Subject`."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.subjects: dict[str, Subject] = {}
        """By definition path. A subject is also found by the path of its stub."""
        self.standings: dict[str, dict[str, Standing]] = defaultdict(dict)
        self._members: dict[Subject, dict[str, Subject]] = {}
        self._orders: dict[Subject, tuple[Subject, ...]] = {}
        self._children: dict[str, list[str]] = defaultdict(list)
        for name in modules:
            self._children[name.rpartition(".")[0]].append(name)
        # Shallow modules go first: their stubs say best which compiled name is which.
        for name in sorted(filter(exports.is_public, modules), key=lambda name: name.count(".")):
            self.members(self.module(name))
        for name in modules:
            for node in exports.late_statements(modules, name):
                self._attach(modules.namespace(name), node)

    def module(self, name: str) -> Subject:
        return self.subjects.setdefault(name, Subject(name, is_module=True))

    def is_own(self, path: str) -> bool:
        return path.partition(".")[0] in self.modules and not path.startswith("builtins.")

    def lookup(self, scope: Namespace, name: str | ast.expr) -> Subject | None:
        found = self.modules.lookup(scope, name, stubs=scope.stub)
        return self.subject(found) if found else None

    def subject(self, definition: Definition) -> Subject:
        if definition.is_module:
            return self.module(definition.path)
        scope = definition.scope
        if definition.path not in self.subjects and scope and scope.path != scope.module.name:
            owner = self.modules.find(scope.path, stubs=scope.stub)
            if owner and (member := self.members(self.subject(owner)).get(last_name(definition.path))):
                return member
        if definition.path in self.subjects:
            return self.subjects[definition.path]
        in_stub = bool(scope and scope.stub)
        twin = self.modules.find(definition.path, stubs=not in_stub)
        if in_stub:
            return self._pair(twin if twin and twin.path == definition.path else definition, definition)
        return self._pair(definition, twin)

    def _pair(self, source: Definition, stub: Definition | None, owner: Subject | None = None) -> Subject:
        """Join what the source and the stub mean by one name."""
        if source.is_module:
            return self.module(source.path)
        if not (stub and stub.nodes and stub.scope and stub.scope.stub and self.is_own(source.path)):
            stub = source if source.nodes and source.scope and source.scope.stub else None
        written = source if source.nodes and source.scope and not source.scope.stub else None
        twin = stub.path if stub and last_name(stub.path) == last_name(source.path) else source.path
        subject = self.subjects.get(source.path) or (None if written else self.subjects.get(twin))
        subject = subject or Subject(source.path if written else twin, owner=owner)
        subject.source, subject.stub = subject.source or written, subject.stub or stub
        self.subjects[source.path] = subject
        if twin not in self.subjects and (not written or not self._has_own_source(twin, written)):
            self.subjects[twin] = subject
        return subject

    def _has_own_source(self, path: str, expected: Definition) -> bool:
        other = self.modules.find(path)
        return bool(other and other.nodes and other.scope and not other.scope.stub and other.path != expected.path)

    def members(self, subject: Subject) -> dict[str, Subject]:
        """Return a module's public names, or every name that a class itself defines."""
        if subject not in self._members:
            found = self._members[subject] = {}
            if subject.is_module:
                found.update(self._module_members(subject.path))
            else:
                self._read_class(subject, found)
        return {**subject.added, **self._members[subject]} if subject.added else self._members[subject]

    def member(self, subject: Subject, name: str) -> Subject | None:
        """Return a member of a module or class, inherited ones too."""
        if subject.is_module:
            found = self.modules.find(f"{subject.path}.{name}")
            return self.subject(found) if found else None
        return next((self.members(cls)[name] for cls in self.mro(subject) if name in self.members(cls)), None)

    def mro(self, cls: Subject) -> tuple[Subject, ...]:
        """Return a class and its ancestors, through compiled ones that have stubs."""
        if cls not in self._orders:
            self._orders[cls] = (cls,)
            line: list[Subject] = []
            for definition in [d for d in cls.definitions if isinstance(d.node, ast.ClassDef)][:1]:
                for ancestor in self.modules.mro(definition)[1:]:
                    if not ancestor.path.startswith(_PLUMBING):
                        subject = self.subject(ancestor)
                        line += [subject] if ancestor.nodes else self.mro(subject)
            last = dict.fromkeys(ancestor for ancestor in reversed(line) if ancestor is not cls)
            self._orders[cls] = (cls, *reversed(last))
        return self._orders[cls]

    def _module_members(self, name: str) -> Iterator[tuple[str, Subject]]:
        standings = self.standings[name]
        for child in self._children[name]:
            if exports.is_public(last_name(child)):
                standings[last_name(child)] = Standing.EXPORTED
                yield last_name(child), self.module(child)
        module = Definition(name, is_module=True)
        space = self.modules.namespace(name)
        offered = exports.offered(self.modules, name)
        for member, standing in offered.items():
            source = self.modules.member(module, member)
            if source and source.path != f"{name}.{member}" * source.is_module:
                in_class = source.scope and source.scope.path != source.scope.module.name
                stub = self.modules.member(module, member, stubs=True)
                subject = self.subject(source) if in_class else self._pair(source, stub)
                # A star import also brings whatever the other module imported.
                stray = subject.path in self.modules.top_levels or not self.is_own(subject.path)
                stray &= member not in (space.listed or ()) and standing is not Standing.DEFINED
                standings[member] = Standing.BORROWED if stray else standing
                yield member, subject
        for member, found, standing in exports.lazy_names(self.modules, name):
            if member not in space.bindings:
                standings[member] = offered.get(member, standing)
                yield member, self.subject(found)

    def _read_class(self, cls: Subject, found: dict[str, Subject]) -> None:
        bodies = list(filter(None, map(self.modules.body, cls.definitions)))
        for name in dict.fromkeys(name for body in bodies for name in body.bindings):
            meant = [self.modules.lookup(body, name, stubs=body.stub) for body in bodies if name in body.bindings]
            own = [d for d in meant if d and d.scope in bodies]
            if own:
                found[name] = self._pair(own[0], own[-1], cls)
            else:
                found[name] = self._borrowed(cls, name, self.subject(meant[0]) if meant[0] else None)
        for body in bodies:
            methods = [b.node for binding in body.bindings.values() for b in binding.history()]
            for method in methods if not body.stub else ():
                for name, store in _stores(body, method) if isinstance(method, Function) else ():
                    if name in found or not any(name in self.members(base) for base in self.mro(cls)[1:]):
                        found.setdefault(name, self._new_member(cls, name)).stores.append(store)
        for name, origin in [*self._delegated(cls), *_shorthands(cls, found)]:
            found.setdefault(name, self._borrowed(cls, name, origin))

    def _new_member(self, cls: Subject, name: str) -> Subject:
        path = f"{cls.path}.{name}"
        return self.subjects.setdefault(path, Subject(path, owner=cls))

    def _borrowed(self, cls: Subject, name: str, origin: Subject | None) -> Subject:
        """Make a member of something that is defined elsewhere."""
        member = self._new_member(cls, name)
        if origin and origin is not member and not origin.is_module and not member.definitions and not origin.origin:
            member.origin = origin
            if origin.kind is Kind.FUNCTION and not origin.owner:
                member.source = origin.source
        return member

    def _delegated(self, cls: Subject) -> Iterator[tuple[str, Subject]]:
        """Yield the members that a decorator takes from another class: `@delegate(Other, ["a", "b"])`."""
        node, scope = (cls.source.node, cls.source.scope) if cls.source else (None, None)
        for call in node.decorator_list if isinstance(node, ast.ClassDef) else ():
            if isinstance(call, ast.Call) and scope:
                arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
                named = filter(None, (self.lookup(scope, argument) for argument in arguments))
                for other in [subject for subject in named if subject.kind is Kind.CLASS][:1]:
                    for name in (name for argument in arguments for name in self._strings(scope, argument)):
                        if origin := self.member(other, name):
                            yield name, origin

    def _strings(self, scope: Namespace, node: ast.expr, depth: int = 0) -> list[str]:
        """Return the strings that a list may hold, through names, sums and filters."""
        parts: list[ast.expr] = []
        match node:
            case ast.BinOp(left, ast.Add(), right):
                parts = [left, right]
            case ast.ListComp(ast.Name(), [ast.comprehension(iter=items)]):
                parts = [items]
            case ast.Name() | ast.Attribute():
                found = self.modules.lookup(scope, node)
                if found and found.scope and found.node and (value := assigned_value(found.node)):
                    scope, parts = found.scope, [value]
        if depth > 8:
            return []
        return strings(node) or [text for part in parts for text in self._strings(scope, part, depth + 1)]

    def _attach(self, scope: Namespace, node: ast.stmt) -> None:
        """Record `Class.name = value`, `setattr(Class, "name", value)` and `add_doc("module", "name", doc)`."""
        match node:
            case ast.Assign(targets, value):
                for attribute in (target for target in targets if isinstance(target, ast.Attribute)):
                    self._set(scope, attribute.value, attribute.attr, value)
            case ast.Expr(ast.Call(ast.Name("setattr"), [target, ast.Constant(str(name)), value])):
                self._set(scope, target, name, value)
            case ast.Expr(ast.Call(helper, [ast.Constant(str(module)), ast.Constant(str(name)), text])):
                if "doc" in (dotted(helper) or "") and module in self.modules:
                    self._document(module, name, text)

    def _set(self, scope: Namespace, target: ast.expr, name: str, value: ast.expr) -> None:
        owner = self.lookup(scope, target)
        if owner and owner.kind is Kind.CLASS and not self.member(owner, name):
            owner.added[name] = self._borrowed(owner, name, self.lookup(scope, value))
        elif owner and owner.is_module and exports.is_public(name) and not self.member(owner, name):
            path = f"{owner.path}.{name}"
            owner.added[name] = self.subjects.setdefault(path, Subject(path))

    def _document(self, module: str, name: str, text: ast.expr) -> None:
        found = self.modules.find(f"{module}.{name}")
        subject = self.subject(found) if found else None
        # The call names a private module, where the stubs have their own idea of what lives there.
        exported = self.members(self.module(module.partition(".")[0])).get(name)
        subject = exported if exported and not (subject and subject.definitions) and not exported.source else subject
        if subject and isinstance(text, ast.Tuple) and len(text.elts) == 2:
            match text.elts:
                case [ast.Constant(str(member)), text] if member.isidentifier():
                    cls, subject = subject, self.member(subject, member)
                    if not subject:
                        subject = cls.added[member] = self._new_member(cls, member)
        texts = (n.value for n in ast.walk(text) if isinstance(n, ast.Constant) and isinstance(n.value, str))
        if subject:
            subject.added_doc = max(texts, key=len, default=None)


def _shorthands(cls: Subject, members: dict[str, Subject]) -> Iterator[tuple[str, Subject]]:
    """Yield what a decorator adds from a table: `@aliases({"width": ["w"]})` makes `set_w` of `set_width`."""
    decorators_ = getattr(cls.source and cls.source.node, "decorator_list", ())
    for table in (table for call in decorators_ for table in getattr(call, "args", ()) if isinstance(table, ast.Dict)):
        for key, value in zip(table.keys, table.values, strict=True):
            long = str(key.value) if isinstance(key, ast.Constant) else ""
            for prefix in ("get_", "set_"):
                if member := members.get(prefix + long):
                    yield from ((prefix + short, member) for short in strings(value) or ())


def _stores(scope: Namespace, method: Function) -> Iterator[tuple[str, Store]]:
    receivers = [arg.arg for arg in parameters(method)[:1] if "staticmethod" not in decorators(method)]
    for node in own_statements(method.body):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            annotation = node.annotation if isinstance(node, ast.AnnAssign) else None
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                for part in target.elts if isinstance(target, ast.Tuple) else [target]:
                    if isinstance(part, ast.Attribute) and dotted(part.value) in receivers:
                        yield part.attr, Store(scope, method, node.value if part is target else None, annotation)
