"""Parsing a source, and saying why it does not parse."""

import ast
import gc
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from codemend.errors import CodemendError
from codemend.source.text import Source

MAX_MARKS = 1_000_000
"""Parsing takes up to a kilobyte for each operator, comma, opening bracket and line end."""

_MARKS = "\n,.=:;([{+-*/%&|^<>"
_PYTHON_2 = re.compile(
    r"Missing parentheses in call|multiple exception types must be|leading zeros in decimal"
    r"|(Function|Lambda expression) parameters cannot be parenthesized"
)
_TOO_DEEP = re.compile(r"too many (nested|levels)")
_RUNNING = f"Python {sys.version_info.major}.{sys.version_info.minor}"


class SourceError(CodemendError):
    """A file that cannot be read or written. `reason` gives the cause and the remedy."""

    def __init__(self, path: Path, reason: str, line: int | None = None, cell: int | None = None) -> None:
        super().__init__(path, reason, line, cell)
        self.path, self.reason, self.line, self.cell = path, reason, line, cell

    def __str__(self) -> str:
        return self.describe(str(self.path))

    def describe(self, name: str) -> str:
        """Return the message, calling the file by that name."""
        return name + f":cell {self.cell}" * bool(self.cell) + f":{self.line}" * bool(self.line) + f": {self.reason}"


def parse(source: Source) -> ast.Module:
    """Return the tree, or raise SourceError."""
    if (null := source.text.find("\0")) >= 0:
        reason = "holds a null byte; if it is UTF-16, save it as UTF-8"
        raise SourceError(source.path, reason, source.line_of(null))
    if len(source.text) > MAX_MARKS and sum(map(source.text.count, _MARKS)) > MAX_MARKS:
        reason = f"holds more than the limit of {MAX_MARKS:,} operators and line ends; split or exclude it"
        raise SourceError(source.path, reason)
    too_deep = "is nested too deeply for Python's parser; split the expression, or exclude the file"
    try:
        with _quietly():
            return ast.parse(source.text)
    except SyntaxError as error:
        reason = too_deep if _TOO_DEEP.search(error.msg) else _diagnosis(error)
        raise SourceError(source.path, reason, error.lineno) from None
    except UnicodeEncodeError as error:
        raise SourceError(source.path, "holds a lone surrogate; remove it", source.line_of(error.start)) from None
    except (RecursionError, MemoryError):
        raise SourceError(source.path, too_deep) from None


def compiles(text: str) -> bool:
    """Whether text passes the checks that follow parsing too, such as that for a repeated keyword."""
    try:
        with _quietly():
            compile(text, "<source>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _diagnosis(error: SyntaxError) -> str:
    cause = error.msg.partition(". ")[0].partition("; ")[0].rstrip(".")
    if _PYTHON_2.search(error.msg):
        return f"syntax error ({cause}); if this is Python 2, convert it to Python 3 first"
    if isinstance(error, IndentationError):
        return f"syntax error ({cause}); correct the indentation"
    return f"syntax error ({cause}); correct it or, if it is newer than {_RUNNING}, run codemend on a newer Python"


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the warnings that the user's code earns, and spare a tree, which has no cycles, the collector's visits."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        if collecting:
            gc.enable()
