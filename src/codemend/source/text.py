"""Python text and positions in it."""

import ast
import bisect
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

Located = ast.expr | ast.stmt | ast.keyword | ast.alias | ast.arg | ast.ExceptHandler


@dataclass(frozen=True)
class Source:
    """The Python code of one file."""

    path: Path
    text: str
    """Decoded, with its own line ends and no byte order mark. A notebook's Python cells are joined, each
    ending in a line end, and what is not Python in them is masked by text of the same length."""
    cells: tuple[int, ...] = ()
    """The offset at which each of a notebook's Python cells starts."""

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line, counting line ends as Python's tokenizer does."""
        return [0, *(end.end() for end in re.finditer(r"\r\n?|\n" if "\r" in self.text else "\n", self.text))]

    def line_of(self, offset: int) -> int:
        """Return the 1-based line that holds an offset."""
        return bisect.bisect_right(self.line_starts, offset)

    def offset(self, line: int, byte_column: int) -> int:
        """Convert a position that `ast` gives."""
        start = self.line_starts[line - 1]
        # A string knows whether it is ASCII, so the usual case need not copy a long line for each node on it.
        if self.text.isascii() or (prefix := self.text[start : start + byte_column]).isascii():
            return start + byte_column
        # ast counts columns in UTF-8 bytes, so an accent earlier on the line would shift the edit.
        return start + len(prefix.encode()[:byte_column].decode())

    def span(self, node: Located) -> tuple[int, int]:
        """Return a node's start and end offsets."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        return self.offset(node.lineno, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)
