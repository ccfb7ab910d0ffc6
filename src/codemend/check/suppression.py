"""`# codemend: ignore`, `# codemend: ignore[SYMBOL, ...]` and `# codemend: ignore-file`."""

import contextlib
import io
import re
import tokenize

from codemend.catalog.rule import selects
from codemend.source.text import Source

_DIRECTIVE = re.compile(r"#\s*codemend:\s*ignore(-file)?(?![\w-])\s*(?:\[((?:[^\[\]]|\[[^\]]*\])*)\])?")
_SYMBOL = re.compile(r"(?:[^,(\[]|\([^)]*\)|\[[^\]]*\])+")


class Suppressions:
    """The directives in one file's comments. One in a string is not a directive."""

    def __init__(self, source: Source) -> None:
        self._by_line: dict[int | None, list[str]] = {}
        if "codemend:" not in source.text:
            return
        # A file that cannot be tokenized to its end is reported by the parser, unless it is ignored before that.
        with contextlib.suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(io.StringIO(source.text, newline=None).readline):
                if token.type == tokenize.COMMENT and (found := _DIRECTIVE.search(token.string)):
                    prefixes = [symbol.strip().replace('"', "'") for symbol in _SYMBOL.findall(found[2] or "")]
                    self._by_line.setdefault(None if found[1] else token.start[0], []).extend(prefixes or [""])

    @property
    def whole_file(self) -> bool:
        return "" in self._by_line.get(None, ())

    def hides(self, symbol: str, lines: list[int]) -> bool:
        """Whether a comment on one of the lines, or one for the file, covers the symbol."""
        prefixes = (prefix for line in [None, *lines] for prefix in self._by_line.get(line, ()))
        return any(not prefix or selects(prefix, symbol) for prefix in prefixes)
