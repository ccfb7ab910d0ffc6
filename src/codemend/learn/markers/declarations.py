"""Markers that are declared and not computed: PEP 702 decorators, in stubs too, and tables of options."""

import ast
import dataclasses
import re
from collections.abc import Iterator

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function, assigned_value, bound_names, statements, strings
from codemend.learn.markers import wording
from codemend.learn.markers.conditions import OTHER, Case, Term, use_of
from codemend.learn.markers.forwards import prove_forward
from codemend.learn.markers.marker import Marker, Signal, What
from codemend.learn.markers.subjects import is_public, subject_of
from codemend.learn.markers.symbolic.interpreter import Interpreter
from codemend.learn.markers.symbolic.parameters import code_of, decorator_names, parameters
from codemend.learn.markers.symbolic.values import HOLE, Frame
from codemend.learn.markers.verdicts import covering, whole
from codemend.learn.modules import Definition, Namespace

_PEP_702 = {"warnings.deprecated", "_py_warnings.deprecated", "typing_extensions.deprecated"}
_TABLE = re.compile(r"deprecated_\w*(?:arg|param|default|keyword)", re.IGNORECASE)
_FOREIGN = (".deprecated", ".deprecate")
_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?")


def declared_markers(run: Interpreter) -> Iterator[Marker]:
    modules = run.modules
    for name, module in modules.items():
        for suffix, stub in [("py", False), ("pyi", True)]:
            text = modules.release.files.get(module.files.get(suffix, ""), b"")
            if b"deprecate" in text and (tree := module.stub if stub else module.tree):
                yield from _scope_markers(run, modules.namespace(name, stubs=stub), tree.body)


def _scope_markers(run: Interpreter, scope: Namespace, body: list[ast.stmt]) -> Iterator[Marker]:
    functions: dict[str, list[Function]] = {}
    for node, _ in statements(body, run.modules.python):
        if isinstance(node, Function):
            functions.setdefault(node.name, []).append(node)
        elif isinstance(node, ast.ClassDef):
            cls = Definition(f"{scope.path}.{node.name}", scope, (node,))
            if found := _declared(run, scope, node, What.CLASS, cls.path):
                yield found
            if inner := run.modules.body(cls):
                yield from _scope_markers(run, inner, node.body)
        elif scope.path != scope.module.name and isinstance(options := assigned_value(node), ast.Dict):
            yield from _option_markers(run, scope, options)
        elif any(map(_TABLE.search, bound_names(node))) and (table := assigned_value(node)):
            yield from _table_markers(run, scope, table)
        elif isinstance(node, ast.Expr | ast.Assign) and isinstance(node.value, ast.Call) and not scope.stub:
            yield from _foreign_markers(run, scope, node, node.value)
    for name, nodes in functions.items():
        if is_public(name) and any(node.decorator_list for node in nodes):
            yield from _function_markers(run, Definition(f"{scope.path}.{name}", scope, tuple(nodes)), nodes)


def _is_declaration(run: Interpreter, scope: Namespace, head: ast.expr) -> bool:
    """Whether this names the decorator of PEP 702, or another library's helper that bears the same name."""
    found = run.modules.lookup(scope, head) if "deprecate" in (dotted(head) or "").lower() else None
    return bool(found and (found.path in _PEP_702 or (not found.nodes and found.path.endswith(_FOREIGN))))


def _declared(
    run: Interpreter, scope: Namespace, node: Function | ast.ClassDef, what: What, path: str
) -> Marker | None:
    for decorator in node.decorator_list:
        if _is_declaration(run, scope, decorator.func if isinstance(decorator, ast.Call) else decorator):
            found = _marker(run, scope, decorator, what, path)
            # What is softly deprecated neither warns nor is going to be removed.
            return None if re.search("soft[- ]deprecat", found.message, re.IGNORECASE) else found
    return None


def _marker(run: Interpreter, scope: Namespace, call: ast.expr, what: What, path: str) -> Marker:
    given = [*call.args, *(keyword.value for keyword in call.keywords)] if isinstance(call, ast.Call) else []
    values = run.follow(Frame(scope, line=call.lineno), lambda: list(map(run.evaluate, given))).value
    texts = [value for value in values if isinstance(value, str)] if isinstance(values, list) else []
    message = " ".join(HOLE.sub("{}", " ".join(text for text in texts if " " in text)).split())
    since, removal = wording.versions(message, filter(_VERSION.fullmatch, texts), run.modules.release.version)
    uses, places = (whole(path, what),), ((run.index.file(scope), call.lineno),)
    return Marker(what, path, None, None, uses, message, since, removal, signal=Signal.DECLARATION, places=places)


def _foreign_markers(
    run: Interpreter, scope: Namespace, node: ast.Expr | ast.Assign, call: ast.Call
) -> Iterator[Marker]:
    """Read `old = deprecated(new, ...)` and `deprecated(old, ...)`, where the helper is another library's."""
    head = call.func.func if isinstance(call.func, ast.Call) else call.func
    if not call.args or not _is_declaration(run, scope, head) or scope.path != scope.module.name:
        return
    names = bound_names(node) or [name for name in [dotted(call.args[0])] if name in scope.bindings]
    for name in filter(is_public, map(str, names)):
        yield _marker(
            run, scope, call.func if isinstance(call.func, ast.Call) else call, What.ATTRIBUTE, f"{scope.path}.{name}"
        )


