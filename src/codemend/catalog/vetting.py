"""What the `new` side of a rule may contain. A pack is data, and a fix is code that the user will run."""

import ast
import builtins
import re
import sys
from collections.abc import Collection, Iterator

from codemend.catalog.pattern import parse_pattern, parse_template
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
    r"|attrgetter|methodcaller|importlib|os|sys|pty|forwardref|singledispatch\w*|unsafe|rmtree|unlink)($|_)"
    r"|^(import_|load_library|f_|gi_|cr_|ag_|tb_)",
    re.IGNORECASE,
)
_RUNS_CODE_BY_PATH = re.compile(r"(^|\.)(f2py|distutils|load|loads|query|compile|run|call|check_output)(\.|$)")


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
    """Return why `new` is refused, or None.

    `modules` are the top-level modules of the library and its dependencies; None allows any module.
    A rule that is not trusted may also use nothing that runs code or commands.
    """
    if rule.new is None:
        return None
    nodes = list(ast.walk(parse_template(rule.new)))
    if foreign := [node for node in nodes if not isinstance(node, _SYNTAX)]:
        return f'"new" may hold only literals, operators, calls and names, not {type(foreign[0]).__name__}'
    # Whatever the old code already spells out, a fix that keeps it does not introduce.
    pattern = parse_pattern(rule.old)
    spelled = {*pattern.subject.split("."), *dict(pattern.keywords)}
    attributes = [node.attr for node in nodes if isinstance(node, ast.Attribute) and node.attr not in spelled]
    if private := [name for name in attributes if name.startswith("_")]:
        return f'"new" uses {private[0]}, which is not public'
    names = [name for name in names_used(rule) if name != pattern.subject]
    for name in names:
        root = name.partition(".")[0]
        standard = root in sys.stdlib_module_names or hasattr(builtins, root)
        if root.startswith("_"):
            return f'"new" uses {root}, which is not public'
        if not standard and root == name and root not in (modules or ()) and "." in pattern.subject:
            return f'"new" uses {name}, which "old" does not bind'
        if not standard and modules is not None and root not in modules:
            return f'"new" uses {name}, which is not from the library, its dependencies or the standard library'
        if not trusted and (not _HARMLESS.fullmatch(name) if standard else _risky_path(name, spelled)):
            return f'"new" uses {name}, which a third party\'s pack may not'
    keywords = [n.arg for n in nodes if isinstance(n, ast.keyword) and n.arg and n.arg not in spelled]
    if not trusted and (risky := [word for word in attributes + keywords if _RUNS_CODE.search(word)]):
        return f'"new" uses {risky[0]}, which a third party\'s pack may not'
    return None


def _risky_path(name: str, spelled: set[str]) -> bool:
    parts = [part for part in name.split(".") if part not in spelled]
    return any(map(_RUNS_CODE.search, parts)) or bool(_RUNS_CODE_BY_PATH.search(".".join(parts)))
