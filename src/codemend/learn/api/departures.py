"""What went between releases."""

from collections.abc import Iterator
from dataclasses import dataclass

from codemend.catalog.api import Kind
from codemend.catalog.signature import parse_signature
from codemend.learn.api.exports import is_public
from codemend.learn.api.history import History
from codemend.learn.api.paths import Paths
from codemend.learn.api.snapshot import Standing


@dataclass(frozen=True)
class Departure:
    """A path or parameter that one release has and no later one does."""

    path: str
    parameter: str | None
    last: str
    """The last release that has it."""
    removed: str
    dynamic: bool
    """Whether it could be there unseen, as its container makes members, it takes `**kwargs`, or it is compiled."""
    exported: bool
    """Whether the library clearly offered it (or its class), in `__all__` or through a package."""


def departures(history: History) -> list[Departure]:
    """List what went. What a module or class took with it, and what a module merely imported, are left out."""
    found: dict[tuple[str, str | None], Departure] = {}
    for index in reversed(range(len(history.paths) - 1)):
        later = history.paths[index + 1 :]
        last, removed = history.versions[index : index + 2]
        for path, definition, exported in _offers(history, history.paths[index]):
            item, successor = history.paths[index].item(definition), history.locate(path, later[0])
            if successor is None:
                parent = path.rpartition(".")[0]
                if (not parent or history.locate(parent, later[0])) and not any(history.locate(path, p) for p in later):
                    is_module = item.kind is Kind.MODULE and definition == path
                    dynamic = not is_module and (item.compiled or history.container(path, later[0]).dynamic)
                    found.setdefault((path, None), Departure(path, None, last, removed, dynamic, exported))
                continue
            old, new = item.signature, later[0].item(successor).signature
            if old and new is not None and old != new and history.canonical(path) == path:
                before, after = parse_signature(old), parse_signature(new)
                for name in (*before.positional[before.positional_only :], *before.keyword_only):
                    is_taken = name in later[0].item(successor).bridged
                    if is_public(name) and not is_taken and history.releases(path, name)[-1:] == (last,):
                        dynamic = after.double_star is not None or item.compiled or later[0].item(successor).compiled
                        departure = Departure(path, name, last, removed, dynamic, exported)
                        found.setdefault((path, name), departure)
    return sorted(found.values(), key=lambda departure: (departure.path, departure.parameter or ""))


def _offers(history: History, paths: Paths) -> Iterator[tuple[str, str, bool]]:
    """Yield (path, definition, whether exported) for each name that a release means to offer."""
    for path, route in paths.routes.items():
        if route.standing < Standing.INCIDENTAL:
            yield path, route.definition, route.standing == Standing.EXPORTED
    for cls, routes in list(paths.by_definition.items()):
        item = paths.item(cls)
        if item.kind is Kind.CLASS and not paths.is_internal(cls):
            key = history.key(cls, paths)
            exported = any(paths.routes[path].standing == Standing.EXPORTED for path in routes)
            # What it has from a base that is not internal is listed there.
            offered = [base for base in item.bases if base in paths.items and not paths.is_internal(base)]
            covered = {ancestor for base in offered for ancestor in (base, *paths.items[base].bases)}
            owners = [paths.item(owner) for owner in (cls, *item.bases) if owner not in covered]
            for name in dict.fromkeys(name for owner in owners for name in owner.members if is_public(name)):
                yield f"{key}.{name}", paths.member(cls, name) or "", exported
