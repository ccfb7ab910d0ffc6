"""From a name as prose spells it to paths in the real API."""

import builtins
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from codemend.catalog.api import Kind
from codemend.catalog.versions import ordinal
from codemend.learn.api import History
from codemend.learn.api.exports import is_public
from codemend.learn.timeline import definition, has


@dataclass(frozen=True)
class Meaning:
    """The paths that a name may stand for, best first."""

    paths: tuple[str, ...] = ()
    is_certain: bool = False
    """Whether the name itself picks out the first path, so that it needs no other witness to settle it."""


class Ground:
    """A library's API, for looking up what its prose names."""

    def __init__(self, history: History, requires: Collection[str]) -> None:
        self.history = history
        self.modules = tuple(sorted(path for path in history.lives if "." not in path))
        self._foreign = {*requires, *sys.stdlib_module_names} - set(self.modules)
        self._meanings: dict[str, Meaning] = {}

    def is_own(self, path: str) -> bool:
        return path.partition(".")[0] in self.modules

    def meaning(self, name: str) -> Meaning:
        """Return what a name may mean in any release. A member that no release lists needs its owner spelled out."""
        if name not in self._meanings:
            self._meanings[name] = self._meaning(name) if all(map(str.isidentifier, name.split("."))) else Meaning()
        return self._meanings[name]

    def _meaning(self, name: str) -> Meaning:
        outer, _, leaf = name.rpartition(".")
        if found := [path for path in self.history.lookup(name) if is_public(path) or not outer]:
            is_alone = len(found) == 1 or found[0].count(".") < found[1].count(".")
            return Meaning(tuple(found), is_certain=len(found) == 1 or (bool(outer) and is_alone))
        owner = self._owner(outer) if outer else None
        return Meaning((f"{owner}.{leaf}",), is_certain=True) if owner and is_public(leaf) else Meaning()

    def _owner(self, name: str) -> str | None:
        """Return the one module or class that a name stands for, or that is the type of what it stands for."""
        name = {nickname: module for module, nickname in self.history.nicknames}.get(name, name)
        meaning = Meaning((name,), is_certain=True) if name in self.modules else self.meaning(name)
        item = self.history.item(meaning.paths[0]) if meaning.is_certain else None
        if item and item.kind is Kind.VALUE and item.type:
            return next(iter(self.history.homes(item.type)), None)
        return meaning.paths[0] if item and item.kind in (Kind.MODULE, Kind.CLASS) else None

    def successor(self, name: str, old: str, versions: Collection[str]) -> str | None:
        """Return the path of what prose names in place of `old`. It must exist in one of those releases."""
        if not all(map(str.isidentifier, name.split("."))):
            return None
        root, _, rest = name.partition(".")
        if rest and root in self._foreign and is_public(name) and not self.history.lookup(root):
            return name
        for path in self._candidates(name, old):
            is_other = self.history.canonical(path) != old != path and not self._is_around(path, old)
            if is_other and is_public(path) and any(has(self.history, version, path) for version in versions):
                listed = self.history.canonical(path)
                is_shorter = listed.count(".") < path.count(".") and has(
                    self.history, max(versions, key=ordinal), listed
                )
                return (listed if is_shorter else path).removeprefix("builtins.")
        return name if hasattr(builtins, name) and is_public(name) else None

    def _candidates(self, name: str, old: str) -> Iterator[str]:
        owner = old.rpartition(".")[0]
        outer, _, leaf = name.rpartition(".")
        meaning = self.meaning(name)
        sibling = f"{owner}.{leaf}"
        if outer and self.is_own(name):
            yield name
        if outer.isidentifier() and not meaning.paths:
            # A word for the receiver, as in `obj.items`.
            yield sibling
        for path in meaning.paths if outer else ():
            if path not in self.history.lives and self._are_one(path, sibling):
                yield sibling
        while owner:
            if not outer or f"{owner}.{name}" in self.history.lives:
                yield f"{owner}.{name}"
            owner = owner.rpartition(".")[0]
        if hasattr(builtins, name):
            return
        if outer or meaning.is_certain:
            yield from meaning.paths
        elif old in self.history.lives:
            yield from filter(self.history.lives.get, meaning.paths[:1])

    def _is_around(self, path: str, old: str) -> bool:
        """Whether prose names `path` only as the place of `old`. A module, though, can merge into its parent."""
        item = self.history.item(old)
        is_merging = path == old.rpartition(".")[0] and item is not None and item.kind is Kind.MODULE
        return old.startswith(f"{path}.") and not is_merging

    def _are_one(self, path: str, other: str) -> bool:
        history = self.history
        places = ((definition(history, v, path), definition(history, v, other)) for v in history.versions)
        return any(first and first == second for first, second in places)
