"""A marker, which speaks of where things are written, restated in the paths that users write."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from codemend.catalog.api import Kind
from codemend.catalog.pattern import parse_pattern, parse_template
from codemend.catalog.typetext import dotted
from codemend.learn.api import History
from codemend.learn.api.exports import is_public
from codemend.learn.api.unions import renamed
from codemend.learn.markers.marker import Marker, Signal, Use, What
from codemend.learn.timeline import definition


def published(marker: Marker, history: History, version: str) -> Iterator[Marker]:
    """Yield a marker that has uses once for each path on which a rule must stand."""
    for path in _homes(marker, history, version):
        *rewrites, last = (_Speller(marker.subject, path, history, version).use(use) for use in marker.uses)
        public = replace(marker, subject=path, uses=(*(use for use in rewrites if use.new), last))
        yield _with_named_position(public, history) if marker.what is What.POSITION else public


def _with_named_position(marker: Marker, history: History) -> Marker:
    """A shim that counts `*args` does not name what it counts, but the signature before it did."""
    use = marker.uses[-1]
    *leading, name = (dotted(argument) or "" for argument in parse_pattern(use.old).positional or [ast.Constant(None)])
    signatures = filter(None, (history.signature(marker.subject, version) for version in history.versions))
    earlier = next((s.positional for s in signatures if len(s.positional) > len(leading)), None)
    if use.new or not earlier or name in earlier or earlier[: len(leading)] != tuple(leading):
        return marker
    real = earlier[len(leading)]
    old = f"{marker.subject}({', '.join([*leading, real])}, **rest)"
    return replace(marker, parameter=real, uses=(replace(use, old=old),))


def _homes(marker: Marker, history: History, version: str) -> list[str]:
    subject = marker.subject
    parent, _, leaf = subject.rpartition(".")
    place = definition(history, version, subject)
    if marker.what is What.MODULE:
        # A function that its package offers under the module's own name is not deprecated with it.
        paths = [subject] if is_public(subject) else history.public_paths(subject, version)
        return [path for path in paths if (item := history.item(path, version)) is None or item.kind is Kind.MODULE]
    if marker.what is What.ATTRIBUTE and place != subject and parent in history.lives:
        # What warns is this path, served by a `__getattr__`, and not the object that it leads to.
        owner = history.homes(parent, version)[:1] or [parent]
        return [f"{owner[0]}.{leaf}"] * is_public(leaf)

    # Those who override a method mostly keep its parameters, and their documentation with them.
    is_inherited = marker.signal is Signal.DOCSTRING and marker.parameter is not None

    def home(path: str) -> str:
        listed = history.canonical(path)
        return listed if definition(history, version, listed) == definition(history, version, path) else path

    return list(dict.fromkeys(map(home, history.public_paths(subject, version, overriding=is_inherited))))


class _Speller(ast.NodeTransformer):
    """Rewrites the dotted names of one use."""

    def __init__(self, subject: str, path: str, history: History, version: str) -> None:
        self._subject = subject
        self._path = path
        self._history = history
        self._version = version
        self._is_public = True

    def use(self, use: Use) -> Use:
        old = use.old.replace(self._subject, self._path, 1)
        if any(isinstance(value, ast.Attribute) for _, value in parse_pattern(use.old).keywords):
            old = ast.unparse(self.visit(ast.parse(use.old)))
        where = tuple(
            (variable, renamed(guard, self._public).replace("builtins.", "")) for variable, guard in use.where
        )
        self._is_public = True
        new = use.new and self._keeping_leaf(ast.unparse(self.visit(ast.parse(use.new)))).replace("builtins.", "")
        # What a path forwards to may have no public path but this one.
        is_circular = new == old or (old == self._path and (new or "").startswith(f"{old}."))
        is_inward = "super()" in (new or "")
        is_usable = self._is_public and not is_circular and not is_inward
        return Use(old, new if is_usable else None, where, use.absent)

    def _keeping_leaf(self, new: str) -> str:
        """A method that is offered under a second name goes on being called by that name."""
        before, after = (f"self.{path.rpartition('.')[2]}(" for path in (self._subject, self._path))
        return after + new.removeprefix(before) if new.startswith(before) else new

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        name = dotted(node)
        return parse_template(self._public(name)) if name else self.generic_visit(node)

    def _is_leak(self, path: str) -> bool:
        """Whether a path goes through a private module that a public one has imported under another name."""
        parent = path.rpartition(".")[0]
        item, place = self._history.item(parent, self._version), definition(self._history, self._version, parent)
        return bool(item and item.kind is Kind.MODULE and place and not is_public(place))

    def _public(self, name: str) -> str:
        history = self._history
        if name == self._subject:
            return self._path
        if is_public(name) and name.partition(".")[0] not in history.lives:
            return name
        paths = [path for path in history.public_paths(name, self._version) if not self._is_leak(path)]
        self._is_public &= bool(paths) or is_public(name)
        # The path beside the old one needs no new import, unless it is going too.
        listed = [history.canonical(path) for path in paths] or [name]
        beside = f"{self._path.rpartition('.')[0]}.{listed[0].rpartition('.')[2]}"
        lasts = beside in paths and beside != self._path and history.releases(beside) == history.releases(listed[0])
        return beside if lasts else listed[0]
