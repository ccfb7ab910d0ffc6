"""The project's files as the engine sees them, with a record of all that it asked."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from codemend.project.contents import Contents
from codemend.project.discovery import SUFFIXES, Found, search
from codemend.project.environment import names_in
from codemend.project.mentions import Mentions
from codemend.project.modules import Modules
from codemend.project.project import Project
from codemend.source.syntax import SourceError
from codemend.source.text import Source

MOST_ENTRIES = 50_000
"""How many names are listed in the search for files that are not themselves being checked."""
MOST_NEIGHBOURS = 500
"""How many files in the same folder are read for a file that belongs to no project."""

READ, LOCATE, MENTION = "read", "locate", "mention"


class Fact(NamedTuple):
    """A question about the files, and its answer. A result holds while all its facts do."""

    kind: str
    question: str
    answer: str


class ProjectFiles:
    """Implements `semantic.files.Files`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._checked: set[Path] = set()
        self._covered = False
        self._source = lru_cache(maxsize=64)(self._decode)
        self.facts: set[Fact] = set()
        """What was asked since this was last emptied."""
        self.contents = Contents()
        self._modules = Modules(project.roots)
        self._mentions: Mentions | None = None
        self._answers: dict[str, tuple[list[Path], Fact]] = {}

    def read(self, path: Path) -> Source | None:
        digest = self.contents.digest(path)
        self.facts.add(Fact(READ, str(path), digest))
        return self._source(path, digest)

    def locate(self, module: str, importer: Path) -> Path | None:
        folder = os.path.dirname(importer)
        path = self._modules.locate(module, folder)
        self.facts.add(Fact(LOCATE, f"{module}\0{folder}", path))
        return Path(path) if path else None

    def mentioning(self, word: str) -> list[Path]:
        paths = self.mentions.of(word)
        # A common word is asked for again and again, and its answer is long.
        if self._answers.get(word, (None,))[0] is not paths:
            self._answers[word] = paths, Fact(MENTION, word, "\0".join(map(str, paths)))
        self.facts.add(self._answers[word][1])
        return paths.copy()

    def answer(self, kind: str, question: str) -> str:
        """Return today's answer to a question about reading or locating."""
        return self.contents.digest(Path(question)) if kind == READ else self._modules.locate(*question.split("\0"))

    @property
    def mentions(self) -> Mentions:
        """Covers the files being checked and the rest of their project."""
        if self._mentions is None:
            self._mentions = Mentions({*self._checked, *([] if self._covered else self._others())}, self.contents.code)
        return self._mentions

    def include(self, paths: Iterable[Path], *, whole_project: bool = False) -> None:
        """Name files that are being checked. If they are all that the project has, no search is needed."""
        new = set(paths) - self._checked
        self._checked |= new
        self._covered |= whole_project
        if self._mentions and not all(path in self._mentions for path in new):
            self._mentions = None

    def hold(self, path: Path, data: bytes | None) -> None:
        """Let these bytes stand for a file; with None, read it from disk again."""
        if not self._mentions or path not in self._mentions:
            self.contents.hold(path, data)
            return
        before = self.contents.code(path)
        self.contents.hold(path, data)
        self._mentions.update(path, before, self.contents.code(path))

    def refresh(self) -> None:
        """Forget all that was read from disk."""
        held, self.contents = self.contents.held, Contents()
        for path, data in held.items():
            self.contents.hold(path, data)
        self._modules, self._mentions, self._covered = Modules(self._project.roots), None, False

    def _decode(self, path: Path, digest: str) -> Source | None:
        try:
            return self.contents.document(path).source if digest else None
        except SourceError:
            return None

    def _others(self) -> Iterable[Path]:
        project, found = self._project, Found()
        folders = {str(path.parent) for path in self._checked}
        tops = {folder: self._modules.top_package(folder) for folder in folders}
        for tree in [project.root] if project.marked else sorted(map(Path, filter(None, set(tops.values())))):
            search(tree, project.root, lambda _: project.settings.exclude, found, MOST_ENTRIES)
        for folder in [] if project.marked else sorted(folder for folder, top in tops.items() if not top):
            for name in [name for name in names_in(Path(folder)) if name.endswith(SUFFIXES)][:MOST_NEIGHBOURS]:
                found.add(os.path.realpath(os.path.join(folder, name)), project.root)
        return [path for path, root in found.files.items() if root == project.root]
