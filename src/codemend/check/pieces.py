"""New code as pieces of the old text and new text between them, and the least edits that give it."""

import ast
import re

from codemend.check.layout import Span, comments
from codemend.check.uses import NoFix
from codemend.source.edits import Edit

Piece = str | Span
_TOKEN = re.compile(r"""\w+|'[^'\n]*'|"[^"\n]*"|\r\n|.""", re.DOTALL)


def text_of(text: str, pieces: list[Piece]) -> str:
    return "".join(piece if isinstance(piece, str) else text[piece.start : piece.end] for piece in pieces)


def edits_for(text: str, old: Span, pieces: list[Piece], *, statement: bool = False) -> list[Edit]:
    """Return the edits that turn a span into the pieces. Old text that stays in order is not touched."""
    new = text_of(text, pieces)
    if comments(text[old.start : old.end]) != comments(new):
        raise NoFix("the rewrite would lose or repeat a comment")
    try:
        ast.parse(new if statement else f"({new}\n)")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise NoFix("the rewrite would not be valid here") from None
    edits: list[Edit] = []
    done, pending = old.start, ""
    for piece in [*pieces, Span(old.end, old.end)]:
        if isinstance(piece, Span) and piece.start >= done:
            edits += _trimmed(text, done, piece.start, pending)
            done, pending = piece.end, ""
        else:
            pending += text_of(text, [piece])
    return edits


def _common(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(one), len(other)))


def _trimmed(text: str, start: int, end: int, new: str) -> list[Edit]:
    """Leave out the whole tokens that the old and new text begin and end with."""
    before, after = _TOKEN.findall(text, start, end), _TOKEN.findall(new)
    if before == after:
        return []
    head = _common(before, after)
    tail = _common(before[head:][::-1], after[head:][::-1])
    start, end = start + len("".join(before[:head])), end - len("".join(before[len(before) - tail :]))
    return [Edit(start, end, "".join(after[head : len(after) - tail]))]
