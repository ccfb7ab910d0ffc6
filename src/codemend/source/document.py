"""From a file's bytes to its Python source, and from edits of that source back to bytes."""

import bisect
import codecs
import dataclasses
import json
import re
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from codemend.source.edits import Edit, apply, in_order
from codemend.source.magics import blank, mask, python_start
from codemend.source.notebook import CodeCell, code_cells, edit_cell
from codemend.source.syntax import SourceError, compiles, parse
from codemend.source.text import Source

MAX_CODE_BYTES = 10_000_000
MAX_NOTEBOOK_BYTES = 100_000_000

_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?")
_INDENTED = re.compile(r"(?:[ \t]*+(?:#.*)?\r?\n)*+[ \t]+[^\s#]")
# IPython strips the indentation of a cell's first line from all its lines, which a block does as well.
_BLOCK = "if 1:\n"


@dataclass(frozen=True, slots=True)
class Position:
    """Counted from 1, in characters. In a notebook the line is that of the cell."""

    line: int
    column: int
    cell: int | None = None


@dataclass(frozen=True, slots=True)
class Cell:
    """The Python of a notebook's cell, within the source."""

    code: CodeCell
    skipped: int
    """The length of the `%%time` line or the like, which is left out so that no import lands above it."""
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.code.text) - self.skipped


@dataclass(frozen=True)
class Document:
    """A script or a notebook."""

    source: Source
    shown: str
    """The source's text without its masks, as the user wrote it."""
    cells: tuple[Cell, ...] = ()

    def position(self, offset: int) -> Position:
        line = self.source.line_of(offset)
        column = offset - self.source.line_starts[line - 1] + 1
        if not self.cells:
            return Position(line, column)
        cell = self.cell_at(offset)
        above = cell.code.text.count("\n", 0, cell.skipped)
        return Position(max(line - self.source.line_of(cell.start), 0) + 1 + above, column, cell.code.number)

    def cell_at(self, offset: int) -> Cell:
        return self.cells[max(bisect.bisect_right(self.source.cells, offset) - 1, 0)]

    @cached_property
    def compiles(self) -> bool:
        return compiles(self.source.text)

    def without_broken_cells(self) -> tuple["Document", list[SourceError]]:
        """Blank each cell that does not parse by itself, and return why. Offsets stay as they are."""
        path, text, errors, blanks = self.source.path, self.source.text, [], []
        bounds = [*self.source.cells, len(text)]
        for cell, start, end in zip(self.cells, bounds, bounds[1:], strict=False):
            piece = Source(path, text[start:end])
            try:
                parse(piece)
            except SourceError as error:
                starts = [offset for offset in piece.line_starts if offset < len(piece.text)]
                line = error.line and self.position(start + starts[min(error.line, len(starts)) - 1]).line
                errors.append(SourceError(path, error.reason, line, cell.code.number))
                blanks.append(Edit(start, end, blank(piece.text)))
        return dataclasses.replace(self, source=dataclasses.replace(self.source, text=apply(text, blanks))), errors


def is_notebook(path: Path) -> bool:
    return path.name.lower().endswith(".ipynb")


def check_size(path: Path, size: int) -> None:
    """Raise SourceError if a file of that many bytes is past the limit for its kind."""
    if size > (limit := MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_CODE_BYTES):
        raise SourceError(path, f"is larger than the limit of {limit // 10**6} MB; split or exclude it")


def decode(path: Path, data: bytes) -> Document:
    """Read a file's bytes, or raise SourceError."""
    check_size(path, len(data))
    text, _ = _text(path, data)
    return _notebook(path, text) if is_notebook(path) else Document(Source(path, text), text)


def encode(path: Path, text: str) -> bytes:
    """Return the bytes of a file that holds this text, by its coding line."""
    try:
        return text.encode("utf-8" if text.startswith("\ufeff") else _encoding(path, text[:1000].encode()))
    except (UnicodeError, LookupError):
        raise SourceError(path, "holds text that its encoding cannot store; correct its coding line") from None


def spell(path: Path, data: bytes) -> str:
    """Return all of a file as text, which `encode` turns back into these bytes."""
    return "\ufeff" * data.startswith(codecs.BOM_UTF8) + _text(path, data)[0]


