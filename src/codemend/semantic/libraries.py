"""What the packs know about names and classes, across libraries."""

import io
from collections.abc import Iterable, Mapping
from functools import cache

from codemend.catalog.api import Entry, Kind
from codemend.catalog.shelf import Shelf
from codemend.catalog.versions import Span

BUILTIN_CLASSES: dict[str, type] = {
    cls.__name__: cls for cls in (str, bytes, bytearray, int, float, complex, bool, list, tuple, dict, set, frozenset)
} | {"slice": slice, "range": range, "None": type(None), "Iterator": type(iter(())), "IO": io.TextIOWrapper}
_RARER = 3


class Libraries:
    """Look-ups in a shelf's API tables, remembered for the whole run."""

    def __init__(self, shelf: Shelf, spans: Mapping[str, Span]) -> None:
        self.shelf, self.spans = shelf, spans
        self._canonical: dict[str, str] = {}
        self._found: dict[str, Entry | None] = {}
        self._has: dict[tuple[str, str], bool] = {}
        self._givers = cache(self._count_givers)
        self.subclasses = cache(self._subclasses)
        """The classes of the same library that inherit from one."""
        self.is_common = cache(self._is_common)
        """Whether a pack names a class, or one that inherits from it, as one that people often hold."""
        self._lineage: dict[str, tuple[str, ...]] = {}
        headers = [shelf.header(library) for library in shelf.libraries]
        self.nicknames = {module: name for header in headers for module, name in header.nicknames}

    def span(self, path: str) -> Span | None:
        """Return the project's versions of the library that provides a name."""
        return self.spans.get(self.shelf.owner(path) or "")

    def entry(self, path: str) -> Entry | None:
        """Return the entry listed under exactly this path."""
        library = self.shelf.owner(path)
        return self.shelf.api(library).entries.get(path) if library else None

    def canonical(self, path: str) -> str:
        if path not in self._canonical:
            library = self.shelf.owner(path)
            self._canonical[path] = self.shelf.api(library).canonical(path) if library else path
        return self._canonical[path]

    def lineage(self, cls: str) -> tuple[str, ...]:
        """Return a class and its ancestors, those from other libraries included."""
        if cls not in self._lineage:
            self._lineage[cls] = (cls,)
            entry = self.entry(cls)
            names = [cls]
            for base in entry.bases if entry else ():
                foreign = self.shelf.owner(base) != self.shelf.owner(cls)
                names += self.lineage(self.canonical(base)) if foreign else [base]
            self._lineage[cls] = tuple(dict.fromkeys(names))
        return self._lineage[cls]

    def definers(self, cls: str, name: str) -> list[str]:
        """Return the paths that a member is looked up under, up to the one that provides it at the target."""
        paths = []
        for ancestor in self.lineage(cls):
            paths.append(path := f"{ancestor}.{name}")
            entry, span = self.entry(path), self.span(path)
            if entry and (span is None or entry.exists(span.target)):
                break
        return paths

    def find(self, path: str) -> Entry | None:
        """Return the entry for a path, through aliases and inheritance, whichever releases have it."""
        if path not in self._found:
            canonical = self.canonical(path)
            owner, _, name = canonical.rpartition(".")
            paths = [canonical, *(f"{ancestor}.{name}" for ancestor in self.lineage(owner)[1:])]
            self._found[path] = next(filter(None, (self.entry(self.canonical(p)) for p in paths)), None)
        return self._found[path]

    def _is_common(self, cls: str) -> bool:
        library = self.shelf.owner(cls)
        return any(cls in self.lineage(common) for _, common in self.shelf.header(library).names) if library else False

    def _subclasses(self, cls: str) -> list[str]:
        library = self.shelf.owner(cls)
        return [p for p in self.shelf.api(library).leading_to(cls) if cls in self.lineage(p)] if library else []

    def kind(self, path: str) -> Kind | None:
        entry = self.find(path)
        return entry.kind if entry else None

    def likeliest(self, classes: Iterable[str]) -> list[str]:
        """Leave out each class that far less of its library's API gives than gives another of them."""
        counts = {cls: self._givers(cls) for cls in classes}
        owner = self.shelf.owner
        most = {owner(cls): count for cls, count in sorted(counts.items(), key=lambda pair: pair[1])}
        return [cls for cls, count in counts.items() if count * _RARER >= most[owner(cls)]]

    def _count_givers(self, cls: str) -> int:
        library = self.shelf.owner(cls)
        return len(self.shelf.api(library).leading_to(cls)) if library else 0

    def classes_with(self, neighbour: str, name: str) -> list[str]:
        """Return the classes that define a member, in the library that provides `neighbour`."""
        library = self.shelf.owner(neighbour)
        paths = self.shelf.api(library).ending_in(name) if library else []
        return [path.rpartition(".")[0] for path in paths if self.is_member(path)]

    def is_member(self, path: str) -> bool:
        """Whether a name belongs to a class, so that it can be met on a value without any import."""
        owner = path.rpartition(".")[0]
        kind = self.kind(owner) if owner else Kind.MODULE
        return kind is Kind.CLASS if kind else owner.rpartition(".")[2][:1].isupper()

    def has(self, cls: str, name: str) -> bool:
        """Whether a library's class or a builtin ever had that member."""
        if (cls, name) not in self._has:
            lineage = self.lineage(cls)
            inherited = any(hasattr(BUILTIN_CLASSES[base], name) for base in lineage if base in BUILTIN_CLASSES)
            self._has[cls, name] = inherited or any(self.entry(f"{base}.{name}") for base in lineage)
        return self._has[cls, name]
