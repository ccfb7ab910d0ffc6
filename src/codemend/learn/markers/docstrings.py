"""Markers from `.. deprecated::` in docstrings."""

import ast
import re
from collections.abc import Iterator

from packaging.version import Version

from codemend.learn.bindings import Function
from codemend.learn.documents import plain_text
from codemend.learn.markers import wording
from codemend.learn.markers.conditions import OTHER, Case, Term, use_of
from codemend.learn.markers.marker import Marker, Signal, Use, What
from codemend.learn.markers.subjects import is_public
from codemend.learn.markers.symbolic.index import Index
from codemend.learn.markers.symbolic.parameters import parameters
from codemend.learn.modules import Namespace

_DIRECTIVE = re.compile(r"( *)\.\. +deprecated(?:-removed)? *:: *v?(\d+(?:\.\d+)*)?\S*(.*)")
_ENTRY = re.compile(r" *(?::(?:param|arg|keyword) (?:[^:]* )?)?\\?\**(\w+(?:, *\**\w+)*) *(?::|\(|$)")
_HEADING = re.compile(r" *(?:-{3,}|={3,}) *$")
_PARTIAL = re.compile(
    r"\b(?:param(?:eter)?s?|arguments?|keywords?|kwargs?|options?|values?|defaults?|behaviou?r|passing|inputs?|"
    r"support(?:ing)? for|positional(?:ly)?|when|if|setting|using|calling \S+ (?:with|on)|subclassing|dtypes?|"
    r"will (?:return|change|raise|no longer)|instead of)\b",
    re.IGNORECASE,
)
_ABOUT_VALUE = re.compile(
    r"""\b(?:values?|options?|defaults?|behaviou?r|passing|support for|positional(?:ly)?|when|if|setting|using|"""
    r"""specifying|non-\w+|other than|only|None|True|False|strings?|aliases|types?)\b|=|['"]\w[^'"]*['"]""",
    re.IGNORECASE,
)
_ITSELF = re.compile(r"\bthis (?:function|method|class|module|property|attribute|api|alias)\b(?!')", re.IGNORECASE)
_THIS_PARAMETER = re.compile(
    r"^(?:this|the) (?:keyword argument|parameter|argument|keyword|option|flag) (?:is|has|will|was)", re.IGNORECASE
)
_ADVICE = re.compile(
    r"(?:^|[.;,:] +)(?:please |instead,? )?(?:use|see|call|prefer|pass|set)\b.*", re.IGNORECASE | re.DOTALL
)


def docstring_markers(index: Index) -> Iterator[Marker]:
    modules = index.modules
    for name, module in modules.items():
        if module.tree:
            yield from _notices(index, modules.namespace(name), module.tree, name, What.MODULE, None)
    for cls in index.classes.values():
        constructor = modules.member(cls, "__init__") or modules.member(cls, "__new__")
        if (
            cls.scope
            and isinstance(cls.node, ast.ClassDef)
            and ".. deprecated" in (ast.get_docstring(cls.node, False) or "")
        ):
            yield from _notices(
                index,
                cls.scope,
                cls.node,
                cls.path,
                What.CLASS,
                index.implementation(constructor) if constructor else None,
            )
    for found in index.functions:
        node, owner = index.implementation(found), index.owner(found)
        if node and found.scope and owner and node.name in ("__init__", "__new__"):
            yield from _notices(index, found.scope, node, owner.path, What.CLASS, node)
        elif node and found.scope and not node.name.startswith("_"):
            what = What.PROPERTY if index.is_property(found) else What.METHOD if owner else What.FUNCTION
            yield from _notices(index, found.scope, node, found.path, what, node)


