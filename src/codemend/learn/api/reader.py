"""Reading one release's API."""

import ast
import re

from codemend.catalog.api import Kind
from codemend.catalog.signature import Signature
from codemend.catalog.typetext import dotted
from codemend.errors import CodemendError
from codemend.learn.api import exports, syntax
from codemend.learn.api.inference import Inference
from codemend.learn.api.snapshot import Item, Snapshot, Standing
from codemend.learn.api.survey import Subject, Survey
from codemend.learn.api.unions import is_known, paths_in, spell
from codemend.learn.api.usage import learn_names, learn_nicknames
from codemend.learn.bindings import Function
from codemend.learn.modules import Modules

_OPERATORS = "add|sub|mul|matmul|truediv|floordiv|mod|pow|and|or|xor|lshift|rshift"
_PROTOCOL = re.compile(
    rf"__(?:r?(?:{_OPERATORS})|eq|ne|lt|le|gt|ge|neg|pos|invert|abs|[gs]etitem|iter|next|enter|call|getattr)__"
)
_HARMLESS_DECORATORS = {"final", "dataclass", "total_ordering", "set_module", "deprecated", "type_check_only"}


def read_snapshot(modules: Modules) -> Snapshot:
    """Read all that the public modules of a release lead to. Nothing is imported."""
    try:
        return _snapshot(modules)
    except RecursionError:
        name = f"{modules.release.library} {modules.release.version}"
        raise CodemendError(f"{name}: its names refer to one another too deeply to be read") from None


def _snapshot(modules: Modules) -> Snapshot:
    survey = Survey(modules)
    inference = Inference(survey)
    items: dict[str, Item] = {}
    pending = [survey.module(name) for name in reversed(list(modules)) if exports.is_public(name)]
    while pending:
        subject = pending.pop()
        if subject.path not in items and (survey.is_own(subject.path) or subject.is_module):
            item = items[subject.path] = _describe(survey, inference, subject)
            types = " ".join([item.type or "", *(f"{case.type} {case.when}".replace("'", " ") for case in item.cases)])
            members = (path for name, path in item.members.items() if item.standings.get(name) != Standing.BORROWED)
            reached = [*members, *item.bases, *paths_in(types)]
            pending += filter(None, map(survey.subjects.get, reached))
    nicknames = learn_nicknames(modules)
    names = {word: path for word, path in learn_names(survey, inference, nicknames).items() if path in items}
    synonyms = {path: s.path for path, s in survey.subjects.items() if path != s.path and s.path in items}
    return Snapshot(str(modules.release.version), items, synonyms, names, nicknames, dict(modules.unreadable))


def _describe(survey: Survey, inference: Inference, subject: Subject) -> Item:
    kind = subject.kind
    if kind is Kind.MODULE:
        return _module(survey, subject)
    if kind is Kind.CLASS:
        return _class(survey, subject)
    method = inference.forwarded(subject) if kind is Kind.VALUE else None
    origin = method or subject.origin
    typing = inference.typing(method or subject)
    signature = _signature(survey, origin if origin and not subject.definitions else method or subject)
    return Item(
        Kind.FUNCTION if method else kind,
        spell(typing.type) if is_known(typing.type) and not (method and "Self" in spell(typing.type)) else None,
        typing.cases,
        typing.basis,
        None if signature is None or (kind is Kind.VALUE and not method) else str(signature),
        compiled=_is_compiled(subject),
        bridged=_decorator_words(subject),
        origin=origin.path if origin and origin.kind is not Kind.CLASS else None,
    )


def _module(survey: Survey, subject: Subject) -> Item:
    modules, name = survey.modules, subject.path
    members = {member: found.path for member, found in survey.members(subject).items()}
    space = modules.namespace(name)
    generates = space.generates or bool(space.unread)
    partial = any(path in modules.unreadable for path in modules[name].files.values())
    return Item(
        Kind.MODULE,
        members=members,
        standings={member: int(standing) for member, standing in survey.standings[name].items() if standing},
        dynamic=generates or partial or "__getattr__" in space.bindings,
        unread=generates and not modules[name].stub,
        attached=exports.is_attached(modules, name),
        warns=exports.warns_on_import(modules, name),
    )


