"""Results of earlier runs, kept while every fact that they rest on holds."""

import contextlib
import dataclasses
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import codemend
from codemend.check.finding import Finding
from codemend.errors import CodemendError
from codemend.project.contents import digest
from codemend.project.engine import Outcome
from codemend.project.files import MENTION, Fact, ProjectFiles
from codemend.project.mentions import words_of
from codemend.project.packs import Inventory, Library
from codemend.project.project import Project
from codemend.project.writing import write_file
from codemend.source.edits import Edit
from codemend.source.syntax import SourceError

FOLDER_VARIABLE = "CODEMEND_CACHE_DIR"
KEPT_DAYS = 30

_SUFFIX = ".codemend-cache"


class Cache:
    """One project's results. It lives in memory unless it is loaded and saved."""

    def __init__(self, project: Project, files: ProjectFiles) -> None:
        self._project, self._files = project, files
        self._entries: dict[str, tuple[str, Outcome]] = {}
        """By path: what the engine was set up with, and what it gave."""
        self._imports: dict[str, tuple[str, list[str]]] = {}
        self._searched: dict[str, str] = {}
        """The digests of the files for which every entry's mentions are true."""
        self._dirty = False

    def imports(self, path: Path) -> list[str]:
        current = self._files.contents.digest(path)
        if self._imports.get(str(path), (None,))[0] != current:
            self._imports[str(path)] = current, self._files.contents.imports(path)
        return self._imports[str(path)][1]

    def get(self, paths: Iterable[Path], setup: str) -> dict[Path, Outcome]:
        """Return the outcomes that still hold."""
        entries = {path: self._entries.get(str(path)) for path in paths}
        outcomes = {path: entry[1] for path, entry in entries.items() if entry and entry[0] == setup}
        facts = {fact for outcome in outcomes.values() for fact in outcome.facts}
        false = {f for f in facts if f.kind != MENTION and self._files.answer(f.kind, f.question) != f.answer}
        if any(fact.kind == MENTION for fact in facts):
            false |= self._follow_mentions()
        return {path: outcome for path, outcome in outcomes.items() if false.isdisjoint(outcome.facts)}

    def put(self, outcomes: Mapping[Path, Outcome], setup: str) -> None:
        if any(fact.kind == MENTION for outcome in outcomes.values() for fact in outcome.facts):
            self._follow_mentions()
        for path, outcome in outcomes.items():
            if outcome.facts:
                self._entries[str(path)] = setup, Outcome(outcome.findings, outcome.errors, outcome.facts)
                self._dirty = True

    def _follow_mentions(self) -> set[Fact]:
        """Drop the entries that rest on mentions which have changed, looking only into changed files."""
        contents, before = self._files.contents, self._searched
        now = self._searched = {str(path): contents.digest(path) for path in self._files.mentions.paths}
        changed = {name for name, _ in before.items() ^ now.items()}
        facts = {f for _, outcome in self._entries.values() if changed for f in outcome.facts if f.kind == MENTION}
        by_word: dict[bytes, list[Fact]] = {}
        for fact in facts:
            by_word.setdefault(fact.question.encode(errors="replace"), []).append(fact)
        holders: dict[bytes, set[str]] = {word: set() for word in by_word}
        for name in changed & now.keys() if facts else ():
            for word in words_of(contents.code(Path(name))) & holders.keys():
                holders[word].add(name)
        false = {f for word, group in by_word.items() for f in group if changed & _named(f) != holders[word]}
        self._entries = {name: entry for name, entry in self._entries.items() if false.isdisjoint(entry[1].facts)}
        self._dirty |= bool(changed)
        return false

    def load(self) -> None:
        """A cache that is missing, damaged or from other code or packs is as good as an empty one."""
        try:
            seal, _, body = self._path().read_bytes().partition(b"\n")
        except OSError:
            return
        if seal == self._seal(body):
            stored = json.loads(body)
            facts = [Fact(*fields) for fields in stored["facts"]]
            self._entries = {name: _entry(name, fields, facts) for name, fields in stored["entries"].items()}
            self._imports, self._searched = stored["imports"], stored["searched"]
            libraries = {name: Library(*map(tuple, fields)) for name, fields in stored["libraries"].items()}
            self._project.inventory = Inventory(libraries, tuple(stored["notes"]))

    def save(self) -> None:
        """A cache that cannot be written costs only time. Of two runs at once, the later one's stays."""
        if not self._dirty:
            return
        numbers: dict[Fact, int] = {}
        names = [name for name in self._entries if os.path.exists(name)]
        inventory = self._project.inventory
        stored = {
            "entries": {name: _fields(*self._entries[name], numbers) for name in names},
            "facts": list(numbers),
            "imports": {name: self._imports[name] for name in names if name in self._imports},
            "searched": self._searched,
            "libraries": {name: _values(library) for name, library in inventory.libraries.items()},
            "notes": inventory.notes,
        }
        body, path = json.dumps(stored, separators=(",", ":"), default=_values).encode(), self._path()
        with contextlib.suppress(CodemendError, OSError):
            if not path.exists():
                _tidy(path.parent)
            write_file(path, self._seal(body) + b"\n" + body)
        self._dirty = False

    def _path(self) -> Path:
        return cache_folder() / (digest(os.fsencode(self._project.root)) + _SUFFIX)

    def _seal(self, body: bytes) -> bytes:
        packs = [(str(file.path), file.stamp) for file in self._project.pack_files]
        return digest(ascii([_own_stamp(), packs, digest(body)]).encode()).encode()


def cache_folder() -> Path:
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("codemend") / "results"


def _tidy(folder: Path) -> None:
    # The cache holds pieces of the user's code, which others need not see.
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for path in folder.glob(f"*{_SUFFIX}"):
        if path.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
            path.unlink()


@cache
def _own_stamp() -> str:
    """Changes with codemend's code, packs and weights, and with the Python whose parser it uses."""
    return ascii([sys.version, *sorted(_stamps(os.path.dirname(codemend.__file__)))])


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.is_dir() and entry.name != "__pycache__":
                yield from _stamps(entry.path)


def _named(fact: Fact) -> set[str]:
    return set(fact.answer.split("\0"))


def _values(record: Any) -> list[Any]:
    return [getattr(record, field.name) for field in dataclasses.fields(record)]


def _fields(setup: str, outcome: Outcome, numbers: dict[Fact, int]) -> list[Any]:
    errors = [[error.reason, error.line, error.cell] for error in outcome.errors]
    return [setup, outcome.findings, errors, [numbers.setdefault(fact, len(numbers)) for fact in outcome.facts]]


def _entry(name: str, fields: list[Any], facts: list[Fact]) -> tuple[str, Outcome]:
    setup, findings, errors, numbers = fields
    failures = tuple(SourceError(Path(name), *error) for error in errors)
    return setup, Outcome(tuple(map(_finding, findings)), failures, tuple(map(facts.__getitem__, numbers)))


def _finding(values: list[Any]) -> Finding:
    fields = dict(zip(Finding.__match_args__, values, strict=True))
    fields["edits"] = [Edit(*edit) for edit in fields["edits"]]
    return Finding(*(tuple(value) if isinstance(value, list) else value for value in fields.values()))  # type: ignore[arg-type]
