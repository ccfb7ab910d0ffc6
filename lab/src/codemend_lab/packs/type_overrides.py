"""The types that people write for the shipped packs, where none can be learned. docs/api-tables.md has the format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from codemend.catalog.api import Api, Case, Entry, Kind
from codemend.catalog.pack import Pack
from codemend.catalog.rule import Rule
from codemend.catalog.rulefile import read_toml
from codemend.catalog.signature import parse_signature
from codemend.catalog.typetext import parse_guard, parse_type
from codemend.errors import CodemendError
from codemend.learn.api.unions import paths_in, renamed
from codemend_lab.packs.rule_overrides import OVERRIDES

_SECTIONS = {"omit", "short", "names", "nicknames", "type"}
_KEYS = {"on", "members", "matching", "type", "cases", "kind", "signature", "bases", "reason"}
_WORD = re.compile(r"""'[^']*'|(?<![\w.])[A-Za-z_]\w*""")


def apply_types(pack: Pack, root: Path = OVERRIDES) -> Pack:
    """Return the pack with its library's `types.toml` applied. An override that meets nothing is an error."""
    path = root / pack.library / "types.toml"
    if not path.exists():
        return pack
    document = read_toml(path)
    if unknown := document.keys() - _SECTIONS:
        raise CodemendError(f'{path}: unknown key "{min(unknown)}"; the keys are {", ".join(sorted(_SECTIONS))}')
    editor = _Editor(pack, document.get("short", {}))
    where = ""
    try:
        for number, table in enumerate(document.get("type", []), 1):
            where = f"type {number}"
            editor.apply(table)
        where = "names"
        names = {
            word: editor.spelled(cls) for cls, words in document.get("names", {}).items() for word in words.split()
        }
    except (ValueError, re.error) as error:
        raise CodemendError(f"{path}: {where}: {error}") from None
    return replace(
        pack,
        api=_without(editor.api, document.get("omit", ()), pack.rules),
        names=tuple(sorted(names.items())) if "names" in document else pack.names,
        nicknames=tuple(sorted({**dict(pack.nicknames), **document.get("nicknames", {})}.items())),
    )


def _without(api: Api, prefixes: Sequence[str], rules: Sequence[Rule]) -> Api:
    """Drop the entries at or under some paths, except those of the classes and functions that rules name."""
    if not prefixes:
        return api
    named = {api.canonical(path) for rule in rules for path in paths_in(f"{rule.old} {rule.new}")}
    named |= {owner for path in named if (owner := path.rpartition(".")[0]) in api.entries}
    starts = tuple(f"{prefix}." for prefix in prefixes)

    def is_dropped(path: str) -> bool:
        owner = path.rpartition(".")[0]
        wanted = path in named or (owner in named and api.entries.get(owner, Entry(Kind.MODULE)).kind is Kind.CLASS)
        return f"{path}.".startswith(starts) and not wanted

    return Api({path: entry for path, entry in api.entries.items() if not is_dropped(entry.target or path)})


class _Editor:
    def __init__(self, pack: Pack, short: Mapping[str, str]) -> None:
        self._entries = dict(pack.api.entries)
        self.api = Api(self._entries)
        self._modules, self._short, self._oldest = pack.modules, short, next(iter(pack.versions), "0")

    def apply(self, table: Mapping[str, Any]) -> None:
        if unknown := table.keys() - _KEYS:
            raise ValueError(f'unknown key "{min(unknown)}"; the keys are {", ".join(sorted(_KEYS))}')
        if "reason" not in table or "on" not in table:
            raise ValueError('it needs "on" and "reason"')
        paths = list(self._paths(table))
        for path in paths if "kind" in table else ():
            self._entries[path] = replace(self._entries.get(path, Entry(Kind.VALUE)), kind=Kind(table["kind"]))
        for path in paths:
            self._entries[path] = self._changed(self._entries[path], table)

    def _paths(self, table: Mapping[str, Any]) -> Iterator[str]:
        """Yield the members that the owners themselves list.

        An inherited one is not copied down: a copy would hide the rules on the base from the engine.
        """
        owners = [self.spelled(owner) for owner in table["on"].split()]
        for name in table.get("members", "").split():
            paths = [self.api.canonical(f"{owner}.{name}") for owner in owners]
            found = [path for path in paths if "kind" in table or path in self._entries]
            if not found:
                raise ValueError(f'none of {", ".join(owners)} lists "{name}"; to add it, give "kind"')
            yield from found
        if "matching" in table:
            pattern = re.compile(f"(?:{'|'.join(map(re.escape, owners))})\\.(?:{table['matching']})")
            if not (found := [self.api.canonical(path) for path in self._entries if pattern.fullmatch(path)]):
                raise ValueError(f'no member matches "{table["matching"]}"')
            yield from found

    def _changed(self, entry: Entry, table: Mapping[str, Any]) -> Entry:
        if "signature" in table:
            entry = replace(entry, signatures=((self._oldest, str(parse_signature(table["signature"]))),))
        if "bases" in table:
            lines = (self.api.lineage(self.spelled(base)) for base in table["bases"].split())
            entry = replace(entry, bases=tuple(dict.fromkeys([*(cls for line in lines for cls in line), *entry.bases])))
        if "type" in table or "cases" in table:
            cases = tuple(self._case(when, result) for when, result in table.get("cases", ()))
            entry = replace(entry, cases=cases, type=self._type(table["type"]) if "type" in table else entry.type)
        return entry

    def _case(self, when: Mapping[str, str], result: str) -> Case:
        guards = tuple((parameter, self.spelled(guard)) for parameter, guard in when.items())
        for _, guard in guards:
            parse_guard(guard)
        return Case(guards, self.spelled(result) if parse_type(result) else result)

    def _type(self, text: str) -> str | None:
        parse_type(text)
        return None if text == "Any" else self.spelled(text)

    def spelled(self, text: str) -> str:
        """Write short names in full, and every path as the pack lists it."""
        text = renamed(_WORD.sub(lambda word: self._short.get(word[0], word[0]), text), self.api.canonical)
        for path in paths_in(text):
            if path.partition(".")[0] in self._modules and path not in self._entries:
                raise ValueError(f"the pack has no {path}")
        return text
