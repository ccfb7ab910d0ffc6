"""A library's names across its releases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from codemend.catalog.api import Kind
from codemend.catalog.rule import Pairs
from codemend.catalog.signature import Signature, parse_signature
from codemend.catalog.versions import ordinal
from codemend.learn.api.exports import is_public
from codemend.learn.api.paths import Paths
from codemend.learn.api.snapshot import Item, Snapshot, Standing
from codemend.learn.api.syntax import last_name


class History:
    """Answers questions about paths from the snapshots of some releases.

    Versions are given as the snapshots spell them. One that was not read stands for the last release read of its
    minor version or before it.
    """

    def __init__(self, snapshots: Iterable[Snapshot]) -> None:
        ordered = sorted(snapshots, key=lambda snapshot: ordinal(snapshot.version))
        self.versions = tuple(snapshot.version for snapshot in ordered)
        self.paths = tuple(map(Paths, ordered))
        self.lives: dict[str, list[int]] = defaultdict(list)
        """For each path that is not a member of a class, the indexes of the releases that have it."""
        for index, paths in enumerate(self.paths):
            for path in paths.routes:
                self.lives[path].append(index)
        self.lives = dict(self.lives)
        self._keys: dict[str, str] = {}

    def _at(self, version: str | None) -> Paths:
        if version is None or version in self.versions:
            return self.paths[self.versions.index(version) if version else -1]
        minor = ordinal(version).release[:2]
        return self.paths[max((i for i, v in enumerate(self.versions) if ordinal(v).release[:2] <= minor), default=0)]

    def canonical(self, path: str) -> str:
        """Return the path that the pack lists this one under: it has the same last name, and lives no less long."""
        if path not in self._keys:
            self._keys[path] = path
            self._keys[path] = self._canonical(path)
        return self._keys[path]

    def _canonical(self, path: str) -> str:
        parent, _, name = path.rpartition(".")
        if path not in self.lives:
            return f"{self.canonical(parent)}.{name}" if parent else path
        paths = self.paths[self.lives[path][-1]]
        definition = paths.routes[path].definition
        if definition not in paths.items or any(other.item(path).kind is Kind.MODULE for other in self.paths):
            return path
        if paths.item(definition).kind is Kind.MODULE:
            return definition if last_name(definition) == name and is_public(definition) else path
        peers = [peer for peer in paths.by_definition[definition] if last_name(peer) == name]
        peers = [peer for peer in peers if peer == path or not self._ever_differ(path, peer)]
        key = self.canonical(min(peers, key=lambda peer: (-self.lives[peer][-1], self._rank(peer, paths))))
        return path if self._ever_differ(path, key) else key

    def _ever_differ(self, first: str, second: str) -> bool:
        """Whether some release has two different functions at these paths, so that a rule may be for only one."""
        for paths in (self.paths[index] for index in self.lives[first] if index in self.lives.get(second, ())):
            one, other = (paths.item(paths.routes[path].definition) for path in (first, second))
            described = all(item.signature is not None or item.type for item in (one, other))
            if one is not other and described and Kind.FUNCTION in (one.kind, other.kind):
                return True
        return False

    def _rank(self, path: str, paths: Paths) -> tuple[object, ...]:
        """Order the paths to one definition, best first."""
        route, life = paths.routes[path], self.lives[path]
        at_home = route.definition.startswith(f"{path.rpartition('.')[0]}.")
        # A name is judged by its best days, unless it lives on with a warning.
        standing = min(self.paths[index].routes[path].standing for index in life)
        warns = route.warns or (route.standing == Standing.WARNED and paths is self.paths[-1])
        offered = standing >= Standing.INCIDENTAL, standing == Standing.UNLISTED
        # A module that serves names on request is often there only for old imports.
        hooked = paths.item(path.rpartition(".")[0]).dynamic
        return warns, offered, path.count("."), -life[-1], not at_home, hooked, life[0], standing, path

    def key(self, definition: str, paths: Paths) -> str:
        """Return the path that the pack lists a class of one release under."""
        found = self._direct(definition, paths)
        return self.canonical(found[0]) if found and definition in paths.items else definition

    def _direct(self, definition: str, paths: Paths) -> list[str]:
        def order(path: str) -> tuple[object, ...]:
            warns, offered, *rest = self._rank(path, paths)
            return warns, offered, last_name(path) != last_name(definition), rest

        return sorted(paths.by_definition.get(definition, ()), key=order)

    def public_paths(self, definition: str, version: str | None = None, *, overriding: bool = False) -> list[str]:
        """Return the public paths of a definition in a release, best first.

        A member has one path for each class that users meet it on: for a member of an internal base class, each
        nearest subclass that inherits it, or with `overriding` also those that define it again. A path that only
        leads to a definition, by an import or by inheritance, gives just itself.
        """
        paths = self._at(version)
        if paths.is_detour(definition):
            return [definition]
        definition = paths.snapshot.synonyms.get(definition, definition)
        found = []
        for each in (definition, *paths.borrowers.get(definition, ())):
            found += self._direct(each, paths)
            held = [f"{self.key(cls, paths)}.{name}" for cls, name in paths.holders(each, overriding=overriding)]
            found += sorted(held, key=lambda path: (last_name(path) != last_name(each), path.count("."), path))
        parent, _, name = definition.rpartition(".")
        if not found and parent in paths.routes:
            found = [definition]
        return [path for path in dict.fromkeys(found) if is_public(name) or name.endswith("__") or is_public(path)]

    def homes(self, definition: str, version: str | None = None, *, overriding: bool = False) -> list[str]:
        """Return the fewest paths on which rules must stand to meet every use of a definition, best first."""
        found = self.public_paths(definition, version, overriding=overriding)
        paths = self._at(version)
        if paths.is_detour(definition) or (found == [definition] and definition not in paths.items):
            return found
        return list(dict.fromkeys(map(self.canonical, found)))

    def item(self, path: str, version: str | None = None) -> Item | None:
        """Return what a path is in a release; by default, in the last that has it."""
        return next(
            filter(None, (self._item(path, p) for p in ([self._at(version)] if version else self.paths[::-1]))), None
        )

    def _item(self, path: str, paths: Paths) -> Item | None:
        definition = self.locate(path, paths)
        return paths.item(definition) if definition else None

    def locate(self, path: str, paths: Paths) -> str | None:
        """Return a path's definition in one release. For a member, the class may go by an earlier path there."""
        if found := paths.locate(path):
            return found
        owner, _, name = path.rpartition(".")
        for alias in self.aliases.get(owner, ()) if path not in self.lives else ():
            if alias in paths.routes:
                return paths.member(paths.routes[alias].definition, name)
        return None

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """The paths that are listed under each key, the key itself first."""
        found: dict[str, list[str]] = {}
        for path in self.lives:
            key = self.canonical(path)
            found.setdefault(key, [key]).extend([path] * (path != key))
        return found

    def signature(self, path: str, version: str | None = None) -> Signature | None:
        item = self.item(path, version)
        return parse_signature(item.signature) if item and item.signature is not None else None

    def releases(self, path: str, parameter: str | None = None) -> tuple[str, ...]:
        """Return the releases that are seen to have a path as it is written, or to name that parameter of it."""
        if parameter is None:
            return tuple(version for version in self.versions if self.item(path, version))
        signatures = ((version, self.signature(path, version)) for version in self.versions)
        return tuple(version for version, s in signatures if s and parameter in (*s.positional, *s.keyword_only))

    def added(self, path: str) -> str | None:
        """Return the release that brought a path; None if it may always have been there, or never was."""
        first = next((index for index, paths in enumerate(self.paths) if self.locate(path, paths)), 0)
        return self.arrival(path, first)

    def arrival(self, path: str, first: int) -> str | None:
        """Return the version from which a path that is first seen in that release may exist."""
        item = self._item(path, self.paths[first])
        while first and (not item or item.compiled) and self.container(path, self.paths[first - 1]).unread:
            first -= 1
        return self.versions[first] if first else None

    def container(self, path: str, paths: Paths) -> Item:
        """Return the nearest module or class around a path that a release has."""
        parent = path.rpartition(".")[0]
        if not parent:
            return Item(Kind.MODULE)
        found = self._item(parent, paths)
        if found and found.kind is Kind.VALUE:
            return Item(Kind.CLASS, dynamic=True, unread=True)
        return found or self.container(parent, paths)

    def lookup(self, partial: str) -> list[str]:
        """Return the full paths, in any release, that a name in a note may mean: best first, one for each thing.

        It takes `DataFrame.append`, `np.float`, `.to_csv` or a full path. A leading dot asks for members first.
        """
        parts = partial.strip("~").removesuffix("()").strip(".").split(".")
        imported = {nickname: module for module, nickname in self.nicknames}
        parts[:1] = imported.get(parts[0], parts[0]).split(".") if len(parts) > 1 else parts
        if len(parts) > 1 and self.item(written := ".".join(parts)):
            return [written if written in self.lives else self.canonical(written)]
        *outer, name = parts
        owners = self._ending(outer) if outer else []
        members = [f"{self.canonical(owner)}.{name}" for owner in owners if self.item(f"{owner}.{name}")]
        members = [m for m in members if m not in self.lives] if outer else self._members_named(name)
        direct = self._ending(parts)
        return list(dict.fromkeys([*members, *direct] if partial.startswith(".") else [*direct, *members]))

    def _ending(self, parts: list[str]) -> list[str]:
        """Return the paths with that last name which hold the other components in order."""

        def fits(path: str) -> bool:
            remaining = iter(path.split(".")[:-1])
            return all(part in remaining for part in parts[:-1])

        best: dict[str, str] = {}
        ranked = sorted(filter(fits, self._by_name.get(parts[-1], ())), key=self._last_rank)
        for path in sorted(ranked, key=lambda path: not f".{path}".endswith("." + ".".join(parts))):
            best.setdefault(self.canonical(path), path)
        return list(best.values())

    def _last_rank(self, path: str) -> tuple[object, ...]:
        return self._rank(path, self.paths[self.lives[path][-1]]) if path in self.lives else (True,)

    def _members_named(self, name: str) -> list[str]:
        found = {
            f"{self.key(holder, paths)}.{name}"
            for paths, cls in self._definers.get(name, ())
            for holder, held in paths.holders(paths.items[cls].members[name], overriding=False)
            if held == name
        }
        return sorted(found, key=lambda path: (not is_public(path), path.count("."), path))

    def _classes(self) -> Iterator[tuple[Paths, str, Item]]:
        for paths in self.paths:
            yield from ((paths, cls, item) for cls, item in paths.items.items() if item.kind is Kind.CLASS)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        hidden = {cls for paths, cls, _ in self._classes() if cls not in paths.by_definition}
        for path in sorted({*self.lives, *hidden}):
            found[last_name(path)].append(path)
        return found

    @cached_property
    def _definers(self) -> dict[str, list[tuple[Paths, str]]]:
        """For each member's name, the classes that define it, each in the last release in which it does."""
        latest: dict[str, dict[str, Paths]] = defaultdict(dict)
        for paths, cls, item in self._classes():
            for name in item.members:
                latest[name][cls] = paths
        return {name: [(paths, cls) for cls, paths in classes.items()] for name, classes in latest.items()}

    @cached_property
    def names(self) -> Pairs:
        """(word, class), for the words that the releases agree on."""
        meanings = defaultdict(set)
        for paths in self.paths:
            for word, cls in paths.snapshot.names.items():
                meanings[word].add(self.key(cls, paths))
        return tuple((word, keys.pop()) for word, keys in sorted(meanings.items()) if len(keys) == 1)

    @cached_property
    def nicknames(self) -> Pairs:
        """(module, name), as the latest releases have them."""
        return tuple(sorted({k: v for paths in self.paths for k, v in paths.snapshot.nicknames.items()}.items()))
