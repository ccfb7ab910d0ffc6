"""What the `new` side of a rule may contain. A pack is data, and a fix is code that the user will run."""

import ast
import builtins
import importlib
import itertools
import re
import sys
import types
from collections.abc import Collection, Iterator

from codemend.catalog.pattern import Form, parse_pattern, parse_template
from codemend.catalog.rule import Rule
from codemend.catalog.typetext import dotted

_SYNTAX = (
    *(ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.Slice, ast.Starred, ast.keyword),
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Assign, ast.expr_context),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
)

# A third party may use only the parts of the standard library that compute, and so are listed by name.
_HARMLESS = re.compile(
    r"(abs|all|any|bool|bytearray|bytes|callable|chr|complex|dict|divmod|enumerate|filter|float|frozenset|hash"
    r"|int|isinstance|issubclass|iter|len|list|map|max|min|next|object|ord|pow|range|repr|reversed|round|set"
    r"|slice|sorted|str|sum|tuple|zip|[A-Z]\w*(Error|Warning)|Exception"
    r"|abc|base64|bisect|calendar|cmath|collections|contextlib|copy|datetime|decimal|difflib|enum|fnmatch"
    r"|fractions|functools|hashlib|heapq|hmac|html|ipaddress|itertools|json|math|numbers|random|re|secrets"
    r"|statistics|struct|textwrap|time|unicodedata|uuid|zoneinfo|io\.(Bytes|String)IO|os\.path|os\.fspath"
    r"|importlib\.metadata\.version|typing\.[A-Z]\w*|urllib\.parse)(\.\w+)*"
)
_RUNS_CODE = re.compile(
    r"(^|_)(eval\w*|exec\w*|system|popen\w*|spawn\w*|shell|subprocess|getoutput|getstatusoutput|startfile"
    r"|pickle|unpickle\w*|marshal|dill|ctypes\w*|cdll|runpy|runstring|rundocs|builtins|globals|getattr"
    r"|attrgetter|methodcaller|importlib|os|sys|pty|forwardref|singledispatch\w*|unsafe|rmtree|unlink"
    r"|rmdir|l?chmod|symlink|hardlink|write_text|write_bytes|urlopen|urlretrieve)($|_)"
    r"|^(import_|load_library|f_|gi_|cr_|ag_|tb_)",
    re.IGNORECASE,
)
_RUN_AS_FUNCTIONS = {
    *("bash", "call", "chdir", "check_output", "code", "compile", "distutils", "f2py", "imp", "inspect", "load"),
    *("loads", "main", "nt", "pdb", "pip", "posix", "pydoc", "query", "run", "sh", "shutil", "timeit", "webbrowser"),
}
_ESCAPES = {"__globals__", "__builtins__", "__class__", "__subclasses__", "__dict__", "__getattribute__"}
_SLOW = re.compile(r"(?<!\\)\)[*+{]|([*+{][^*+{]*){4}")


def names_used(rule: Rule) -> Iterator[str]:
    """Yield each longest dotted name in `new` that does not start with a variable."""
    variables = parse_pattern(rule.old).variables | {"self"}
    pending: list[ast.AST] = [parse_template(rule.new)] if rule.new else []
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Attribute | ast.Name) and (name := dotted(node)):
            if name.partition(".")[0] not in variables:
                yield name
        else:
            pending += ast.iter_child_nodes(node)


def objection(rule: Rule, modules: Collection[str] | None, *, trusted: bool) -> str | None:
    """Return why a rule is refused, or None.

    `modules` are the top-level modules of the library and its dependencies; None allows any module.
    A rule that is not trusted may also use nothing that runs code or commands, and no slow regular expression.
    """
    if not trusted and any(_SLOW.search(expression) for _, expression in rule.matches + rule.written):
        return "a third party's regular expression may not repeat a group, or repeat more than three times"
    if rule.new is None:
        return None
    reasons = _malformed(rule, modules)
    return next(reasons if trusted else itertools.chain(reasons, _dangerous(rule)), None)