def _class(survey: Survey, cls: Subject) -> Item:
    members = survey.members(cls)
    signature = _constructor(survey, cls)
    return Item(
        Kind.CLASS,
        signature=None if signature is None else str(signature),
        bases=tuple(base.path for base in survey.mro(cls)[1:]),
        members={name: found.path for name, found in members.items() if name[0] != "_" or _PROTOCOL.fullmatch(name)},
        dynamic=any(_is_dynamic(survey, ancestor) for ancestor in survey.mro(cls)),
        compiled=_is_compiled(cls),
        bridged=_decorator_words(members["__init__"]) if "__init__" in members else (),
        unread=any(survey.is_own(ancestor.path) and not ancestor.definitions for ancestor in survey.mro(cls)),
    )


def _decorator_words(subject: Subject) -> tuple[str, ...]:
    node = subject.source.node if subject.source else None
    calls = [call for call in node.decorator_list if isinstance(call, ast.Call)] if isinstance(node, Function) else []
    given = [value for call in calls for value in (*call.args, *(keyword.value for keyword in call.keywords))]
    words = (value.value for value in given if isinstance(value, ast.Constant))
    return tuple(word for word in words if isinstance(word, str) and word.isidentifier())


def _is_compiled(subject: Subject) -> bool:
    scopes = [subject.source.scope] if subject.source else [store.scope for store in subject.stores]
    return not subject.origin and not any(scope and "py" in scope.module.files for scope in scopes)


def _is_dynamic(survey: Survey, cls: Subject) -> bool:
    """Whether a class can have members that its body does not show."""
    node = cls.source.node if cls.source else None
    if not isinstance(node, ast.ClassDef):
        return not cls.path.startswith("builtins.")
    metaclasses = [dotted(keyword.value) or "" for keyword in node.keywords if keyword.arg == "metaclass"]
    return (
        not {"__getattr__", "__getattribute__"}.isdisjoint(survey.members(cls))
        or not _HARMLESS_DECORATORS.issuperset(syntax.decorators(node))
        or any(not name.endswith("ABCMeta") for name in metaclasses)
        or any(isinstance(part, ast.For | ast.While) for part in node.body)
    )


def _constructor(survey: Survey, cls: Subject) -> Signature | None:
    for ancestor in survey.mro(cls):
        members = survey.members(ancestor)
        found = [_signature(survey, members[name]) for name in ("__init__", "__new__") if name in members]
        if found:
            return next((signature for signature in found if signature and not _is_open(signature)), found[0])
        node = ancestor.definitions[0].node if ancestor.definitions else None
        if not isinstance(node, ast.ClassDef):
            return syntax.documented_signature(syntax.last_name(ancestor.path), ancestor.doc)
        given = [argument for call in node.decorator_list for argument in getattr(call, "args", ())[:1]]
        if any(map(dotted, given)):
            return None  # A decorator that is given another class may take the constructor from it.
        if "dataclass" in syntax.decorators(node) or syntax.field_signature(node):
            return syntax.field_signature(node)
    return None


def _is_open(signature: Signature) -> bool:
    return bool(signature.star) and not signature.positional and not signature.keyword_only


def _signature(survey: Survey, subject: Subject, *, follow: bool = True) -> Signature | None:
    """Return the signature in the source; or, if that says only `*args`, the stub's or that of what it wraps."""
    found = []
    for definition in subject.definitions:
        overloads, function = syntax.variants(definition.nodes)
        for functions in filter(None, ([function] if function else [], overloads)):
            bound = subject.owner is not None and "staticmethod" not in syntax.decorators(functions[0])
            bound |= subject.path.endswith(".__new__")
            found.append(syntax.widest([syntax.signature_of(each, bound=bound) for each in functions]))
        if follow and function and definition.scope and _is_open(found[0]):
            wrapped = filter(None, (survey.lookup(definition.scope, name) for name in _wrapped(function)))
            peers = [other for other in wrapped if bool(other.owner) == bool(subject.owner)]
            found += filter(None, (_signature(survey, other, follow=False) for other in peers))
    if not found:
        return syntax.documented_signature(syntax.last_name(subject.path), subject.doc)
    return next((signature for signature in found if not _is_open(signature)), found[0])


def _wrapped(function: Function) -> list[ast.expr]:
    """Return what a function takes its parameters from: by `wraps`, or by passing them all on."""
    calls = [call for call in function.decorator_list if isinstance(call, ast.Call) and call.args]
    found = [call.args[0] for call in calls if (dotted(call.func) or "").endswith("wraps")]
    match function.body[-1]:
        case ast.Return(ast.Call(callee, [ast.Starred()], [ast.keyword(None)])):
            found.append(callee)
    return found
