"""The warning messages and docstring notices in a module, as texts to label."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator

from codemend.learn.documents import plain_text

_WARNS = re.compile(r"warn|deprecat", re.IGNORECASE)
_ABOUT_DEPRECATION = re.compile(r"deprecat|FutureWarning|RemovedIn", re.IGNORECASE)
_NOTICE = re.compile(r"^( *)\.\. deprecated::.*(?:\n(?:\1 +\S.*| *$))*", re.MULTILINE)
_PARAMETER = re.compile(r"^(?::param (\w+):|(\w+) ?:(?: |$))|^\S", re.MULTILINE)
_SECTION = re.compile(r"(\w+)\n---")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[srd]|\{\w*(?:![rs])?\}")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def parse_module(source: bytes) -> ast.Module | None:
    """Parse a library's file, unless it is written for a newer Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except SyntaxError:
        return None


def warning_messages(module: ast.Module) -> Iterator[str]:
    """Yield each deprecation message, with `{}` for the parts that are computed."""
    assigned: dict[str, ast.expr] = {}
    nodes = (node for node in ast.walk(module) if isinstance(node, ast.Assign | ast.Call))
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        if isinstance(node, ast.Assign):
            assigned.update({name.id: node.value for name in node.targets if isinstance(name, ast.Name)})
            continue
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if not _WARNS.search(name) or name == "filterwarnings":
            continue
        values = [*node.args, *(keyword.value for keyword in node.keywords)]
        texts = (_text(assigned.get(value.id, value) if isinstance(value, ast.Name) else value) for value in values)
        message = max(texts, key=len, default="")
        if len(message.split()) > 3 and _ABOUT_DEPRECATION.search(message + ast.unparse(node)):
            yield plain_text(" ".join(message.split()))


def _text(node: ast.expr) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_text, parts))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _text(left) + _text(right)
        case ast.BinOp(left=template, op=ast.Mod()) | ast.Call(func=ast.Attribute(value=template, attr="format")):
            return _PLACEHOLDER.sub("{}", _text(template))
    return "{}"


def docstring_notices(scope: ast.Module | _Definition, prefix: str = "") -> Iterator[str]:
    """Yield each `.. deprecated::` notice, under a first line that names what it documents."""
    for node in scope.body:
        if not isinstance(node, _Definition):
            continue
        docstring = ast.get_docstring(node) or ""
        for notice in _NOTICE.finditer(docstring):
            if text := plain_text(textwrap.dedent(notice[0])):
                entry = docstring[: notice.start()] if notice[1] else ""
                yield f"`{_subject(node, prefix, entry)}`\n{text}"
        if isinstance(node, ast.ClassDef):
            yield from docstring_notices(node, f"{prefix}{node.name}.")


def _subject(node: _Definition, prefix: str, before: str) -> str:
    """Name the definition, or the parameter or attribute whose entry the docstring `before` ends in."""
    name = prefix.removesuffix(".") if node.name == "__init__" else prefix + node.name
    entries = [entry[1] or entry[2] for entry in _PARAMETER.finditer(before)]
    section = ["Parameters", *_SECTION.findall(before)][-1]
    if entries and entries[-1] and section in ("Parameters", "Attributes"):
        return f"{name}.{entries[-1]}" if section == "Attributes" else f"{name}({entries[-1]})"
    is_property = any("property" in ast.unparse(decorator) for decorator in node.decorator_list)
    return name if is_property or isinstance(node, ast.ClassDef) else f"{name}()"