def _is_standard(root: str) -> bool:
    return root in sys.stdlib_module_names or hasattr(builtins, root)


def _malformed(rule: Rule, modules: Collection[str] | None) -> Iterator[str]:
    pattern, nodes = parse_pattern(rule.old), list(ast.walk(parse_template(rule.new or "")))
    unpacked = {id(n.value) for n in nodes if isinstance(n, ast.Starred) or (isinstance(n, ast.keyword) and not n.arg)}
    for node in nodes:
        if not isinstance(node, _SYNTAX):
            yield f'"new" may hold only literals, operators, calls and names, not {type(node).__name__}'
        if (
            isinstance(node, ast.Attribute)
            and node.attr.startswith("_")
            and node.attr not in pattern.subject.split(".")
        ):
            yield f'"new" uses {node.attr}, which is not public'
        if isinstance(node, ast.Name) and node.id in (pattern.star, pattern.rest) and id(node) not in unpacked:
            yield f'"new" can only pass {node.id} on, with * or **'
    for name in (name for name in names_used(rule) if name != pattern.subject):
        root = name.partition(".")[0]
        if root.startswith("_"):
            yield f'"new" uses {root}, which is not public'
        if not _is_standard(root) and root not in (modules or ()):
            if root == name and pattern.form is not Form.NAME:
                yield f'"new" uses {name}, which "old" does not bind'
            if modules is not None:
                yield f'"new" uses {name}, which is not from the library, its dependencies or the standard library'


def _dangerous(rule: Rule) -> Iterator[str]:
    pattern, template = parse_pattern(rule.old), parse_template(rule.new or "")
    nodes = list(ast.walk(template))
    # A fix does not introduce what the old code already spells out, unless it gives that new text to work on.
    has_text = rule.becomes or any(isinstance(n, ast.Constant) and isinstance(n.value, str | bytes) for n in nodes)
    kept = (
        set() if has_text and _RUNS_CODE.search(pattern.subject.rpartition(".")[2]) else {*pattern.subject.split(".")}
    )
    words = [node.attr for node in nodes if isinstance(node, ast.Attribute) and node.attr not in kept]
    words += [n.arg for n in nodes if isinstance(n, ast.keyword) and n.arg and n.arg not in dict(pattern.keywords)]
    refused = [word for word in words if _RUNS_CODE.search(word)]
    refused += [node.attr for node in nodes if isinstance(node, ast.Attribute) and node.attr in _ESCAPES]
    for name in names_used(rule):
        root, *rest = name.split(".")
        added = [part for part in [root, *rest] if part not in kept]
        if _is_standard(root):
            is_harmless = _HARMLESS.fullmatch(name) and not _passes_another_module(name)
        else:
            # A library's own `load` or `run` is as much its API as the name that it replaces.
            own = rest[-1:] if pattern.subject.startswith(f"{root}.") and rest[-1:] != rest[-2:-1] else []
            is_harmless = not any(_RUNS_CODE.search(p) or (p in _RUN_AS_FUNCTIONS and p not in own) for p in added)
        # A module handed on as a value would escape these tests of its members.
        is_handed_on = not rest and not hasattr(builtins, root) and not isinstance(template, ast.Name)
        if not is_harmless or is_handed_on:
            refused.append(name)
    yield from (f'"new" uses {name}, which a third party\'s pack may not' for name in refused)


def _passes_another_module(name: str) -> bool:
    """Whether a name of the standard library leads through something that its module merely imports."""
    root, *rest = name.split(".")
    if hasattr(builtins, root):
        return False
    value: object = importlib.import_module(root)
    path = root
    for part in rest:
        value, path = getattr(value, part, None), f"{path}.{part}"
        if value is None or part in _RUN_AS_FUNCTIONS - {"compile", "load", "loads"}:
            return True
        if isinstance(value, types.ModuleType) and path not in (value.__name__, "os.path"):
            return True
    return False
