"""How Sphinx displays a role, in reStructuredText and in MyST Markdown."""

import re

from codemend.learn.documents.blocks import REFERENCE, Code

_EXPLICIT_TITLE = re.compile(r"(?P<title>.*\S)\s*<(?P<target>[^<>]+)>", re.DOTALL)
_REFERENCE_ROLE = re.compile(r"issues?|prs?|pull\w*|gh\w*|github\w*|user|ticket|bpo|bug|commit|support|feature")
_PROSE_ROLES = frozenset({"ref", "doc", "term", "abbr", "guilabel", "menuselection", "dfn", "pypi", "cve", "release"})
_NAME = re.compile(r"[^\W\d][\w.]*")


def display(role: str, content: str, module: str | None = None) -> str | Code:
    """Render a role, whose names are relative to `module` if there is one."""
    if _REFERENCE_ROLE.fullmatch(role):
        return REFERENCE
    explicit = _EXPLICIT_TITLE.fullmatch(content)
    target = (explicit["target"] if explicit else content).strip()
    if role in _PROSE_ROLES:
        return explicit["title"] if explicit else target
    if role == "rc":
        return Code(f'rcParams["{target}"]')
    name = target.lstrip("!~.").removesuffix("()")
    if not _NAME.fullmatch(name):
        return Code(explicit["title"] if explicit else target.lstrip("!~"))
    shown = name.rpartition(".")[2] if "~" in target[:2] else name
    if role in ("func", "meth") or target.endswith("()"):
        shown += "()"
    is_relative = role not in ("mod", "obj") and not target.lstrip("!~").startswith(".")
    if is_relative and module and module != "None" and name.split(".")[0] != module.split(".")[0]:
        name = f"{module}.{name}"
    return Code(explicit["title"] if explicit else shown, name)
