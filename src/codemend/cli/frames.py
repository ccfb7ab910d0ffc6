"""The code around a finding, and what its fix would make of it."""

import unicodedata
from collections.abc import Iterator

from codemend.check.finding import Finding
from codemend.cli.terminal import BLUE, GREEN, RED, YELLOW, Pen, printable
from codemend.source.document import Document
from codemend.source.edits import Edit, apply, in_order

_MARGIN = 100
"""How many characters of a line are shown on either side of what matters."""
_MOST_LINES = 12


def frame(document: Document, finding: Finding, pen: Pen) -> Iterator[str]:
    start, end = _line_around(document, finding.start, finding.start)
    stop = min(finding.end, end)
    lead = _clipped(document, start, finding.start, before=True)
    number = str(document.position(finding.start).line)
    gutter = " " * len(number)
    marked = _display(document.shown[finding.start : stop])
    yield f"  {pen(f'{number} |', BLUE)} {lead}{marked}{_clipped(document, stop, end, before=False)}"
    yield f"  {pen(f'{gutter} |', BLUE)} {' ' * _width(lead)}{pen('^' * max(_width(marked), 1), RED)}"
    doubts = "; ".join(finding.doubts)
    if finding.edits:
        yield f"  {gutter} = " + (pen(f"unsafe fix: {doubts}", YELLOW) if doubts else pen("safe fix", GREEN))
        for sign, line in _changed_lines(document, finding):
            yield f"  {gutter} {pen(f'{sign} {_display(line)}', RED if sign == '-' else GREEN)}"
    elif doubts:
        yield f"  {gutter} = {pen(f'no fix: {doubts}')}"


def _changed_lines(document: Document, finding: Finding) -> Iterator[tuple[str, str]]:
    hunks: list[tuple[int, int, list[Edit]]] = []
    for edit in in_order(finding.edits):
        start, end = _line_around(document, edit.start, edit.end)
        if hunks and start <= hunks[-1][1]:
            hunks[-1] = hunks[-1][0], end, [*hunks[-1][2], edit]
        else:
            hunks.append((start, end, [edit]))
    for start, end, edits in hunks:
        before = document.shown[start:end]
        after = apply(before, [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits])
        old, new = (text.replace("\r\n", "\n").replace("\r", "\n").split("\n") for text in (before, after))
        for edge in (-1, 0):
            while old and new and old[edge] == new[edge]:
                del old[edge], new[edge]
        for sign, lines in (("-", old), ("+", new)):
            yield from ((sign, line) for line in lines[:_MOST_LINES])
            yield from [(sign, "...")] * (len(lines) > _MOST_LINES)


def _line_around(document: Document, start: int, end: int) -> tuple[int, int]:
    """Widen a range to whole lines, without the last line end, but by no more than the margin."""
    source, text = document.source, document.shown
    rest = text[end : end + _MARGIN].partition("\n")[0].partition("\r")[0]
    return max(source.line_starts[source.line_of(start) - 1], start - _MARGIN), end + len(rest)


def _clipped(document: Document, start: int, end: int, *, before: bool) -> str:
    beyond = document.shown[max(start - 1, 0) : start] if before else document.shown[end : end + 1]
    text, dots = _display(document.shown[start:end]), "..." * (beyond not in "\r\n")
    return dots + text if before else text + dots


def _display(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
