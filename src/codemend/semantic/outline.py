"""Parsing a file without its functions, and each function when it is first looked into.

Functions are cut out by their indentation. A wrong cut leaves text that does not parse, and the whole file is then
parsed as it is.
"""

import ast
import re
from functools import cache

from codemend.source.syntax import SourceError, parse
from codemend.source.text import Source

_DEF = re.compile(r"\n( {0,4}|\t)((?:async )?def \w+)\(")
_PADDING_PER_LINE = 150
"""Blank lines give a function its line numbers. Past this many for each of its own, renumbering is quicker."""


class BadCut(Exception):
    """A function that was cut out does not parse: the cut is wrong, or the file is."""


@cache
def _dedent(width: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{width}}}[^\s#)\]}}]")


def _closes_its_strings(text: str, start: int, end: int) -> bool:
    return not (text.count('"""', start, end) % 2 or text.count("'''", start, end) % 2)


class Outline:
    """A tree in which functions are empty until they are filled in. With `whole`, none is."""

    def __init__(self, source: Source, *, whole: bool) -> None:
        self._source = source
        self._cut: dict[int, tuple[int, int]] = {}
        self.strict = False
        """Whether a function that does not parse raises BadCut. Otherwise it stays empty."""
        odd_lines = "\f" in source.text or source.text.count("\r") != source.text.count("\r\n")
        skeleton = None if whole or odd_lines or source.cells else self._skeleton(source.text)
        try:
            self.tree = parse(Source(source.path, skeleton) if skeleton and self._cut else source)
        except SourceError:
            if not self._cut:
                raise
            self._cut.clear()
            self.tree = parse(source)

    @property
    def is_whole(self) -> bool:
        return not self._cut

    def _skeleton(self, text: str) -> str:
        parts, done, line, position = [], 0, 1, 0
        while found := _DEF.search(text, position):
            start, indent = found.start() + 1, found[1]
            following = _dedent(len(indent)).search(text, start)
            end = following.start() if following else len(text)
            height = text.count("\n", start, end)
            position = found.end()
            if height and _closes_its_strings(text, done, start) and _closes_its_strings(text, start, end):
                line += text.count("\n", done, start)
                self._cut[line] = start, end
                parts += [text[done:start], indent, found[2], "():", "\n" * height, indent, " pass"]
                done, position, line = end, end, line + height
        return "".join([*parts, text[done:]])

    def fill(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        """Give a function its parameters and body."""
        if node.lineno not in self._cut:
            return
        text = self._source.text[slice(*self._cut[node.lineno])]
        opening = "if 1:\n" if node.col_offset else ""
        padding = node.lineno - 1 - len(opening[:1])
        is_near = padding <= _PADDING_PER_LINE * (text.count("\n") + 1)
        try:
            (parsed,) = parse(Source(self._source.path, "\n" * padding * is_near + opening + text + "\n")).body
            (parsed,) = parsed.body if isinstance(parsed, ast.If) else [parsed]
        except (SourceError, ValueError):
            if self.strict:
                raise BadCut from None
            return
        del self._cut[node.lineno]
        if not is_near:
            ast.increment_lineno(parsed, padding)
        vars(node).update(vars(parsed), decorator_list=node.decorator_list)
