"""The code cells in a notebook's JSON, and edits to them that keep every other byte."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from codemend.source.edits import Edit

_SPACE = re.compile(r"[ \t\r\n]*")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class CodeCell:
    number: int
    """Counted from 1 over all cells, Markdown too."""
    text: str
    span: Span
    """Where its `source` stands in the JSON."""


def code_cells(raw: str) -> list[CodeCell]:
    """Return the cells in Python. Raise ValueError if the text is not a notebook."""
    reader = _Reader(raw)
    cells: list[tuple[dict[str, Any], Span]] = []

    def read_cell() -> None:
        spans: dict[str, Span] = {}

        def field(key: str) -> Any:
            start, value = reader.position, reader.value()
            spans[key] = start, reader.position
            return None if key == "outputs" else value

        cells.append((reader.members(field), spans.get("source", (0, 0))))

    top = reader.members(lambda key: reader.items("[]", read_cell) if key == "cells" else reader.value())
    if reader.position < len(raw.rstrip()):
        raise json.JSONDecodeError("Extra data", raw, reader.position)
    if "cells" not in top:
        raise ValueError("it is in format 3" if "worksheets" in top else "it has no cells")
    declared = _field(top, "metadata", "kernelspec", "language") or _field(top, "metadata", "language_info", "name")
    if not _is_python(declared):
        return []
    return [
        CodeCell(number, _text(cell.get("source", ""), number), span)
        for number, (cell, span) in enumerate(cells, 1)
        if cell.get("cell_type") == "code" and _is_python(_field(cell, "metadata", "vscode", "languageId"))
    ]


def edit_cell(raw: str, cell: CodeCell, edits: Sequence[Edit]) -> Edit:
    """Turn edits of a cell's text, in order, into an edit of the JSON that keeps its escapes and layout."""
    reader, listed = _Reader(raw, cell.span[0]), raw[cell.span[0]] == "["
    literals: list[Span] = []

    def read_literal() -> None:
        start = reader.position
        if reader.value():
            literals.append((start + 1, reader.position - 1))

    if listed:
        reader.items("[]", read_literal)
    else:
        read_literal()
    indent = raw[cell.span[0] + 1 : literals[0][0] - 1].partition('"')[0]
    line_break = f'",{indent or " "}"' if listed else ""
    # Each character as it is spelled, with the punctuation that follows it if it ends a string of the list.
    spelled: list[tuple[str, str]] = []
    for (start, end), following in zip(literals, [*literals[1:], None], strict=True):
        spelled += [(character, "") for character in _CHARACTER.findall(raw, start, end)]
        last = spelled[-1][0]
        spelled[-1] = last, raw[end : following[0]] if following else line_break * (last == r"\n")
    for edit in reversed(edits):
        escaped = [json.dumps(character, ensure_ascii=raw.isascii())[1:-1] for character in edit.text]
        spelled[edit.start : edit.end] = [(character, line_break * (character == r"\n")) for character in escaped]
    spelled[-1:] = [(character, "") for character, _ in spelled[-1:]]
    return Edit(literals[0][0], literals[-1][1], "".join(character + after for character, after in spelled))


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_python(language: object) -> bool:
    return not language or "python" in str(language).lower()


def _text(source: object, number: int) -> str:
    lines: list[Any] = source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        raise ValueError(f"the source of cell {number} is not text")
    return "".join(lines)


class _Reader:
    """Steps through the outer levels of JSON, since `json` does not say where a value stands."""

    def __init__(self, raw: str, position: int = 0) -> None:
        self._raw, self._decoder = raw, json.JSONDecoder()
        self.position = position

    def value(self) -> Any:
        value, self.position = self._decoder.raw_decode(self._raw, self.position)
        return value

    def items(self, brackets: str, read: Callable[[], None]) -> None:
        self._expect(brackets[0])
        more = not self._take(brackets[1])
        while more:
            read()
            if not (more := self._take(",")):
                self._expect(brackets[1])

    def members(self, read: Callable[[str], Any]) -> dict[str, Any]:
        members = {}

        def member() -> None:
            key = str(self.value())
            self._expect(":")
            members[key] = read(key)

        self.items("{}", member)
        return members

    def _take(self, mark: str) -> bool:
        self._skip_space()
        taken = self._raw.startswith(mark, self.position)
        self.position += taken
        self._skip_space()
        return taken

    def _expect(self, mark: str) -> None:
        if not self._take(mark):
            raise json.JSONDecodeError(f"Expecting '{mark}'", self._raw, self.position)

    def _skip_space(self) -> None:
        if space := _SPACE.match(self._raw, self.position):
            self.position = space.end()
