"""Every place in a release that raises a deprecation warning.

This goes by syntax and names alone, and shares nothing with the learner's reading of markers, so a place that the
learner cannot understand is still counted.
"""

import ast
import enum
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from codemend.catalog.typetext import dotted
from codemend.learn.bindings import Function
from codemend.learn.modules import Modules

_CATEGORY = re.compile(r"(?:Deprecat\w*|Future|RemovedIn\w*|MovedIn\w*|LegacyAPI|Pandas\d)Warning\b|DeprecatedSince")
_SAYS_SO = re.compile(r"\bdeprecated\b", re.IGNORECASE)
_HELPER = re.compile(
    r"warn|deprecat|renam\w*(?:param|arg|kw)|keyword_only|delete_param|legacy_20|moved_20", re.IGNORECASE
)
_NOT_RAISING = re.compile(r"filter|catch|rewrite|suppress|ignore|assert|silence|expect|^is_|Warning$|^_?is[A-Z_]")
_FILES = re.compile(rb"(?i)deprecat|FutureWarning|RemovedIn|Pandas\dWarning")
_NAMED_SPECIALS = re.compile(r"__(?:init|new|init_subclass|getattr|getattribute|getitem|len|iter|fields\w*)__")
_PLAIN = (ast.Compare, ast.BoolOp, ast.UnaryOp, ast.Constant, ast.Tuple, ast.List, ast.Set, ast.expr_context)
_OPERATORS = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot, ast.In, ast.NotIn, ast.Not, ast.And, ast.Or, ast.USub)


class Shape(enum.StrEnum):
    """What the syntax around a place suggests."""

    OBJECT = "object"
    """It has no condition."""
    ARGUMENT = "argument"
    """Its conditions only compare parameters with constants."""
    BEHAVIOUR = "behaviour"


_ORDER = list(Shape)


@dataclass(frozen=True)
class Site:
    file: str
    first: int
    last: int
    owner: str
    """The definition path of the module, class, function or assigned name that it belongs to."""
    key: str
    """What identifies it from one release to the next."""
    shape: Shape
    asked: tuple[str, ...]
    """The names in its nearest condition."""
    text: str


@dataclass(frozen=True)
class _Call:
    file: str
    node: ast.expr
    name: str
    owner: str
    function: Function | None
    guards: tuple[ast.AST, ...]
    decorates: bool


def find_sites(modules: Modules) -> list[Site]:
    """List the calls of `warn` outside the library's helpers, and each use of those helpers."""
    calls = []
    for name, module in modules.items():
        file = module.files.get("py", "")
        if _FILES.search(modules.release.files.get(file, b"")) and module.tree:
            calls += [call for call in _calls(module.tree, file, name, None, ()) if _HELPER.search(call.name)]
    helpers: set[str] = {"deprecated"}
    for _ in range(5):
        helpers |= {word for call in calls if _raises(call, helpers) for word in _helper_names(call)}
    # A call of a helper has the helper's own conditions too. The simplest of its warnings is taken.
    inner: dict[str, Shape] = {}
    for call in sorted(
        (call for call in calls if _raises(call, helpers)), key=lambda call: -_ORDER.index(_shape(call))
    ):
        inner |= dict.fromkeys(_helper_names(call), _shape(call))
    sites, seen = [], Counter[str]()
    for call in calls:
        if _raises(call, helpers) and not _helper_names(call):
            seen[key := f"{call.owner} {call.name}"] += 1
            text, node = " ".join(ast.unparse(call.node).split()), call.node
            guards = " > ".join(ast.unparse(g) if isinstance(g, ast.expr) else type(g).__name__ for g in call.guards)
            last = node.end_lineno or node.lineno
            shapes = [_shape(call), Shape.OBJECT if call.decorates else inner.get(call.name, Shape.OBJECT)]
            shape = max(shapes, key=_ORDER.index)
            asked = tuple(n.id for guard in call.guards[-1:] for n in ast.walk(guard) if isinstance(n, ast.Name))
            identity, text = f"{key} {seen[key]}", f"{guards} :: {text}"
            sites.append(Site(call.file, node.lineno, last, call.owner, identity, shape, asked, text))
    return sites


def _raises(call: _Call, helpers: set[str]) -> bool:
    if _NOT_RAISING.search(call.name):
        return False
    if call.name in helpers:
        return True
    text = ast.unparse(call.node)
    return "warn" in call.name and bool(_CATEGORY.search(text) or _SAYS_SO.search(text))


def _helper_names(call: _Call) -> list[str]:
    """Return the names of the helpers that a call is inside. A public `warn` method that is deprecated is none."""
    words = call.owner.split(".")[call.file.count("/") + (not call.file.endswith("__init__.py")) :]
    return [] if call.decorates else [word for word in words if _HELPER.search(word) and word != "warn"]


def _calls(
    node: ast.AST, file: str, owner: str, function: Function | None, guards: tuple[ast.AST, ...]
) -> Iterator[_Call]:
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            owner = f"{owner}.{name}"
            for decorator in node.decorator_list:
                head = dotted(decorator.func if isinstance(decorator, ast.Call) else decorator) or ""
                yield _Call(file, decorator, head.rpartition(".")[2], owner, function, (), True)
            children = list(node.body)
            function, guards = (node if isinstance(node, Function) else function), guards if function else ()
        case ast.Assign([ast.Name(name), *_]) if not function:
            owner = f"{owner}.{name}"
        case ast.If(test) | ast.IfExp(test):
            guards = (*guards, test)
        case ast.For() | ast.While() | ast.ExceptHandler() | ast.match_case():
            guards = (*guards, node)
        case ast.Call(callee) if dotted(callee) or isinstance(callee, ast.Attribute):
            word = callee.attr if isinstance(callee, ast.Attribute) else dotted(callee) or ""
            yield _Call(file, node, word, owner, function, guards, False)
    for child in children:
        yield from _calls(child, file, owner, function, guards)


def _shape(call: _Call) -> Shape:
    if call.function and call.function.name.endswith("__") and not _NAMED_SPECIALS.fullmatch(call.function.name):
        return Shape.BEHAVIOUR
    if not call.guards:
        return Shape.OBJECT
    own = {node.arg for node in ast.walk(call.function.args) if isinstance(node, ast.arg)} if call.function else set()
    own -= {"self", "cls"}
    names = [node for node in ast.walk(call.function or call.node) if isinstance(node, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}

    def is_plain(node: ast.AST) -> bool:
        if isinstance(node, ast.expr) and (name := dotted(node)):
            first = name.partition(".")[0]
            return name in own or first not in own | assigned | {"self", "cls"}
        if isinstance(node, ast.Call):
            head = dotted(node.func) or ""
            looks_up = head.rpartition(".")[0] in own and head.endswith((".get", ".pop"))
            return (head == "isinstance" or looks_up) and all(map(is_plain, node.args))
        return isinstance(node, _PLAIN + _OPERATORS) and all(map(is_plain, ast.iter_child_nodes(node)))

    spread = call.function.args.kwarg if call.function else None
    if spread and any(dotted(guard) == spread.arg for guard in call.guards if isinstance(guard, ast.expr)):
        return Shape.BEHAVIOUR  # Any other keyword at all: it names no parameter.
    asks = any(isinstance(node, ast.Name) and node.id in own for guard in call.guards for node in ast.walk(guard))
    return Shape.ARGUMENT if asks and all(map(is_plain, call.guards)) else Shape.BEHAVIOUR
