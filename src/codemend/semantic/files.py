"""How analysis sees the project's other files."""

from pathlib import Path
from typing import Protocol

from codemend.source.text import Source


class Files(Protocol):
    """The project's files. Every answer is a dependency of the result being computed."""

    def read(self, path: Path) -> Source | None:
        """Return a file that one of the other methods named, or None if it cannot be read."""

    def locate(self, module: str, importer: Path) -> Path | None:
        """Return the project's file for a module, written as in an import: `a.b`, `.b`, `..`.

        None for an installed or unknown module, and for a namespace package.
        """

    def mentioning(self, word: str) -> list[Path]:
        """Return the project's files that hold an identifier, in a stable order."""