def _notices(
    index: Index,
    scope: Namespace,
    node: ast.Module | ast.ClassDef | Function,
    path: str,
    what: What,
    signature: Function | None,
) -> Iterator[Marker]:
    if ".. deprecated" not in (ast.get_docstring(node, clean=False) or ""):
        return
    lines = (ast.get_docstring(node) or "").splitlines()
    names = [name for name in parameters(signature).named if name not in ("self", "cls")] if signature else []
    for number, line in enumerate(lines):
        if not (directive := _DIRECTIVE.match(line)):
            continue
        margin = len(directive[1])
        end = next((at for at in range(number + 1, len(lines)) if 0 <= _indent(lines[at]) <= margin), len(lines))
        # A directive on a docstring's first line leaves no trace of its body's indentation.
        end = len(lines) if number == 0 and end == 1 else end
        body = " ".join(" ".join([directive[3], *lines[number + 1 : end]]).split())
        # Advice is often the paragraph after a directive that has no body.
        after = re.match(r"\s*(Use\b.*?)(?:\n\n|$)", "\n".join(lines[end:]), re.DOTALL)
        advice = body or (" ".join(after[1].split()) if after else "")
        message = " ".join([f"Deprecated since version {directive[2] or '{}'}:", *plain_text(advice).split()]).rstrip(
            ":"
        )
        section = next((lines[at - 1].strip() for at in range(number, 0, -1) if _HEADING.match(lines[at])), "")
        parent = next((above for above in reversed(lines[:number]) if 0 <= _indent(above) < margin), None)
        release = index.modules.release.version
        since = directive[2] if directive[2] and Version(directive[2]).release[:2] <= release.release[:2] else None
        place = index.file(scope), node.body[0].lineno + number
        for kind, subject, term in _about(_prose(body), path, what, names, section, parent):
            use = use_of(subject, (term,)) if term else Use(subject)
            yield Marker(
                kind,
                subject,
                term.parameter if term else None,
                (term.case.text or None) if term else None,
                (use,),
                message,
                since,
                wording.versions(message, (), release)[1],
                signal=Signal.DOCSTRING,
                places=(place,),
            )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else -1


def _prose(text: str) -> str:
    return re.sub(r":\w+:`[~.]*", "`", text)


def _about(
    body: str, path: str, what: What, names: list[str], section: str, parent: str | None
) -> Iterator[tuple[What, str, Term | None]]:
    """Say what a notice deprecates, from where it stands and how it is worded. If that is unclear, say nothing."""
    claim = _ADVICE.sub("", body)
    if parent is None:
        stated = [name for name in names if wording.states_parameter(body, name)]
        yield from ((What.PARAMETER, path, Term(name, OTHER)) for name in stated)
        named = wording.states_object(body, path.rpartition(".")[2]) or _ITSELF.match(body)
        others = re.search(r"`|\w_\w", claim.split(" deprecated")[0]) and " deprecated" in claim
        unclear = _PARTIAL.search(claim) or others or any(wording.mentions(claim, f"`{name}`") for name in names)
        if not stated and (
            named or not (unclear or section not in ("", "Notes", "See Also") or (what is What.MODULE and claim))
        ):
            yield what, path, None
        return
    entry = _ENTRY.match(parent)
    for name in re.findall(r"\w+", entry[1]) if entry else ():
        if section == "Attributes" and what is What.CLASS and is_public(name):
            if wording.states_object(body, name) or not (_ABOUT_VALUE.search(claim) or "`" in claim):
                yield What.ATTRIBUTE, f"{path}.{name}", None
        elif name in names and not section.startswith(("Return", "Yield", "Raise")):
            values = [v for v in dict.fromkeys(re.findall(r"""['"]([\w.+-]+)['"]""", claim)) if v not in names]
            stated = [value for value in values if wording.states_value(body, name, value)]
            yield from ((What.VALUE, path, Term(name, Case(What.VALUE, repr(value)))) for value in stated)
            itself = wording.states_parameter(body, name) or _THIS_PARAMETER.match(body)
            if itself or not (_ABOUT_VALUE.search(claim) or "`" in claim or _has_choices(parent, body)):
                yield What.PARAMETER, path, Term(name, OTHER)


def _has_choices(entry: str, body: str) -> bool:
    """Whether advice names another of the values that a parameter's entry lists."""
    return any(wording.mentions(body, value) for value in re.findall(r"""['"](\w+)['"]""", entry.partition("{")[2]))