def _function_markers(run: Interpreter, found: Definition, nodes: list[Function]) -> Iterator[Marker]:
    scope = found.scope
    assert scope
    member, name = scope.path != scope.module.name, nodes[0].name
    path, what = found.path, What.METHOD if member else What.FUNCTION
    if member and name in ("__init__", "__new__", "__init_subclass__"):
        path, what = scope.path, What.SUBCLASSING if "subclass" in name else What.CLASS
    elif any("property" in word for node in nodes for word in decorator_names(node)):
        what = What.PROPERTY
    elif name.startswith("__"):
        what = What.BEHAVIOUR
    overloads = {node: _declared(run, scope, node, what, path) for node in nodes if "overload" in decorator_names(node)}
    current = [node for node, declared in overloads.items() if not declared]
    for node in nodes:
        declared = _declared(run, scope, node, What.ASSIGNMENT if "setter" in decorator_names(node) else what, path)
        if declared and what is What.BEHAVIOUR:
            yield dataclasses.replace(declared, uses=())
        elif declared and node in overloads and current:
            yield from _overload_markers(declared, node, current)
        elif declared and "deleter" not in decorator_names(node):
            function = run.closure(found, node) if not scope.stub and node not in overloads else None
            subject = function and subject_of(run, function)
            calls = [statement.lineno for statement in code_of(node)[:-1]]
            proved = prove_forward(run, subject, function, calls, declared.message) if function and subject else []
            yield dataclasses.replace(declared, uses=covering(proved, declared.uses[0]))


def _overload_markers(declared: Marker, node: Function, current: list[Function]) -> Iterator[Marker]:
    """Yield what only the deprecated overload accepts: a parameter, or some literal values of one."""
    terms = []
    for parameter in node.args.args + node.args.kwonlyargs:
        others = [
            p for other in current for p in ast.walk(other.args) if isinstance(p, ast.arg) and p.arg == parameter.arg
        ]
        values, allowed = _literals(parameter.annotation), [_literals(other.annotation) for other in others]
        if not others and not any(other.args.kwarg for other in current):
            # A parameter in the same place under another name is not another parameter.
            at = parameters(node).named.index(parameter.arg)
            shadowed = parameter in node.args.args and any(len(parameters(o).positional) > at for o in current)
            terms += [Term(parameter.arg, OTHER)] * (not shadowed)
        elif values and others and all(allowed):
            fresh = [value for value in values if not any(value in (one or ()) for one in allowed)]
            terms += [Term(parameter.arg, Case(What.VALUE, value)) for value in fresh]
    for term in terms:
        use = use_of(declared.subject, (term,))
        yield dataclasses.replace(
            declared, what=term.case.what, parameter=term.parameter, value=term.case.text or None, uses=(use,)
        )
    if not terms:
        yield dataclasses.replace(declared, what=What.BEHAVIOUR, uses=())


def _literals(annotation: ast.expr | None) -> list[str] | None:
    """Return the values of a type that has nothing but literals."""
    match annotation:
        case ast.Constant(None):
            return ["None"]
        case ast.Subscript(head, index) if (dotted(head) or "").endswith("Literal"):
            items = index.elts if isinstance(index, ast.Tuple) else [index]
            return [ast.unparse(item) for item in items] if all(isinstance(i, ast.Constant) for i in items) else None
        case ast.BinOp(left, ast.BitOr(), right) if (first := _literals(left)) and (second := _literals(right)):
            return first + second
    return None


def _option_markers(run: Interpreter, scope: Namespace, table: ast.Dict) -> Iterator[Marker]:
    """Read a class's table of what its constructor accepts, where an entry says `deprecated={values}`."""
    cls = run.index.classes.get(scope.path)
    constructor = cls and run.modules.member(cls, "__init__")
    node = constructor and run.index.implementation(constructor)
    for key, entry in zip(table.keys, table.values, strict=True):
        if not node or not isinstance(key, ast.Constant) or key.value not in parameters(node).named:
            continue
        for keyword in (part for part in ast.walk(entry) if isinstance(part, ast.keyword) and part.arg == "deprecated"):
            for value in map(repr, strings(keyword.value) or ()):
                use = use_of(scope.path, (Term(key.value, Case(What.VALUE, value)),))
                place = run.index.file(scope), keyword.lineno
                yield Marker(
                    What.VALUE, scope.path, key.value, value, (use,), signal=Signal.DECLARATION, places=(place,)
                )


def _table_markers(run: Interpreter, scope: Namespace, table: ast.expr) -> Iterator[Marker]:
    """Read a module's table of deprecated parameters, for each of its functions that has them all."""
    keys = zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ()
    entries = {key.value: value for key, value in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)}
    names = list(entries) or strings(table)
    for found in (one for one in run.index.functions if names and one.scope is scope and is_public(one.path)):
        own = parameters(run.closure(found).node)
        for name in names if names and set(names) <= set(own.defaults) else ():
            is_blank = isinstance(default := own.defaults[name], ast.Constant) and default.value is None
            use = use_of(found.path, (Term(name, OTHER, "not None" if is_blank else None),))
            declared = _marker(run, scope, entries.get(name, table), What.PARAMETER, found.path)
            yield dataclasses.replace(declared, parameter=name, uses=(use,))
