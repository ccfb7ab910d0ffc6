"""A history as the `Api` of a pack."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from codemend.catalog.api import Api, Case, Entry, Kind
from codemend.learn.api.history import History
from codemend.learn.api.paths import UNKNOWN, Paths
from codemend.learn.api.snapshot import Item, Standing
from codemend.learn.api.unions import alternatives, paths_in, renamed, spell, union, with_receiver

Series = Sequence[str | None]
"""The definition that something has in each release."""


def build_api(history: History, keep: Iterable[str] = ()) -> Api:
    """List what the library offers, all that this leads to, and the paths in `keep`, such as those of rules."""
    tables = _Tables(history)
    tables.include(key for key in history.aliases if _is_offered(history, key))
    for path in keep:
        parts = path.split(".")
        tables.include(history.canonical(".".join(parts[:end])) for end in range(1, len(parts) + 1))
    entries = tables.entries
    for key, aliases in history.aliases.items():
        for alias in aliases[1:] if key in entries else ():
            if history.canonical(parent := alias.rpartition(".")[0]) == parent and not _is_obscure(history, alias):
                entries[alias] = Entry(Kind.ALIAS, target=key)
    return Api(dict(sorted(entries.items())))


def _is_offered(history: History, key: str) -> bool:
    if key not in history.lives:
        return False
    return any(history.paths[index].routes[key].standing < Standing.UNLISTED for index in history.lives[key])


def _is_obscure(history: History, alias: str) -> bool:
    """Whether it is only ever an import in a deep module."""
    life = history.lives[alias]
    incidental = all(history.paths[index].routes[alias].standing == Standing.INCIDENTAL for index in life)
    return incidental and alias.count(".") > 2


def _certainty(item: Item) -> tuple[bool, int]:
    return not (item.type or "").endswith("Any"), item.basis


def _bindable(entry: Entry) -> Entry:
    """Give up on cases that name a parameter which calls are not bound to, as when a stub has its own names."""
    signature = entry.signature(None)
    named = (*signature.positional, *signature.keyword_only) if signature else ()
    if all(name in named for case in entry.cases for name, _ in case.when):
        return entry
    texts = [entry.type or "Any", *(case.type for case in entry.cases)]
    return replace(entry, type=spell(union(map(alternatives, texts))), cases=())


class _Tables:
    def __init__(self, history: History) -> None:
        self.entries: dict[str, Entry] = {}
        self._history = history
        self._pending: list[str] = []

    def include(self, keys: Iterable[str]) -> None:
        self._pending += keys
        while self._pending:
            key = self._pending.pop()
            if key in self.entries:
                continue
            series = [self._definition(key, paths) for paths in self._history.paths]
            if not any(series) or not self._stands_alone(key):
                continue
            self._add(key, series)
            if self.entries[key].kind is Kind.CLASS:
                self._add_class(key, series)

    def _stands_alone(self, path: str) -> bool:
        """Whether it is a public path or a class, and so not just a member of one."""
        return path in self._history.lives or any(paths.item(path).kind is Kind.CLASS for paths in self._history.paths)

    def _definition(self, key: str, paths: Paths) -> str | None:
        routes = (paths.routes[alias] for alias in self._history.aliases.get(key, ()) if alias in paths.routes)
        return next((route.definition for route in routes), None) or paths.locate(key)

    def _present(self, series: Series) -> Iterator[tuple[Paths, str, Item]]:
        """Yield from the newest release back."""
        for paths, definition in zip(reversed(self._history.paths), reversed(series), strict=True):
            if definition:
                yield paths, definition, paths.item(definition)

    def _latest(self, series: Series) -> tuple[Paths, Item]:
        """Return the newest reading, passing over those that show only that the name is there."""
        readings = [(paths, item) for paths, _, item in self._present(series)]
        telling = (r for r in readings if r[1] is not UNKNOWN and (r[1].kind is not Kind.VALUE or r[1].type))
        return next(telling, readings[0])

    def _add(self, key: str, series: Series) -> None:
        history = self._history
        kind = self._latest(series)[1].kind
        seen = [index for index, definition in enumerate(series) if definition]
        signatures: list[tuple[str, str]] = []
        for index in seen:
            text = history.paths[index].item(series[index] or "").signature
            if text is not None and (not signatures or signatures[-1][1] != text):
                signatures.append((history.versions[index], text))
        after = seen[-1] + 1
        # Compiled code that loses its stub only drops out of sight.
        compiled = next(self._present(series))[2].compiled
        went = after < len(series) and not (compiled and history.container(key, history.paths[after]).unread)
        entry = Entry(
            kind,
            signatures=tuple(signatures),
            added=history.arrival(key, seen[0]),
            removed=history.versions[after] if went else None,
        )
        if kind is Kind.MODULE:
            attached = all(definition != key or item.attached for _, definition, item in self._present(series))
            entry = replace(entry, attached=attached)
        called = (Kind.FUNCTION, Kind.METHOD)
        typed = [
            each for each in self._present(series) if each[2].type and (each[2].kind in called) == (kind in called)
        ]
        if typed and kind not in (Kind.CLASS, Kind.MODULE):
            paths, definition, item = max(typed, key=lambda each: _certainty(each[2]))
            # A module that offers a class method, as in `open = File.open`, gives it no receiver.
            receiver = definition.rpartition(".")[0] if key in history.lives else "Self"
            type_ = spell(with_receiver((item.type or "Any",), receiver))
            cases = [
                Case(tuple((name, self._spelled(guard, paths)) for name, guard in c.when), self._spelled(c.type, paths))
                for c in item.cases
            ]
            entry = _bindable(replace(entry, type=self._spelled(type_, paths), cases=tuple(cases)))
        self.entries[key] = entry

    def _spelled(self, text: str, paths: Paths) -> str:
        text = renamed(text, lambda definition: self._history.key(definition, paths))
        self._pending += paths_in(text)
        return text

    def _add_class(self, key: str, series: Series) -> None:
        bases: dict[str, None] = {}
        names: dict[str, None] = {}
        for paths, definition, item in self._present(series):
            real = self._history.key(definition, paths)
            if item.kind is Kind.CLASS:
                is_alias = real != key
                bases |= dict.fromkeys([real] * is_alias + [self._history.key(base, paths) for base in item.bases])
                names |= dict.fromkeys(() if is_alias else item.members)
        bases.pop(key, None)
        self._pending += bases
        self.entries[key] = replace(self.entries[key], bases=tuple(base.removeprefix("builtins.") for base in bases))
        for name in names:
            path = f"{key}.{name}"
            if self._stands_alone(path):
                self._pending.append(self._history.canonical(path))
                continue
            self._add(
                path, [cls and paths.member(cls, name) for paths, cls in zip(self._history.paths, series, strict=True)]
            )
            if name.startswith("__") and not self.entries[path].type and not self._shadows(name, series):
                del self.entries[path]

    def _shadows(self, name: str, series: Series) -> bool:
        """Whether an operator of unknown type must be listed: it matters in itself, or it hides an inherited one."""
        inherited = any(paths.member(base, name) for paths, _, item in self._present(series) for base in item.bases)
        return inherited or name in ("__getattr__", "__getitem__", "__setitem__", "__call__", "__iter__")
