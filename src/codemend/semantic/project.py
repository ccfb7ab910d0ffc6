"""The project's other modules, parsed when they are needed and kept within a budget."""

from pathlib import Path

from codemend.semantic.files import Files
from codemend.semantic.scopes import Module
from codemend.source.syntax import SourceError, parse
from codemend.source.text import Source

KEPT_CHARACTERS = 1_500_000
"""A tree takes about 50 bytes for each character of its source."""


class Project:
    """Modules by path. It asks `files` every time, so that the answer is recorded as a dependency."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._modules: dict[Path, Module] = {}
        self._current: Module | None = None

    def open(self, source: Source) -> Module:
        """Make this the file being checked. Raise SourceError if it cannot be parsed."""
        kept = sum(len(module.source.text) for module in self._modules.values())
        while kept > KEPT_CHARACTERS:
            oldest = self._modules.pop(next(iter(self._modules)))
            kept -= len(oldest.source.text)
            oldest.release()
        self._current = None
        self._current = self._parsed(source)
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

    def others_mentioning(self, word: str, besides: Module) -> list[Path]:
        return [path for path in self.files.mentioning(word) if path != besides.source.path]

    def _parsed(self, source: Source) -> Module:
        module = self._modules.pop(source.path, None)
        if module is None or module.source.text != source.text:
            module = Module(source, parse(source))
        self._modules[source.path] = module
        return module
