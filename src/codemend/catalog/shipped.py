"""The packs that come with codemend, read a line at a time.

A run needs a few of their thousands of rules and names. `packfile` writes one a line, the names in order, so each
can be found in the bytes and decoded alone.
"""

import bisect
import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from codemend.catalog.api import Api, Entry
from codemend.catalog.pack import Pack
from codemend.catalog.packfile import entry_from_fields, pack_from_fields, rule_from_fields
from codemend.catalog.rule import SUBSCRIPT, Rule

_WORD = re.compile(r',"old":"(?:class \w+\(|for \w+ in )?(?:\w+\.)*(\w+)(\[?)')
_API_STARTS = '"api":{'


def _decoded(line: str) -> Any:
    return json.loads(line.rstrip(",\n"))


class Shipped:
    """One shipped pack."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open(encoding="utf-8") as file:
            self.header: Pack = pack_from_fields(_decoded(file.readline().rstrip(",\n") + "}"))

    @cached_property
    def _parts(self) -> tuple[str, str]:
        rules, _, api = self.path.read_text("utf-8").partition(_API_STARTS)
        return rules, api

    @cached_property
    def api(self) -> Api:
        return _LineApi(self._parts[1])

    @cached_property
    def rules_by_word(self) -> Mapping[str, list[Rule]]:
        lines: dict[str, list[str]] = {}
        for line in self._parts[0].split("\n"):
            if found := _WORD.search(line):
                lines.setdefault(SUBSCRIPT if found[2] else found[1], []).append(line)
        return _LineRules(lines)


class _LineRules(Mapping[str, list[Rule]]):
    def __init__(self, lines: dict[str, list[str]]) -> None:
        self._lines = lines

    def __getitem__(self, word: str) -> list[Rule]:
        return [rule_from_fields(_decoded(line)) for line in self._lines[word]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)


class _LineEntries(Mapping[str, Entry]):
    def __init__(self, text: str) -> None:
        self._lines = [line for line in text.split("\n") if line.startswith('"')]
        self._found: dict[str, Entry | None] = {}

    def get(self, path: str, default: Any = None) -> Any:
        if path not in self._found:
            key = f'"{path}":' if path.isascii() else f"{json.dumps(path)}:"
            at = bisect.bisect_left(self._lines, key)
            line = next(iter(self._lines[at : at + 1]), "")
            self._found[path] = entry_from_fields(_decoded(line[len(key) :])) if line.startswith(key) else None
        return self._found[path] or default

    def __getitem__(self, path: str) -> Entry:
        entry: Entry | None = self.get(path)
        if entry is None:
            raise KeyError(path)
        return entry

    def __iter__(self) -> Iterator[str]:
        return (line.split('"', 2)[1] for line in self._lines)

    def __len__(self) -> int:
        return len(self._lines)


class _LineApi(Api):
    def __init__(self, text: str) -> None:
        super().__init__(_LineEntries(text))
        self._text = text

    def leading_to(self, cls: str) -> list[str]:
        text, paths = self._text, []
        for found in re.finditer(rf"{re.escape(cls)}(?![\w.])", text):
            path, _, fields = text[text.rfind("\n", 0, found.start()) + 2 : found.start()].partition('":')
            if fields.startswith("{"):
                paths.append(path)
        return list(dict.fromkeys(paths))
