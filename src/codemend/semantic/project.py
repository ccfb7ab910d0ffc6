"""The project's other modules, parsed when they are needed and kept within a budget."""

from pathlib import Path

from codemend.semantic.files import Files
from codemend.semantic.outline import Outline
from codemend.semantic.scopes import Module
from codemend.source.syntax import SourceError
from codemend.source.text import Source

KEPT_CHARACTERS = 2_000_000
"""A whole tree takes about 40 bytes for each character of its source."""


class Project:
    """Modules by path. It asks `files` every time, so that the answer is recorded as a dependency."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._modules: dict[Path, Module] = {}
        self._current: Module | None = None
        self._kept = 0

    def open(self, source: Source, *, whole: bool) -> Module:
        """Make this the file being checked. Raise SourceError if it cannot be parsed."""
        if self._current:
            self._current.outline.strict = False
        while self._kept > KEPT_CHARACTERS:
            self._release(self._modules.pop(next(iter(self._modules))))
        self._current = None
        self._current = self._parsed(source, whole=whole)
        self._current.outline.strict = True
        return self._current

    def module(self, path: Path) -> Module | None:
        """Return one of the project's modules. One that cannot be parsed is reported when its turn comes."""
        if self._current and path == self._current.source.path:
            return self._current
        source = self.files.read(path)
        try:
            return self._parsed(source) if source else None
        except SourceError:
            return None

    def imported(self, name: str, importer: Module) -> Module | None:
        path = self.files.locate(name, importer.source.path)
        return self.module(path) if path else None

    def others_mentioning(self, word: str, besides: Module, most: int | None = None) -> list[Path]:
        """Return the other files that hold a word; none if there are more than `most`."""
        paths = self.files.mentioning(word)
        return [] if most and len(paths) > most else [path for path in paths if path != besides.source.path]

    def _release(self, module: Module) -> None:
        self._kept -= len(module.source.text)
        module.release()

    def _parsed(self, source: Source, *, whole: bool = False) -> Module:
        module = self._modules.pop(source.path, None)
        if module and (module.source.text != source.text or (whole and not module.outline.is_whole)):
            self._release(module)
            module = None
        if module is None:
            module = Module(source, Outline(source, whole=whole))
            self._kept += len(source.text)
        self._modules[source.path] = module
        return module
