"""The paths by which one release offers its definitions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from codemend.catalog.api import Kind
from codemend.learn.api.exports import is_public
from codemend.learn.api.snapshot import Item, Snapshot, Standing
from codemend.learn.api.syntax import last_name

UNKNOWN = Item(Kind.VALUE, dynamic=True, unread=True, compiled=True)
"""What another library defines."""


@dataclass(frozen=True, slots=True)
class Route:
    """One public path to a definition."""

    definition: str
    standing: int
    warns: bool = False
    """Whether a module on the way warns when it is imported."""


class Paths:
    """Finds a release's definitions by path, and their paths by definition."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.items = snapshot.items
        self.routes: dict[str, Route] = {}
        """The public modules, the names in them, and nested classes."""
        for path, item in sorted(self.items.items()):
            if item.kind is Kind.MODULE and is_public(path):
                parent = self.routes.get(path.rpartition(".")[0])
                route = Route(path, Standing.EXPORTED, item.warns or bool(parent and parent.warns))
                self.routes.setdefault(path, route)
                self._enter(path, route)
        self.by_definition: dict[str, list[str]] = defaultdict(list)
        for path, route in self.routes.items():
            self.by_definition[route.definition].append(path)

    def _enter(self, path: str, outer: Route, *, real: bool = True) -> None:
        container = self.items[outer.definition]
        for name, definition in container.members.items():
            item, inner = self.item(definition), f"{path}.{name}"
            if container.kind is Kind.CLASS and (
                item.kind is not Kind.CLASS or definition != f"{outer.definition}.{name}"
            ):
                continue
            standing = max(container.standings.get(name, 0), outer.standing)
            if standing == Standing.BORROWED:
                continue
            route = self.routes[inner] = Route(definition, standing, outer.warns or item.warns)
            # A module that is offered under another name, as `os.path` is, has paths of its own.
            renamed = item.kind is Kind.MODULE and (last_name(definition) != name or not is_public(definition))
            if item.kind is Kind.CLASS or (renamed and real and standing < Standing.INCIDENTAL):
                self._enter(inner, route, real=False)

    def item(self, definition: str) -> Item:
        return self.items.get(definition, UNKNOWN)

    def member(self, definition: str, name: str) -> str | None:
        """Return the definition of a member, inherited ones too."""
        item = self.item(definition)
        return next(filter(None, (owner.members.get(name) for owner in (item, *map(self.item, item.bases)))), None)

    def locate(self, path: str) -> str | None:
        """Return the definition that a public path, or a definition path, leads to."""
        if route := self.routes.get(path):
            return route.definition
        if path in self.items or path in self.snapshot.synonyms:
            return self.snapshot.synonyms.get(path, path)
        parent, _, name = path.rpartition(".")
        owner = self.locate(parent) if parent else None
        return self.member(owner, name) if owner else None

    def is_detour(self, path: str) -> bool:
        """Whether a public path leads to something that is defined under another."""
        return path in self.routes and path not in self.items and path not in self.by_definition

    def is_internal(self, cls: str) -> bool:
        """Whether a class is only there for subclasses that the library offers more prominently."""
        routes = [path for path in self.by_definition.get(cls, ()) if self.routes[path].standing < Standing.INCIDENTAL]
        if not routes or any(self.routes[path].standing == Standing.EXPORTED for path in routes):
            return not routes
        offers = (path for subclass in self.subclasses[cls] for path in self.by_definition.get(subclass, ()))
        depth = min(path.count(".") for path in routes)
        return any(self.routes[path].standing == Standing.EXPORTED and path.count(".") < depth for path in offers)

    def holders(self, definition: str, *, overriding: bool) -> Iterator[tuple[str, str]]:
        """Yield (class, name) wherever users meet a member: on the nearest classes that are not internal."""
        places = list(self._places.get(definition, ()))
        owner, _, name = definition.rpartition(".")
        if not places and self.item(owner := self.locate(owner) or owner).kind is Kind.CLASS:
            places = [(owner, name)]
        for cls, name in places:
            heirs = (
                [heir for heir in self.subclasses[cls] if not self.is_internal(heir)] if self.is_internal(cls) else []
            )
            heirs = [heir for heir in heirs if overriding or self.member(heir, name) == self.member(cls, name)]
            nearest = [heir for heir in heirs if not any(base in heirs for base in self.items[heir].bases)]
            yield from ((holder, name) for holder in nearest or [cls])

    @cached_property
    def subclasses(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for definition, item in self.items.items():
            for base in item.bases:
                found[base].append(definition)
        return found

    @cached_property
    def borrowers(self) -> dict[str, list[str]]:
        """The definitions that pass on to each one."""
        found = defaultdict(list)
        for definition, item in self.items.items():
            if item.origin:
                found[item.origin].append(definition)
        return found

    @cached_property
    def _places(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for cls, item in self.items.items():
            for name, definition in item.members.items() if item.kind is Kind.CLASS else ():
                if self.item(definition).kind is not Kind.CLASS:
                    found[definition].append((cls, name))
        return found
