"""The names that a module offers, and how far it means to."""

import ast
import re
from collections.abc import Iterator
from importlib.util import resolve_name

from codemend.catalog.typetext import dotted
from codemend.learn.api.snapshot import Standing
from codemend.learn.bindings import Function, assigned_value, statements
from codemend.learn.modules import Definition, Modules, Namespace

_SHALLOW = 2
"""People reach into modules this near the top for what they merely import, as in `plt.cm`."""


def is_public(path: str) -> bool:
    return not path.startswith("_") and "._" not in path


def offered(modules: Modules, name: str) -> dict[str, Standing]:
    """Return the public names that a module binds or lists, in its source or its stub."""
    source, stub = modules.namespace(name), modules.namespace(name, stubs=True)
    found = dict(_offered(modules, source))
    for member, standing in _offered(modules, stub) if stub is not source else ():
        found[member] = min(standing, found.get(member, standing))
    return {member: standing for member, standing in found.items() if member.isidentifier() and is_public(member)}


def _offered(modules: Modules, space: Namespace) -> Iterator[tuple[str, Standing]]:
    module = space.module
    listed = set(space.listed or ())
    closed = space.listed is not None and space.fully_listed
    lazy = module.is_package and "__getattr__" in space.bindings and not space.stub
    tree = module.tree if module.is_package and not space.stub else None
    code = [node for node in tree.body if not dotted(assigned_value(node) or ast.Constant(None))] if tree else []
    used = {node.id for statement in code for node in ast.walk(statement) if isinstance(node, ast.Name)}
    yield from ((name, Standing.EXPORTED) for name in space.listed or ())
    for name, binding in space.bindings.items():
        if name in listed or not is_public(name) or (space.hides(name, binding) and not (lazy and binding.typing_only)):
            continue
        if not binding.imported:
            yield name, Standing.UNLISTED if closed else Standing.DEFINED
            continue
        source = binding.imported[0]
        if source == "builtins" and binding.imported[1] and module.is_package and name not in used:
            yield name, Standing.DEFINED
            continue
        is_plain_import = binding.imported[1] is None and (modules.python or source == module.name)
        if source.partition(".")[0] not in modules or is_plain_import:
            yield name, Standing.BORROWED
            continue
        gathered = module.is_package and f"{source}.".startswith(f"{module.name}.")
        hidden_home = not is_public(source) and (gathered or binding.starred or space.stub)
        if not closed and (hidden_home or (gathered and name not in used)):
            yield name, Standing.EXPORTED
        elif gathered or _is_reached_for(modules, space, name):
            yield name, Standing.INCIDENTAL
        else:
            yield name, Standing.BORROWED


def _is_reached_for(modules: Modules, space: Namespace, name: str) -> bool:
    if space.stub or space.bindings[name].starred:
        return True
    depth = space.path.count(".") + 1 + bool(modules.python)
    return depth <= _SHALLOW or space.module.source.count(name.encode()) == 1


def lazy_names(modules: Modules, name: str) -> Iterator[tuple[str, Definition, Standing]]:
    """Yield what a module's `__getattr__` imports on request: by a statement, or from a table of modules."""
    space = modules.namespace(name)
    hook = space.bindings.get("__getattr__")
    if not hook or not isinstance(hook.node, Function):
        return
    nodes = list(ast.walk(hook.node))
    standing = Standing.WARNED if any(map(_is_warning, nodes)) else Standing.EXPORTED
    globals_ = (space.bindings.get(node.id) for node in nodes if isinstance(node, ast.Name))
    tables = list(filter(None, (assigned_value(binding.node) for binding in globals_ if binding)))
    asked = {node.value for root in (hook.node, *tables) for node in ast.walk(root) if isinstance(node, ast.Constant)}
    places = [place for table in tables for place in _table(name, table)]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            places += [(alias.name, space.module.absolute(node)) for alias in node.names if alias.name in asked]
    for member, home in places:
        found = modules.find(f"{home}.{member}") if home in modules and home != name else None
        if found and is_public(member):
            yield member, found, standing


def _table(package: str, table: ast.expr) -> Iterator[tuple[str, str]]:
    for key, value in zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ():
        for part in ast.walk(value):
            match key, part:
                case ast.Constant(str(member)), ast.Constant(str(home)) if re.fullmatch(r"\.?\w[\w.]*", home):
                    yield member, resolve_name(home, package)
                    yield member, f"{package}.{home}"


def is_attached(modules: Modules, name: str) -> bool:
    """Whether a module's parent imports it, at once or on request."""
    parent, _, child = name.rpartition(".")
    space = modules.namespace(parent) if parent else None
    if not space or space.stub:
        return False
    if "__getattr__" in space.bindings and re.search(rf"[\"']{child}[\"']".encode(), space.module.source):
        return True
    for member, binding in space.bindings.items():
        plain = [alias.name for b in binding.history() if isinstance(b.node, ast.Import) for alias in b.node.names]
        loaded = [*plain, *(binding.imported or ())[:1]]
        if not (binding.typing_only or binding.deleted) and (
            member == child or any(f"{m}.".startswith(f"{name}.") for m in loaded)
        ):
            return True
    return False


def warns_on_import(modules: Modules, name: str) -> bool:
    tree = modules[name].tree
    return any(isinstance(node, ast.Expr) and _is_warning(node.value) for node in (tree.body if tree else ()))


def _is_warning(node: ast.AST) -> bool:
    called = (dotted(node.func) or "") if isinstance(node, ast.Call) else ""
    return bool(re.search(r"(?:^|[._])(?:warn|deprecat)[^.]*$", called)) and "filter" not in called


def late_statements(modules: Modules, name: str) -> Iterator[ast.stmt]:
    """Yield a module's top-level calls and assignments, which may add members to what is defined elsewhere."""
    tree = modules[name].tree
    for node, typing_only in statements(tree.body if tree else (), modules.python):
        if isinstance(node, ast.Assign | ast.Expr) and not typing_only:
            yield node
