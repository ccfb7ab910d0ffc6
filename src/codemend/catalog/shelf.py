"""Every pack that a run can use, each loaded when it is first needed."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path

from codemend.catalog.api import Api
from codemend.catalog.pack import Pack
from codemend.catalog.packfile import SHIPPED, read_pack
from codemend.catalog.rule import Rule, selects
from codemend.catalog.shipped import Shipped
from codemend.catalog.versions import ordinal
from codemend.errors import CodemendError


def read_packs(path: Path) -> list[Pack]:
    """Read a generated pack or a TOML rule file."""
    if path.suffix.lower() != ".toml":
        return [read_pack(path)]
    from codemend.catalog.rulefile import read_rule_file

    return read_rule_file(path)


class Shelf:
    """The shipped packs and the user's. Rules that the user wrote go before the shipped ones."""

    def __init__(self, extra: Iterable[Pack] = (), *, shipped: bool = True) -> None:
        self._shipped = {path.stem: Shipped(path) for path in sorted(SHIPPED.glob("*.json"))} if shipped else {}
        self._headers = {library: pack.header for library, pack in self._shipped.items()}
        self._owners = {m: header.library for header in self._headers.values() for m in header.modules}
        self._extra: dict[str, list[Pack]] = {}
        self._loaded: dict[str, Pack] = {}
        # A rule file need not know which distribution provides its module, so generated packs claim theirs first.
        for pack in sorted(extra, key=lambda pack: not pack.versions):
            known = [self._owners[module] for module in pack.modules if module in self._owners]
            library = known[0] if known and not pack.versions else pack.library
            if pack.versions and (
                taken := [m for m in pack.modules if self._owners.get(m, library) in self._shipped.keys() - {library}]
            ):
                raise CodemendError(f"the pack for {library} claims `{taken[0]}`, which is {self._owners[taken[0]]}'s")
            self._extra.setdefault(library, []).insert(0, pack)
            self._owners = dict.fromkeys(pack.modules, library) | self._owners
        for library, packs in self._extra.items():
            self._headers[library] = _merge(library, [*packs, *filter(None, [self._headers.get(library)])])

    @property
    def libraries(self) -> list[str]:
        return sorted(self._headers)

    def header(self, library: str) -> Pack:
        """Return a library's pack without loading it. Only its rules and API may be missing."""
        return self._headers[library]

    def owner(self, path: str) -> str | None:
        """Return the library that provides a dotted name, if it has a pack."""
        return self._owners.get(path.partition(".")[0])

    def api(self, library: str) -> Api:
        return self.pack(library).api if library in self._extra else self._shipped[library].api

    def rules_by_word(self, library: str) -> Mapping[str, list[Rule]]:
        """Return a library's rules under `Rule.word`, in the pack's order."""
        if library not in self._extra:
            return self._shipped[library].rules_by_word
        by_word: dict[str, list[Rule]] = {}
        for rule in self.pack(library).rules:
            by_word.setdefault(rule.word, []).append(rule)
        return by_word

    def pack(self, library: str) -> Pack:
        if library not in self._loaded:
            shipped = [read_pack(self._shipped[library].path)] if library in self._shipped else []
            # A pack that the user learned has none of the shipped one's templates, so it only adds to that.
            written = [pack for pack in self._extra.get(library, []) if not pack.versions]
            learned = [_without(pack, shipped) for pack in self._extra.get(library, []) if pack.versions]
            self._loaded[library] = _merge(library, written + shipped + learned)
        return self._loaded[library]

    def rules_about(self, symbol: str) -> list[tuple[str, Rule]]:
        """Return the (library, rule) pairs whose symbol is this one or starts with it."""
        library = self.owner(symbol.partition("(")[0])
        return [(library, r) for r in self.pack(library).rules if selects(symbol, r.symbol)] if library else []


def _without(pack: Pack, others: list[Pack]) -> Pack:
    known = {rule.symbol for other in others for rule in other.rules}
    return dataclasses.replace(pack, rules=tuple(rule for rule in pack.rules if rule.symbol not in known))


def _merge(library: str, packs: list[Pack]) -> Pack:
    if len(packs) == 1:
        return dataclasses.replace(packs[0], library=library)
    oldest_first = sorted(packs, key=lambda pack: [ordinal(v) for v in pack.versions[-1:]])
    tables = [pack.api for pack in oldest_first if pack.api.entries]
    api = tables[0] if len(tables) == 1 else Api({p: e for table in tables for p, e in table.entries.items()})
    return Pack(
        library=library,
        modules=tuple(dict.fromkeys(module for pack in packs for module in pack.modules)),
        versions=tuple(sorted({version for pack in packs for version in pack.versions}, key=ordinal)),
        rules=tuple(dict.fromkeys(rule for pack in packs for rule in pack.rules)),
        api=api,
        requires=tuple(dict.fromkeys(module for pack in packs for module in pack.requires)),
        names=tuple(dict(pair for pack in oldest_first for pair in pack.names).items()),
        nicknames=tuple(dict(pair for pack in oldest_first for pair in pack.nicknames).items()),
    )