def rewrite(document: Document, data: bytes, edits: Iterable[Edit]) -> tuple[Document, bytes]:
    """Edit the source of the file that holds `data`. Raise SourceError unless the result is as sound as it was."""
    path, edits = document.source.path, in_order(edits)
    raw, encoding = _text(path, data)
    wanted = apply(document.source.text, edits)
    try:
        # A few encodings have two spellings of one character.
        if raw.encode(encoding) != data:
            raise SourceError(path, f"other bytes would change in {encoding}; save the file as UTF-8")
        data = (_edit_notebook(document, raw, edits) if document.cells else wanted).encode(encoding)
    except UnicodeError:
        raise SourceError(path, f"the new text cannot be written in {encoding}; save the file as UTF-8") from None
    result = decode(path, data)
    sound = result if result.compiles or not result.cells else result.without_broken_cells()[0]
    if sound.source.text != wanted and sound.source.text.split() != wanted.split():
        raise SourceError(path, "it would change how the code around it is read; make it by hand")
    if not sound.compiles and (document.compiles or not _parses(sound.source)):
        raise SourceError(path, "the result would not compile; make it by hand")
    return sound, data


def _parses(source: Source) -> bool:
    try:
        parse(source)
    except SourceError:
        return False
    return True


def _encoding(path: Path, data: bytes) -> str:
    # Python finds the coding line even if it, or the line above it, is not UTF-8.
    lines = (line[0].decode(errors="replace").encode() for line in _LINE.finditer(data))
    try:
        return tokenize.detect_encoding(lambda: next(lines, b""))[0]
    except SyntaxError as error:
        raise SourceError(path, f"{error.msg}; correct its coding line", 1) from None


def _text(path: Path, data: bytes) -> tuple[str, str]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise SourceError(path, "is UTF-16, which Python does not read; save it as UTF-8", 1)
    encoding = _encoding(path, data[:3] if is_notebook(path) else data)
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        remedy = "save it as UTF-8" + " or declare its encoding in a coding line" * (not is_notebook(path))
        line = len(error.object[: error.start + 1].splitlines())
        raise SourceError(path, f"is not valid {encoding.removesuffix('-sig')}; {remedy}", line) from None
    except (LookupError, UnicodeError):
        raise SourceError(path, f"{encoding} is not a text encoding; correct its coding line", 1) from None


def _notebook(path: Path, raw: str) -> Document:
    remedy = "open and save it in Jupyter, or restore it"
    try:
        found = code_cells(raw) if raw.strip() else []
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise SourceError(path, f"is not a valid notebook ({cause}); {remedy}", error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise SourceError(path, f"is not a valid notebook ({error}); {remedy}") from None
    if sum(len(code.text) for code in found) > MAX_CODE_BYTES:
        raise SourceError(path, f"holds more than the limit of {MAX_CODE_BYTES // 10**6} MB of code; split it")
    cells, starts, masked, shown, offset = [], [], [], [], 0
    for code in found:
        skipped = python_start(code.text)
        if skipped is None or not (body := code.text[skipped:]).strip():
            continue
        lead, tail = _BLOCK * bool(_INDENTED.match(body)), "\n" * (not body.endswith("\n"))
        starts.append(offset)
        cells.append(Cell(code, skipped, offset + len(lead)))
        masked.append(lead + mask(body) + tail)
        shown.append(lead + body + tail)
        offset += len(shown[-1])
    return Document(Source(path, "".join(masked), tuple(starts)), "".join(shown), tuple(cells))


def _edit_notebook(document: Document, raw: str, edits: list[Edit]) -> str:
    by_cell: dict[Cell, list[Edit]] = {}
    for edit in edits:
        cell, text = document.cell_at(edit.start), edit.text
        # A line that is added between two cells, such as an import after the last import, joins the earlier one.
        if edit.start == edit.end > 0 and text.endswith("\n"):
            cell = document.cell_at(edit.start - 1)
        hidden = document.source.text[edit.start : edit.end] != document.shown[edit.start : edit.end]
        if hidden or edit.start < cell.start or edit.end > cell.end + 1:
            raise SourceError(document.source.path, "it reaches outside the Python of one cell; make it by hand")
        if edit.end > cell.end:
            # The source gave this cell a last line end that it does not have.
            text = "\n" * (edit.start > cell.end) + text.removesuffix("\n")
        start, end = (min(offset, cell.end) - cell.start + cell.skipped for offset in (edit.start, edit.end))
        by_cell.setdefault(cell, []).append(Edit(start, end, text))
    return apply(raw, [edit_cell(raw, cell.code, changes) for cell, changes in by_cell.items()])
