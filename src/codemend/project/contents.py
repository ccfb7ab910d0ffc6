"""The bytes of a project's files: unsaved or fixed ones from memory, the others from disk."""

import codecs
import hashlib
import os
import re
from pathlib import Path

from codemend.source.document import Document, check_size, decode, is_notebook
from codemend.source.syntax import SourceError

KEPT_BYTES = 48_000_000

_IMPORT = re.compile(rb"[\n;:][ \t]*+(?:from[ \t]++(\w++)[\w.]*+[ \t]++import\b|import[ \t]++([\w., \t]++))")


def digest(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:24]


class Contents:
    """Reads each file once, as far as a budget allows."""

    def __init__(self) -> None:
        self.held: dict[Path, bytes] = {}
        """What stands in for the disk."""
        self._kept: dict[Path, bytes] = {}
        self._digests: dict[Path, str] = {}
        self._cells: dict[Path, tuple[str, bytes]] = {}
        self._size = 0

    def data(self, path: Path) -> bytes:
        """Return a file's bytes, or raise SourceError."""
        if (data := self.held.get(path, self._kept.get(path))) is not None:
            return data
        try:
            with open(path, "rb") as file:
                check_size(path, os.fstat(file.fileno()).st_size)
                data = file.read()
        except OSError as error:
            raise SourceError(path, f"cannot be read: {error.strerror}") from None
        self._digests[path] = digest(data)
        if self._size + len(data) <= KEPT_BYTES:
            self._kept[path], self._size = data, self._size + len(data)
        return data

    def document(self, path: Path) -> Document:
        return decode(path, self.data(path))

    def digest(self, path: Path) -> str:
        """Return what identifies a file's bytes; nothing if it cannot be read."""
        if path not in self._digests:
            try:
                self.data(path)
            except SourceError:
                return ""
        return self._digests[path]

    def size(self, path: Path) -> int:
        data = self.held.get(path, self._kept.get(path))
        return len(data) if data is not None else os.path.getsize(path) if os.path.isfile(path) else 0

    def code(self, path: Path) -> bytes:
        """Return a file's Python for a search, without decoding more than is needed."""
        try:
            if not is_notebook(path):
                return self.data(path).removeprefix(codecs.BOM_UTF8)
            if self._cells.get(path, (None,))[0] != self.digest(path):
                self._cells[path] = self.digest(path), self.document(path).source.text.encode(errors="replace")
            return self._cells[path][1]
        except SourceError:
            return b""

    def imports(self, path: Path) -> list[str]:
        """Return the top-level modules that a file seems to import, without parsing it."""
        statements = set(_IMPORT.findall(b"\n" + self.code(path).replace(b"\r", b"\n")))
        names = {name for module, listed in statements for name in (module or listed).replace(b".", b" ").split(b",")}
        return sorted({word.decode() for name in names for word in name.split()[:1]})

    def hold(self, path: Path, data: bytes | None) -> None:
        """Let these bytes stand for a file; with None, read it from disk again."""
        if data is None:
            self.held.pop(path, None)
            self._digests.pop(path, None)
            self._size -= len(self._kept.pop(path, b""))
        else:
            self.held[path], self._digests[path] = data, digest(data)
